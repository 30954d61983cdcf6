#include "core/guard/vacuum_pace.h"

#include <algorithm>
#include <cmath>

#include "core/guard/rescue_speed.h"

namespace senzing_tune::core::guard {

namespace {

constexpr std::int64_t kPageBytes = 8192;

}  // namespace

bool may_bypass_indexes(const RunningVacuum& vacuum) {
  return vacuum.dead_items * 50 <= vacuum.scanned_bytes / kPageBytes;
}

void VacuumPace::add(const RunningVacuum& vacuum, Instant now, Seconds naptime) {
  if (vacuum_.pid != 0 && vacuum.index_passes > vacuum_.index_passes) {
    pass_ends_.push_back({now, vacuum.index_passes});
    left_the_scan_ = kNever;
  }
  while (pass_ends_.size() > 2 && now - pass_ends_[1].at >= 30 * naptime) pass_ends_.pop_front();
  // Only during a pass does the scan stand exactly at the end of a cycle.
  if (vacuum.phase == VacuumPhase::kVacuumingIndexes && vacuum.scanned_bytes < vacuum.total_bytes) {
    bytes_per_cycle_ =
        static_cast<double>(vacuum.scanned_bytes) / static_cast<double>(vacuum.index_passes + 1);
  }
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
  pass_ends_.clear();
}

std::optional<Seconds> VacuumPace::remaining_in_cycles() const {
  if (pass_ends_.empty() || pass_ends_.back().at - pass_ends_.front().at < 4 * naptime_)
    return std::nullopt;
  const PassEnd& last = pass_ends_.back();
  const Seconds cycle = (last.at - pass_ends_.front().at) /
                        static_cast<double>(last.passes - pass_ends_.front().passes);
  const Seconds since = now_ - last.at;
  const auto passes = static_cast<double>(last.passes);
  const double bytes =
      bytes_per_cycle_.value_or(static_cast<double>(vacuum_.scanned_bytes) / (passes + 0.5));
  const Seconds left =
      cycle * (std::ceil(static_cast<double>(vacuum_.total_bytes) / bytes) - passes) - since;
  // A cycle that is long overdue shows that the earlier ones are no guide.
  const bool is_overdue = since > 2 * cycle + naptime_;
  return is_overdue || left <= Seconds(0) ? std::nullopt : std::optional(left);
}

Seconds VacuumPace::stalled_for() const {
  return left_the_scan_ == kNever ? Seconds(0) : now_ - left_the_scan_;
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
