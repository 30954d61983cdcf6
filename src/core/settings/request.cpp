#include "core/settings/request.h"

#include <algorithm>
#include <charconv>

#include "core/error.h"
#include "core/parse.h"
#include "core/settings/quantity.h"
#include "core/text.h"

namespace senzing_tune::core::settings {
namespace {

constexpr std::int64_t kMostSize = 1024 * 1024 * kGB * 64;

constexpr std::array<Word<Storage>, 3> kStorages{
    {{"ssd", Storage::kSsd}, {"nvme", Storage::kSsd}, {"hdd", Storage::kHdd}}};
constexpr std::array<Word<Filesystem>, 5> kFilesystems{{{"ext4", Filesystem::kOther},
                                                        {"xfs", Filesystem::kOther},
                                                        {"zfs", Filesystem::kZfs},
                                                        {"btrfs", Filesystem::kBtrfs},
                                                        {"other", Filesystem::kOther}}};

Error invalid(std::string_view argument, std::string_view given, std::string detail,
              std::string hint = {}) {
  return {sqlstate::kInvalidParameterValue,
          {.text = concat("invalid value for ", argument, ": \"", given, "\""),
           .detail = std::move(detail),
           .hint = std::move(hint)}};
}

std::optional<std::int64_t> unit_bytes(const std::string& unit) {
  if (unit == "b" || unit == "byte" || unit == "bytes") return 1;
  std::int64_t bytes = 1;
  for (const std::string_view prefix : {"kilo", "mega", "giga", "tera", "peta"}) {
    bytes *= 1024;
    for (const char* ending : {"", "b", "i", "ib"}) {
      if (unit == concat(prefix.front(), ending)) return bytes;
    }
    if (unit == concat(prefix, "byte") || unit == concat(prefix, "bytes")) return bytes;
  }
  return std::nullopt;
}

std::optional<std::int64_t> count_up_to(std::int64_t most, std::string_view argument,
                                        std::optional<std::int64_t> given) {
  if (given && (*given < 1 || *given > most)) {
    throw invalid(argument, concat(*given), concat("It must be between 1 and ", most, "."));
  }
  return given;
}

}  // namespace

std::int64_t parse_size(std::string_view argument, std::string_view given, std::int64_t least) {
  const std::string_view text = trim(given);
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789."));
  const std::string unit = lowercase(trim(text.substr(digits.size())));

  double number = 0;
  const char* end = digits.data() + digits.size();
  const auto parsed = std::from_chars(digits.data(), end, number, std::chars_format::fixed);
  const bool is_number = parsed.ec == std::errc{} && parsed.ptr == end;
  if (is_number && unit.empty()) {
    throw invalid(argument, given, "A size without a unit is ambiguous.",
                  concat("Add MB, GB or TB, as in \"", digits, "GB\"."));
  }
  const std::optional<std::int64_t> factor = unit_bytes(unit);
  if (!is_number || !factor) {
    throw invalid(argument, given, "A size is a number and a unit.",
                  R"(Write it as in "512MB", "64GB" or "1.5TB".)");
  }
  const double bytes = number * static_cast<double>(*factor);
  if (bytes < static_cast<double>(least) || bytes > kMostSize) {
    throw invalid(argument, given,
                  concat("It must be between ", describe_bytes(least), " and ",
                         describe_bytes(kMostSize), "."));
  }
  return static_cast<std::int64_t>(bytes);
}

std::optional<std::int64_t> parse_records(std::optional<std::int64_t> given) {
  return count_up_to(1'000'000'000'000, "records", given);
}

Request parse_request(const Arguments& arguments) {
  Request request{.goal = parse_word("goal", trim(arguments.goal), kGoals),
                  .cpus = count_up_to(8192, "cpus", arguments.cpus),
                  .connections = count_up_to(100'000, "connections", arguments.connections),
                  .records = parse_records(arguments.records)};
  if (arguments.memory) request.memory_bytes = parse_size("memory", *arguments.memory);
  if (arguments.disk) request.disk_bytes = parse_size("disk", *arguments.disk);
  if (arguments.storage) {
    request.storage = parse_word("storage", trim(*arguments.storage), kStorages);
  }
  if (arguments.filesystem) {
    request.filesystem = parse_word("filesystem", trim(*arguments.filesystem), kFilesystems);
  }
  return request;
}

}  // namespace senzing_tune::core::settings
