#include "core/report/format.h"

#include <charconv>
#include <cmath>

#include "core/text.h"

namespace senzing_tune::core::report {
namespace {

std::string two_digits(std::int64_t number) { return concat(number < 10 ? "0" : "", number); }

}  // namespace

std::string grouped(double number) {
  std::string digits = fixed(std::abs(number), 0);
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, 1, ',');
  return concat(number < -0.5 ? "-" : "", digits);
}

std::string abbreviated(double number) {
  static constexpr std::array kSuffixes{"", "k", "M", "B"};
  std::size_t suffix = 0;
  for (; number >= 1000 && suffix + 1 < kSuffixes.size(); ++suffix) number /= 1000;
  std::string digits = fixed(number, 2);
  digits.erase(digits.find_last_not_of('0') + 1);
  if (digits.ends_with('.')) digits.pop_back();
  return digits + kSuffixes.at(suffix);
}

std::string date_and_time(Timestamp time) {
  const auto midnight = std::chrono::floor<std::chrono::days>(time);
  const std::chrono::year_month_day date(midnight);
  const auto second = std::chrono::floor<std::chrono::seconds>(time - midnight).count();
  return concat(static_cast<int>(date.year()), "-", two_digits(static_cast<unsigned>(date.month())),
                "-", two_digits(static_cast<unsigned>(date.day())), " ", two_digits(second / 3600),
                ":", two_digits(second / 60 % 60), ":", two_digits(second % 60));
}

std::string formatted(const std::string& value, Format format) {
  double number = 0;
  const char* end = value.data() + value.size();
  const auto parsed = std::from_chars(value.data(), end, number);
  if (parsed.ec != std::errc{} || parsed.ptr != end || !std::isfinite(number)) return value;
  switch (format) {
    case Format::kCount:
      return grouped(number);
    case Format::kDecimal:
      return std::abs(number) < 100 ? fixed(number, 2) : grouped(number);
    case Format::kPercent:
      return fixed(number, 1) + "%";
    case Format::kBytes:
      return describe_bytes(std::llround(number));
    case Format::kDuration:
      return describe(Seconds(number));
    case Format::kTime:
      return date_and_time(Timestamp(std::chrono::floor<std::chrono::seconds>(Seconds(number))));
    case Format::kText:
    case Format::kName:
    case Format::kSql:
      break;
  }
  return value;
}

}  // namespace senzing_tune::core::report
