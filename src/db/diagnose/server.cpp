#include "db/diagnose/server.h"

#include <algorithm>
#include <map>

#include "core/text.h"
#include "db/caller.h"
#include "db/diagnose/durability.h"
#include "db/diagnose/sessions.h"
#include "db/diagnose/stores.h"

namespace senzing_tune::db::diagnose {

namespace {

using core::Seconds;
using core::diagnose::Facts;

// Of those that are equally old, the largest takes longest to cure.
constexpr const char* kOldestRelation = R"(
  SELECT c.oid, format('%I.%I', n.nspname, c.relname) AS sql_name, c.age,
         (SELECT min(oid::regclass::text) FROM pg_class WHERE reltoastrelid = c.oid) AS toast_parent,
         (SELECT min(pid) FROM pg_stat_progress_vacuum
          WHERE relid = c.oid AND datname = current_database()) AS vacuum_pid,
         extract(epoch FROM greatest(pg_stat_get_last_vacuum_time(c.oid),
                                     pg_stat_get_last_autovacuum_time(c.oid))) AS last_vacuum,
         CASE WHEN n.nspname !~ '^pg_' THEN pg_get_userbyid(relowner) END AS owner
  FROM (SELECT oid, relname, relnamespace, relowner,
               greatest(age(relfrozenxid) * $1::boolean::int, mxid_age(relminmxid)) AS age
        FROM pg_class WHERE relkind IN ('r', 'm', 't') AND relpersistence <> 't'
        ORDER BY age DESC, relpages DESC LIMIT 1) c
  JOIN pg_namespace n ON n.oid = c.relnamespace)";

constexpr const char* kAutovacuumWorkers = R"(
  SELECT extract(epoch FROM clock_timestamp() - a.backend_start) AS running_for,
         CASE WHEN a.datname = current_database() THEN v.relid::regclass::text END AS relation,
         a.datname, a.pid,
         -- A TOAST table without options has those of its table.
         a.datname = current_database() AND EXISTS (
           SELECT FROM pg_class, unnest(reloptions) AS option
           WHERE v.relid IN (oid, reltoastrelid) AND option LIKE 'autovacuum_vacuum_cost%'
         ) AS has_own_throttle
  FROM pg_stat_activity a LEFT JOIN pg_stat_progress_vacuum v USING (pid)
  WHERE a.backend_type = 'autovacuum worker' ORDER BY 2, 3)";

constexpr const char* kFailedRelation = R"(
  SELECT CASE WHEN n.nspname !~ '^pg_' THEN pg_get_userbyid(relowner) END AS owner,
         n.nspname = 'pg_catalog' AS is_catalog,
         extract(epoch FROM greatest(pg_stat_get_last_vacuum_time(c.oid),
                                     pg_stat_get_last_autovacuum_time(c.oid))) AS last_vacuum,
         EXISTS (SELECT FROM pg_index JOIN pg_class i ON i.oid = indexrelid
                 WHERE indrelid = c.oid AND indisvalid
                   AND age(i.xmin) BETWEEN 0 AND age($2::xid)) AS has_newer_index
  FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace, parse_ident($1) AS name
  WHERE (n.nspname, c.relname) = (name[1]::name, name[2]::name))";

constexpr const char* kWalLeavesServer = R"(
  SELECT WHERE pg_is_in_recovery() OR current_setting('archive_mode') <> 'off'
         OR EXISTS (SELECT FROM pg_stat_replication) OR EXISTS (SELECT FROM pg_replication_slots))";

std::optional<core::diagnose::OldRelation> observe_oldest_relation(Session& session,
                                                                   bool counts_xids) {
  const std::vector<Row> rows = session.query(kOldestRelation, counts_xids);
  if (rows.empty()) return std::nullopt;
  const Row& row = rows.front();
  return {{row.get("sql_name"), row.nullable("toast_parent").value_or(""),
           row.get<std::int64_t>("age"),
           session.relation_bytes(row.get<core::Oid>("oid")).value_or(0),
           row.nullable<int>("vacuum_pid"), row.timestamp("last_vacuum"),
           session.readable(row.nullable("owner").value_or(""))}};
}

using Settings = decltype(Facts::settings);

// Nothing for a setting that this version lacks.
template <typename Value = std::string>
std::optional<Value> value_of(const Settings& settings, const std::string& name) {
  const auto found = settings.find(name);
  return found != settings.end() ? parse_cell<Value>(found->second, name) : std::nullopt;
}

core::diagnose::Autovacuum observe_autovacuum(Session& session, const Settings& settings) {
  const auto number = [&settings](const char* name) {
    return value_of<double>(settings, name).value_or(0);
  };
  const double delay = number("autovacuum_vacuum_cost_delay");
  core::diagnose::Autovacuum autovacuum{
      .is_on = value_of(settings, "autovacuum") == "on",
      .counts_rows = value_of(settings, "track_counts") == "on",
      .is_throttled = (delay < 0 ? number("vacuum_cost_delay") : delay) > 0,
      .threshold = number("autovacuum_vacuum_threshold"),
      .scale_factor = number("autovacuum_vacuum_scale_factor"),
      .max_threshold = value_of<double>(settings, "autovacuum_vacuum_max_threshold").value_or(-1),
      .worker_slots = value_of<int>(settings, "autovacuum_worker_slots"),
      .youngest_worker = core::kForever,
      .reload_reaches_workers = number("server_version_num") >= 160000,
      .wal_leaves_server = wal_leaves_server(session)};
  for (const Row& row : session.query(kAutovacuumWorkers)) {
    ++autovacuum.workers;
    if (row.nullable<bool>("has_own_throttle").value_or(false))
      autovacuum.own_throttles.insert(row.get<int>("pid"));
    autovacuum.youngest_worker = std::min(autovacuum.youngest_worker,
                                          Seconds(row.nullable<double>("running_for").value_or(0)));
    autovacuum.busy_with.push_back(
        row.nullable("relation")
            .value_or("database \"" + session.readable(row.nullable("datname").value_or("")) +
                      "\""));
  }
  return autovacuum;
}

void add_settings(Session& session, Facts& facts) {
  for (const Row& row : session.query(R"(
      SELECT name, setting, source, pending_restart,
             coalesce(sourcefile LIKE '%/postgresql.auto.conf', false) AS is_chosen
      FROM pg_settings WHERE setting IS NOT NULL ORDER BY name)")) {
    const std::string name = row.get("name");
    facts.settings[name] = row.get("setting");
    if (row.get("source") == "command line") facts.command_line_settings.insert(name);
    if (row.get<bool>("pending_restart")) facts.awaiting_restart.push_back(name);
    if (name == "shared_buffers")
      facts.has_initdbs_cache =
          row.get<std::int64_t>("setting") <= 16384 && !row.get<bool>("is_chosen");
  }
}

}  // namespace

void refresh_statistics(Session& session) { session.query("SELECT pg_stat_clear_snapshot()"); }

void observe_part(Session& session, Facts& facts, const std::string& what,
                  const std::function<void()>& observer) {
  try {
    session.subtransaction(observer);
  } catch (const core::Error& error) {
    if (error.sqlstate() == core::sqlstate::kQueryCanceled) throw;
    facts.mishaps.push_back(
        {what, session.readable(core::concat(error.what(), ". ", error.message().detail))});
  }
}

void add_server_facts(Session& session, Facts& facts) {
  facts.reader = observe_reader(session);
  observe_part(session, facts, "the sessions", [&] { add_sessions(session, facts); });
  observe_part(session, facts, "the settings", [&] {
    add_settings(session, facts);
    add_settings_that_are_off(session, facts);
    facts.autovacuum = observe_autovacuum(session, facts.settings);
  });
  observe_part(session, facts, "the relations", [&] {
    facts.oldest_relation = observe_oldest_relation(session, /*counts_xids=*/true);
    facts.oldest_in_multixacts = observe_oldest_relation(session, /*counts_xids=*/false);
    facts.has_pg_surgery =
        !session.query("SELECT FROM pg_extension WHERE extname = 'pg_surgery'").empty();
    facts.invalid_indexes = observe_invalid_indexes(session);
  });
}

std::vector<core::diagnose::FailedVacuum> observe_failed_vacuums(
    Session& session, const std::vector<core::diagnose::Attempt>& log) {
  std::vector<core::diagnose::FailedVacuum> lasting;
  for (core::diagnose::FailedVacuum failed : core::diagnose::list_failed_vacuums(log)) {
    for (const Row& row :
         session.query(kFailedRelation, failed.attempt.sql_relation, failed.attempt.xid)) {
      const bool is_rebuilt = failed.attempt.trouble == core::guard::Trouble::kBadIndex &&
                              row.get<bool>("has_newer_index");
      if (is_rebuilt || row.timestamp("last_vacuum") > failed.last_attempt) continue;
      failed.owner = session.readable(row.nullable("owner").value_or(""));
      failed.is_catalog = row.get<bool>("is_catalog");
      lasting.push_back(failed);
    }
  }
  return lasting;
}

void add_activity(Facts& facts, const std::vector<core::monitor::WaitRow>& waits,
                  const core::monitor::IoFigures& io) {
  for (const core::monitor::WaitRow& wait : waits) {
    facts.waits.push_back({wait.type, wait.event, wait.backends});
    facts.wait_samples += wait.samples;
  }
  facts.io = {io.hit_pct,
              io.ms_per_read,
              io.wal_bytes_per_second,
              io.full_page_image_pct,
              io.backend_write_pct,
              io.checkpointer_busy_pct,
              io.bgwriter_busy_pct};
}

core::Timestamp server_start_time(Session& session) {
  return session.query("SELECT extract(epoch FROM pg_postmaster_start_time()) AS started")
      .at(0)
      .timestamp("started")
      .value();
}

bool wal_leaves_server(Session& session) { return !session.query(kWalLeavesServer).empty(); }

}  // namespace senzing_tune::db::diagnose
