// The guard's facts, as far as SQL shows them to a member of pg_monitor.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "client/connection.h"
#include "core/guard/task.h"

namespace senzing_tune::client::guard {

// With the server's own settings added to these.
core::guard::Cluster observe_cluster(Connection& connection,
                                     const core::guard::GuardSettings& settings);

core::Ids read_next_ids(Connection& connection);

struct Relation {
  core::guard::Relation relation{};
  std::string sql_name{};
  bool may_vacuum = false;
  // A TOAST table's schema is closed, so a vacuum reaches it through its table.
  core::Oid parent = 0;
  std::string sql_parent{};
};

// Of this database.
std::vector<Relation> list_relations(Connection& connection);
std::optional<Relation> read_relation(Connection& connection, core::Oid oid);
std::optional<core::Ids> read_frozen_ids(Connection& connection, core::Oid oid);

struct Reach {
  std::set<core::Oid> databases{};
  std::vector<core::Message> gaps{};
  core::Oid own_database = 0;
  bool may_cancel = false;  // an autovacuum, for certain
};

Reach observe_reach(Connection& connection, bool takes_over);
// For another database of the same server.
Parameters parameters_for(Connection& connection, core::Oid database);
// Each guard keeps the database that it is connected to. The others go to one guard of each role.
std::set<core::Oid> without_those_of_other_guards(Connection& connection,
                                                  std::set<core::Oid> reached);

}  // namespace senzing_tune::client::guard
