// Ages from the catalogs.
#pragma once

#include <optional>
#include <vector>

#include "core/guard/rows.h"
#include "db/session.h"

namespace senzing_tune::db::guard {

// Both are oldest first. The relations are this database's.
std::vector<core::guard::DatabaseAge> observe_database_ages(Session& session);
std::vector<core::guard::RelationAge> observe_relation_ages(
    Session& session, std::optional<int> limit = std::nullopt);

// The size of the indexes that an autovacuum of it would clean.
std::int64_t index_bytes_to_clean(Session& session, core::Oid relation);
std::int64_t dead_rows(Session& session, core::Oid relation);

// From their storage options.
void read_own_freeze_max_ages(Session& session, std::vector<core::guard::LargeRelation>& relations);
std::optional<std::int64_t> read_own_freeze_table_age(Session& session, core::Oid relation);

}  // namespace senzing_tune::db::guard
