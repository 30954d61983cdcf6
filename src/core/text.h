// Building the text of messages.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "core/time.h"

namespace senzing_tune::core {

// Joins strings and whole numbers.
template <typename... Parts>
std::string concat(const Parts&... parts) {
  std::string text;
  const auto append = [&text]<typename Part>(const Part& part) {
    if constexpr (std::is_integral_v<Part> && !std::is_same_v<Part, char>) {
      text += std::to_string(part);
    } else {
      static_assert(!std::is_floating_point_v<Part>, "choose a precision with fixed()");
      text += part;
    }
  };
  (append(parts), ...);
  return text;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator);
std::string fixed(double value, int decimals);
// ASCII only, whatever the locale.
std::string lowercase(std::string_view text);
// An SQL string that reads the same whatever standard_conforming_strings says.
std::string quote_literal(std::string_view text);
// FNV-1a, which files store.
std::uint32_t checksum(std::string_view text);
// "1 relation", "2 relations".
std::string counted(std::int64_t count, std::string_view noun);
// In the unit that reads best: "35 ms", "4.2 s", "12 min", "5.5 h", "3.0 days".
std::string describe(Seconds duration);
// In PostgreSQL's units: "512 bytes", "64 kB", "1.5 GB".
std::string describe_bytes(std::int64_t bytes);

}  // namespace senzing_tune::core
