// The model's lanes, which report as those in src/workers do.
#include <algorithm>

#include "core/forecast/world.h"
#include "core/guard/classify.h"

namespace senzing_tune::core::forecast {

int World::extra_lanes() const {
  return static_cast<int>(std::ranges::count(lanes_, true, &RescueLane::is_extra));
}

void World::hand_out_tasks() {
  const auto anywhere = [](Oid) { return true; };
  while (const auto task = policy_.next_task(Lane::kSmall, cluster, anywhere)) visit(*task);
  while (std::ssize(lanes_) - extra_lanes() < cluster.settings.rescue_workers) {
    const auto task = policy_.next_task(Lane::kRescue, cluster, anywhere);
    if (!task) return;
    rescue(*task, false);
  }
  if (const auto task = policy_.next_extra_task(cluster, extra_lanes(), anywhere))
    rescue(*task, true);
}

void World::clean_up() {
  policy_.cleanups().begin_check(cluster, {});
  if (cleanup_) {
    if (policy_.has_room_for_cleanup(cluster)) return;
    std::erase_if(vacuums_, [](const Vacuum& vacuum) { return vacuum.actor == Actor::kCleanup; });
    return end_cleanup(Outcome::kYielded);
  }
  const auto task = policy_.next_task(Lane::kCleanup, cluster, [](Oid) { return true; });
  if (!task) return;
  std::vector<Uncleaned> relations;
  for (std::size_t index = 0; index < tables.size(); ++index) {
    const Table& table = tables[index];
    if (table.database != task->database || !table.has_dead_items_left) continue;
    relations.push_back(
        {.relation = table.relation.oid,
         .ages = cluster.ages_of(table.relation.frozen),
         .heap_bytes = static_cast<std::int64_t>(table.bytes),
         .held_bytes = static_cast<std::int64_t>(table.bytes * table.reread_share),
         .index_bytes = static_cast<std::int64_t>(table.bytes * table.index_bytes_per_byte),
         .has_cleanup_off = !table.cleans_indexes,
         .is_being_vacuumed = table.is_locked || vacuum_on(index) != nullptr});
  }
  const CleanupChoice choice = choose_cleanup(*task, relations);
  cleanup_ = {*task, choice.result};
  if (!choice.relation || headroom.judge({headroom::Work::kCleanup}).obstacle)
    return end_cleanup(Outcome::kSkipped);
  start_vacuum(Actor::kCleanup, ++last_pid_, choice.relation->relation - 1);
}

void World::end_cleanup(Outcome outcome) {
  if (!cleanup_) return;
  policy_.record(Lane::kCleanup, cleanup_->first,
                 {.completed = true, .cleanup = cleanup_->second, .outcome = outcome}, cluster.now);
  cleanups += outcome == Outcome::kCleaned ? 1 : 0;
  cleanup_.reset();
}

void World::assist() {
  for (const RescueLane& lane : lanes_)
    policy_.assist().learn(lane.task.database, {lane.pid, lane.task.rescue.target.relation});
  policy_.update_assists(cluster, extra_lanes());
  for (const Outlook& outlook : policy_.assist().outlooks())
    std::ranges::find(vacuums_, outlook.pid, &Vacuum::pid)->assist = outlook;
  for (const LogEntry& entry : policy_.assist().take_log()) assists.push_back(entry);
}

// A lane that must wait gives up at once, and the pages that it has frozen stay frozen.
void World::pace_lanes() {
  const auto sharers = static_cast<int>(lanes_.size());
  std::erase_if(lanes_, [&](const RescueLane& lane) {
    const auto vacuum = std::ranges::find(vacuums_, lane.pid, &Vacuum::pid);
    const Relation& relation = lane.task.rescue.target.relation;
    const headroom::Demand demand{
        headroom::Work::kRescue,
        policy_.restraint().priority_of(lane.task.database, relation, cluster)};
    const headroom::Verdict verdict = policy_.restraint().judge(demand, sharers, cluster.now);
    vacuum->pace = verdict.pace;
    if (!verdict.must_wait() || !verdict.obstacle) return false;
    tables[vacuum->table].bytes_frozen_early += vacuum->done_bytes;
    vacuums_.erase(vacuum);
    TaskReport report{.completed = true, .outcome = Outcome::kSkipped};
    report.held_work.add({*verdict.obstacle, demand, relation});
    policy_.record(Lane::kRescue, lane.task, report, cluster.now);
    return true;
  });
}

void World::visit(const LaneTask& task) {
  ++visits;
  std::vector<Relation> relations;
  for (const Table& table : tables) {
    if (table.database == task.database) relations.push_back(table.relation);
  }
  const Classified found =
      classify(relations, task, cluster.horizons, cluster.now,
               [this](Oid oid) { return static_cast<std::int64_t>(tables[oid - 1].bytes); });
  TaskReport report{
      .completed = true, .oldest_left = found.oldest_left, .listed_at = cluster.horizons.next};
  for (const LargeRelation& large : found.large) report.large_relations.add(large);
  for (const SmallRelation& small : found.backing_off) report.retries.add(small.as_retry());
  for (SmallRelation small : found.to_freeze) {
    const std::size_t index = small.relation.oid - 1;
    Table& table = tables[index];
    if (!table.is_locked && vacuum_on(index) == nullptr)
      table.relation.frozen.xid = horizon_of(table);
    const bool gained = has_advanced(small.relation.frozen, table.relation.frozen,
                                     cluster.horizons.next, task.thresholds.freeze);
    attempts.push_back({cluster.now, Lane::kSmall, index, gained});
    if (gained) {
      report.oldest_left.add_young(table.relation);
    } else {
      small.backoff.fail(cluster.now);
      report.retries.add({small.relation.oid, small.backoff});
    }
  }
  for (const Vacuum& vacuum : vacuums_) {
    const Table& table = tables[vacuum.table];
    const double index_bytes = table.cleans_indexes ? table.bytes * table.index_bytes_per_byte : 0;
    if (table.database == task.database && vacuum.actor != Actor::kLane &&
        vacuum.actor != Actor::kCleanup)
      report.vacuumed.add({.vacuum_pid = vacuum.pid,
                           .relation = table.relation,
                           .index_bytes = static_cast<std::int64_t>(index_bytes)});
  }
  const Ages held = cluster.ages_of(cluster.horizons.oldest());
  if (reached(held, task.thresholds.freeze))
    report.horizon_holder = AgeCause{Detail("the holder"), Detail("Release it."), held.xid};
  update_database_age(task.database);
  policy_.record(Lane::kSmall, task, report, cluster.now);
}

void World::rescue(const LaneTask& task, bool is_extra) {
  const std::size_t index = task.rescue.target.relation.oid - 1;
  if (tables[index].relation.frozen != task.rescue.target.relation.frozen) {
    policy_.record(Lane::kRescue, task, {.completed = true}, cluster.now);
    return;
  }
  const auto victim = std::ranges::find(vacuums_, task.rescue.autovacuum_to_cancel, &Vacuum::pid);
  if (victim != vacuums_.end()) {
    cancelled.push_back(victim->actor);
    vacuums_.erase(victim);
  }
  if (tables[index].is_locked || vacuum_on(index) != nullptr) {
    attempts.push_back({cluster.now, Lane::kRescue, index, false});
    policy_.record(Lane::kRescue, task, {.completed = true, .outcome = Outcome::kSkipped},
                   cluster.now);
    return;
  }
  lanes_.push_back({++last_pid_, task, is_extra});
  start_vacuum(Actor::kLane, last_pid_, index);
}

}  // namespace senzing_tune::core::forecast
