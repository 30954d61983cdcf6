// The limits that a server's state sets, and the allowance that each leaves.
#include <algorithm>
#include <cmath>

#include "core/headroom/headroom.h"

namespace senzing_tune::core::headroom {

namespace {

using Kind = Keeper::Kind;

// For how long the load must be able to go on while a keeper falls behind. That is the time which
// a DBA has to notice it.
Seconds time_left_to_load(const Demand& demand) {
  const bool costs_little_to_hold = demand.priority == Priority::kCanWait && !demand.has_started;
  return costs_little_to_hold ? std::chrono::hours(1) : std::chrono::minutes(10);
}

// A keeper that moves in steps, as a logical slot does, is this far behind a load that it keeps up
// with.
constexpr Seconds kUsualLag{60};

// Even overriding work leaves the load the time that a checkpoint needs to free some WAL.
constexpr Seconds kLeastTimeLeftToLoad{10};
// Files come and go, so their growth is trusted for a short time only.
constexpr Seconds kTimeLeftToFiles{60};

// The backlog that a synchronous standby may have. It settles at half of this.
constexpr Seconds kStandbyBacklog{0.8};
constexpr double kLeastStandbyBacklog = 512 * 1024;
// Cancelling a build throws its work away, so that waits until commits are about to suffer.
constexpr Seconds kStandbyBacklogToCancel{1.2};
// A build has started only if it is small, or the standby takes this in about that time.
constexpr double kBacklogOfBuild = 1.5 * kLargestBurstToProve;
// The WAL writer's own delay leaves about this much of a vacuum's WAL unsent.
constexpr Seconds kBacklogOfWalWriter{0.25};

// A standby that keeps up has shown only the speed at which the WAL came. That is no reason to
// start a vacuum again more slowly, and must not keep one whose pages compress from speeding up.
double allowance_at_fixed_pace(double allowance, double backlog, double pace) {
  if (pace == 0 || backlog > pace * kBacklogOfWalWriter.count() + kLeastStandbyBacklog)
    return allowance;
  const double in_use = pace * kTimeToSpendAtStandby.count();
  return std::max(allowance, std::clamp(2 * allowance, in_use, 2 * in_use));
}

Obstacle as_obstacle(const Keeper& keeper) {
  switch (keeper.kind) {
    case Kind::kCheckpoint:
      return {Obstacle::Kind::kCheckpoints};
    case Kind::kArchiver:
      return {Obstacle::Kind::kArchiver};
    case Kind::kSlot:
      return {Obstacle::Kind::kSlot, Name(keeper.name)};
    case Kind::kWalKeepSize:
      return {Obstacle::Kind::kWalKeepSize};
    case Kind::kStandbyWithoutSlot:
      return {Obstacle::Kind::kStandbyWithoutSlot, Name(keeper.name)};
    case Kind::kBaseBackup:
      break;
  }
  return {Obstacle::Kind::kBaseBackup};
}

// The others need WAL, but the server keeps none for their sake.
bool keeps_files(const Keeper& keeper) {
  return keeper.kind != Kind::kStandbyWithoutSlot && keeper.kind != Kind::kBaseBackup;
}

}  // namespace

std::optional<SynchronousStandby> awaited_standby(const Capacity& capacity) {
  std::vector<SynchronousStandby> standbys = capacity.synchronous_standbys;
  if (capacity.standbys_awaited == 0 || std::ssize(standbys) < capacity.standbys_awaited)
    return std::nullopt;
  std::ranges::sort(standbys, std::greater{}, &SynchronousStandby::position);
  return standbys.at(capacity.standbys_awaited - 1);
}

double Headroom::backlog_of(const Keeper& keeper) const {
  const std::int64_t position = capacity_.wal_position.value_or(0);
  return static_cast<double>(
      std::max<std::int64_t>(position - keeper.position.value_or(position), 0));
}

// Past this backlog the server removes the WAL anyway.
std::optional<double> Headroom::most_kept_for(const Keeper& keeper) const {
  const std::int64_t segment = capacity_.segment_bytes;
  const std::int64_t kept = capacity_.wal_keep_size;
  if (keeper.kind == Kind::kWalKeepSize) return kept;
  // What follows the start of the last checkpoint stays, which is at least this under a load.
  if (!keeps_files(keeper)) return std::max({kept, capacity_.max_wal_size / 4, 2 * segment});
  if (keeper.kind != Kind::kSlot || !capacity_.max_slot_wal_keep_size) return std::nullopt;
  return std::max({kept, *capacity_.max_slot_wal_keep_size / segment * segment, segment});
}

bool Headroom::is_behind(const Keeper& keeper) const {
  const std::int64_t usual = keeper.kind == Kind::kCheckpoint
                                 ? capacity_.max_wal_size + 2 * capacity_.segment_bytes
                                 : 2 * capacity_.segment_bytes;
  return keeper.is_stuck || backlog_of(keeper) > static_cast<double>(usual);
}

// Negative if the load alone makes the keeper fall further behind.
double Headroom::drain_beyond_load(std::size_t keeper) const {
  const Keeper& which = capacity_.keepers[keeper];
  const double load = flows_.load.value_or(0);
  if (which.is_stuck) return -flows_.lasting_load;
  if (!is_behind(which) || backlog_of(which) < load * kUsualLag.count()) return kAnyPace;
  return flows_.drains.at(keeper) - flows_.lasting_load;
}

// Recycled segments take no new space, so WAL can fit on a volume that looks full.
std::optional<double> Headroom::room_for_wal() const {
  const auto volume = capacity_.volumes.find(kWalFolder);
  if (volume == capacity_.volumes.end()) return std::nullopt;
  const std::int64_t segments =
      std::max<std::int64_t>(volume->second.bytes_over_reserve(), 0) / capacity_.segment_bytes;
  return capacity_.recycled_bytes + segments * capacity_.segment_bytes -
         volume->second.wal_reserve();
}

void Headroom::add_volume_limits(const Demand& demand, std::vector<Limit>& limits) const {
  const double room = room_for_wal().value_or(0);
  const bool overrides = demand.priority == Priority::kOverriding;
  // The most that pg_wal grows by itself before a checkpoint frees some, whoever writes.
  auto growth = static_cast<double>(capacity_.max_wal_size);
  const std::int64_t least_growth =
      std::max(capacity_.max_wal_size / 16, 2 * capacity_.segment_bytes);
  std::optional<Obstacle> filler;
  double greatest_backlog = 0;
  double drain = kAnyPace;
  for (std::size_t index = 0; index < capacity_.keepers.size(); ++index) {
    const Keeper& keeper = capacity_.keepers[index];
    const double backlog = backlog_of(keeper);
    if (keeper.kind == Kind::kCheckpoint)
      growth -=
          std::clamp(static_cast<double>(capacity_.max_wal_size - least_growth), 0.0, backlog);
    if (!keeps_files(keeper) || !is_behind(keeper)) continue;
    const double can_take = most_kept_for(keeper).value_or(kAnyPace) - backlog;
    if (can_take < room) {
      growth += std::max(can_take, 0.0);
      continue;
    }
    Obstacle obstacle = as_obstacle(keeper);
    obstacle.fills_volume = true;
    if (backlog >= greatest_backlog) filler = obstacle;
    greatest_backlog = std::max(greatest_backlog, backlog);
    // It can fill the volume. Our work stops when the backlog has taken half of the room that there
    // was, or sooner if the load needs more than the other half.
    const double its_drain = drain_beyond_load(index);
    drain = std::min(drain, its_drain);
    const double of_load = std::max(-its_drain, 0.0) * time_left_to_load(demand).count();
    const double excess = keeper.kind == Kind::kCheckpoint
                              ? backlog - static_cast<double>(capacity_.max_wal_size)
                              : backlog - static_cast<double>(capacity_.segment_bytes);
    if (!overrides) {
      limits.push_back({Limit::Harm::kFullVolume, obstacle,
                        std::min((room - std::max(excess, 0.0)) / 2, room - of_load), its_drain});
    }
  }

  const Seconds time = overrides ? kLeastTimeLeftToLoad : 2 * capacity_.checkpoint_timeout;
  const double of_load = flows_.load ? std::min(*flows_.load * time.count(), growth) : growth;
  // An index build's own files are no load, and were counted before it started.
  const double of_files =
      overrides || demand.has_started ? 0 : flows_.files * kTimeLeftToFiles.count();
  if (room <= of_load) drain = 0;
  const bool would_fit_unloaded = !flows_.load && room > 0;
  limits.push_back({Limit::Harm::kFullVolume,
                    would_fit_unloaded ? Obstacle{Obstacle::Kind::kUnmeasuredLoad}
                                       : filler.value_or(Obstacle::volume(kWalFolder)),
                    room - of_load - of_files, drain});
}

// Work that can wait may fill the recycled segments. It may add one only if next to no WAL is being
// kept, so that one run after another cannot add one each.
void Headroom::add_unknown_volume_limit(const Demand& demand, std::vector<Limit>& limits) const {
  if (demand.priority != Priority::kCanWait) return;
  const auto segment = static_cast<double>(capacity_.segment_bytes);
  double allowance = demand.wal_bytes <= capacity_.segment_bytes ? kAnyPace : 0;
  if (capacity_.wal_position) {
    double kept = 0;
    for (const Keeper& keeper : capacity_.keepers) {
      if (!keeps_files(keeper) || keeper.kind == Kind::kWalKeepSize) continue;
      // An archiver that keeps up still lacks the segment that is being written.
      if (keeper.kind != Kind::kArchiver || is_behind(keeper))
        kept = std::max(kept, backlog_of(keeper));
    }
    allowance = std::max(static_cast<double>(capacity_.recycled_bytes), segment - kept);
  }
  const Obstacle obstacle{capacity_.wal_position ? Obstacle::Kind::kUnknownSpace
                                                 : Obstacle::Kind::kUnknownWal};
  limits.push_back({Limit::Harm::kFullVolume, obstacle, allowance, 0});
}

// Our work takes at most the first half of what the server keeps for a reader.
void Headroom::add_cut_off_limits(const Demand& demand, std::vector<Limit>& limits) const {
  for (std::size_t index = 0; index < capacity_.keepers.size(); ++index) {
    const Keeper& keeper = capacity_.keepers[index];
    const std::optional<double> most = most_kept_for(keeper);
    if (!most || keeper.kind == Kind::kWalKeepSize) continue;
    const double backlog = backlog_of(keeper);
    // Its WAL is gone already, so there is nothing left to protect.
    if (!keeps_files(keeper) &&
        backlog > static_cast<double>(capacity_.written_bytes + capacity_.segment_bytes))
      continue;
    const double drain = drain_beyond_load(index);
    const double of_load = std::max(-drain, 0.0) * time_left_to_load(demand).count();
    limits.push_back({Limit::Harm::kCutOff, as_obstacle(keeper),
                      *most - std::max(*most / 2, of_load) - backlog, drain});
  }
}

// The allowance grows with what the standby has just taken, so the pace finds the speed of its link
// from below.
void Headroom::add_standby_limit(const Demand& demand, std::vector<Limit>& limits) const {
  if (capacity_.standbys_awaited == 0) return;
  const std::int64_t position = capacity_.wal_position.value_or(0);
  const std::optional<SynchronousStandby> standby = awaited_standby(capacity_);
  if (!standby) {
    // Commits are waiting already. A little work adds little to the time that it needs to catch up.
    const std::int64_t backlog = position - flows_.standby_gone_at.value_or(position);
    limits.push_back(
        {Limit::Harm::kCutOff,
         {Obstacle::Kind::kSynchronousStandby},
         (demand.has_started ? kBacklogOfBuild : 4.0 * kMegabyte) - static_cast<double>(backlog),
         0});
    return;
  }
  const auto proven = static_cast<double>(demand.proven_burst_bytes);
  const double most =
      demand.has_started
          ? std::max(flows_.standby_drain * kStandbyBacklogToCancel.count(), kBacklogOfBuild)
          : std::max(flows_.standby_drain * kStandbyBacklog.count(), proven);
  // A standby that has a backlog is working at its full speed. Otherwise that speed is unknown.
  const auto backlog = static_cast<double>(std::max<std::int64_t>(position - standby->position, 0));
  const bool is_saturated = backlog > std::max(most, kLeastStandbyBacklog) / 4;
  limits.push_back(
      {Limit::Harm::kSlowCommits,
       {Obstacle::Kind::kSynchronousStandby, Name(standby->name)},
       allowance_at_fixed_pace(most + kLeastStandbyBacklog - backlog, backlog, demand.fixed_pace),
       is_saturated ? flows_.standby_drain - flows_.load.value_or(0) : kAnyPace});
}

std::vector<Headroom::Limit> Headroom::limits(const Demand& demand) const {
  std::vector<Limit> limits;
  if (!capacity_.storage_grows) {
    room_for_wal() && capacity_.wal_position ? add_volume_limits(demand, limits)
                                             : add_unknown_volume_limit(demand, limits);
  }
  if (demand.priority != Priority::kOverriding && capacity_.wal_position) {
    add_cut_off_limits(demand, limits);
    add_standby_limit(demand, limits);
  }
  return limits;
}

bool Headroom::is_short_of_room(Priority priority) const {
  return std::ranges::any_of(limits({.priority = priority}), [this](const Limit& limit) {
    return limit.harm == Limit::Harm::kFullVolume &&
           limit.allowance < static_cast<double>(capacity_.segment_bytes) &&
           limit.obstacle.kind != Obstacle::Kind::kUnmeasuredLoad;
  });
}

bool Headroom::would_gain_by_checkpoint(Priority priority) const {
  // Only whole segments are freed, and never the one that is being written.
  const std::int64_t position = capacity_.wal_position.value_or(0);
  auto kept = static_cast<double>(position % capacity_.segment_bytes);
  for (const Keeper& keeper : capacity_.keepers) {
    if (keeper.kind == Kind::kCheckpoint) continue;
    const double backlog = backlog_of(keeper);
    const double most =
        keeps_files(keeper)
            ? most_kept_for(keeper).value_or(kAnyPace)
            : static_cast<double>(capacity_.wal_keep_size + position % capacity_.segment_bytes);
    if (backlog > most && keeper.kind != Kind::kWalKeepSize && priority != Priority::kOverriding)
      return false;
    kept = std::max(kept, std::min(backlog, most));
  }
  return static_cast<double>(capacity_.written_bytes - capacity_.segment_bytes) >= kept;
}

}  // namespace senzing_tune::core::headroom
