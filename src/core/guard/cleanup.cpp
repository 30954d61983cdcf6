#include "core/guard/cleanup.h"

#include <algorithm>
#include <cmath>

#include "core/guard/rescue_speed.h"
#include "core/text.h"

namespace senzing_tune::core::guard {

namespace {

constexpr int kNaptimesBetweenLooks = 30;
// So that cleaning a table that keeps changing takes a fifth of one process's time at most.
constexpr double kRestForEachSecond = 4;
// What was in the way has probably gone by then.
constexpr Seconds kLongestGivingUp = std::chrono::hours(24);

double gain_of(const Uncleaned& relation, std::int64_t stuck_bytes) {
  const std::int64_t freed = relation.held_bytes - stuck_bytes;
  const bool pays = relation.index_bytes > 0 && freed > relation.heap_bytes / 20 &&
                    freed > relation.index_bytes / 10;
  return pays ? static_cast<double>(freed) / static_cast<double>(relation.index_bytes) : 0;
}

bool has_time(const Uncleaned& relation, const LaneTask& task) {
  const Seconds needed{static_cast<double>(relation.held_bytes + relation.index_bytes) /
                       assumed_speed(task.cleanup.cost_delay)};
  const Rates rates = task.cleanup.rates;
  const Ages target = task.thresholds.target;
  return 2 * needed < std::min(time_until(target.xid, {relation.ages.xid, 0}, {rates.xid, 0}),
                               time_until(target.mxid, {0, relation.ages.mxid}, {0, rates.mxid}));
}

}  // namespace

CleanupChoice choose_cleanup(const LaneTask& task, const std::vector<Uncleaned>& relations) {
  CleanupChoice choice;
  std::set<Oid> still_owed;
  double best = 0;
  for (const Uncleaned& relation : relations) {
    const auto found = std::ranges::find(task.cleanup.known, relation.relation, &Owed::relation);
    const Owed known = found != task.cleanup.known.end() ? *found : Owed{};
    const bool is_ours = (known.was_skipped && !relation.has_cleanup_off) ||
                         (relation.is_senzing_table && task.cleanup.takes_senzing_tables);
    if (!is_ours) continue;
    const bool is_busy = known.must_wait || relation.is_being_vacuumed;
    const double gain = gain_of(relation, known.was_skipped ? 0 : known.stuck_bytes);
    if (is_busy || gain > 0) still_owed.insert(relation.relation);
    if (is_busy || gain <= best || !has_time(relation, task)) continue;
    best = gain;
    choice.relation = relation;
    choice.result.relation = relation.relation;
  }
  for (const Owed& known : task.cleanup.known) {
    if (known.was_skipped && !still_owed.contains(known.relation))
      choice.result.settled.add(known.relation);
  }
  return choice;
}

Outcome judge_cleanup(const Uncleaned& before, std::int64_t held_bytes_after) {
  return held_bytes_after < before.held_bytes * 3 / 4 ? Outcome::kCleaned : Outcome::kNoProgress;
}

std::string describe_cleanup(const Uncleaned& before, std::int64_t held_bytes_after) {
  return concat("out of the visibility map were ", describe_bytes(before.held_bytes), ", and now ",
                describe_bytes(held_bytes_after));
}

void CleanupSchedule::owe(OwedCleanup owed) {
  if (entries_.size() >= kMostOwedCleanups && !entries_.contains(owed)) return;
  Entry& entry = entries_[owed];
  entry.was_skipped = entry.is_new = true;
}

std::vector<OwedCleanup> CleanupSchedule::owed_cleanups() const {
  std::vector<OwedCleanup> owed_cleanups;
  for (const auto& [key, entry] : entries_) {
    if (entry.was_skipped) owed_cleanups.push_back(key);
  }
  return owed_cleanups;
}

void CleanupSchedule::begin_check(const Cluster& cluster, std::set<Oid> datastores) {
  naptime_ = cluster.settings.naptime;
  datastores_ = std::move(datastores);
  if (cluster.settings.index_cleanup != IndexCleanupMode::kSenzing) datastores_.clear();
  std::erase_if(entries_, [&cluster](const auto& entry) {
    return cluster.find_database(entry.first.database) == nullptr;
  });
  std::erase_if(next_looks_, [&cluster](const auto& look) { return look.second < cluster.now; });
}

bool CleanupSchedule::must_wait(const OwedCleanup& key, const Entry& entry,
                                const Cluster& cluster) const {
  return cluster.now < entry.not_before ||
         std::ranges::any_of(cluster.vacuums, [&key](const RunningVacuum& vacuum) {
           return key == OwedCleanup{vacuum.database, vacuum.relation};
         });
}

std::optional<LaneTask> CleanupSchedule::next(const Cluster& cluster, Rates rates,
                                              const std::function<bool(Oid)>& can_enter) {
  if (cluster.settings.index_cleanup == IndexCleanupMode::kOff) return std::nullopt;
  std::set<Oid> due = datastores_;
  for (const auto& [key, entry] : entries_) {
    if (!entry.was_skipped || must_wait(key, entry, cluster)) continue;
    due.insert(key.database);
    if (entry.is_new) next_looks_.erase(key.database);
  }
  for (const Oid oid : due) {
    const Database* database = cluster.find_database(oid);
    if (database == nullptr || next_looks_.contains(oid) || !can_enter(oid)) continue;
    LaneTask task = task_in(*database, cluster.settings);
    task.thresholds = cluster.thresholds;
    task.cleanup = {
        {}, datastores_.contains(oid), rates, cluster.settings.rescue_cost_delay, cluster.now};
    for (auto& [key, entry] : entries_) {
      if (key.database != oid) continue;
      const bool waits = must_wait(key, entry, cluster);
      if (cluster.now - entry.not_before > kLongestGivingUp) entry.stuck_bytes = 0;
      task.cleanup.known.add({key.relation, entry.was_skipped, waits, entry.stuck_bytes});
      entry.is_new = entry.is_new && waits;
    }
    next_looks_[oid] = cluster.now + kNaptimesBetweenLooks * naptime_;
    return task;
  }
  return std::nullopt;
}

void CleanupSchedule::record(const LaneTask& task, const TaskReport& report, Instant now) {
  const CleanupResult& result = report.cleanup;
  for (const Oid relation : result.settled) {
    const auto entry = entries_.find({task.database, relation});
    if (entry != entries_.end() && !entry->second.is_new) entries_.erase(entry);
  }
  const Seconds taken = now - task.cleanup.started_at;
  const Seconds rest = std::max(kRestForEachSecond * taken, kNaptimesBetweenLooks * naptime_);
  next_looks_[task.database] = now + rest;
  if (result.relation == 0) return;

  Entry& entry = entries_[{task.database, result.relation}];
  // Another cleanup need not wait for the rest after this one.
  if (entry.was_skipped) next_looks_.erase(task.database);
  const bool is_stuck = report.outcome == Outcome::kNoProgress;
  if (report.outcome == Outcome::kCleaned || is_stuck) {
    // Rows that the horizon keeps still count as dead, so autovacuum will come back for them.
    entry.was_skipped = entry.is_new;
    entry.stuck_bytes = is_stuck ? result.held_bytes_after : 0;
  }
  const bool has_failed = is_stuck || report.outcome.value_or(Outcome::kFailed) == Outcome::kFailed;
  if (report.outcome == Outcome::kCleaned) {
    entry.failures = 0;
  } else if (has_failed || taken > naptime_) {  // an interrupted cleanup starts over
    entry.failures = std::min(entry.failures + 1, 12);
  }
  entry.not_before =
      now + std::min(rest * std::exp2(entry.failures), std::max(rest, kLongestGivingUp));
  if (report.outcome == Outcome::kCleaned && !entry.was_skipped)
    entries_.erase({task.database, result.relation});
}

}  // namespace senzing_tune::core::guard
