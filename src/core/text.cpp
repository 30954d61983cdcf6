#include "core/text.h"

#include <array>
#include <charconv>
#include <cmath>

namespace senzing_tune::core {

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string text;
  for (const std::string& part : parts) {
    if (&part != parts.data()) text += separator;
    text += part;
  }
  return text;
}

std::string fixed(double value, int decimals) {
  std::array<char, 400> digits{};  // the largest double has 309
  const auto written =
      std::to_chars(digits.begin(), digits.end(), value, std::chars_format::fixed, decimals);
  return {digits.begin(), written.ptr};
}

std::string lowercase(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

std::string quote_literal(std::string_view text) {
  std::string quoted = text.find('\\') == std::string_view::npos ? "'" : "E'";
  for (const char letter : text) quoted.append(letter == '\'' || letter == '\\' ? 2 : 1, letter);
  return quoted + "'";
}

std::uint32_t checksum(std::string_view text) {
  std::uint32_t hash = 2166136261;
  for (const unsigned char byte : text) hash = (hash ^ byte) * 16777619;
  return hash;
}

std::string counted(std::int64_t count, std::string_view noun) {
  return concat(count, " ", noun, count == 1 ? "" : "s");
}

std::string describe(Seconds duration) {
  const double seconds = duration.count();
  if (seconds == 0) return "0 s";
  if (seconds < 1) return fixed(seconds * 1000, 0) + " ms";
  if (seconds < 120) return fixed(seconds, 1) + " s";
  if (seconds < 2 * 3600) return fixed(seconds / 60, 0) + " min";
  if (seconds < 48 * 3600) return fixed(seconds / 3600, 1) + " h";
  return fixed(seconds / 86400, 1) + " days";
}

std::string describe_bytes(std::int64_t bytes) {
  static constexpr std::array kUnits{"bytes", "kB", "MB", "GB", "TB", "PB"};
  auto value = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; std::abs(value) >= 1024 && unit + 1 < kUnits.size(); ++unit) value /= 1024;
  const bool whole = std::abs(value) >= 100 || value == std::floor(value);
  return concat(fixed(value, whole ? 0 : 1), " ", kUnits.at(unit));
}

}  // namespace senzing_tune::core
