// Reading a Senzing schema from the catalogs. Any role may, and nothing here waits for a table.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/schema/datastore.h"
#include "db/session.h"

namespace senzing_tune::db::schema {

// Every schema of this database but the temporary ones.
std::vector<core::schema::Schema> list_schemas(Session& session);

// Only the tables and their partitions, without columns, options or indexes.
core::schema::Datastore list_relations(Session& session, const core::schema::Schema& schema);

enum class Indexes { kOfTheTuning, kAll };

core::schema::Datastore observe(Session& session, const core::schema::Schema& schema,
                                Indexes indexes = Indexes::kOfTheTuning);

// The same with only one table, cut down to one relation and the partitions below it, so that the
// cost is theirs alone. It has no table if the relation is no part of a Senzing table any more.
core::schema::Datastore observe_part(Session& session, const core::schema::Schema& schema,
                                     core::Oid relation);

// By their quoted names.
std::map<std::string, core::Oid> list_tablespaces(Session& session);

// sys_vars, which has the schema's version.
std::optional<core::Oid> find_stamp_table(Session& session, const core::schema::Schema& schema);

}  // namespace senzing_tune::db::schema
