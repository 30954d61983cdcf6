#include "core/utf8.h"

#include <array>
#include <bit>

namespace senzing_tune::core {

std::optional<Character> printable_start(std::string_view text) {
  const auto first = static_cast<unsigned char>(text.front());
  if ((first >= ' ' && first <= '~') || first == '\n' || first == '\t') return Character{first, 1};
  const auto length = static_cast<std::size_t>(std::countl_one(first));
  if (length < 2 || length > 4 || length > text.size()) return std::nullopt;
  std::uint32_t code = first & (0x7FU >> length);
  for (const char letter : text.substr(1, length - 1)) {
    const auto byte = static_cast<unsigned char>(letter);
    if (std::countl_one(byte) != 1) return std::nullopt;
    code = code << 6U | (byte & 0x3FU);
  }
  static constexpr std::array<std::uint32_t, 3> kLowest{0xA0, 0x800, 0x10000};
  const bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
  if (code < kLowest.at(length - 2) || code > 0x10FFFF || is_surrogate) return std::nullopt;
  return Character{code, length};
}

std::string as_one_line(std::string_view text) {
  std::string line;
  while (!text.empty()) {
    const Character first = printable_start(text).value_or(Character{'\n', 1});
    const bool moves_text = first.code == '\n' || (first.code >= 0x2028 && first.code <= 0x202E) ||
                            (first.code >= 0x2066 && first.code <= 0x2069);
    line += moves_text ? "?" : text.substr(0, first.length);
    text.remove_prefix(first.length);
  }
  return line;
}

}  // namespace senzing_tune::core
