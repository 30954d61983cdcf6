#include "client/guard/lane_host.h"

#include "core/text.h"
#include "db/guard/holders.h"

namespace senzing_tune::client::guard {

using core::guard::Lane;
using core::guard::NamedRelation;
using core::guard::Outcome;

namespace {

constexpr const char* kIsLocked = R"(
  SELECT FROM pg_locks
  WHERE relation = $1::oid AND database IN (0, (SELECT oid FROM pg_database WHERE datname = current_database()))
    AND mode NOT IN ('AccessShareLock', 'RowShareLock', 'RowExclusiveLock', 'SIReadLock'))";

}  // namespace

core::guard::Cluster LaneHost::observe_cluster() {
  return guard::observe_cluster(connection_, lane_.settings);
}

core::Ids LaneHost::next_ids() { return read_next_ids(connection_); }

std::vector<core::guard::Relation> LaneHost::list_relations() {
  std::vector<core::guard::Relation> all;
  for (const Relation& each : guard::list_relations(connection_)) {
    relations_[each.relation.oid] = each;
    all.push_back(each.relation);
  }
  return all;
}

std::optional<NamedRelation> LaneHost::read_relation(core::Oid oid) {
  const std::optional<Relation> relation = guard::read_relation(connection_, oid);
  if (!relation) return std::nullopt;
  relations_[oid] = *relation;
  return {{relation->relation, relation->sql_name}};
}

const Relation* LaneHost::find(core::Oid oid) {
  return relations_.contains(oid) || read_relation(oid) ? &relations_.at(oid) : nullptr;
}

bool LaneHost::may_vacuum(core::Oid relation) {
  const Relation* found = find(relation);
  return found != nullptr && found->may_vacuum && !found->relation.is_temporary;
}

std::optional<std::int64_t> LaneHost::heap_bytes(core::Oid relation) {
  const Relation* found = find(relation);
  // On 15 the vacuum of a TOAST table has to go through its table's heap too.
  const core::Oid parent = found != nullptr && connection_.major() < 16 ? found->parent : 0;
  return connection_.relation_bytes(relation).value_or(0) +
         (parent != 0 ? connection_.relation_bytes(parent).value_or(0) : 0);
}

bool LaneHost::is_vacuum_lock_free(core::Oid relation) {
  const Relation* found = find(relation);
  return connection_.query(kIsLocked, relation).empty() &&
         (found == nullptr || found->parent == 0 ||
          connection_.query(kIsLocked, found->parent).empty());
}

std::optional<core::guard::AgeCause> LaneHost::name_horizon_holder(core::Ages horizon) {
  return explain_horizon(rank_holders(db::guard::list_holders(connection_), next_ids().xid),
                         horizon.xid);
}

std::string LaneHost::remedy_for(const NamedRelation& oldest, bool is_frozen_now) {
  if (is_frozen_now) return "The guard has frozen it now.";
  const Relation* found = find(oldest.relation.oid);
  return found != nullptr && !found->may_vacuum
             ? "This role may not vacuum it, so ask an administrator to."
             : "`senzing-tune diagnose` says what to do.";
}

std::optional<core::guard::Failure> LaneHost::vacuum(std::span<const core::Oid> relations,
                                                     const core::guard::Freezing& how) {
  const Relation* relation = find(relations.front());
  if (relation == nullptr) return std::nullopt;
  std::optional<core::guard::Failure> failure = lane_.vacuum(connection_, *relation, how);
  if (failure) failure->relation = relations.front();
  if (!lane_.reason_to_leave()) connection_.run("SET statement_timeout = 0");
  return failure;
}

// Version 15 does it after every statement.
void LaneHost::update_database_age() {
  if (connection_.major() >= 16) connection_.run("VACUUM (ONLY_DATABASE_STATS)");
}

// A visit can freeze thousands of relations, so it names only those that have just begun to fail.
void LaneHost::record(const std::string& relation, const core::guard::Result& result) {
  const bool is_small = lane_.lane == Lane::kSmall;
  const bool is_good = result.outcome == Outcome::kFrozen || result.outcome == Outcome::kCleaned;
  small_frozen_ += is_small && is_good ? 1 : 0;
  if (is_small && (is_good || result.is_repeat)) return;
  const std::string detail =
      !is_good && lane_.reason_to_leave() ? "the guard is leaving the database" : result.detail;
  lane_.log(is_good ? "notice" : "warning",
            {core::concat(is_small ? "freeze" : name_of(lane_.lane),
                          relation.empty() ? "" : " of " + relation, " in database \"",
                          lane_.task.database_name.str(), "\": ", name_of(result.outcome), " (",
                          detail, ")")});
}

void LaneHost::log_summary() const {
  if (small_frozen_ == 0) return;
  lane_.log("notice", {core::concat("visit in database \"", lane_.task.database_name.str(),
                                    "\": ", small_frozen_, " frozen")});
}

}  // namespace senzing_tune::client::guard
