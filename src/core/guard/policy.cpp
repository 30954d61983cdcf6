#include "core/guard/policy.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

namespace senzing_tune::core::guard {

void GuardPolicy::check(const Cluster& cluster, std::optional<std::int64_t> brake_age) {
  burn_rate_.add(cluster);
  urgency_.update(cluster, rates().value_or(Rates{}), brake_age);
  visits_.begin_check(cluster);
  for (const Oid database : rescues_.begin_check(cluster)) visits_.request_visit(database);
  for (const Oid database : alarm_.begin_check(cluster, rates())) visits_.request_visit(database);
  restraint_.update_priorities(cluster, urgency_, rescues_.overdue_bytes());
  resume_held_work(cluster);

  // A waiting relation needs an autovacuum worker only if no rescue lane is free for it.
  const bool is_starved = cluster.autovacuum_workers >= cluster.settings.autovacuum_max_workers;
  latest_starts_ = is_starved ? rescues_.latest_starts(cluster, urgency_) : std::vector<Seconds>();
  const auto idle_lanes = cluster.settings.rescue_workers -
                          std::ranges::count(cluster.vacuums, Lane::kRescue, &RunningVacuum::lane);
  latest_starts_.erase(latest_starts_.begin(),
                       latest_starts_.begin() +
                           std::clamp<std::ptrdiff_t>(idle_lanes, 0, std::ssize(latest_starts_)));
}

void GuardPolicy::update_assists(const Cluster& cluster, int extra_lanes) {
  const int free_workers = cluster.settings.extra_workers - extra_lanes;
  for (const Oid database :
       assist_.update(cluster, urgency_, restraint_, latest_starts_, free_workers))
    visits_.request_visit(database);
  for (const Outlook& outlook : assist_.outlooks()) {
    if (outlook.skips_indexes) cleanups_.owe({outlook.database, outlook.relation});
  }
}

bool GuardPolicy::must_watch_vacuums(const Cluster& cluster) const {
  if (assist_.is_active() || assist_.has_orders()) return true;
  // An autovacuum without a throttle can start at any time, and write this much by the next check.
  constexpr double kFastestVacuum = 1e9;
  const GuardSettings& settings = cluster.settings;
  return !settings.throttles_autovacuum && settings.reaches_autovacuum &&
         settings.mode == Mode::kOn && cluster.is_guarded() &&
         !restraint_.headroom().fits(headroom::Priority::kDue,
                                     std::llround(kFastestVacuum * settings.naptime.count()));
}

void GuardPolicy::resume_held_work(const Cluster& cluster) {
  for (const Restraint::Held& held : restraint_.release(cluster)) {
    if (held.lane == Lane::kSmall) visits_.request_visit(held.database);
    if (held.lane == Lane::kRescue && held.work.relation)
      rescues_.stop_waiting_for_room(held.database, held.work.relation->oid);
  }
}

std::optional<LaneTask> GuardPolicy::next_task(Lane lane, const Cluster& cluster,
                                               const std::function<bool(Oid)>& can_enter) {
  if (!cluster.is_guarded()) return std::nullopt;
  if (lane == Lane::kSmall) {
    std::optional<LaneTask> visit = visits_.next(cluster, can_enter);
    if (visit) visit->overriding_ages = restraint_.overriding_ages();
    return visit;
  }
  if (lane == Lane::kCleanup) {
    if (!has_room_for_cleanup(cluster) || assist_.is_active()) return std::nullopt;
    return cleanups_.next(cluster, urgency_.planned_rates(), can_enter);
  }
  const auto is_beyond_help = [&](int pid) {
    return !cluster.settings.assists || cluster.settings.mode != Mode::kOn ||
           cluster.now - assist_.exhausted_since(pid) >=
               VacuumProgress::kWindowNaptimes * cluster.settings.naptime;
  };
  const auto time_to_write = [&](Oid database, const Relation& relation, std::int64_t bytes) {
    return restraint_.headroom().time_to_write(restraint_.priority_of(database, relation, cluster),
                                               bytes);
  };
  return rescues_.next(cluster, urgency_, {can_enter, is_beyond_help, false, time_to_write});
}

bool GuardPolicy::has_room_for_cleanup(const Cluster& cluster) const {
  return cluster.settings.mode == Mode::kOn &&
         cluster.settings.index_cleanup != IndexCleanupMode::kOff &&
         cluster.level() == Level::kOk &&
         urgency_.time_to_target(cluster.oldest_ages()) > Seconds(0) && !rescues_.is_busy();
}

double GuardPolicy::total_speed() const {
  double total = 0;
  for (const Outlook& outlook : assist_.outlooks()) total += outlook.speed.value_or(0);
  return total;
}

std::optional<LaneTask> GuardPolicy::next_extra_task(const Cluster& cluster, int extra_lanes,
                                                     const std::function<bool(Oid)>& can_enter) {
  const GuardSettings& settings = cluster.settings;
  // More lanes would multiply the I/O that a cost delay is there to limit.
  const bool is_allowed = cluster.is_guarded() && settings.mode == Mode::kOn &&
                          settings.rescue_workers > 0 && settings.rescue_cost_delay == Seconds(0);
  // One is kept for reading ahead of the most urgent vacuum, which more lanes cannot speed up.
  const int for_lanes =
      settings.extra_workers - (settings.assists && settings.extra_workers > 1 ? 1 : 0);
  // More lanes would only share the same pace.
  if (!is_allowed || extra_lanes >= for_lanes || restraint_.holdup(cluster.now, Seconds(0)))
    return std::nullopt;
  // The disks keep up if the last lane made the vacuums as a whole faster.
  const bool last_one_paid = cluster.now - extra_started_at_ >= 3 * settings.naptime &&
                             total_speed() > 1.1 * speed_before_extra_;
  if (extra_lanes > 0 && !last_one_paid) return std::nullopt;
  std::optional<LaneTask> task =
      rescues_.next(cluster, urgency_, {can_enter, [](int) { return false; }, true});
  if (task) {
    extra_started_at_ = cluster.now;
    speed_before_extra_ = total_speed();
  }
  return task;
}

void GuardPolicy::record(Lane lane, const LaneTask& task, const TaskReport& report, Instant now) {
  restraint_.learn(lane, task, report, now);
  if (lane == Lane::kCleanup) return cleanups_.record(task, report, now);
  if (lane == Lane::kRescue) {
    rescues_.record(task, report, now);
    if (report.outcome == Outcome::kFrozen || report.outcome == Outcome::kNoProgress)
      cleanups_.owe({task.database, task.rescue.target.relation.oid});
    // The relation has a new age, which the schedule of visits learns only from a visit.
    if (report.outcome.value_or(Outcome::kFrozen) == Outcome::kFrozen && report.completed) {
      visits_.request_visit(task.database);
    }
    return;
  }
  visits_.record(task, report, now);
  for (const VacuumedRelation& facts : report.vacuumed) assist_.learn(task.database, facts);
  if (task.freeze_now_call != 0) return;
  if (report.completed || report.has_listed) rescues_.learn(task.database, report.large_relations);
  alarm_.learn(task.database, report);
}

std::vector<Message> GuardPolicy::take_warnings() {
  std::vector<Message> warnings = restraint_.take_warnings();
  std::ranges::move(alarm_.take_warnings(), std::back_inserter(warnings));
  return warnings;
}

}  // namespace senzing_tune::core::guard
