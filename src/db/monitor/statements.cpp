#include "db/monitor/statements.h"

#include "core/monitor/redact.h"

namespace senzing_tune::db::monitor {

namespace {

constexpr const char* kPreload =
    "Add pg_stat_statements to shared_preload_libraries, as senzing_tune.prepare_load() does, and "
    "restart.";

// The extension's own view, wherever it is, and no other of that name.
constexpr const char* kView = R"(
  SELECT current_setting('pg_stat_statements.max', true) IS NOT NULL
           AND current_setting('shared_preload_libraries', true) ~ 'pg_stat_statements' AS is_loaded,
         (SELECT format('%s.%I', relnamespace::regnamespace, relname)
          FROM pg_extension e
          JOIN pg_depend d ON (refclassid, refobjid, deptype) = (e.tableoid, e.oid, 'e')
          JOIN pg_class c ON (d.classid, d.objid) = (c.tableoid, c.oid)
          WHERE extname = 'pg_stat_statements' AND relname = extname
            AND has_schema_privilege(relnamespace, 'USAGE')) AS view)";

}  // namespace

Statements observe_statements(Session& session) {
  const Row found = session.query(kView).at(0);
  const bool is_loaded = found.nullable<bool>("is_loaded").value_or(false);
  if (!is_loaded || !found.nullable("view")) {
    const std::string create =
        "Run CREATE EXTENSION pg_stat_statements in this database, in a "
        "schema that this role may use.";
    return {{},
            {{"pg_stat_statements is not there to read", "",
              is_loaded ? create : kPreload + (found.nullable("view") ? "" : " " + create)}}};
  }
  Statements statements;
  for (const Row& row : session.query(R"(
      SELECT queryid, left(min(query), 500) AS query, sum(calls) AS calls,
             sum(total_exec_time) AS total_ms, sum(rows) AS rows,
             100 * sum(total_exec_time) / nullif(sum(sum(total_exec_time)) OVER (), 0) AS time_pct,
             sum(shared_blks_read) AS blocks_read, sum(wal_bytes) AS wal_bytes
      FROM )" + found.get("view") + R"(
      WHERE dbid = (SELECT oid FROM pg_database WHERE datname = current_database())
      GROUP BY queryid ORDER BY total_ms DESC LIMIT 50)")) {
    statements.costliest.push_back(
        {row.nullable<std::int64_t>("queryid"),
         core::monitor::without_literals(row.nullable("query").value_or("")),
         row.get<std::int64_t>("calls"), row.get<double>("total_ms"),
         row.nullable<double>("time_pct"), row.get<double>("rows"), row.get<double>("blocks_read"),
         row.get<double>("wal_bytes")});
  }
  return statements;
}

}  // namespace senzing_tune::db::monitor
