#include "db/guard/ages.h"

#include <algorithm>
#include <cmath>

#include "core/parse.h"

namespace senzing_tune::db::guard {

namespace {

constexpr const char* kDatabases = R"(
  SELECT datname, age(datfrozenxid) AS xid_age, mxid_age(datminmxid) AS mxid_age,
         datconnlimit <> -2 AS is_valid
  FROM pg_database
  ORDER BY greatest(age(datfrozenxid), mxid_age(datminmxid)) DESC, xid_age DESC, datname)";

constexpr const char* kRelations = R"(
  SELECT format('%I.%I', n.nspname, c.relname) AS sql_name, c.oid, c.relkind,
         age(c.relfrozenxid) AS xid_age, mxid_age(c.relminmxid) AS mxid_age,
         quote_ident(parent_schema.nspname) || '.' || quote_ident(parent.relname) AS toast_parent,
         v.pid, a.backend_type
  FROM pg_class c
  JOIN pg_namespace n ON n.oid = c.relnamespace
  LEFT JOIN pg_class parent ON parent.reltoastrelid = c.oid
  LEFT JOIN pg_namespace parent_schema ON parent_schema.oid = parent.relnamespace
  LEFT JOIN pg_stat_progress_vacuum v ON v.relid = c.oid AND v.datname = current_database()
  LEFT JOIN pg_stat_activity a ON a.pid = v.pid
  WHERE c.relkind IN ('r', 'm', 't')
  ORDER BY xid_age DESC, sql_name LIMIT $1::integer)";

// A TOAST table with no options of its own follows its parent's.
constexpr const char* kOwnFreezeMaxAges = R"(
  SELECT c.oid, o.option_name = 'autovacuum_freeze_max_age' AS is_for_xids,
         o.option_value::bigint AS age
  FROM pg_class c
  LEFT JOIN pg_class parent ON parent.reltoastrelid = c.oid
  CROSS JOIN pg_options_to_table(coalesce(c.reloptions, parent.reloptions)) o
  WHERE c.oid = ANY ($1::oid[])
    AND o.option_name IN ('autovacuum_freeze_max_age', 'autovacuum_multixact_freeze_max_age')
    AND o.option_value ~ '^[1-9][0-9]{0,9}$')";

constexpr const char* kOwnFreezeTableAge = R"(
  SELECT o.option_value
  FROM pg_class c
  LEFT JOIN pg_class parent ON parent.reltoastrelid = c.oid
  CROSS JOIN pg_options_to_table(coalesce(c.reloptions, parent.reloptions)) o
  WHERE c.oid = $1::oid AND o.option_name = 'autovacuum_freeze_table_age')";

constexpr const char* kIndexesToClean = R"(
  SELECT indexrelid FROM pg_index JOIN pg_class c ON c.oid = indrelid
  WHERE indrelid = $1::oid
    AND NOT EXISTS (SELECT FROM unnest(c.reloptions) AS option
                    WHERE option ~* '^vacuum_index_cleanup=(off|false|no|0)$'))";

core::Ages ages_in(const Row& row) {
  return {row.get<std::int64_t>("xid_age"), row.get<std::int64_t>("mxid_age")};
}

}  // namespace

std::vector<core::guard::DatabaseAge> observe_database_ages(Session& session) {
  std::vector<core::guard::DatabaseAge> databases;
  for (const Row& row : session.query(kDatabases))
    databases.push_back(
        {session.readable(row.get("datname")), ages_in(row), row.get<bool>("is_valid")});
  return databases;
}

std::vector<core::guard::RelationAge> observe_relation_ages(Session& session,
                                                            std::optional<int> limit) {
  std::vector<core::guard::RelationAge> relations;
  for (const Row& row : session.query(kRelations, limit)) {
    relations.push_back({.oid = row.get<core::Oid>("oid"),
                         .sql_name = row.get("sql_name"),
                         .kind = row.get("relkind"),
                         .ages = ages_in(row),
                         .sql_toast_parent = row.nullable("toast_parent"),
                         .vacuum_pid = row.nullable<int>("pid"),
                         .vacuumed_by = row.nullable("backend_type")});
  }
  return relations;
}

std::int64_t index_bytes_to_clean(Session& session, core::Oid relation) {
  std::int64_t bytes = 0;
  for (const Row& row : session.query(kIndexesToClean, relation))
    bytes += session.relation_bytes(row.get<core::Oid>("indexrelid")).value_or(0);
  return bytes;
}

std::int64_t dead_rows(Session& session, core::Oid relation) {
  return session.query("SELECT pg_stat_get_dead_tuples($1::oid) AS count", relation)
      .at(0)
      .get<std::int64_t>("count");
}

void read_own_freeze_max_ages(Session& session,
                              std::vector<core::guard::LargeRelation>& relations) {
  if (relations.empty()) return;
  std::vector<core::Oid> oids;
  oids.reserve(relations.size());
  for (const core::guard::LargeRelation& large : relations) oids.push_back(large.relation.oid);
  for (const Row& row : session.query(kOwnFreezeMaxAges, oids)) {
    const auto position = std::ranges::find(oids, row.get<core::Oid>("oid")) - oids.begin();
    core::Ages& own = relations.at(position).own_freeze_max_age;
    (row.get<bool>("is_for_xids") ? own.xid : own.mxid) = row.get<std::int64_t>("age");
  }
}

std::optional<std::int64_t> read_own_freeze_table_age(Session& session, core::Oid relation) {
  const std::vector<Row> rows = session.query(kOwnFreezeTableAge, relation);
  if (rows.empty()) return std::nullopt;
  const auto number = core::leading_number(rows.front().get("option_value"), /*wants_whole=*/true);
  return number ? std::llround(number->value) : core::kGreatestAgeSetting;
}

}  // namespace senzing_tune::db::guard
