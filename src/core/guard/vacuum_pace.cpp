#include "core/guard/vacuum_pace.h"

#include <algorithm>

#include "core/guard/rescue_speed.h"

namespace senzing_tune::core::guard {

namespace {

constexpr std::int64_t kPageBytes = 8192;

}  // namespace

bool may_bypass_indexes(const RunningVacuum& vacuum) {
  return vacuum.dead_items * 50 <= vacuum.scanned_bytes / kPageBytes;
}

void VacuumPace::add(const RunningVacuum& vacuum, Instant now, Seconds naptime) {
  vacuum_ = vacuum;
  naptime_ = naptime;
  now_ = now;
  if (!vacuum.is_scanning()) {
    left_the_scan_ = std::min(left_the_scan_, now);
    samples_.clear();
    return;
  }
  left_the_scan_ = kNever;
  samples_.push_back({now, vacuum.scanned_bytes});
  while (samples_.size() > 2 && now - samples_[1].at >= 6 * naptime) samples_.pop_front();
}

void VacuumPace::start_over() {
  while (samples_.size() > 1) samples_.pop_front();
}

std::optional<double> VacuumPace::speed() const {
  if (samples_.empty()) return std::nullopt;
  const Seconds span = samples_.back().at - samples_.front().at;
  if (span < 2 * naptime_) return std::nullopt;
  // With the page that it is on, so that a very slow vacuum does not look endless.
  const std::int64_t bytes =
      samples_.back().scanned_bytes - samples_.front().scanned_bytes + kPageBytes;
  return static_cast<double>(bytes) / span.count();
}

std::optional<Seconds> VacuumPace::remaining(std::optional<double> speed,
                                             std::int64_t index_bytes) const {
  const auto time_for = [](std::int64_t bytes, std::optional<double> at) {
    return Seconds(at ? static_cast<double>(bytes) / *at : 0);
  };
  const Seconds scan =
      time_for(std::max<std::int64_t>(vacuum_.total_bytes - vacuum_.scanned_bytes, 0), speed);
  // The heap's speed counts the pages that it skips and the helpers' work. An index gets neither.
  const Seconds indexes =
      time_for(index_bytes, std::min(speed.value_or(kAssumedDiskSpeed), kAssumedDiskSpeed));
  if (vacuum_.is_scanning()) {
    if (!speed) return std::nullopt;
    return may_bypass_indexes(vacuum_) ? scan : scan + indexes;
  }
  // An index pass reports no progress. Once it is overdue, the best guess is that it is half done.
  const Seconds so_far = now_ - left_the_scan_;
  return scan + std::max(indexes - so_far, so_far);
}

}  // namespace senzing_tune::core::guard
