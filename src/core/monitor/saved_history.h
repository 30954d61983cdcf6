// What the guard remembers across a restart, in the file senzing_tune.history.
//
// Format 1 is a heading, a line for each item, and a last line with a checksum of all before it.
// A line is a word for its kind and then fields, each after a space. A field is a number, "-" for
// none, or a length, a colon and that many bytes. Format 2 adds fields at the end of some lines.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/guard/cleanup.h"
#include "core/monitor/history.h"
#include "core/monitor/load.h"

namespace senzing_tune::core::monitor {

inline constexpr std::string_view kHistoryFile = "senzing_tune.history";

struct SavedHistory {
  History::Levels history{};
  std::vector<guard::LogEntry> log{};
  std::vector<StoreCount> stores{};
  std::vector<guard::OwedCleanup> owed_cleanups{};

  // Throws if the text is damaged or of a later format.
  static SavedHistory parse(std::string_view text);
  [[nodiscard]] std::string text() const;
};

// The last line for these lines.
std::string closing_line(std::string_view lines);

}  // namespace senzing_tune::core::monitor
