#include <array>

#include "db/guard/tasks.h"
#include "db/guard/uncleaned.h"

namespace senzing_tune::db::guard {

using namespace core::guard;

namespace {

Freezing prepare_cleanup(const LaneTask& task, const Uncleaned& relation, Host& host) {
  Freezing how{.extent = Extent::kCleanup,
               .min_age = kCleanupMinAge,
               .cost_delay = task.cleanup.cost_delay,
               .writes = {{host.folder_of(relation.relation)}},
               .demand = {.work = core::headroom::Work::kCleanup,
                          .wal_bytes = relation.held_bytes + relation.index_bytes}};
  for (const core::Oid index : list_indexes(host.session(), relation.relation))
    how.writes.folders.push_back(host.folder_of(index));
  return how;
}

}  // namespace

void clean_up(const LaneTask& task, Host& host, TaskReport& report) {
  CleanupChoice choice;
  std::optional<NamedRelation> named;
  Freezing how;
  host.transaction([&] {
    std::vector<Uncleaned> candidates = observe_uncleaned(host.session(), task.cleanup);
    std::erase_if(candidates,
                  [&host](const Uncleaned& each) { return !host.may_vacuum(each.relation); });
    choice = choose_cleanup(task, candidates);
    if (!choice.relation) return;
    named = host.read_relation(choice.relation->relation);
    if (named) how = prepare_cleanup(task, *choice.relation, host);
  });
  report.cleanup = choice.result;
  report.completed = true;
  if (!named || !choice.relation) return;

  const Uncleaned& before = *choice.relation;
  host.show_activity("cleaning the indexes of " + named->name);
  const core::Instant started = host.now();
  const std::optional<Failure> failure = host.vacuum(std::array{before.relation}, how);
  Result result;
  host.uncancellable_transaction([&] {
    const std::int64_t held = held_bytes(host.session(), before.relation);
    report.cleanup.held_bytes_after = held;
    result = {judge_cleanup(before, held), describe_cleanup(before, held)};
    if (failure) {
      result = failure->result;
    } else if (held == before.held_bytes && !host.is_vacuum_lock_free(before.relation)) {
      result = explain_no_change(host, before.relation);
    }
    if (const auto after = host.read_relation(before.relation))
      result.age_after = core::age(after->relation.frozen.xid, host.next_ids().xid);
  });
  if (failure && failure->held_back_by) report.held_work.add({*failure->held_back_by, how.demand});
  result.age_before = before.ages.xid;
  result.duration = host.now() - started;
  host.record(named->name, result);
  report.outcome = result.outcome;
  if (!failure) host.update_database_age();
}

}  // namespace senzing_tune::db::guard
