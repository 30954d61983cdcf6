#include "core/guard/rescue_schedule.h"

#include <algorithm>

#include "core/advice.h"
#include "core/text.h"

namespace senzing_tune::core::guard {

namespace {

// Speeds and burn rates are estimates, so a rescue starts with twice the time that it should need.
constexpr double kSafetyFactor = 2;

Ages forced_age(const LargeRelation& large, const Cluster& cluster) {
  const Ages forced = cluster.thresholds.forced;
  const bool has_own_trigger = cluster.settings.rescue_age > 0;
  return {has_own_trigger ? kWraparoundAge : std::min(forced.xid, large.own_freeze_max_age.xid),
          std::min(forced.mxid, large.own_freeze_max_age.mxid)};
}

// PostgreSQL's failsafe drops a vacuum's throttle at the first check past its age, one every 4 GB.
Seconds remaining_with_failsafe(const RunningVacuum& vacuum,
                                const VacuumProgress::Forecast& forecast, Seconds until_failsafe,
                                double full_speed) {
  constexpr double kBytesBetweenChecks = 4.0 * (1 << 30);
  if (!vacuum.is_scanning() || forecast.speed <= 0) return forecast.remaining;
  const double throttled = forecast.speed * until_failsafe.count() + kBytesBetweenChecks;
  const double rest = static_cast<double>(vacuum.total_bytes - vacuum.scanned_bytes) - throttled;
  if (rest <= 0) return forecast.remaining;
  return std::min(forecast.remaining, Seconds(throttled / forecast.speed + rest / full_speed));
}

}  // namespace

std::vector<Oid> RescueSchedule::watch_vacuums(const Cluster& cluster) {
  std::map<Key, Watched> running;
  for (const RunningVacuum& vacuum : cluster.vacuums) {
    const Key key{vacuum.database, vacuum.relation};
    Watched& watched = running[key];
    const auto earlier = vacuums_.find(key);
    if (earlier != vacuums_.end() && earlier->second.vacuum.pid == vacuum.pid) {
      watched = std::move(vacuums_.extract(earlier).mapped());
    }
    watched.vacuum = vacuum;
    watched.progress.add(vacuum, cluster.now, cluster.settings.naptime);
  }
  std::vector<Oid> stale;
  for (const auto& [key, ended] : vacuums_) {
    // The lane reports on its own vacuums, and a person's VACUUM updates the database's age itself.
    if (ended.vacuum.is_autovacuum && candidates_.contains(key)) stale.push_back(key.database);
  }
  vacuums_ = std::move(running);
  return stale;
}

bool RescueSchedule::is_being_cleaned(const Key& key) const {
  const auto watched = vacuums_.find(key);
  return watched != vacuums_.end() && watched->second.vacuum.lane == Lane::kCleanup;
}

std::vector<Oid> RescueSchedule::begin_check(const Cluster& cluster) {
  if (cluster.settings.mode != mode_) candidates_.clear();
  mode_ = cluster.settings.mode;
  std::vector<Oid> stale = watch_vacuums(cluster);
  // No relation is older than its database, so such an entry has been vacuumed or dropped.
  std::erase_if(candidates_, [&](const Entry& entry) {
    const Database* database = cluster.find_database(entry.first.database);
    const Ids frozen = entry.second.large.relation.frozen;
    if (database == nullptr) return true;
    if (older(database->frozen, frozen) == database->frozen) return false;
    stale.push_back(database->oid);
    return true;
  });
  for (auto& [key, candidate] : candidates_) {
    const bool is_overdue =
        !vacuums_.contains(key) && reached(cluster.ages_of(candidate.large.relation.frozen),
                                           forced_age(candidate.large, cluster));
    candidate.overdue_since = is_overdue ? std::min(candidate.overdue_since, cluster.now) : kNever;
    candidate.waits_for_cleanup = candidate.waits_for_cleanup && is_being_cleaned(key);
  }
  return stale;
}

void RescueSchedule::learn(Oid database, const LargeRelations& relations) {
  std::map<Key, Candidate> found;
  for (const LargeRelation& large : relations) {
    const Key key{database, large.relation.oid};
    const auto earlier = candidates_.find(key);
    const bool is_unchanged = earlier != candidates_.end() &&
                              earlier->second.large.relation.frozen == large.relation.frozen;
    Candidate& candidate = found[key] = is_unchanged ? earlier->second : Candidate{};
    candidate.large = large;
  }
  std::erase_if(candidates_,
                [database](const Entry& entry) { return entry.first.database == database; });
  candidates_.merge(found);
}

Seconds RescueSchedule::time_to_rescue(const Candidate& candidate, const Cluster& cluster) const {
  return Seconds(static_cast<double>(candidate.large.bytes) /
                 speed_.expected(candidate.large.bytes, cluster.settings.rescue_cost_delay));
}

std::vector<RescueSchedule::Entry*> RescueSchedule::most_urgent_first(const Cluster& cluster,
                                                                      const Urgency& urgency) {
  std::vector<Entry*> entries;
  for (Entry& entry : candidates_) {
    if (would_gain(entry.first.database, entry.second.large.relation, cluster))
      entries.push_back(&entry);
  }
  // Earliest deadline first; of equals, the one that is done soonest.
  std::ranges::sort(entries, {}, [&](const Entry* entry) {
    const LargeRelation& large = entry->second.large;
    const Ages current = cluster.ages_of(large.relation.frozen);
    return std::tuple(urgency.time_until(kStopAge, current), -current.greater(), large.bytes);
  });
  return entries;
}

std::optional<std::string> RescueSchedule::reason_to_take_over(const Candidate& candidate,
                                                               const Watched& watched,
                                                               const Cluster& cluster,
                                                               const Urgency& urgency,
                                                               const Limits& limits) const {
  const Ages current = cluster.ages_of(candidate.large.relation.frozen);
  const std::int64_t takeover_age = cluster.settings.takeover_age;
  const std::optional<VacuumProgress::Forecast> forecast = watched.progress.forecast();
  const bool is_old = current.greater() >= takeover_age || urgency.is_late_for_members(current);
  if (!watched.vacuum.is_autovacuum || takeover_age == 0 || !is_old || !forecast)
    return std::nullopt;

  // The lane reads the same disks, so it cannot beat what the autovacuum does while awake.
  const std::int64_t bytes = std::max(candidate.large.bytes, watched.vacuum.total_bytes);
  const GuardSettings& settings = cluster.settings;
  const double speed =
      std::min(speed_.possible(bytes, settings.rescue_cost_delay), forecast->unthrottled_speed);
  Seconds starting_over{static_cast<double>(bytes) / speed};
  if (limits.time_to_write) {
    starting_over = std::max(starting_over, limits.time_to_write(watched.vacuum.database,
                                                                 candidate.large.relation, bytes));
  }
  const std::int64_t failsafe_age = failsafe_ages(settings).xid;
  const Seconds until_failsafe =
      current.xid >= failsafe_age
          ? Seconds(0)
          : core::time_until(failsafe_age, {current.xid, 0}, {urgency.planned_rates().xid, 0});
  const Seconds remaining = remaining_with_failsafe(
      watched.vacuum, *forecast, until_failsafe,
      std::min(speed_.possible(bytes, Seconds(0)), forecast->unthrottled_speed));
  const Seconds time_left = urgency.time_until(kStopAge, current);
  if (remaining <= time_left / 2 || starting_over >= remaining) return std::nullopt;
  return concat("took over from autovacuum process ", watched.vacuum.pid, ", which needed ",
                describe(remaining), " more with ",
                urgency.is_late(current) ? "no time" : describe(time_left), " left");
}

// If one relation's rescue is due, so are those of all the relations queued before it.
std::size_t RescueSchedule::count_that_must_start(const std::vector<Entry*>& entries,
                                                  const Cluster& cluster,
                                                  const Urgency& urgency) const {
  const GuardSettings& settings = cluster.settings;
  std::size_t count = 0;
  Seconds backlog{0};
  for (std::size_t position = 0; position < entries.size(); ++position) {
    const auto& [key, candidate] = *entries[position];
    if (vacuums_.contains(key) && !candidate.is_handed_out && !is_being_cleaned(key)) continue;
    const Seconds alone = time_to_rescue(candidate, cluster);
    backlog += alone / settings.rescue_workers;
    const Seconds needed = kSafetyFactor * (std::max(backlog, alone) + settings.naptime);
    const Ages current = cluster.ages_of(candidate.large.relation.frozen);
    if (needed >= urgency.time_to_target(current)) count = position + 1;
  }
  return count;
}

std::optional<LaneTask> RescueSchedule::next(const Cluster& cluster, const Urgency& urgency,
                                             const Limits& limits) {
  const GuardSettings& settings = cluster.settings;
  const std::vector<Entry*> entries = most_urgent_first(cluster, urgency);
  const std::size_t must_start =
      settings.rescue_age == 0 ? count_that_must_start(entries, cluster, urgency) : 0;

  for (std::size_t position = 0; position < entries.size(); ++position) {
    auto& [key, candidate] = *entries[position];
    if (candidate.is_handed_out || candidate.waits_for_room ||
        !candidate.backoff.is_over(cluster.now, settings.naptime))
      continue;
    const Ages current = cluster.ages_of(candidate.large.relation.frozen);
    const auto vacuum = vacuums_.find(key);
    if (limits.is_extra && (position >= must_start || vacuum != vacuums_.end())) continue;
    std::optional<std::string> reason;
    if (vacuum != vacuums_.end() && !is_being_cleaned(key)) {
      if (limits.is_beyond_help(vacuum->second.vacuum.pid))
        reason = reason_to_take_over(candidate, vacuum->second, cluster, urgency, limits);
    } else if (candidate.large.is_only_for_takeover) {
      continue;
    } else if (settings.rescue_age > 0 && current.xid >= settings.rescue_age) {
      reason = "reached " + mention_setting("rescue_age");
    } else if (cluster.now - candidate.overdue_since >= 2 * settings.autovacuum_naptime) {
      reason = "autovacuum is overdue on it, and no vacuum of it is running";
    } else if (position < must_start || level_of(current.greater()) == Level::kPanic) {
      reason = urgency.time_to_target(current) == Seconds(0)
                   ? "too old to wait for autovacuum"
                   : "waiting for autovacuum would be too late at this burn rate";
    }
    const Database* database = cluster.find_database(key.database);
    if (!reason || database == nullptr || !limits.can_enter(key.database)) continue;

    // A rescue would skip a relation that is still locked.
    candidate.waits_for_cleanup = is_being_cleaned(key);
    if (candidate.waits_for_cleanup) continue;

    candidate.is_handed_out = true;
    LaneTask task = task_in(*database, settings);
    task.thresholds = cluster.thresholds;
    task.rescue = {candidate.large,
                   settings.rescue_cost_delay,
                   vacuum != vacuums_.end() ? vacuum->second.vacuum.pid : 0,
                   Detail(*reason),
                   candidate.yields,
                   candidate.met_a_pin};
    return task;
  }
  return std::nullopt;
}

void RescueSchedule::put_back(const LaneTask& task) {
  const auto entry = candidates_.find({task.database, task.rescue.target.relation.oid});
  if (entry != candidates_.end()) entry->second.is_handed_out = false;
}

std::vector<Seconds> RescueSchedule::latest_starts(const Cluster& cluster, const Urgency& urgency) {
  std::vector<Seconds> starts;
  for (const Entry* entry : most_urgent_first(cluster, urgency)) {
    const auto& [key, candidate] = *entry;
    if (vacuums_.contains(key) || candidate.is_handed_out || candidate.large.is_only_for_takeover)
      continue;
    starts.push_back(urgency.time_to_target(cluster.ages_of(candidate.large.relation.frozen)) -
                     time_to_rescue(candidate, cluster));
  }
  std::ranges::sort(starts);
  return starts;
}

void RescueSchedule::record(const LaneTask& task, const TaskReport& report, Instant now) {
  const Rescue& rescue = task.rescue;
  if (report.outcome == Outcome::kFrozen)
    speed_.record(rescue.target.bytes, report.vacuum_time, rescue.cost_delay);
  const auto entry = candidates_.find({task.database, rescue.target.relation.oid});
  // In observe mode a relation stays assigned, so that it is logged only once.
  if (entry == candidates_.end() || report.outcome == Outcome::kWouldFreeze) return;
  if (report.outcome == Outcome::kFrozen || (report.completed && !report.outcome)) {
    candidates_.erase(entry);
    return;
  }
  Candidate& candidate = entry->second;
  candidate.is_handed_out = false;
  candidate.waits_for_room = report.held_work.size() > 0;
  candidate.met_a_pin = candidate.met_a_pin || report.interrupted_by == Interruption::Cause::kPin;
  if (report.interrupted_by == Interruption::Cause::kWaiter) ++candidate.yields;
  if (!candidate.waits_for_room) candidate.backoff.fail(now);
}

bool RescueSchedule::is_busy() const {
  return std::ranges::any_of(candidates_, [](const Entry& entry) {
    return entry.second.is_handed_out || entry.second.waits_for_cleanup;
  });
}

void RescueSchedule::stop_waiting_for_room(Oid database, Oid relation) {
  const auto entry = candidates_.find({database, relation});
  if (entry != candidates_.end()) entry->second.waits_for_room = false;
}

std::int64_t RescueSchedule::overdue_bytes() const {
  std::int64_t bytes = 0;
  for (const auto& [key, candidate] : candidates_)
    bytes += candidate.overdue_since != kNever ? candidate.large.bytes : 0;
  return bytes;
}

}  // namespace senzing_tune::core::guard
