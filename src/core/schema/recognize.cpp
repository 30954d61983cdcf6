#include "core/schema/recognize.h"

#include <algorithm>
#include <iterator>

#include "core/advice.h"
#include "core/error.h"
#include "core/schema/v4.h"
#include "core/text.h"

namespace senzing_tune::core::schema {
namespace {

std::string listing(const std::vector<Schema>& found) {
  if (found.empty()) return {};
  std::vector<std::string> names;
  names.reserve(found.size());
  for (const Schema& schema : found) names.push_back(concat('"', schema.name, '"'));
  return concat("Senzing schemas in this database: ", join(names, ", "), ".");
}

Schema named_schema(const std::vector<Schema>& schemas, const std::string& name) {
  const auto found = std::find_if(schemas.begin(), schemas.end(),
                                  [&name](const Schema& schema) { return schema.name == name; });
  if (found == schemas.end()) {
    throw Error(sqlstate::kInvalidSchemaName,
                {concat("schema \"", name, "\" does not exist"), listing(senzing_schemas(schemas)),
                 "Give the name as it is stored: in its own letter case, without double quotes."});
  }
  if (!found->has_tuned_table) {
    throw Error(sqlstate::kUndefinedTable, {concat("schema \"", name, "\" has no Senzing tables"),
                                            listing(senzing_schemas(schemas))});
  }
  return *found;
}

Error wrong_version(const Schema& schema, std::string_view what, std::string evidence) {
  return {sqlstate::kFeatureNotSupported,
          {concat("schema \"", schema.name, "\" is ", what), std::move(evidence),
           "This tuning is for Senzing v4 only."}};
}

void require_v4_stamp(const Schema& schema, const std::string& stamp) {
  const std::string major = stamp.substr(0, stamp.find('.'));
  if (major == "4") return;
  throw wrong_version(schema, major == "3" ? "a Senzing v3 schema" : "not a Senzing v4 schema",
                      concat("Table ", kStampTable, " gives its version as \"", stamp, "\"."));
}

}  // namespace

std::vector<Schema> senzing_schemas(const std::vector<Schema>& schemas) {
  std::vector<Schema> found;
  std::copy_if(schemas.begin(), schemas.end(), std::back_inserter(found),
               [](const Schema& each) { return each.has_tuned_table && each.has_stamp_table; });
  return found;
}

Schema choose_schema(const std::vector<Schema>& schemas, const std::vector<Oid>& search_path,
                     const std::optional<std::string>& name) {
  if (name) return named_schema(schemas, *name);
  const std::vector<Schema> found = senzing_schemas(schemas);
  for (const Oid on_path : search_path) {
    for (const Schema& schema : found) {
      if (schema.oid == on_path) return schema;
    }
  }
  if (found.empty()) {
    throw Error(sqlstate::kUndefinedTable,
                {"no Senzing schema found in this database",
                 concat("No schema has both ", kStampTable, " and a table such as res_ent."),
                 "Connect to the Senzing database, or create the Senzing v4 schema first."});
  }
  if (found.size() > 1) {
    throw Error(sqlstate::kInvalidParameterValue,
                {"several Senzing schemas found, and none is on the search_path", listing(found),
                 concat("Choose one with ", mention(Argument{"schema_name"}), ".")});
  }
  return found.front();
}

void require_v4(const Datastore& datastore, const std::optional<std::string>& stamp) {
  if (stamp) require_v4_stamp(datastore.schema, *stamp);
  for (const auto& [name, table] : datastore.tables) {
    if (!table.columns.contains(kV3Column)) continue;
    throw wrong_version(datastore.schema, "a Senzing v3 schema",
                        concat("Table ", name, " has the v3 column ", kV3Column, "."));
  }
  for (const TableTarget& target : v4_tables()) {
    const Table* table = datastore.find(target.name);
    if (table == nullptr) continue;
    for (const std::string& column : target.needed_columns) {
      if (table->columns.contains(column)) continue;
      throw Error(sqlstate::kUndefinedColumn,
                  {concat("table ", table->root().sql_name, " lacks column \"", column, "\""),
                   "The Senzing v4 table of this name has that column."});
    }
  }
}

void require_owner(const Datastore& datastore) {
  for (const auto& [name, table] : datastore.tables) {
    for (const Relation& relation : table.relations) {
      if (relation.owned) continue;
      throw Error(sqlstate::kInsufficientPrivilege,
                  {.text = concat("must be owner of table ", relation.sql_name),
                   .hint = "Run this as the owner of the Senzing tables or as a superuser."});
    }
  }
}

}  // namespace senzing_tune::core::schema
