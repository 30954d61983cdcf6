#include <algorithm>

#include "client/guard/cluster.h"
#include "core/text.h"
#include "db/turn.h"

namespace senzing_tune::client::guard {

using namespace core::guard;

namespace {

using core::concat;

// Asking for the next IDs outright would use one up.
constexpr const char* kDatabases = R"(
  SELECT oid, datdba, datname, datfrozenxid, datminmxid, age(datfrozenxid) AS xid_age, mxid_age(datminmxid) AS mxid_age
  FROM pg_database WHERE datconnlimit <> -2)";

constexpr const char* kSettings = R"(
  SELECT pg_is_in_recovery(), current_setting('autovacuum_freeze_max_age') AS xid_max_age,
         current_setting('autovacuum_multixact_freeze_max_age') AS mxid_max_age,
         extract(epoch FROM current_setting('autovacuum_naptime')::interval) AS naptime,
         least(current_setting('autovacuum_max_workers')::integer,
               current_setting('autovacuum_worker_slots', true)::integer) AS max_workers,
         current_setting('vacuum_failsafe_age') AS failsafe_age,
         current_setting('vacuum_multixact_failsafe_age') AS mxid_failsafe_age,
         (SELECT count(*) FROM pg_stat_activity WHERE backend_type = 'autovacuum worker') AS workers)";

// A transaction's XID reaches the other databases through their next snapshots.
constexpr const char* kXmins = R"(
  SELECT coalesce(datid, 0) AS database, xid, is_global OR datid IS NULL AS is_global, false AS is_for_catalogs
  FROM pg_stat_activity, LATERAL (VALUES (backend_xid, true), (backend_xmin, false)) AS held (xid, is_global)
  WHERE xid IS NOT NULL AND backend_type <> 'autovacuum launcher'
    AND coalesce(leader_pid, pid) NOT IN (SELECT pid FROM pg_stat_progress_vacuum)
  UNION ALL
  SELECT 0, transaction, true, false FROM pg_prepared_xacts
  UNION ALL
  SELECT 0, xid, true, is_for_catalogs
  FROM pg_replication_slots, LATERAL (VALUES (xmin, false), (catalog_xmin, true)) AS held (xid, is_for_catalogs)
  WHERE xid IS NOT NULL AND wal_status IS DISTINCT FROM 'lost')";

constexpr const char* kVacuums = R"(
  SELECT pid, v.datid, relid, backend_type = 'autovacuum worker' AS is_autovacuum, application_name,
         coalesce(wait_event = 'VacuumDelay', false) AS is_throttled, heap_blks_total * block AS total,
         heap_blks_scanned * block AS scanned, heap_blks_vacuumed * block AS vacuumed,
         coalesce(array_position('{scanning heap,vacuuming indexes,vacuuming heap,cleaning up indexes,truncating heap,performing final cleanup}',
                                 phase), 0) AS phase,
         coalesce(to_jsonb(v) ->> 'num_dead_item_ids', to_jsonb(v) ->> 'num_dead_tuples', '0') AS dead_items,
         index_vacuum_count
  FROM pg_stat_progress_vacuum v JOIN pg_stat_activity USING (pid),
       CAST(current_setting('block_size') AS bigint) AS block)";

// Only a table with an index has a better plan to lose. On 15 a TOAST table is vacuumed with its
// table.
constexpr const char* kRelations = R"(
  SELECT c.oid, c.relfrozenxid, c.relminmxid, c.relisshared, c.relpersistence = 't' AS is_temporary,
         c.oid >= 16384 AND CASE WHEN c.relkind <> 't' THEN c.reltuples < 0 AND c.relhasindex
                                 ELSE coalesce($2::integer < 16 AND parent.reltuples < 0 AND parent.relhasindex, false) END
           AS is_unmeasured,
         c.oid < 12000 AS is_catalog, format('%s.%I', c.relnamespace::regnamespace, c.relname) AS sql_name,
         coalesce(parent.oid, 0) AS parent,
         parent.relnamespace::regnamespace || '.' || quote_ident(parent.relname) AS sql_parent,
         has_schema_privilege(coalesce(parent.relnamespace, c.relnamespace), 'USAGE')
           AND (pg_has_role(c.relowner, 'USAGE') OR pg_has_role('pg_database_owner', 'USAGE') AND NOT c.relisshared
                OR CASE WHEN $2::integer >= 17 THEN has_table_privilege(coalesce(parent.oid, c.oid), 'MAINTAIN') ELSE false END)
           AS may_vacuum
  FROM pg_class c
  LEFT JOIN pg_class parent ON parent.reltoastrelid = c.oid AND NOT has_schema_privilege('pg_toast', 'USAGE')
  WHERE c.relkind IN ('r', 'm', 't') AND c.oid BETWEEN coalesce($1::oid, 0) AND coalesce($1::oid, 4294967295))";

constexpr const char* kReach = R"(
  SELECT oid, datname, datallowconn, quote_ident(current_user) AS role, datname = current_database() AS is_own,
         datname = current_database()
           OR datallowconn AND has_database_privilege(oid, 'CONNECT')
              AND (pg_has_role(datdba, 'USAGE') OR coalesce(pg_has_role(to_regrole('pg_maintain'), 'USAGE'), false))
           AS is_reached,
         coalesce(pg_has_role(to_regrole('pg_signal_autovacuum_worker'), 'USAGE'),
                  current_setting('is_superuser')::boolean) AS may_cancel
  FROM pg_database WHERE datconnlimit <> -2 ORDER BY datname)";

constexpr const char* kGuardedByOthers = R"(
  SELECT d.oid FROM pg_database d
  JOIN other ON other.datid = d.oid OR other.usename = session_user AND other.pid < pg_backend_pid()
  WHERE d.datname <> current_database())";

core::Ids next_ids_in(const db::Row& database) {
  return {database.get<std::uint32_t>("datfrozenxid") + database.get<std::int32_t>("xid_age"),
          database.get<std::uint32_t>("datminmxid") + database.get<std::int32_t>("mxid_age")};
}

RunningVacuum vacuum_from(const db::Row& row) {
  RunningVacuum vacuum{row.get<int>("pid"),
                       row.get<core::Oid>("datid"),
                       row.get<core::Oid>("relid"),
                       row.get<bool>("is_autovacuum"),
                       row.get<bool>("is_throttled"),
                       row.get<std::int64_t>("total"),
                       row.get<std::int64_t>("scanned"),
                       row.get<std::int64_t>("vacuumed"),
                       static_cast<VacuumPhase>(row.get<int>("phase")),
                       row.get<std::int64_t>("dead_items"),
                       std::nullopt,
                       row.get<std::int64_t>("index_vacuum_count")};
  for (const Lane lane : {Lane::kSmall, Lane::kRescue, Lane::kCleanup}) {
    if (row.nullable("application_name") == concat("senzing-tune ", name_of(lane), " lane"))
      vacuum.lane = lane;
  }
  return vacuum;
}

std::vector<Relation> query_relations(Connection& connection, std::optional<core::Oid> only) {
  std::vector<Relation> relations;
  for (const db::Row& row : connection.query(kRelations, only, connection.major())) {
    const Scope local = row.get<bool>("is_catalog") ? Scope::kCatalog : Scope::kData;
    relations.push_back(
        {{row.get<core::Oid>("oid"),
          {row.get<std::uint32_t>("relfrozenxid"), row.get<std::uint32_t>("relminmxid")},
          row.get<bool>("relisshared") ? Scope::kShared : local,
          row.get<bool>("is_temporary"),
          row.get<bool>("is_unmeasured")},
         row.get("sql_name"),
         row.get<bool>("may_vacuum"),
         row.get<core::Oid>("parent"),
         row.nullable("sql_parent").value_or("")});
  }
  return relations;
}

}  // namespace

Cluster observe_cluster(Connection& connection, const GuardSettings& settings) {
  const db::Row server = connection.query(kSettings).at(0);
  Cluster cluster{
      .now = now(), .is_standby = server.get<bool>("pg_is_in_recovery"), .settings = settings};
  cluster.autovacuum_workers = server.get<int>("workers");
  cluster.settings.autovacuum_freeze_max_age = {server.get<std::int64_t>("xid_max_age"),
                                                server.get<std::int64_t>("mxid_max_age")};
  cluster.settings.autovacuum_naptime = core::Seconds(server.get<double>("naptime"));
  cluster.settings.autovacuum_max_workers = server.get<int>("max_workers");
  cluster.settings.vacuum_failsafe_age = server.get<std::int64_t>("failsafe_age");
  cluster.settings.vacuum_multixact_failsafe_age = server.get<std::int64_t>("mxid_failsafe_age");
  cluster.thresholds =
      thresholds_for(cluster.settings, cluster.settings.autovacuum_freeze_max_age.mxid);
  for (const db::Row& row : connection.query(kVacuums)) cluster.vacuums.push_back(vacuum_from(row));

  Horizons& horizons = cluster.horizons;
  for (const db::Row& row : connection.query(kXmins)) {
    const auto xid = row.get<std::uint32_t>("xid");
    if (row.get<bool>("is_for_catalogs")) {
      horizons.slot_catalog_xmin = core::older(horizons.slot_catalog_xmin.value_or(xid), xid);
    } else {
      horizons.xmins.push_back({row.get<core::Oid>("database"), xid, row.get<bool>("is_global")});
    }
  }
  // Last, so that no age comes out negative.
  for (const db::Row& row : connection.query(kDatabases)) {
    const core::Ids frozen{row.get<std::uint32_t>("datfrozenxid"),
                           row.get<std::uint32_t>("datminmxid")};
    cluster.databases.push_back({row.get<core::Oid>("oid"), row.get<core::Oid>("datdba"),
                                 connection.readable(row.get("datname")), frozen});
    horizons.next = next_ids_in(row);
  }
  // SQL does not show it. A vacuum that it holds back makes no progress, and is retried rarely.
  horizons.oldest_running_mxid = horizons.next.mxid;
  sort_oldest_first(cluster.databases, horizons.next);
  return cluster;
}

core::Ids read_next_ids(Connection& connection) {
  return next_ids_in(connection.query(concat(kDatabases, " LIMIT 1")).at(0));
}

std::vector<Relation> list_relations(Connection& connection) {
  return query_relations(connection, std::nullopt);
}

std::optional<Relation> read_relation(Connection& connection, core::Oid oid) {
  const std::vector<Relation> found = query_relations(connection, oid);
  return found.empty() ? std::nullopt : std::optional(found.front());
}

std::optional<core::Ids> read_frozen_ids(Connection& connection, core::Oid oid) {
  for (const db::Row& row :
       connection.query("SELECT relfrozenxid, relminmxid FROM pg_class WHERE oid = $1::oid", oid))
    return {{row.get<std::uint32_t>("relfrozenxid"), row.get<std::uint32_t>("relminmxid")}};
  return std::nullopt;
}

Reach observe_reach(Connection& connection, bool takes_over) {
  const std::vector<db::Row> databases = connection.query(kReach);
  const std::string role = connection.readable(databases.at(0).get("role"));
  const bool has_maintain = connection.major() >= 17;
  const std::string grant = concat("GRANT pg_maintain TO ", role, ";");
  Reach reach{.may_cancel = databases.at(0).get<bool>("may_cancel")};
  const auto lacks = [&reach](const std::string& what, const std::string& hint) {
    reach.gaps.push_back({"the guard cannot reach " + what, "", hint});
  };

  std::int64_t shared = 0;
  std::int64_t local = 0;
  for (const Relation& each : list_relations(connection)) {
    if (!each.may_vacuum && !each.relation.is_temporary)
      ++(each.relation.scope == Scope::kShared ? shared : local);
  }
  if (shared > 0)
    lacks("the shared catalogs",
          has_maintain
              ? "This would help: " + grant
              : "Before PostgreSQL 17 that takes a superuser, or the provider's administrator.");
  if (local > 0) {
    lacks(core::counted(local, "relation") + " of this database",
          concat(has_maintain ? grant : "Owning the database",
                 " would help, with USAGE on their schemas."));
  }
  std::vector<std::string> closed;
  std::vector<std::string> others;
  for (const db::Row& row : databases) {
    if (row.get<bool>("is_own")) reach.own_database = row.get<core::Oid>("oid");
    if (row.get<bool>("is_reached")) {
      reach.databases.insert(row.get<core::Oid>("oid"));
    } else {
      (row.get<bool>("datallowconn") ? others : closed)
          .push_back(connection.readable(row.get("datname")));
    }
  }
  if (!others.empty())
    lacks("these databases: " + core::join(others, ", "),
          concat(has_maintain ? grant : "Owning them", " would help, with CONNECT."));
  if (!closed.empty())
    lacks(core::join(closed, ", "),
          "No grant helps, since nobody can connect. Leave autovacuum a free worker.");
  if (takes_over && !reach.may_cancel) {
    reach.gaps.push_back(
        {"this role may be unable to cancel an autovacuum, which a takeover needs", "",
         connection.major() >= 18
             ? concat("This would help: GRANT pg_signal_autovacuum_worker TO ", role, ";")
             : "Before PostgreSQL 18 that takes a superuser, or the provider's administrator."});
  }
  return reach;
}

Parameters parameters_for(Connection& connection, core::Oid database) {
  Parameters parameters = connection.parameters();
  // One that has just been dropped gets a name that fails.
  const std::vector<db::Row> rows =
      connection.query("SELECT datname FROM pg_database WHERE oid = $1::oid", database);
  parameters["dbname"] = rows.empty() ? concat("dropped database ", database)
                                      : connection.as_stored(rows[0].get("datname"));
  return parameters;
}

std::set<core::Oid> without_those_of_other_guards(Connection& connection,
                                                  std::set<core::Oid> reached) {
  for (const db::Row& row : connection.query(
           concat("WITH other AS MATERIALIZED (", db::kGuardsAtWork, ")", kGuardedByOthers)))
    reached.erase(row.get<core::Oid>("oid"));
  return reached;
}

}  // namespace senzing_tune::client::guard
