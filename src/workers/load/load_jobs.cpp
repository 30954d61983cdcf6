#include "workers/load/load_jobs.h"

#include <algorithm>
#include <utility>

#include "core/schema/recognize.h"
#include "core/schema/v4.h"
#include "core/text.h"
#include "db/schema/observe.h"
#include "pg/guard/cluster.h"
#include "pg/guard/relations.h"
#include "pg/guc.h"
#include "pg/headroom/governor.h"
#include "pg/process.h"
#include "pg/relation_files.h"
#include "pg/schema/server.h"
#include "pg/session.h"
#include "pg/transaction.h"

namespace senzing_tune::workers::load {

namespace {

using core::jobs::Job;
using core::jobs::Phase;
using core::schema::Relation;

constexpr core::Seconds kPauseBetweenAttempts{2};

// Returns the steps that are still to do.
core::schema::Plan try_tuning(const core::jobs::Request& request) {
  core::schema::Plan steps;
  try {
    pg::transaction([&] {
      steps = pg::schema::tune(pg::schema::find_schema(request.schema.str()), request.task.tuning,
                               db::schema::Waiting::kNever)
                  .steps;
    });
  } catch (const core::Error& error) {
    if (error.sqlstate() != core::sqlstate::kSerializationFailure) throw;
    return {{.table = std::string(core::schema::kCoveredTable), .relation = "the tables"}};
  }
  std::erase_if(steps, [](const core::schema::Step& step) { return !step.is_locked; });
  return steps;
}

bool is_past_failsafe_age(const Relation& leaf) {
  bool is_past = false;
  pg::transaction([&] {
    const auto table = pg::guard::read_relation(leaf.oid);
    is_past = table && core::age(table->relation.frozen.xid, pg::guard::next_ids().xid) >=
                           pg::read_setting<std::int64_t>("vacuum_failsafe_age");
  });
  return is_past;
}

void clean(jobs::RunningJob& job, const Relation& leaf) {
  core::Writes writes;
  pg::headroom::Claim claim{.demand = {core::headroom::Work::kFinishLoad},
                            .database = pg::current_database(),
                            .wants_workers = true};
  pg::transaction([&] {
    std::vector<core::Oid> written{leaf.oid};
    for (const auto& index : leaf.indexes) written.push_back(index.oid);
    for (const core::Oid relation : written) {
      writes.folders.push_back(pg::folder_of(relation));
      claim.demand.wal_bytes += pg::heap_bytes(relation).value_or(0);
    }
    // While this vacuum holds the table's lock, it is the one that has to freeze it in time.
    if (const auto table = pg::guard::read_relation(leaf.oid)) claim.relation = table->relation;
  });
  const auto vacuum = [&](bool may_use_workers) {
    // Truncating would take an exclusive lock.
    const std::string statement =
        core::concat("VACUUM (INDEX_CLEANUP on, TRUNCATE off, ANALYZE",
                     may_use_workers ? "" : ", PARALLEL 0", ") ", leaf.sql_name);
    job.report(Phase::kVacuuming, leaf.sql_name);
    pg::show_activity(statement);
    pg::run_top_level(statement);
  };
  for (;; job.pause(kPauseBetweenAttempts)) {
    job.wait_out_vacuums(Phase::kWaitingForTable, {&leaf}, pg::jobs::Vacuums::kAll);
    try {
      pg::aborting_on_error([&] { pg::headroom::under_headroom(claim, writes, vacuum); });
      return;
    } catch (const core::headroom::HeldBack& held) {
      job.note_holdup(held.message(), held.obstacle());
      job.report(Phase::kWaitingForRoom, held.what());
    }
  }
}

}  // namespace

void tune_when_free(const jobs::RunningJob& job, const std::function<void()>& swap) {
  for (bool swaps = job.request().task.swaps;; job.pause(kPauseBetweenAttempts)) {
    const core::schema::Plan left = try_tuning(job.request());
    if (std::ranges::count(left, core::schema::kCoveredTable, &core::schema::Step::table) == 0 &&
        std::exchange(swaps, false))
      swap();
    if (left.empty()) return;
    job.report(Phase::kWaitingForTable,
               "to tune " + core::schema::describe_relations(left) + ", now in use");
  }
}

void clean_tables(jobs::RunningJob& job, double share_of_job) {
  std::vector<std::pair<Relation, double>> leaves;
  double total = 0;
  pg::transaction([&] {
    const core::schema::Datastore datastore =
        db::schema::observe(pg::session(), pg::schema::find_schema(job.request().schema.str()));
    for (const core::schema::TableTarget& target : core::schema::v4_tables()) {
      const core::schema::Table* table = datastore.find(target.name);
      if (table == nullptr || !target.sets_index_cleanup) continue;
      for (const Relation& leaf : table->relations) {
        if (leaf.partitioned) continue;
        leaves.emplace_back(leaf, pg::heap_bytes(leaf.oid).value_or(0) + 1);
        total += leaves.back().second;
      }
    }
  });
  for (const auto& [leaf, bytes] : leaves) {
    job.update([share = share_of_job * bytes / total](Job& row) { row.share_building = share; });
    // Past the failsafe age a vacuum skips the indexes, but it leaves the table young.
    const bool is_due_twice = is_past_failsafe_age(leaf);
    clean(job, leaf);
    if (is_due_twice) clean(job, leaf);
    job.update([](Job& row) { row.share_done += std::exchange(row.share_building, 0); });
  }
}

}  // namespace senzing_tune::workers::load
