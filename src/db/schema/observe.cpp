// pg_get_indexdef(), pg_partition_tree() and pg_relation_size() all lock the table, so the queries
// here do without them.
#include "db/schema/observe.h"

#include <map>

#include "core/schema/v4.h"
#include "core/text.h"
#include "db/schema/indexes.h"

namespace senzing_tune::db::schema {
namespace {

using core::schema::Datastore;
using core::schema::Relation;
using core::schema::Schema;
using core::schema::Table;
using core::schema::TableTarget;
using core::schema::v4_tables;

constexpr const char* kSchemas = R"(
  SELECT n.oid, n.nspname, quote_ident(n.nspname) AS sql_name,
         coalesce(bool_or(c.relname <> $2::name), false) AS has_tables,
         coalesce(bool_or(c.relname = $2::name), false) AS has_stamp_table
  FROM pg_namespace n
  LEFT JOIN pg_class c ON c.relnamespace = n.oid AND c.relname = ANY ($1::name[] || $2::name)
                      AND c.relkind IN ('r', 'p') AND NOT c.relispartition
  WHERE n.nspname !~ '^pg_(toast_)?temp_'
  GROUP BY n.oid, n.nspname
  ORDER BY n.nspname)";

// Both give a table's name, and a relation of that table with its parent.
constexpr const char* kWholeTables = R"(
  SELECT relname, oid, 0::oid FROM pg_class
  WHERE relnamespace = $1::oid AND relname = ANY ($2::name[])
    AND relkind IN ('r', 'p') AND NOT relispartition)";

constexpr const char* kOnePart = R"(
  SELECT relname, $3::oid,
         CASE WHEN oid = $3::oid THEN 0::oid
              ELSE (SELECT inhparent FROM pg_inherits WHERE inhrelid = $3::oid) END
  FROM pg_class
  WHERE oid = coalesce(pg_partition_root($3::oid)::oid, $3::oid)
    AND relnamespace = $1::oid AND relname = ANY ($2::name[]))";

// Goes on from either. The OIDs in the path keep namesakes from different schemas apart.
// OFFSET 0 keeps the planner from reading all of pg_class for the sake of one partition.
constexpr const char* kRelationsBelowTops = R"(,
  tree (name, oid, parent, path) AS (
    SELECT *, '{}'::name[] FROM tops
    UNION ALL
    SELECT tree.name, c.oid, tree.oid, tree.path || c.relname || c.oid::text::name
    FROM tree,
         LATERAL (SELECT inhrelid FROM pg_inherits WHERE inhparent = tree.oid
                    AND EXISTS (SELECT FROM pg_class WHERE oid = tree.oid AND relkind = 'p') OFFSET 0) i,
         LATERAL (SELECT * FROM pg_class WHERE oid = i.inhrelid OFFSET 0) c
    WHERE c.relkind IN ('r', 'p') AND c.relispartition)
  SELECT tree.name, c.oid, tree.parent, quote_ident(n.nspname) AS sql_schema,
         format('%I.%I', n.nspname, c.relname) AS sql_name, c.relkind = 'p' AS is_partitioned,
         pg_has_role(c.relowner, 'USAGE') AS is_owned, pg_get_userbyid(c.relowner) AS owner,
         c.relpersistence = 'u' AND c.relkind = 'r' AS is_unlogged
  FROM tree, LATERAL (SELECT * FROM pg_class WHERE oid = tree.oid OFFSET 0) c
  JOIN pg_namespace n ON n.oid = c.relnamespace
  ORDER BY tree.name, tree.path)";

// As a filter, = ANY ($1::oid[]) would parse the array again for every row.
constexpr const char* kOptions = R"(
  SELECT c.oid, o.option_name, o.option_value
  FROM pg_class c, pg_options_to_table(c.reloptions) o
  WHERE c.oid IN (SELECT unnest($1::oid[])))";

constexpr const char* kColumns = R"(
  SELECT a.attname, format_type(a.atttypid, a.atttypmod) AS type, t.typcategory = 'S' AS is_string
  FROM pg_attribute a JOIN pg_type t ON t.oid = a.atttypid
  WHERE a.attrelid = $1::oid AND a.attnum > 0 AND NOT a.attisdropped)";

constexpr const char* kNamesTaken =
    "SELECT relname FROM pg_class WHERE relnamespace = $1::oid AND relname = ANY ($2::name[])";

constexpr const char* kDatabaseTablespace = R"(
  SELECT quote_ident(t.spcname) AS of_database,
         (SELECT quote_ident(spcname) FROM pg_tablespace
          WHERE spcname = current_setting('default_tablespace')) AS of_session
  FROM pg_database d JOIN pg_tablespace t ON t.oid = d.dattablespace
  WHERE d.datname = current_database() AND current_setting('default_tablespace') <> '')";

constexpr const char* kTableNamed =
    "SELECT oid FROM pg_class WHERE relnamespace = $1::oid AND relname = $2::name";

std::vector<std::string> table_names() {
  std::vector<std::string> names;
  for (const TableTarget& target : v4_tables()) names.push_back(target.name);
  return names;
}

void add_columns_and_options(Session& session, Table& table) {
  for (const Row& row : session.query(kColumns, table.root().oid)) {
    table.columns[row.get("attname")] = {row.get("type"), row.get<bool>("is_string")};
  }
  std::map<core::Oid, Relation*> by_oid;
  std::vector<core::Oid> oids;
  for (Relation& relation : table.relations) {
    by_oid[relation.oid] = &relation;
    oids.push_back(relation.oid);
  }
  for (const Row& row : session.query(kOptions, oids)) {
    by_oid.at(row.get<core::Oid>("oid"))->options[row.get("option_name")] = row.get("option_value");
  }
}

void add_index_facts(Session& session, Datastore& datastore, const TableTarget& target,
                     Table& table) {
  std::vector<core::Oid> oids;
  oids.reserve(table.relations.size());
  for (const Relation& relation : table.relations) oids.push_back(relation.oid);
  auto indexes = observe_indexes(session, oids);
  for (Relation& relation : table.relations) {
    relation.indexes = std::move(indexes[relation.oid]);
    if (!relation.partitioned) table.heap_bytes += session.relation_bytes(relation.oid).value_or(0);
  }
  std::vector<std::string> stock_names;
  stock_names.reserve(target.indexes.size());
  for (const auto& index : target.indexes) stock_names.push_back(index.stock_name);
  if (target.name == core::schema::kQueueTable) stock_names.emplace_back(core::schema::kQueueIndex);
  for (const Row& row : session.query(kNamesTaken, datastore.schema.oid, stock_names)) {
    datastore.names_taken.push_back(row.get("relname"));
  }
}

template <typename... Parameters>
Datastore list_from(Session& session, const char* tops, const Schema& schema,
                    const Parameters&... parameters) {
  const std::string relations =
      core::concat("WITH RECURSIVE tops AS (", tops, ")", kRelationsBelowTops);
  Datastore datastore{.schema = schema};
  for (const Row& row : session.query(relations, schema.oid, parameters...)) {
    datastore.tables[row.get("name")].relations.push_back(
        {.oid = row.get<core::Oid>("oid"),
         .parent = row.get<core::Oid>("parent"),
         .sql_schema = row.get("sql_schema"),
         .sql_name = row.get("sql_name"),
         .partitioned = row.get<bool>("is_partitioned"),
         .owned = row.get<bool>("is_owned"),
         .owner = session.readable(row.get("owner")),
         .is_unlogged = row.get<bool>("is_unlogged")});
  }
  return datastore;
}

Datastore with_details(Session& session, Datastore datastore, Indexes indexes) {
  for (const TableTarget& target : v4_tables()) {
    const auto found = datastore.tables.find(target.name);
    if (found == datastore.tables.end()) continue;
    add_columns_and_options(session, found->second);
    if (indexes == Indexes::kAll || !target.indexes.empty() ||
        target.name == core::schema::kQueueTable)
      add_index_facts(session, datastore, target, found->second);
  }
  for (const Row& row : session.query(kDatabaseTablespace)) {
    datastore.sql_database_tablespace = row.get("of_database");
    datastore.sql_default_tablespace = row.nullable("of_session").value_or("");
  }
  return datastore;
}

}  // namespace

std::vector<Schema> list_schemas(Session& session) {
  std::vector<Schema> schemas;
  for (const Row& row : session.query(kSchemas, table_names(), core::schema::kStampTable)) {
    schemas.push_back({row.get<core::Oid>("oid"), row.get("nspname"), row.get("sql_name"),
                       row.get<bool>("has_tables"), row.get<bool>("has_stamp_table")});
  }
  return schemas;
}

Datastore list_relations(Session& session, const Schema& schema) {
  return list_from(session, kWholeTables, schema, table_names());
}

Datastore observe(Session& session, const Schema& schema, Indexes indexes) {
  return with_details(session, list_relations(session, schema), indexes);
}

Datastore observe_part(Session& session, const Schema& schema, core::Oid relation) {
  return with_details(session, list_from(session, kOnePart, schema, table_names(), relation),
                      Indexes::kAll);
}

std::map<std::string, core::Oid> list_tablespaces(Session& session) {
  std::map<std::string, core::Oid> tablespaces;
  for (const Row& row :
       session.query("SELECT quote_ident(spcname) AS sql_name, oid FROM pg_tablespace"))
    tablespaces[row.get("sql_name")] = row.get<core::Oid>("oid");
  return tablespaces;
}

std::optional<core::Oid> find_stamp_table(Session& session, const Schema& schema) {
  const std::vector<Row> tables = session.query(kTableNamed, schema.oid, core::schema::kStampTable);
  return tables.empty() ? std::nullopt : tables.front().nullable<core::Oid>("oid");
}

}  // namespace senzing_tune::db::schema
