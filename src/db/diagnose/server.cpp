#include "db/diagnose/server.h"

#include <algorithm>
#include <map>

#include "core/text.h"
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
                                     pg_stat_get_last_autovacuum_time(c.oid))) AS last_vacuum
  FROM (SELECT oid, relname, relnamespace,
               greatest(age(relfrozenxid) * $1::boolean::int, mxid_age(relminmxid)) AS age
        FROM pg_class WHERE relkind IN ('r', 'm', 't') AND relpersistence <> 't'
        ORDER BY 4 DESC, relpages DESC LIMIT 1) c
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

// The loader's role or its database can have a synchronous_commit of its own.
constexpr const char* kUnsafeSettings = R"(
  SELECT name, 'SYSTEM' AS target FROM pg_settings
  WHERE name IN ('fsync', 'full_page_writes', 'synchronous_commit') AND reset_val = 'off'
    AND source NOT IN ('global', 'database', 'user', 'database user', 'client')
  UNION ALL
  SELECT 'synchronous_commit',
         CASE WHEN s.setrole = 0 AND d.oid IS NOT NULL THEN format('DATABASE %I', d.datname)
              ELSE concat('ROLE ', coalesce(quote_ident(r.rolname), 'ALL'),
                          ' IN DATABASE ' || quote_ident(d.datname)) END
  FROM pg_db_role_setting s
  LEFT JOIN pg_database d ON d.oid = s.setdatabase
  LEFT JOIN pg_roles r ON r.oid = s.setrole
  WHERE (s.setdatabase = 0 OR d.datname = current_database())
    AND EXISTS (SELECT FROM unnest(s.setconfig) AS entry
                WHERE entry ~* '^synchronous_commit=(off|false|no|0)$')
  ORDER BY 1, 2)";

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
           row.nullable<int>("vacuum_pid"), row.timestamp("last_vacuum")}};
}

using Settings = std::map<std::string, std::string>;

Settings read_settings(Session& session) {
  Settings settings;
  for (const Row& row :
       session.query("SELECT name, setting FROM pg_settings WHERE setting IS NOT NULL"))
    settings[row.get("name")] = row.get("setting");
  return settings;
}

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

void add_settings(Session& session, const Settings& settings, Facts& facts) {
  for (const Row& row : session.query(kUnsafeSettings))
    facts.unsafe_settings.push_back({row.get("name"), session.readable(row.get("target"))});
  for (const Row& row : session.query("SELECT name FROM pg_settings WHERE source = 'command line'"))
    facts.command_line_settings.insert(row.get("name"));
  facts.ignored_checks = value_of(settings, "senzing_tune.ignored_checks").value_or("");
  facts.allows_alter_system = value_of(settings, "allow_alter_system") != "off";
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
  observe_part(session, facts, "the sessions", [&] { add_sessions(session, facts); });
  observe_part(session, facts, "the settings", [&] {
    const Settings settings = read_settings(session);
    add_settings(session, settings, facts);
    facts.autovacuum = observe_autovacuum(session, settings);
  });
  observe_part(session, facts, "the relations", [&] {
    facts.oldest_relation = observe_oldest_relation(session, /*counts_xids=*/true);
    facts.oldest_in_multixacts = observe_oldest_relation(session, /*counts_xids=*/false);
    facts.has_pg_surgery =
        !session.query("SELECT FROM pg_extension WHERE extname = 'pg_surgery'").empty();
    facts.invalid_indexes = observe_invalid_indexes(session);
  });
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
