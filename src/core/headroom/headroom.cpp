// From the limits to a verdict.
#include "core/headroom/headroom.h"

#include <algorithm>
#include <utility>

namespace senzing_tune::core::headroom {

namespace {

// An order is good for this long, so a pace that spends the allowance in this time cannot overrun.
constexpr Seconds kTimeToSpend{1};
// With less than this, work would stop again at once.
constexpr double kLeastPace = 512 * 1024;
// Faster than any one process writes.
constexpr double kUnreachablePace = 4e9;
// What an index build writes between two looks.
constexpr std::int64_t kBytesUntilCancelled = 16 * kMegabyte;
// A slot's limit is exact and its loss is for good, so this allows for the command's slower cancel.
constexpr std::int64_t kBytesUntilSurelyCancelled = 64 * kMegabyte;
// What several workers write until they are cancelled.
constexpr std::int64_t kBytesUntilWorkersAreCancelled = 512 * kMegabyte;
constexpr std::int64_t kRoomToResume = 4 * kMegabyte;
// Work that would be slowed to less than this is worth a warning if it goes ahead regardless.
constexpr double kHarmlessPace = 256.0 * kMegabyte;

}  // namespace

Headroom::Headroom(Capacity capacity, Flows flows)
    : capacity_(std::move(capacity)), flows_(std::move(flows)) {
  flows_.drains.resize(capacity_.keepers.size());
}

double Headroom::pace_under(const Limit& limit, const Demand& demand) {
  const bool is_standby = limit.harm == Limit::Harm::kSlowCommits;
  if (demand.can_be_paced) {
    const double pace =
        limit.allowance / (is_standby ? kTimeToSpendAtStandby : kTimeToSpend).count();
    return pace >= kLeastPace ? pace : 0;
  }
  if (demand.has_started) return limit.allowance > 0 ? kAnyPace : 0;
  const bool is_slot =
      limit.harm == Limit::Harm::kCutOff && limit.obstacle.kind == Obstacle::Kind::kSlot;
  const std::int64_t until_cancelled = is_slot ? kBytesUntilSurelyCancelled : kBytesUntilCancelled;
  // The load's own backlog may take a quarter of the burst that a standby has shown it can take.
  // Behind a keeper that is known to lag, all of the work has to fit. Otherwise it is enough that a
  // cancel would come in time.
  const std::int64_t needed = is_standby ? std::min(demand.wal_bytes, kLargestBurstToProve) * 3 / 4
                              : limit.drain < kAnyPace
                                  ? demand.wal_bytes
                                  : std::min(demand.wal_bytes, until_cancelled);
  return limit.allowance >= static_cast<double>(needed) ? kAnyPace : 0;
}

Verdict Headroom::judge(const Demand& demand, int sharers) const {
  Verdict verdict;
  for (const Limit& limit : limits(demand)) {
    const double pace = pace_under(limit, demand);
    if (pace < std::min(verdict.pace, kUnreachablePace)) verdict = {pace, limit.obstacle};
  }
  verdict.pace /= std::max(sharers, 1);
  if (demand.priority == Priority::kOverriding && !verdict.must_wait()) {
    const Demand yielding{demand.work, Priority::kDue};
    double least = kHarmlessPace;
    for (const Limit& limit : limits(yielding)) {
      const double pace = pace_under(limit, yielding);
      // No work overrides the volume itself, but it does take the room that was left to a keeper.
      const bool is_volume = limit.harm == Limit::Harm::kFullVolume && !limit.obstacle.fills_volume;
      if (is_volume || pace >= least) continue;
      least = pace;
      verdict.overridden = limit.obstacle;
    }
  }
  return verdict;
}

bool Headroom::fits(Priority priority, std::int64_t wal_bytes) const {
  return std::ranges::all_of(limits({.priority = priority, .wal_bytes = wal_bytes}),
                             [wal_bytes](const Limit& limit) {
                               return limit.allowance >= static_cast<double>(wal_bytes);
                             });
}

bool Headroom::allows_workers(std::int64_t wal_bytes) const {
  // Only checkpoints free a volume as fast as workers can fill it. Another keeper may fall behind,
  // and its backlog must then fit in half of the room.
  const bool has_other_keeper = capacity_.keepers.size() > 1;
  return std::ranges::all_of(limits({.wal_bytes = wal_bytes}), [&](const Limit& limit) {
    const std::int64_t on_volume =
        has_other_keeper ? 2 * wal_bytes : std::min(wal_bytes, kBytesUntilWorkersAreCancelled);
    const std::int64_t needed = limit.harm == Limit::Harm::kFullVolume ? on_volume : wal_bytes;
    return limit.allowance >= static_cast<double>(needed + 2 * kBytesUntilCancelled);
  });
}

Seconds Headroom::time_to_write(Priority priority, std::int64_t wal_bytes) const {
  Seconds longest{0};
  for (const Limit& limit : limits({.priority = priority, .wal_bytes = wal_bytes})) {
    const double beyond = static_cast<double>(wal_bytes) - limit.allowance;
    if (beyond <= 0) continue;
    // A keeper that keeps up still allows no more than its pace.
    const double speed = limit.drain < kAnyPace || limit.harm == Limit::Harm::kSlowCommits
                             ? limit.drain
                             : pace_under(limit, {});
    longest = std::max(longest, speed > 0 ? Seconds(beyond / speed) : kForever);
  }
  return longest;
}

bool Headroom::has_room(std::string_view folder) const {
  const auto volume = capacity_.volumes.find(folder);
  if (volume == capacity_.volumes.end()) return true;
  return folder == kWalFolder ? room_for_wal() >= kLeastPace
                              : volume->second.bytes_over_reserve() >= kRoomToResume;
}

bool Headroom::is_quiet() const {
  return flows_.load && *flows_.load * 60 < static_cast<double>(capacity_.segment_bytes);
}

}  // namespace senzing_tune::core::headroom
