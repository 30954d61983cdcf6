// Text that may not be what it claims to be.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace senzing_tune::core {

struct Character {
  std::uint32_t code = 0;
  std::size_t length = 0;
};

// The first character, unless it is invalid UTF-8, or a control character other than a line feed or
// a tab.
std::optional<Character> printable_start(std::string_view text);

// For a terminal or a log, with a question mark for all that could command it, start another line
// or reverse this one.
std::string as_one_line(std::string_view text);

}  // namespace senzing_tune::core
