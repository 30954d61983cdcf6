// The relations of this database, and freezing them from a background worker.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/guard/freezing.h"

namespace senzing_tune::pg::guard {

using core::guard::NamedRelation;

// These need a transaction, and wait for no relation.
std::vector<core::guard::Relation> list_relations();
std::optional<NamedRelation> read_relation(core::Oid oid);
bool is_vacuum_lock_free(core::Oid relation);
// Has the planner treat a nearly empty table as one that was never vacuumed.
void forget_small_size(core::Oid relation);
// Frees what the caches hold, which grows with every relation that a process touches.
void forget_relations();

struct Reached {
  core::Oid relation = 0;
  bool is_in_indexes = false;
};

// These start their own transactions.

// Works under the headroom, and throws at the first error, with the relation that it was on in
// `reached`. Skips what is locked or gone without a word, so read the ages again.
void freeze(std::span<const core::Oid> relations, const core::guard::Freezing& how,
            Reached& reached);
void update_database_age();

}  // namespace senzing_tune::pg::guard
