#include "db/monitor/tables.h"

#include <algorithm>
#include <map>

#include "core/schema/recognize.h"
#include "core/schema/v4.h"
#include "db/schema/observe.h"

namespace senzing_tune::db::monitor {

namespace {

// Each part with itself, its TOAST table and the indexes of both.
constexpr const char* kFiles = R"(
  SELECT c.oid AS part, file
  FROM pg_class c,
       LATERAL (VALUES (c.oid), (c.reltoastrelid)
                UNION ALL
                SELECT indexrelid FROM pg_index WHERE indrelid IN (c.oid, c.reltoastrelid))
       AS files (file)
  WHERE c.oid IN (SELECT unnest($1::oid[])))";

constexpr const char* kHealth = R"(
  WITH parts AS MATERIALIZED (
    SELECT t.*, c.relpages, c.relallvisible, c.reltuples,
           greatest(age(c.relfrozenxid),
                    (SELECT age(relfrozenxid) FROM pg_class WHERE oid = c.reltoastrelid)) AS xid_age,
           (SELECT jsonb_object_agg(option_name, lower(option_value))
            FROM pg_options_to_table(c.reloptions)) AS options,
           -- As JSON, because the columns differ between versions. A standby counts no rows.
           (SELECT to_jsonb(s) FROM pg_stat_all_tables s
            WHERE s.relid = c.oid AND NOT pg_is_in_recovery()
              AND current_setting('track_counts')::boolean) AS counts,
           (SELECT heap_blks_read + coalesce(idx_blks_read, 0) + coalesce(toast_blks_read, 0)
                   + coalesce(tidx_blks_read, 0)
            FROM pg_statio_all_tables WHERE relid = c.oid) AS blocks_read,
           v.pid, v.phase,
           100.0 * v.heap_blks_scanned / nullif(v.heap_blks_total, 0) AS vacuum_pct
    FROM unnest($1::oid[], $2::oid[], $3::bigint[], $4::bigint[])
         AS t (root, part, heap_bytes, size_bytes)
    JOIN pg_class c ON c.oid = t.part AND c.relkind = 'r'
    LEFT JOIN pg_stat_progress_vacuum v ON v.relid = c.oid AND v.datname = current_database()
  ), tables AS (
    SELECT root, sum(size_bytes) AS size_bytes, sum(heap_bytes) AS heap_bytes,
           min(coalesce(substring(options ->> 'fillfactor' FROM '^\d+')::integer, 100)) AS fillfactor,
           -- Of partitions that differ, the one that cleans least.
           (ARRAY['off', 'auto', 'on'])[min(CASE
               WHEN options ->> 'vacuum_index_cleanup' IN ('off', 'false', 'no', '0') THEN 1
               WHEN options ->> 'vacuum_index_cleanup' IN ('on', 'true', 'yes', '1') THEN 3
               ELSE 2 END)] AS index_cleanup,
           sum((counts ->> 'n_live_tup')::bigint) AS live_rows,
           sum((counts ->> 'n_dead_tup')::bigint) AS dead_rows,
           sum((counts ->> 'n_tup_ins')::bigint) AS inserts,
           sum((counts ->> 'n_tup_upd')::bigint) AS updates,
           sum((counts ->> 'n_tup_del')::bigint) AS deletes,
           sum((counts ->> 'n_tup_hot_upd')::bigint) AS hot_updates,
           sum((counts ->> 'n_tup_newpage_upd')::bigint) AS newpage_updates,
           sum(pg_stat_get_ins_since_vacuum(part)) AS inserts_since_vacuum,
           -- Pages added since the last count are not all-visible.
           sum(relallvisible) FILTER (WHERE reltuples >= 0) AS visible_pages,
           sum(greatest(relpages, heap_bytes / current_setting('block_size')::integer)) AS pages,
           max(xid_age) AS xid_age, count(*) AS parts,
           sum(blocks_read) AS blocks_read,
           extract(epoch FROM max(greatest((counts ->> 'last_vacuum')::timestamptz,
                                           (counts ->> 'last_autovacuum')::timestamptz)))
             AS last_vacuum,
           (array_agg(pid ORDER BY pid))[1] AS vacuum_pid,
           (array_agg(phase ORDER BY pid))[1] AS vacuum_phase,
           round((array_agg(vacuum_pct ORDER BY pid))[1], 1) AS vacuum_progress_pct
    FROM parts GROUP BY root
  )
  SELECT tables.*, c.relnamespace,
         round(100 * dead_rows / nullif(live_rows + dead_rows, 0), 1) AS dead_pct,
         round(100 * hot_updates / nullif(updates, 0), 1) AS hot_pct,
         round(100 * newpage_updates / nullif(updates, 0), 1) AS newpage_pct,
         round(100 * visible_pages / nullif(pages, 0), 1) AS all_visible_pct,
         round(100 * blocks_read / nullif(sum(blocks_read) OVER (PARTITION BY n.oid), 0), 1)
           AS cache_miss_pct
  FROM tables JOIN pg_class c ON c.oid = root JOIN pg_namespace n ON n.oid = c.relnamespace
  ORDER BY n.nspname::text COLLATE "default", size_bytes DESC, c.relname)";

// A standby counts no rows. The estimate is for statistics that have been lost since the planner
// last counted the rows.
constexpr const char* kCounts = R"(
  WITH tables AS (
    SELECT root, sum(size_bytes) AS size_bytes,
           sum(pg_stat_get_tuples_inserted(part)) FILTER (WHERE is_counting) AS inserts,
           sum(pg_stat_get_live_tuples(part)) FILTER (WHERE is_counting) AS live_rows,
           sum((SELECT sum(pg_stat_get_blocks_fetched(file) - pg_stat_get_blocks_hit(file))
                FROM (VALUES (c.oid), (c.reltoastrelid)
                      UNION ALL
                      SELECT indexrelid FROM pg_index WHERE indrelid IN (c.oid, c.reltoastrelid))
                     AS files (file))) AS misses,
           sum(pg_stat_get_numscans(part)) AS scans, sum(pg_stat_get_tuples_returned(part)) AS scanned_rows,
           sum(reltuples / relpages * heap_bytes / current_setting('block_size')::integer)
             FILTER (WHERE relpages > 0 AND reltuples > 0
                       AND pg_stat_get_analyze_count(part) + pg_stat_get_autoanalyze_count(part) = 0
                       AND reltuples > pg_stat_get_tuples_inserted(part))::bigint AS estimated_rows
    FROM unnest($1::oid[], $2::oid[], $3::bigint[], $4::bigint[])
         AS t (root, part, heap_bytes, size_bytes)
    JOIN pg_class c ON c.oid = t.part AND c.relkind = 'r',
    (SELECT NOT pg_is_in_recovery() AND current_setting('track_counts')::boolean) s (is_counting)
    GROUP BY root
  )
  SELECT tables.*, c.relname, c.relnamespace, n.nspname, c.reltablespace,
         pg_stat_get_db_blocks_fetched(d.oid) - pg_stat_get_db_blocks_hit(d.oid) AS database_misses,
         pg_stat_get_db_blk_read_time(d.oid) AS database_ms
  FROM tables JOIN pg_class c ON c.oid = root JOIN pg_namespace n ON n.oid = c.relnamespace
  JOIN pg_database d ON d.datname = current_database()
  ORDER BY n.nspname::text COLLATE "default", size_bytes DESC, c.relname)";

// The query's parameters are the parts' roots, OIDs, heap sizes and whole sizes.
std::vector<Row> query_with_sizes(Session& session, const char* query,
                                  const std::vector<SenzingTable>& tables) {
  if (tables.empty()) return {};
  std::vector<core::Oid> roots;
  std::vector<core::Oid> parts;
  for (const SenzingTable& table : tables) {
    roots.push_back(table.root);
    parts.push_back(table.part);
  }
  std::map<core::Oid, std::int64_t> size_of;
  std::map<core::Oid, std::int64_t> heap_of;
  for (const Row& row : session.query(kFiles, parts)) {
    const auto part = row.get<core::Oid>("part");
    const auto file = row.get<core::Oid>("file");
    const std::int64_t bytes = session.relation_bytes(file).value_or(0);
    size_of[part] += bytes;
    if (file == part) heap_of[part] = bytes;
  }
  std::vector<std::int64_t> heaps;
  std::vector<std::int64_t> sizes;
  for (const core::Oid part : parts) {
    heaps.push_back(heap_of[part]);
    sizes.push_back(size_of[part]);
  }
  return session.query(query, roots, parts, heaps, sizes);
}

core::monitor::TableHealth health_from(const Row& row, const SenzingTable& table) {
  return {.schema = row.get<core::Oid>("relnamespace"),
          .schema_name = table.schema_name,
          .name = table.name,
          .sql_name = table.sql_name,
          .autovacuum_class = table.autovacuum_class,
          .size_bytes = row.get<std::int64_t>("size_bytes"),
          .heap_bytes = row.get<std::int64_t>("heap_bytes"),
          .fillfactor = row.get<int>("fillfactor"),
          .index_cleanup = row.get("index_cleanup"),
          .live_rows = row.nullable<std::int64_t>("live_rows"),
          .dead_rows = row.nullable<std::int64_t>("dead_rows"),
          .inserts = row.nullable<std::int64_t>("inserts"),
          .updates = row.nullable<std::int64_t>("updates"),
          .deletes = row.nullable<std::int64_t>("deletes"),
          .inserts_since_vacuum = row.get<std::int64_t>("inserts_since_vacuum"),
          .dead_pct = row.nullable<double>("dead_pct"),
          .hot_pct = row.nullable<double>("hot_pct"),
          .newpage_pct = row.nullable<double>("newpage_pct"),
          .all_visible_pct = row.nullable<double>("all_visible_pct"),
          .xid_age = row.get<std::int64_t>("xid_age"),
          .cache_miss_pct = row.nullable<double>("cache_miss_pct"),
          .last_vacuum = row.timestamp("last_vacuum"),
          .vacuum_pid = row.nullable<int>("vacuum_pid"),
          .vacuum_phase = row.nullable("vacuum_phase"),
          .vacuum_progress_pct = row.nullable<double>("vacuum_progress_pct"),
          .parts = row.get<std::int64_t>("parts")};
}

}  // namespace

std::vector<SenzingTable> list_senzing_tables(Session& session) {
  std::vector<SenzingTable> tables;
  for (const core::schema::Schema& found : senzing_schemas(schema::list_schemas(session))) {
    const core::schema::Datastore datastore = schema::list_relations(session, found);
    for (const core::schema::TableTarget& target : core::schema::v4_tables()) {
      const core::schema::Table* table = datastore.find(target.name);
      if (table == nullptr) continue;
      for (const core::schema::Relation& relation : table->relations) {
        tables.push_back({found.name, target.name, table->root().sql_name,
                          std::string(target.autovacuum.name), relation.oid, table->root().oid,
                          found.oid});
      }
    }
  }
  return tables;
}

std::vector<core::monitor::TableHealth> observe_table_health(Session& session) {
  const std::vector<SenzingTable> tables = list_senzing_tables(session);
  std::map<core::Oid, const SenzingTable*> by_root;
  for (const SenzingTable& table : tables) by_root[table.root] = &table;
  std::vector<core::monitor::TableHealth> health;
  for (const Row& row : query_with_sizes(session, kHealth, tables))
    health.push_back(health_from(row, *by_root.at(row.get<core::Oid>("root"))));
  return health;
}

std::vector<std::pair<core::monitor::LoadProgress, core::Oid>> read_loads(Session& session) {
  session.query("SELECT pg_stat_clear_snapshot()");
  std::vector<std::pair<core::monitor::LoadProgress, core::Oid>> loads;
  for (const Row& table : query_with_sizes(session, kCounts, list_senzing_tables(session))) {
    const auto schema = table.get<core::Oid>("relnamespace");
    if (loads.empty() || loads.back().first.reading.schema != schema) {
      loads.push_back(
          {{table.get("nspname"), {.schema = schema}}, table.get<core::Oid>("reltablespace")});
    }
    core::monitor::LoadProgress& load = loads.back().first;
    const auto inserts = table.nullable<std::int64_t>("inserts");
    const auto live_rows = table.nullable<std::int64_t>("live_rows");
    load.reading.bytes += table.get<std::int64_t>("size_bytes");
    load.reading.rows += inserts.value_or(0);
    load.reading.reads = {load.reading.reads.misses + table.get<std::int64_t>("misses"),
                          table.get<std::int64_t>("database_misses"),
                          table.get<double>("database_ms")};
    const auto& targets = core::schema::v4_tables();
    const auto target =
        std::ranges::find(targets, table.get("relname"), &core::schema::TableTarget::name);
    if (target != targets.end()) {
      load.reading.scans.at(target - targets.begin()) = {table.get<std::int64_t>("scans"),
                                                         table.get<std::int64_t>("scanned_rows")};
    }
    if (table.get("relname") == "sys_eval_queue") load.reading.redo_rows = live_rows;
    if (table.get("relname") != "dsrc_record") continue;
    load.reading.records = inserts;
    load.records_loaded =
        std::max({inserts, live_rows, table.nullable<std::int64_t>("estimated_rows")});
  }
  return loads;
}

}  // namespace senzing_tune::db::monitor
