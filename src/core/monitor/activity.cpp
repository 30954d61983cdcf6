#include "core/monitor/activity.h"

#include <algorithm>
#include <map>

namespace senzing_tune::core::monitor {

namespace {

constexpr std::array kCounters{
    &IoCounters::blocks_hit,          &IoCounters::blocks_read,     &IoCounters::read_ms,
    &IoCounters::wal_position,        &IoCounters::wal_bytes,       &IoCounters::full_page_bytes,
    &IoCounters::checkpointer_writes, &IoCounters::bgwriter_writes, &IoCounters::backend_writes,
    &IoCounters::checkpointer_busy,   &IoCounters::bgwriter_busy};

}  // namespace

std::vector<WaitCount> sum_by_event(const std::vector<WaitCount>& waits) {
  std::map<std::uint32_t, WaitCount> by_event;
  for (const WaitCount& wait : waits) {
    by_event[wait.event] = {wait.event, wait.wait_class,
                            by_event[wait.event].backends + wait.backends};
  }
  std::vector<WaitCount> sums;
  sums.reserve(by_event.size());
  for (const auto& [event, sum] : by_event) sums.push_back(sum);
  std::ranges::stable_sort(sums, std::greater{}, &WaitCount::backends);
  return sums;
}

IoCounters& IoCounters::operator+=(const IoCounters& more) {
  for (const auto counter : kCounters) this->*counter += more.*counter;
  if (more.pages_prefetched)
    pages_prefetched = pages_prefetched.value_or(0) + *more.pages_prefetched;
  return *this;
}

std::optional<IoCounters> IoCounters::since(const IoCounters& earlier) const {
  IoCounters difference;
  for (const auto counter : kCounters) {
    difference.*counter = this->*counter - earlier.*counter;
    if (difference.*counter < 0) return std::nullopt;
  }
  if (pages_prefetched && earlier.pages_prefetched)
    difference.pages_prefetched = *pages_prefetched - *earlier.pages_prefetched;
  return difference;
}

std::optional<double> ratio(double part, double whole) {
  return whole > 0 ? std::optional(part / whole) : std::nullopt;
}

IoFigures figures_of(const IoCounters& counters, Seconds span, bool reads_are_timed) {
  const double writes =
      counters.checkpointer_writes + counters.bgwriter_writes + counters.backend_writes;
  const bool has_read_time = reads_are_timed && counters.read_ms > 0;
  return {
      ratio(100 * counters.blocks_hit, counters.blocks_hit + counters.blocks_read),
      ratio(counters.blocks_read, span.count()),
      has_read_time ? ratio(counters.read_ms, counters.blocks_read) : std::nullopt,
      ratio(counters.wal_position, span.count()),
      ratio(100 * std::min(counters.full_page_bytes, counters.wal_bytes), counters.wal_bytes),
      ratio(100 * counters.checkpointer_writes, writes),
      ratio(100 * counters.bgwriter_writes, writes),
      ratio(100 * counters.backend_writes, writes),
      ratio(100 * counters.checkpointer_busy, span.count()),
      ratio(100 * counters.bgwriter_busy, span.count()),
      counters.pages_prefetched ? ratio(*counters.pages_prefetched, span.count()) : std::nullopt};
}

Activity recent_activity(const std::vector<ActivitySample>& samples, Instant now, Seconds naptime) {
  const Seconds window = std::max(30 * naptime, Seconds(10));
  Activity activity;
  for (const ActivitySample& sample : samples) {
    if (now - sample.at > window) continue;
    ++activity.samples;
    activity.span += sample.span;
    activity.io += sample.io;
    activity.waits.insert(activity.waits.end(), sample.waits.begin(), sample.waits.end());
  }
  activity.waits = sum_by_event(activity.waits);
  return activity;
}

}  // namespace senzing_tune::core::monitor
