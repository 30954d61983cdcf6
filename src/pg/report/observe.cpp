#include "pg/report/observe.h"

#include <unistd.h>

#include <cmath>

#include "core/diagnose/diagnose.h"
#include "core/report/tables.h"
#include "db/guard/ages.h"
#include "db/monitor/statements.h"
#include "db/monitor/tables.h"
#include "db/report/server.h"
#include "pg/diagnose/observe.h"
#include "pg/guard/cluster.h"
#include "pg/guard/holders.h"
#include "pg/guard/shared_state.h"
#include "pg/guard/status.h"
#include "pg/monitor/observe.h"
#include "pg/relation_files.h"
#include "pg/session.h"

namespace senzing_tune::pg::report {

namespace {

using core::report::Table;

std::string utf8(std::string_view text) {
  return db::report::to_utf8(session(), std::string(text));
}

std::vector<core::report::Finding> findings_of(const core::diagnose::Facts& facts) {
  std::vector<core::report::Finding> findings;
  for (const core::diagnose::Finding& finding : core::diagnose::diagnose(facts)) {
    const core::Wording action = render(finding.action, facts.reader);
    findings.push_back({utf8(core::word_for(finding.severity, core::diagnose::kSeverities)),
                        utf8(finding.check_name),
                        utf8(finding.object),
                        utf8(finding.evidence),
                        {utf8(action.words), utf8(action.sql)}});
  }
  return findings;
}

core::report::Guard observe_guard() {
  const core::guard::Status status = guard::observe_status();
  const bool will_stop = std::isfinite(status.time_to_stop.count());
  return {.is_running = status.is_running,
          .mode = std::string(name_of(status.mode)),
          .xids_per_second = status.xids_per_second(),
          .time_to_stop = will_stop ? std::optional(status.time_to_stop) : std::nullopt,
          .workers_busy = status.autovacuum_workers_busy,
          .workers_max = status.autovacuum_workers_max};
}

core::report::Sample sample_from(const core::monitor::HistoryPoint& point) {
  core::report::Sample sample{.at = point.ended_at,
                              .span = point.span,
                              .ages = point.ages,
                              .workers_busy = point.average(point.autovacuum_workers),
                              .workers_max = static_cast<double>(point.autovacuum_workers_max),
                              .relations_frozen = static_cast<double>(point.relations_frozen),
                              .records = point.records,
                              .size_bytes = point.size_bytes,
                              .vacuums = point.average(point.vacuums),
                              .vacuums_assisted = point.average(point.vacuums_assisted),
                              .is_after_restart = point.is_after_restart};
  for (std::size_t kind = 0; kind < sample.backends.size(); ++kind)
    sample.backends.at(kind) = point.average(point.backends.at(kind));
  return sample;
}

std::vector<Table> observe_tables(bool has_guard, const std::vector<core::guard::LogRow>& log) {
  const auto health = db::monitor::observe_table_health(session());
  const db::monitor::Statements statements = db::monitor::observe_statements(session());
  std::vector<Table> tables{
      has_guard ? core::report::vacuums(guard::observe_vacuums(), wall_clock()) : Table{},
      core::report::senzing_tables(health),
      core::report::load_progress(monitor::observe_load()),
      has_guard ? core::report::waits(monitor::observe_recent_waits()) : Table{},
      core::report::statements(statements.costliest,
                               statements.why_none.value_or(core::Message{}).hint),
      core::report::io(monitor::observe_io_periods()),
      core::report::holders(guard::observe_all_holders(), wall_clock()),
      core::report::databases(db::guard::observe_database_ages(session())),
      core::report::relations(
          db::guard::observe_relation_ages(session(), core::report::kMostRelations + 1),
          heap_bytes),
      has_guard ? core::report::guard_log(log) : Table{}};
  for (Table& table : tables) {
    for (std::vector<core::Cell>& row : table.rows) {
      for (core::Cell& cell : row) cell = cell ? core::Cell(utf8(*cell)) : cell;
    }
  }
  return tables;
}

}  // namespace

core::report::Facts observe() {
  core::report::Facts facts = db::report::describe_server(session());
  facts.ages = guard::observe_cluster().oldest_ages();
  facts.members = guard::observe_members();
  const bool has_guard = guard::shared_state.exists();
  std::vector<core::guard::LogRow> log;
  if (has_guard) {
    facts.guard = observe_guard();
    for (const auto& point : monitor::observe_history())
      facts.history.push_back(sample_from(point));
    log = guard::observe_log();
    for (const auto& row : log) {
      if (freezes(row.lane))
        facts.actions.push_back({row.logged_at, std::string(name_of(row.outcome))});
    }
  }
  facts.now = wall_clock();
  facts.tables = observe_tables(has_guard, log);
  const core::diagnose::Facts diagnosed = diagnose::observe();
  facts.findings = findings_of(diagnosed);
  facts.forecast = diagnosed.forecast;
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  facts.host = host.data();
  return facts;
}

}  // namespace senzing_tune::pg::report
