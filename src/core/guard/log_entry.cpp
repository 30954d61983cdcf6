#include "core/guard/log_entry.h"

#include <numeric>

#include "core/text.h"

namespace senzing_tune::core::guard {

std::string_view name_of(Lane lane) {
  static constexpr std::array kNames{"small", "rescue", "assist", "cleanup"};
  return kNames.at(static_cast<std::size_t>(lane));
}

std::string_view name_of(Outcome outcome) {
  static constexpr std::array kNames{"frozen",        "would_freeze", "skipped",     "no_progress",
                                     "yielded",       "failed",       "unthrottled", "read_ahead",
                                     "skips_indexes", "eased",        "cleaned",     "held_back"};
  return kNames.at(static_cast<std::size_t>(outcome));
}

std::int64_t Tally::total() const {
  return std::accumulate(counts_.begin(), counts_.end(), std::int64_t{0});
}

std::string Tally::describe() const {
  std::vector<std::string> parts;
  for (std::size_t outcome = 0; outcome < counts_.size(); ++outcome) {
    const std::int64_t count = counts_.at(outcome);
    if (count > 0) parts.push_back(concat(count, " ", name_of(static_cast<Outcome>(outcome))));
  }
  return join(parts, ", ");
}

}  // namespace senzing_tune::core::guard
