#include "core/guard/visit_schedule.h"

#include <algorithm>

namespace senzing_tune::core::guard {

namespace {

LaneTask visit_task(const Database& database, const Cluster& cluster) {
  LaneTask task = task_in(database, cluster.settings);
  task.thresholds = cluster.thresholds;
  task.visit.small_relation_bytes = cluster.settings.small_relation_bytes;
  task.visit.naptime = cluster.settings.naptime;
  return task;
}

}  // namespace

void VisitSchedule::begin_check(const Cluster& cluster) {
  ++check_;
  // What a visit found holds under any age threshold, but not under another size limit or mode.
  const bool outdated = cluster.settings.mode != settings_.mode ||
                        cluster.settings.small_relation_bytes != settings_.small_relation_bytes;
  settings_ = cluster.settings;
  std::map<Oid, LastVisit> kept;
  for (const Database& database : cluster.databases) {
    const bool is_old = reached(cluster.ages_of(database.frozen), cluster.thresholds.watch);
    if (is_old && !outdated) kept.insert(last_visits_.extract(database.oid));
  }
  last_visits_ = std::move(kept);
}

bool VisitSchedule::is_due(const Database& database, const LastVisit& last_visit,
                           const Cluster& cluster) const {
  const Seconds naptime = cluster.settings.naptime;
  if (last_visit.visited_in_check == check_ || !last_visit.backoff.is_over(cluster.now, naptime))
    return false;
  if (!last_visit.oldest_left || last_visit.visit_requested) return true;
  return last_visit.oldest_left->are_due(database.oid, cluster) ||
         std::ranges::any_of(last_visit.retries, [&](const Retry& retry) {
           return retry.backoff.is_over(cluster.now, naptime);
         });
}

std::optional<LaneTask> VisitSchedule::next(const Cluster& cluster,
                                            const std::function<bool(Oid)>& can_enter) {
  // Oldest first among those that have waited longest, so no database can keep the lane to itself.
  const Database* chosen = nullptr;
  for (const Database& database : cluster.databases) {
    if (!reached(cluster.ages_of(database.frozen), cluster.thresholds.watch)) continue;
    const LastVisit& last_visit = last_visits_[database.oid];
    if (chosen != nullptr &&
        last_visit.visited_in_check >= last_visits_[chosen->oid].visited_in_check)
      continue;
    if (is_due(database, last_visit, cluster) && can_enter(database.oid)) chosen = &database;
  }
  if (chosen == nullptr) return std::nullopt;

  LastVisit& last_visit = last_visits_[chosen->oid];
  last_visit.visited_in_check = check_;
  last_visit.visit_requested = false;
  LaneTask task = visit_task(*chosen, cluster);
  task.visit.logged_until = last_visit.logged_until;
  task.visit.skips_indexes = last_visit.backoff.failures > 0;
  for (const Retry& retry : last_visit.retries) task.visit.retries.add(retry);
  return task;
}

void VisitSchedule::record(const LaneTask& task, const TaskReport& report, Instant now) {
  LastVisit& last_visit = last_visits_[task.database];
  const bool outdated = task.observe_only != (settings_.mode == Mode::kObserve) ||
                        task.visit.small_relation_bytes != settings_.small_relation_bytes;
  if (task.freeze_now_call != 0 || outdated || !report.completed || report.out_of_time) {
    last_visit.visit_requested = true;
  }
  if (task.freeze_now_call != 0 || outdated) return;
  if (!report.completed) {
    last_visit.backoff.fail(now);
    return;
  }
  last_visit.backoff = {};
  last_visit.oldest_left = report.oldest_left;
  last_visit.retries = report.retries.to_vector();
  if (task.observe_only) last_visit.logged_until = report.listed_at;
}

LaneTask freeze_now_task(const Database& database, const Cluster& cluster,
                         std::uint64_t freeze_now_call, std::int64_t min_age) {
  LaneTask task = visit_task(database, cluster);
  task.observe_only = false;
  task.freeze_now_call = freeze_now_call;
  // At age 0 there is nothing to freeze.
  const std::int64_t age = std::max<std::int64_t>(min_age, 1);
  task.thresholds.freeze = task.thresholds.watch = {age, age};
  return task;
}

}  // namespace senzing_tune::core::guard
