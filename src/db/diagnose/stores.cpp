#include "db/diagnose/stores.h"

#include <algorithm>

#include "core/schema/recognize.h"
#include "core/schema/v4.h"
#include "db/diagnose/server.h"
#include "db/monitor/indexes.h"
#include "db/schema/observe.h"
#include "db/schema/saved.h"

namespace senzing_tune::db::diagnose {
namespace {

using core::diagnose::Store;
using core::diagnose::TableHealth;

constexpr const char* kFeatures = R"(
  SELECT 100 * sum(s.null_frac * greatest(c.reltuples, 1))
             / sum(greatest(c.reltuples, 1)) FILTER (WHERE s.null_frac IS NOT NULL)
           AS null_pct,
         coalesce(bool_and(has_column_privilege(c.oid, a.attnum, 'SELECT')
                           AND NOT row_security_active(c.oid)), false) AS may_read
  FROM pg_class c
  JOIN pg_namespace n ON n.oid = c.relnamespace
  JOIN pg_attribute a ON a.attrelid = c.oid AND a.attname = $2::name
  LEFT JOIN pg_stats s ON s.schemaname = n.nspname AND s.tablename = c.relname
                      AND s.attname = $2::name AND NOT s.inherited
  WHERE c.oid = ANY ($1::oid[]))";

// Whoever builds or drops an index concurrently holds a lock on it or reports progress on
// its table.
constexpr const char* kInvalidIndexes = R"(
  SELECT c.oid, c.relname, format('%I.%I', n.nspname, c.relname) AS sql_name,
         format('%I.%I', n.nspname, t.relname) AS sql_table, c.relkind = 'I' AS is_partitioned,
         NOT i.indislive AS is_half_dropped,
         CASE WHEN n.nspname !~ '^pg_' THEN pg_get_userbyid(c.relowner) END AS owner
  FROM pg_index i
  JOIN pg_class c ON c.oid = i.indexrelid
  JOIN pg_class t ON t.oid = i.indrelid
  JOIN pg_namespace n ON n.oid = c.relnamespace
  WHERE NOT i.indisvalid AND c.relpersistence <> 't'
    AND NOT EXISTS (SELECT FROM pg_stat_progress_create_index p
                    WHERE p.datname = current_database() AND t.oid IN (
                      p.relid, (SELECT reltoastrelid FROM pg_class WHERE oid = p.relid))
                      AND (p.index_relid IN (0, c.oid) OR p.command LIKE 'REINDEX%'))
    AND NOT EXISTS (SELECT FROM pg_locks l JOIN pg_database d ON d.oid = l.database
                    WHERE d.datname = current_database() AND l.relation = c.oid
                      AND l.mode = 'ShareUpdateExclusiveLock')
  ORDER BY sql_name)";

std::vector<core::Oid> leaves_of(const Store& store, std::string_view name) {
  std::vector<core::Oid> leaves;
  if (const core::schema::Table* table = store.datastore.find(name)) {
    for (const core::schema::Relation& relation : table->relations) {
      if (!relation.partitioned) leaves.push_back(relation.oid);
    }
  }
  return leaves;
}

TableHealth health_from(const core::monitor::TableHealth& table) {
  return {.name = table.name,
          .sql_name = table.sql_name,
          .heap_bytes = table.heap_bytes,
          .fillfactor = table.fillfactor,
          .skips_index_cleanup = table.index_cleanup == "off",
          .live_rows = table.live_rows.value_or(0),
          .dead_rows = table.dead_rows.value_or(0),
          .inserts = table.inserts.value_or(0),
          .updates = table.updates.value_or(0),
          .deletes = table.deletes.value_or(0),
          .inserts_since_vacuum = table.inserts_since_vacuum,
          .hot_pct = table.hot_pct,
          .newpage_pct = table.newpage_pct,
          .all_visible_pct = table.all_visible_pct,
          .cache_miss_pct = table.cache_miss_pct,
          .last_vacuum = table.last_vacuum,
          .vacuum_pid = table.vacuum_pid};
}

Store observe_store(Session& session, core::diagnose::Facts& facts,
                    const core::schema::Schema& found) {
  Store store{.datastore = schema::observe(session, found, schema::Indexes::kAll)};
  store.indexes = monitor::observe_index_health(session, store.datastore);
  // Ignore the version in sys_vars, so that the findings are the same for a role that cannot read
  // it.
  store.tuning = judge_tuning(store.datastore, std::nullopt);
  observe_part(session, facts, "senzing_tune.saved_state",
               [&] { store.saved = schema::read_saved(session, store.datastore); });
  const Row features = session
                           .query(kFeatures, leaves_of(store, core::schema::kFeatureStoreTable),
                                  core::schema::kFeatureStoreColumn)
                           .at(0);
  store.features_null_pct = features.nullable<double>("null_pct");
  store.may_read_features = features.get<bool>("may_read");
  return store;
}

}  // namespace

void add_stores(Session& session, core::diagnose::Facts& facts,
                const std::vector<core::monitor::TableHealth>& tables,
                const std::vector<core::monitor::LoadProgress>& loads) {
  for (const core::schema::Schema& found : senzing_schemas(schema::list_schemas(session))) {
    Store& store = facts.stores.emplace_back(observe_store(session, facts, found));
    for (const core::monitor::TableHealth& table : tables) {
      if (table.schema == found.oid) store.tables.push_back(health_from(table));
    }
    std::ranges::sort(store.tables, {}, &TableHealth::sql_name);
    for (const core::monitor::LoadProgress& load : loads) {
      if (load.reading.schema == found.oid) store.load = load;
    }
  }
  facts.has_no_store = facts.stores.empty();
}

std::vector<core::diagnose::InvalidIndex> observe_invalid_indexes(Session& session) {
  std::vector<core::diagnose::InvalidIndex> indexes;
  for (const Row& row : session.query(kInvalidIndexes)) {
    indexes.push_back({row.get("relname"), row.get("sql_name"), row.get("sql_table"),
                       session.relation_bytes(row.get<core::Oid>("oid")).value_or(0),
                       row.get<bool>("is_partitioned"), row.get<bool>("is_half_dropped"),
                       session.readable(row.nullable("owner").value_or(""))});
  }
  return indexes;
}

}  // namespace senzing_tune::db::diagnose
