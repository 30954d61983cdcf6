#include <sys/ioctl.h>
#include <unistd.h>
#include <algorithm>
#include <iostream>

#include "client/swap/progress.h"
#include "core/text.h"
#include "core/utf8.h"

namespace senzing_tune::client::swap {

ProgressBar::ProgressBar(const Node& node)
    : node_(node), is_terminal_(isatty(STDERR_FILENO) == 1) {}

void ProgressBar::show(double percent, const std::string& detail) const {
  constexpr std::size_t kCells = 20;
  if (!is_terminal_) return;
  winsize size{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
  const auto filled = static_cast<std::size_t>(std::clamp(percent, 0.0, 100.0) / 100 * kCells);
  const std::string line =
      core::concat("[", std::string(filled, '#'), std::string(kCells - filled, '.'), "] ",
                   static_cast<int>(percent), "% ", detail, " (", node_.name, ")");
  std::cerr << "\r" + core::as_one_line(line.substr(0, size.ws_col > 0 ? size.ws_col - 1 : 79)) +
                   "\x1b[K"
            << std::flush;
}

void ProgressBar::clear() const {
  if (is_terminal_) std::cerr << "\r\x1b[K" << std::flush;
}

}  // namespace senzing_tune::client::swap
