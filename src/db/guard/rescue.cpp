#include <array>

#include "core/guard/classify.h"
#include "db/guard/tasks.h"

namespace senzing_tune::db::guard {

using namespace core::guard;

namespace {

Freezing prepare_rescue(const LaneTask& task, Host& host) {
  const Rescue& rescue = task.rescue;
  const Relation& relation = rescue.target.relation;
  // The launcher cancels the autovacuum once it sees this lane queued, so no other slips in
  // between. The lane queues only if the headroom lets it work.
  const bool takes_over = rescue.autovacuum_to_cancel != 0;
  const core::Ids horizon = host.observe_cluster().horizons.of(task.database, relation.scope);
  return {takes_over ? Extent::kHeapOnlyAfterLockWait : Extent::kHeapOnly,
          freeze_min_age(Lane::kRescue, relation.frozen, horizon, task.thresholds.watch,
                         rescue.met_a_pin),
          rescue.cost_delay,
          {{host.folder_of(relation.oid)}},
          {.work = takes_over ? core::headroom::Work::kTakeover : core::headroom::Work::kRescue,
           .wal_bytes = rescue.target.bytes},
          relation};
}

Result freeze_large(const LaneTask& task, core::Ids next, Host& host, TaskReport& report) {
  const Relation& before = task.rescue.target.relation;
  Freezing how;
  host.transaction([&] { how = prepare_rescue(task, host); });
  const core::Instant started = host.now();
  const std::optional<Failure> failure = host.vacuum(std::array{before.oid}, how);
  const core::Seconds duration = host.now() - started;
  if (!failure) report.vacuum_time = duration - host.time_waiting();

  // The catalog decides: a cancel can come after the vacuum has done its work.
  Result result{Outcome::kFrozen, task.rescue.reason.str(), Trouble::kIndexesLeft};
  host.uncancellable_transaction([&] {
    const std::optional<NamedRelation> after = host.read_relation(before.oid);
    if (!after) {
      result = {Outcome::kSkipped, "it was dropped", Trouble::kOutOfReach};
      return;
    }
    if (before.is_unmeasured && !after->relation.is_unmeasured) host.forget_small_size(before.oid);
    const core::Ids frozen = after->relation.frozen;
    if (!has_advanced(before.frozen, frozen, next, task.thresholds.watch))
      result = failure ? failure->result : explain_no_change(host, before.oid);
    result.age_after = core::age(frozen.xid, host.next_ids().xid);
  });
  if (failure) report.interrupted_by = failure->interrupted_by;
  if (failure && failure->held_back_by)
    report.held_work.add({*failure->held_back_by, how.demand, before});
  result.duration = duration;
  return result;
}

}  // namespace

void rescue(const LaneTask& task, Host& host, TaskReport& report) {
  const Relation& listed = task.rescue.target.relation;
  std::optional<NamedRelation> current;
  core::Ids next;
  host.transaction([&] {
    current = host.read_relation(listed.oid);
    next = host.next_ids();
  });

  // Otherwise it was vacuumed or dropped since the visit that listed it, and the decision no longer
  // stands.
  if (current && current->relation.frozen == listed.frozen) {
    host.show_activity("freezing " + current->name);
    host.announce(*current);
    Result result = task.observe_only ? Result{Outcome::kWouldFreeze, task.rescue.reason.str()}
                                      : freeze_large(task, next, host, report);
    result.age_before = core::age(listed.frozen.xid, next.xid);
    host.record(current->name, result);
    report.outcome = result.outcome;
  }
  report.completed = true;
  if (report.outcome == Outcome::kFrozen) host.update_database_age();
}

}  // namespace senzing_tune::db::guard
