#include "pg/forecast/observe.h"

#include <algorithm>

#include "db/diagnose/server.h"
#include "db/forecast/server.h"
#include "db/load/prepared.h"
#include "pg/encoding.h"
#include "pg/guard/cluster.h"
#include "pg/guard/holders.h"
#include "pg/guard/status.h"
#include "pg/monitor/samples.h"
#include "pg/process.h"
#include "pg/session.h"

namespace senzing_tune::pg::forecast {

namespace {

// A relation that has failed keeps its age, and its database's, until someone mends it.
std::optional<std::int64_t> failing_age(const core::forecast::Facts& facts) {
  const core::guard::Database* here = facts.cluster.find_database(facts.database);
  if (here == nullptr) return std::nullopt;
  std::vector<core::guard::LogRow> log = guard::observe_log();
  std::erase_if(
      log, [here](const auto& row) { return !freezes(row.lane) || row.database != here->name; });
  for (const auto& failed : db::diagnose::observe_failed_vacuums(session(), log)) {
    // The guard freezes such a one without its indexes.
    if (failed.attempt.trouble != core::guard::Trouble::kBadIndex)
      return facts.cluster.ages_of(here->frozen).xid;
  }
  return std::nullopt;
}

void add_guard(core::forecast::Facts& facts) {
  facts.vacuum_speed =
      monitor::samples.read([](const monitor::Samples& all) { return all.vacuum_speed.value(); });
  facts.failing_age = failing_age(facts);
  facts.holdup = guard::observe_holdup();
  if (facts.holdup && facts.holdup->is_of_job) facts.holdup.reset();
  double paced = 0;
  for (const core::guard::VacuumRow& row : guard::observe_vacuums()) {
    facts.total_vacuum_speed += row.speed.value_or(0);
    if (row.vacuum.lane || !row.assist.empty()) paced += row.speed.value_or(0);
  }
  if (paced > 0) facts.paced_speed = paced;
}

}  // namespace

core::forecast::Facts observe(const std::vector<core::monitor::LoadProgress>& loads,
                              std::optional<std::int64_t> records) {
  const std::optional<core::load::Prepared> prepared = db::load::recall(session());
  if (!records && prepared && !prepared->is_finished) records = prepared->arguments.records;
  core::forecast::Facts facts{.now = wall_clock(),
                              .target = records,
                              .has_guard = monitor::samples.exists(),
                              .cluster = guard::observe_cluster(),
                              .database = current_database()};
  for (core::guard::Database& database : facts.cluster.databases)
    database.name = readable(database.name);
  if (loads.empty()) return facts;
  const core::monitor::LoadProgress& load =
      *std::ranges::max_element(loads, {}, [&prepared](const core::monitor::LoadProgress& each) {
        return std::pair(prepared && each.schema_name == prepared->schema, each.reading.bytes);
      });
  facts.load = load;
  if (!facts.target || !facts.has_guard || facts.cluster.is_standby) return facts;
  facts.records_counted = load.reading.records.value_or(0);
  db::forecast::add_relations(session(), load.reading.schema, facts);
  facts.holders = guard::observe_all_holders();
  add_guard(facts);
  return facts;
}

}  // namespace senzing_tune::pg::forecast
