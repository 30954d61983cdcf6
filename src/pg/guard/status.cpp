#include "pg/guard/status.h"

#include "db/guard/ages.h"
#include "pg/encoding.h"
#include "pg/guard/assist.h"
#include "pg/guard/cluster.h"
#include "pg/guard/relations.h"
#include "pg/guard/shared_state.h"
#include "pg/session.h"

namespace senzing_tune::pg::guard {

using namespace core::guard;

namespace {

// Nothing tells how long an index pass takes before one has been timed.
bool has_only_heap_ahead(const RunningVacuum& vacuum, const Outlook& outlook) {
  if (!vacuum.is_scanning()) return false;
  if (vacuum.lane == Lane::kRescue) return true;
  VacuumedRelation facts = outlook.facts.value_or(VacuumedRelation{.index_bytes = 1});
  if (!outlook.facts && vacuum.database == current_database()) {
    facts.index_bytes = db::guard::index_bytes_to_clean(session(), vacuum.relation);
    facts.dead_rows = db::guard::dead_rows(session(), vacuum.relation);
  }
  if (vacuum.is_autovacuum && facts.index_bytes == 0) return true;
  RunningVacuum whole = vacuum;
  whole.dead_items = facts.dead_rows;
  whole.scanned_bytes = vacuum.total_bytes;
  return vacuum.index_passes == 0 && may_bypass_indexes(vacuum) && may_bypass_indexes(whole);
}

void add_outlook(VacuumRow& row, const Outlook& outlook, core::Timestamp published_at) {
  constexpr core::Seconds kCentury{3.2e9};
  row.speed = outlook.speed;
  row.is_in_time = outlook.is_in_time;
  row.stalled_for = outlook.stalled_for;
  if (outlook.remaining &&
      (outlook.has_timed_index_passes || has_only_heap_ahead(row.vacuum, outlook)))
    row.expected_end = published_at + std::chrono::round<std::chrono::microseconds>(
                                          std::min(*outlook.remaining, kCentury));
  std::vector<std::string> steps;
  if (outlook.lifts_throttle) steps.emplace_back(name_of(Outcome::kUnthrottled));
  if (outlook.reads_ahead) steps.emplace_back(name_of(Outcome::kReadAhead));
  if (outlook.skips_indexes) steps.emplace_back(name_of(Outcome::kSkipsIndexes));
  row.assist = core::join(steps, ", ");
}

}  // namespace

std::vector<VacuumRow> observe_vacuums() {
  const Cluster cluster = observe_cluster();
  const auto [outlooks, published_at, helpers] = assist_state.read([](const AssistState& state) {
    return std::tuple(state.outlooks.to_vector(), state.published_at, state.helpers);
  });
  std::vector<VacuumRow> rows;
  for (const RunningVacuum& vacuum : cluster.vacuums) {
    const Database* database = cluster.find_database(vacuum.database);
    VacuumRow& row =
        rows.emplace_back(VacuumRow{vacuum, database != nullptr ? readable(database->name) : ""});
    for (const Outlook& outlook : outlooks) {
      if (outlook.pid != vacuum.pid || outlook.relation != vacuum.relation) continue;
      add_outlook(row, outlook, published_at);
      if (!outlook.facts) continue;
      row.sql_relation = readable(outlook.facts->name.str(), outlook.facts->encoding);
      row.xid_age = cluster.ages_of(outlook.facts->relation.frozen).xid;
    }
    for (const HelperTask& helper : helpers)
      row.helpers += helper.id != 0 && helper.vacuum_pid == vacuum.pid ? 1 : 0;
    if (vacuum.database != current_database()) continue;
    if (const std::optional<NamedRelation> named = read_relation(vacuum.relation)) {
      row.sql_relation = named->name;
      row.xid_age = cluster.ages_of(named->relation.frozen).xid;
    }
  }
  return rows;
}

Status observe_status() {
  const auto [launcher, relations_frozen] = shared_state.read(
      [](const GuardState& state) { return std::pair(state.launcher, state.relations_frozen); });
  const Cluster cluster = observe_cluster();
  return {.is_running = launcher.is_guarding,
          .mode = launcher.mode.value_or(cluster.settings.mode),
          .last_check = launcher.last_check,
          .ages = cluster.oldest_ages(),
          .level = cluster.level(),
          .rates = launcher.rates,
          .time_to_stop = cluster.time_to_stop(launcher.rates.value_or(core::Rates{})),
          .oldest_database = readable(cluster.databases.at(0).name),
          .autovacuum_workers_busy =
              launcher.last_check ? std::optional(launcher.autovacuum_workers) : std::nullopt,
          .autovacuum_workers_max = cluster.settings.autovacuum_max_workers,
          .starved_since = launcher.starved_since,
          .relations_frozen = relations_frozen};
}

std::optional<core::headroom::Holdup> observe_holdup() {
  if (!shared_state.exists()) return std::nullopt;
  return shared_state.read([](const GuardState& state) { return state.launcher.holdup; });
}

std::vector<LogRow> observe_log() {
  std::vector<LogRow> rows;
  for (const LogEntry& entry :
       shared_state.read([](const GuardState& state) { return state.log.oldest_first(); })) {
    rows.push_back({.logged_at = entry.logged_at,
                    .database = readable(entry.database.str()),
                    .sql_relation = readable(entry.relation.str(), entry.encoding),
                    .lane = entry.lane,
                    .outcome = entry.outcome,
                    .age_before = entry.age_before,
                    .age_after = entry.age_after,
                    .duration = entry.duration,
                    .detail = readable(entry.detail.str(), entry.encoding),
                    .freeze_now_call = entry.freeze_now_call,
                    .trouble = entry.trouble,
                    .xid = entry.xid});
  }
  return rows;
}

}  // namespace senzing_tune::pg::guard
