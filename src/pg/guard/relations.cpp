#include "pg/guard/relations.h"

#include "pg/guc.h"
#include "pg/headroom/governor.h"
#include "pg/process.h"
#include "pg/shim_list.h"
#include "pg/transaction.h"
#include "shim/guard/vacuum.h"
#include "shim/relation.h"

namespace senzing_tune::pg::guard {

using namespace core::guard;

namespace {

Relation relation_from(const ShimRelation& row) {
  const Scope local = row.is_catalog ? Scope::kCatalog : Scope::kData;
  return {row.oid,
          {row.frozen_xid, row.frozen_mxid},
          row.is_shared ? Scope::kShared : local,
          row.is_temporary,
          row.is_unmeasured};
}

int ring_kilobytes() {
  const std::int64_t cache = read_setting<std::int64_t>("shared_buffers").value_or(0) *
                             read_setting<std::int64_t>("block_size").value_or(0);
  return static_cast<int>(core::guard::vacuum_ring_bytes(cache) / 1024);
}

}  // namespace

std::vector<Relation> list_relations() {
  std::vector<Relation> relations;
  for (const ShimRelation& row : shim_list(shim_list_relations))
    relations.push_back(relation_from(row));
  return relations;
}

std::optional<NamedRelation> read_relation(core::Oid oid) {
  ShimRelation row{};
  const char* name = nullptr;
  check(shim_read_relation(oid, &row, &name));
  if (row.oid == 0) return std::nullopt;
  return NamedRelation{relation_from(row), name};
}

bool is_vacuum_lock_free(core::Oid relation) {
  bool is_free = false;
  check(shim_is_vacuum_lock_free(relation, &is_free));
  return is_free;
}

void forget_small_size(core::Oid relation) { check(shim_forget_small_size(relation)); }

void forget_relations() { check(shim_forget_relations()); }

void freeze(std::span<const core::Oid> relations, const Freezing& how, Reached& reached) {
  const bool has_indexes = how.extent == Extent::kWithIndexes;
  ShimFreezeOptions options{
      .skip_indexes = !has_indexes && how.extent != Extent::kCleanup,
      .forces_cleanup = how.extent == Extent::kCleanup,
      .uses_workers = false,
      .skip_locked = how.extent != Extent::kHeapOnlyAfterLockWait,
      .timeout_ms = has_indexes ? static_cast<int>(kLongestVacuumWithIndexes.count()) : 0,
      .min_xid_age = how.min_age.xid,
      .min_mxid_age = how.min_age.mxid,
      .ring_kilobytes = ring_kilobytes()};
  const headroom::Claim claim{how.demand, current_database(), how.oldest, options.forces_cleanup};
  core::Writes writes = how.writes;
  writes.interval += 10 * how.cost_delay;
  aborting_on_error([&] {
    headroom::under_headroom(claim, writes, [&](bool may_use_workers) {
      options.uses_workers = may_use_workers;
      const ShimError* error = shim_freeze(relations.data(), relations.size(), options);
      reached = {shim_vacuum_target(), shim_vacuum_is_in_indexes()};  // the abort clears both
      check(error);
    });
  });
}

void update_database_age() {
  uncancellable_transaction([] { check(shim_update_database_age()); });
}

}  // namespace senzing_tune::pg::guard
