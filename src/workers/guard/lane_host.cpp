#include "workers/guard/lane_host.h"

#include <algorithm>

#include "core/guard/rescue_speed.h"
#include "core/text.h"
#include "pg/disk.h"
#include "pg/disk_watch.h"
#include "pg/encoding.h"
#include "pg/guard/cluster.h"
#include "pg/guard/holders.h"
#include "pg/guard/relations.h"
#include "pg/guard/shared_state.h"
#include "pg/guc.h"
#include "pg/relation_files.h"
#include "pg/session.h"
#include "pg/transaction.h"

namespace senzing_tune::workers::guard {

using namespace core::guard;

namespace {

constexpr int kLeastIoConcurrency = 32;

void set_up_long_vacuum(core::Seconds cost_delay) {
  pg::override_setting("vacuum_cost_delay", core::fixed(cost_delay.count() * 1000, 3));
  pg::override_setting("vacuum_cost_limit", std::to_string(kRescueCostLimit));
  // From 16 the failsafe would drop the ring, and this vacuum has no throttle to be rid of.
  for (const char* setting : {"vacuum_failsafe_age", "vacuum_multixact_failsafe_age"}) {
    if (cost_delay == core::Seconds(0))
      pg::override_setting(setting, std::to_string(kLatestFailsafeAge));
  }
  // From 18 this is how many reads a vacuum keeps under way.
  if (cost_delay == core::Seconds(0) &&
      pg::read_setting<int>("maintenance_io_concurrency") < kLeastIoConcurrency)
    pg::override_setting("maintenance_io_concurrency", std::to_string(kLeastIoConcurrency));
  // Nothing behind this lane is kept waiting, and a failure at the end would cost the whole vacuum.
  pg::override_setting("lock_timeout", "2s");
}

}  // namespace

LaneHost::Abilities LaneHost::abilities() const { return {true, true, pg::database_encoding()}; }
core::Instant LaneHost::now() const { return pg::now(); }
db::Session& LaneHost::session() { return pg::session(); }
void LaneHost::transaction(const Body& body) { pg::transaction(body); }
void LaneHost::uncancellable_transaction(const Body& body) { pg::uncancellable_transaction(body); }
Cluster LaneHost::observe_cluster() { return pg::guard::observe_cluster(); }
core::Ids LaneHost::next_ids() { return pg::guard::next_ids(); }

std::vector<Relation> LaneHost::list_relations() {
  std::vector<Relation> relations = pg::guard::list_relations();
  has_temp_tables_ = std::ranges::any_of(relations, &Relation::is_temporary);
  return relations;
}

std::optional<NamedRelation> LaneHost::read_relation(core::Oid oid) {
  return pg::guard::read_relation(oid);
}

std::optional<std::int64_t> LaneHost::heap_bytes(core::Oid relation) {
  pg::check_for_interrupts();
  return pg::heap_bytes(relation);
}

bool LaneHost::is_vacuum_lock_free(core::Oid relation) {
  return pg::guard::is_vacuum_lock_free(relation);
}

std::string LaneHost::folder_of(core::Oid relation) { return pg::folder_of(relation); }
std::vector<std::string> LaneHost::all_folders() { return pg::all_tablespace_folders(); }
void LaneHost::forget_small_size(core::Oid relation) { pg::guard::forget_small_size(relation); }
void LaneHost::forget_relations() { pg::guard::forget_relations(); }

std::optional<AgeCause> LaneHost::name_horizon_holder(core::Ages horizon) {
  return pg::guard::name_horizon_holder(horizon, task_.thresholds.freeze);
}

std::vector<Holder> LaneHost::report_temp_tables(std::int64_t least_age) {
  std::vector<Holder> tables;
  if (has_temp_tables_) tables = pg::guard::observe_temp_tables();
  std::erase_if(tables, [least_age](const Holder& table) { return table.age < least_age; });
  pg::guard::publish_temp_tables(task_.database, tables);
  return tables;
}

std::string LaneHost::remedy_for(const NamedRelation& oldest, bool is_frozen_now) {
  if (is_frozen_now) return "The guard has frozen it now. Watch senzing_tune.guard_status.";
  return core::concat(
      "See senzing_tune.guard_log. Unless it is being vacuumed, run in that database: "
      "VACUUM (FREEZE, INDEX_CLEANUP OFF, TRUNCATE OFF) ",
      oldest.name, ";");
}

std::optional<Failure> LaneHost::vacuum(std::span<const core::Oid> relations, const Freezing& how) {
  const auto enter = [this](pg::guard::GuardState& state) {
    pg::guard::LaneSlot& slot = state.lanes.at(slot_);
    if (!slot.interruption) slot.vacuum = ++vacuums_;
    return slot.interruption;
  };
  const auto leave = [this](pg::guard::GuardState& state) {
    pg::guard::LaneSlot& slot = state.lanes.at(slot_);
    const std::optional<Interruption> interruption = slot.interruption;
    slot.vacuum.reset();
    if (interruption && !interruption->ends_task()) slot.interruption.reset();
    return interruption;
  };

  if (slot_ != pg::guard::kSmallLaneSlot)
    pg::transaction([&how] { set_up_long_vacuum(how.cost_delay); });
  if (const auto reason = pg::guard::shared_state.update(enter))
    return Failure{explain(*reason), 0, reason->cause};
  const core::Instant started = pg::now();
  pg::guard::Reached reached;
  std::optional<Failure> failure;
  try {
    pg::guard::freeze(relations, how, reached);
    pg::guard::shared_state.update(leave);
  } catch (const core::Error& error) {
    failure =
        explain_failure(error, pg::guard::shared_state.update(leave), how, pg::now() - started);
    failure->relation = reached.relation;
    Result& result = failure->result;
    if (reached.is_in_indexes && result.outcome == Outcome::kFailed &&
        result.trouble != Trouble::kNoRoom && error.sqlstate() != core::sqlstate::kQueryCanceled)
      result.trouble = Trouble::kBadIndex;
    if (result.trouble == Trouble::kBadIndex)
      pg::uncancellable_transaction([&result] { result.xid = pg::guard::next_ids().xid; });
  }
  pg::discard_cancel();
  return failure;
}

void LaneHost::update_database_age() { pg::guard::update_database_age(); }
bool LaneHost::has_room_for_a_record() { return pg::has_room(std::string(core::kWalFolder)); }

std::optional<Interruption> LaneHost::reason_to_leave() {
  return pg::guard::shared_state.read(
      [this](const pg::guard::GuardState& state) { return state.lanes.at(slot_).interruption; });
}

core::Seconds LaneHost::time_waiting() {
  return pg::guard::shared_state.read(
      [this](const pg::guard::GuardState& state) { return state.lanes.at(slot_).time_waiting; });
}

void LaneHost::show_activity(const std::string& activity) { pg::show_activity(activity); }

void LaneHost::announce(const NamedRelation& relation) {
  const VacuumedRelation facts{pg::Process::current().pid(), relation.relation,
                               core::QualifiedName(relation.name), pg::database_encoding()};
  pg::guard::shared_state.update(
      [&](pg::guard::GuardState& state) { state.lanes.at(slot_).rescuing = facts; });
}

}  // namespace senzing_tune::workers::guard
