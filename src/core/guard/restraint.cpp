#include "core/guard/restraint.h"

#include <algorithm>
#include <cmath>

#include "core/guard/rescue_speed.h"

namespace senzing_tune::core::guard {

using headroom::Obstacle;
using headroom::Priority;

namespace {

// Speeds and burn rates are estimates, and each relation needs a visit and a lane first.
constexpr double kMarginToOverride = 3;
constexpr int kNaptimesToOverride = 10;
constexpr std::int64_t kLeastIdsToOverride = 50'000'000;

// Twice the pace at which work stops, so that it does not stop again at once.
constexpr double kPaceToResume = 1.0 * kMegabyte;
// Autovacuum may have done the work meanwhile, which only another attempt finds out.
constexpr Seconds kLongestHold = std::chrono::hours(1);
// A job that waits asks again every few seconds.
constexpr Seconds kTimeToAskAgain{3};

constexpr Seconds kLeastCheckpointGap{0.25};
constexpr Seconds kLongestCheckpointGap = std::chrono::minutes(5);

}  // namespace

Priority priority_at(Ages current, Ages forced, Ages overriding) {
  if (reached(current, overriding)) return Priority::kOverriding;
  return reached(current, forced) ? Priority::kDue : Priority::kCanWait;
}

Seconds patience_of(const headroom::Demand& demand, Seconds naptime) {
  if (!demand.can_be_paced) return Seconds(0);
  const bool has_others_to_serve =
      demand.work == headroom::Work::kVisit || demand.work == headroom::Work::kFreezeNow;
  return has_others_to_serve ? Seconds(2) : std::max(Seconds(2), 6 * naptime);
}

// Relations override from the failsafe ages. They do so sooner only if giving way would miss the
// stop limit, and then as late as full speed allows, since a replica may yet come back.
void Restraint::update_priorities(const Cluster& cluster, const Urgency& urgency,
                                  std::int64_t waiting_bytes) {
  std::int64_t bytes = waiting_bytes + cluster.settings.small_relation_bytes;
  for (const RunningVacuum& vacuum : cluster.vacuums)
    bytes += std::max<std::int64_t>(vacuum.total_bytes - vacuum.scanned_bytes, 0);
  const Rates rates = urgency.planned_rates();
  const Seconds paced = headroom_.time_to_write(Priority::kDue, bytes);
  const Seconds at_full_speed =
      kMarginToOverride *
          Seconds(static_cast<double>(bytes) / assumed_speed(cluster.settings.rescue_cost_delay)) +
      kNaptimesToOverride * cluster.settings.naptime;

  overriding_ = failsafe_ages(cluster.settings);
  const auto last_start = [&](double rate, std::int64_t forced) {
    const double needed = std::min(rate * at_full_speed.count(), static_cast<double>(kStopAge));
    return std::max(kStopAge - std::max<std::int64_t>(std::llround(needed), kLeastIdsToOverride),
                    forced);
  };
  if (1.25 * paced >= cluster.time_to_stop(rates)) {
    const Ages forced = cluster.thresholds.forced;
    overriding_ = {std::min(overriding_.xid, last_start(rates.xid, forced.xid)),
                   std::min(overriding_.mxid, last_start(rates.mxid, forced.mxid))};
    // The members run out at no particular age.
    if (cluster.time_until_members_run_out(rates) <= at_full_speed ||
        (cluster.members && cluster.members->level() == Level::kPanic))
      overriding_.mxid = forced.mxid;
  }
}

Priority Restraint::priority_of(Oid database, const std::optional<Relation>& relation,
                                const Cluster& cluster) const {
  if (!relation) return Priority::kCanWait;
  const Priority priority =
      priority_at(cluster.ages_of(relation->frozen), cluster.thresholds.forced, overriding_);
  return priority == Priority::kOverriding && !would_gain(database, *relation, cluster)
             ? Priority::kDue
             : priority;
}

headroom::Verdict Restraint::judge(const headroom::Demand& demand, int sharers, Instant now) {
  const headroom::Verdict verdict = headroom_.judge(demand, sharers);
  if (verdict.overridden) note_overriding(*verdict.overridden, now);
  return verdict;
}

std::optional<headroom::Holdup> Restraint::holdup(Instant now, Seconds naptime) const {
  // What waits is noted again at each check.
  return holdups_.current(now, kTimeToAskAgain + naptime);
}

void Restraint::learn(Lane lane, const LaneTask& task, const TaskReport& report, Instant now) {
  // The caller of freeze_now() has the rows, and nobody has asked for another attempt.
  const bool is_called = task.freeze_now_call != 0;
  if (lane != Lane::kRescue && report.completed && !is_called) {
    std::erase_if(held_, [&](const Held& held) {
      return held.lane == lane && held.database == task.database;
    });
  }
  for (const HeldWork& work : report.held_work) {
    if (!is_called) held_.push_back({lane, task.database, work, now});
    holdups_.note({work.obstacle, work.demand.priority, true}, now);
  }
}

std::optional<Obstacle> Restraint::obstacle_to(const Held& held) const {
  const Obstacle& last = held.work.obstacle;
  const headroom::Verdict verdict = headroom_.judge(held.work.demand);
  if (verdict.pace < kPaceToResume) return verdict.obstacle;
  const bool is_full = last.kind == Obstacle::Kind::kVolume && !headroom_.has_room(last.name.str());
  return is_full ? std::optional(last) : std::nullopt;
}

std::vector<Restraint::Held> Restraint::release(const Cluster& cluster) {
  std::vector<Held> released;
  std::vector<Held> kept;
  for (Held& held : held_) {
    const Database* database = cluster.find_database(held.database);
    if (database == nullptr) continue;
    const std::optional<Relation>& relation = held.work.relation;
    // No relation is older than its database, so such a one has been vacuumed or dropped.
    const bool is_done = relation && older(database->frozen, relation->frozen) != database->frozen;
    held.work.demand.priority = priority_of(held.database, relation, cluster);
    const std::optional<Obstacle> obstacle = obstacle_to(held);
    if (!obstacle || is_done || cluster.settings.mode != Mode::kOn ||
        cluster.now - held.since >= kLongestHold) {
      released.push_back(held);
    } else {
      holdups_.note({*obstacle, held.work.demand.priority, true}, cluster.now);
      kept.push_back(held);
    }
  }
  held_ = std::move(kept);
  return released;
}

// Each checkpoint makes the load log whole pages again. So they follow one another only while they
// let our work advance, and only if the load is quiet or the work cannot wait.
bool Restraint::wants_checkpoint(std::int64_t own_wal_bytes, Instant now) {
  const std::optional<headroom::Holdup> holdup = holdups_.current(now, Seconds(1));
  if (!holdup) return false;
  const bool lacks_room =
      headroom_.is_short_of_room(holdup->priority) ||
      (holdup->has_stopped_work && holdup->obstacle == Obstacle::volume(kWalFolder));
  if (!lacks_room || !headroom_.would_gain_by_checkpoint(holdup->priority)) return false;
  if (own_wal_bytes - own_wal_at_checkpoint_ >= kMegabyte) checkpoint_gap_ = kLeastCheckpointGap;
  const bool is_cheap = headroom_.is_quiet() || holdup->priority == Priority::kOverriding;
  if (!is_cheap && holdup->priority == Priority::kCanWait && !holdup->is_of_job) return false;
  if (now - checkpoint_at_ < (is_cheap ? checkpoint_gap_ : kLongestCheckpointGap)) return false;
  holdups_.warn_of(*holdup);
  checkpoint_at_ = now;
  checkpoint_gap_ = std::clamp(2 * checkpoint_gap_, kLeastCheckpointGap, kLongestCheckpointGap);
  own_wal_at_checkpoint_ = own_wal_bytes;
  return true;
}

}  // namespace senzing_tune::core::guard
