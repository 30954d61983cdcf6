#include "core/monitor/history.h"

#include <algorithm>
#include <utility>

namespace senzing_tune::core::monitor {

namespace {

// Returns the open point once it is long enough.
std::optional<HistoryPoint> accumulate(std::optional<HistoryPoint>& open, const HistoryPoint& point,
                                       Seconds length) {
  if (open) {
    open->append(point);
  } else {
    open = point;
  }
  return open->span >= length ? std::exchange(open, std::nullopt) : std::nullopt;
}

// The coarse points up to where the fine ones can take over, then those.
std::vector<HistoryPoint> splice(std::vector<HistoryPoint> coarse,
                                 const std::vector<HistoryPoint>& fine) {
  if (fine.empty()) return coarse;
  std::erase_if(coarse,
                [&fine](const HistoryPoint& point) { return point.first >= fine.front().first; });
  const std::int64_t covered = coarse.empty() ? 0 : coarse.back().first + coarse.back().samples;
  std::ranges::copy_if(fine, std::back_inserter(coarse),
                       [covered](const HistoryPoint& point) { return point.first >= covered; });
  return coarse;
}

}  // namespace

void HistoryPoint::append(const HistoryPoint& later) {
  ended_at = later.ended_at;
  span += later.span;
  ages = {std::max(ages.xid, later.ages.xid), std::max(ages.mxid, later.ages.mxid)};
  autovacuum_workers_max = later.autovacuum_workers_max;
  size_bytes = later.size_bytes;
  is_after_restart = is_after_restart || later.is_after_restart;
  records += later.records;
  costs += later.costs;
  vacuums += later.vacuums;
  vacuums_assisted += later.vacuums_assisted;
  samples += later.samples;
  xids += later.xids;
  wal_bytes += later.wal_bytes;
  relations_frozen += later.relations_frozen;
  autovacuum_workers += later.autovacuum_workers;
  std::ranges::transform(backends, later.backends, backends.begin(), std::plus{});
}

void History::add(HistoryPoint sample) {
  sample.first = added_++;
  samples_.add(sample);
  const std::optional<HistoryPoint> minute =
      accumulate(open_minute_, sample, std::chrono::minutes(1));
  if (!minute) return;
  minutes_.add(*minute);
  if (const auto quarter = accumulate(open_quarter_, *minute, std::chrono::minutes(15)))
    quarters_.add(*quarter);
}

std::vector<HistoryPoint> History::oldest_first() const {
  return splice(splice(quarters_.oldest_first(), minutes_.oldest_first()), samples_.oldest_first());
}

History::Levels History::levels() const {
  Levels levels{samples_.oldest_first(), minutes_.oldest_first(), quarters_.oldest_first()};
  if (open_minute_) levels[3] = {*open_minute_};
  if (open_quarter_) levels[4] = {*open_quarter_};
  return levels;
}

void History::restore(const Levels& levels) {
  for (const HistoryPoint& point : levels[0]) samples_.add(point);
  for (const HistoryPoint& point : levels[1]) minutes_.add(point);
  for (const HistoryPoint& point : levels[2]) quarters_.add(point);
  if (!levels[3].empty()) open_minute_ = levels[3].back();
  if (!levels[4].empty()) open_quarter_ = levels[4].back();
  if (!levels[0].empty()) added_ = levels[0].back().first + 1;
}

}  // namespace senzing_tune::core::monitor
