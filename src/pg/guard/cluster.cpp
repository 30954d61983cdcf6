#include "pg/guard/cluster.h"

#include <algorithm>

#include "pg/guard/settings.h"
#include "pg/guard/shared_state.h"
#include "pg/guc.h"
#include "pg/process.h"
#include "pg/shim_list.h"
#include "shim/guard/cluster.h"
#include "shim/guard/multixacts.h"

namespace senzing_tune::pg::guard {

using namespace core::guard;

namespace {

ShimCounters read_counters() {
  ShimCounters counters{};
  check(shim_read_counters(&counters));
  return counters;
}

// No horizon goes back beyond the cluster's first XID.
std::uint32_t deferred_from(std::uint32_t xid, const ShimCounters& counters) {
  const std::int64_t setting = read_setting<int>("vacuum_defer_cleanup_age").value_or(0);
  const std::int64_t earlier =
      static_cast<std::int64_t>(counters.xids_used) - core::age(xid, counters.next_xid);
  return static_cast<std::uint32_t>(std::min(setting, earlier));
}

Horizons horizons_from(const ShimCounters& counters) {
  Horizons horizons{.next = {counters.next_xid, counters.next_mxid},
                    .oldest_running_mxid = counters.oldest_running_mxid};
  for (const ShimXmin& xmin : shim_list(shim_list_xmins)) {
    horizons.xmins.push_back({xmin.database, xmin.xmin, xmin.affects_every_database});
  }
  horizons.xmins.push_back({0, counters.first_unfinished_xid, true});
  if (deferred_from(counters.next_xid, counters) > 0) {
    for (Xmin& xmin : horizons.xmins) xmin.xid -= deferred_from(xmin.xid, counters);
  }
  if (counters.slot_xmin != 0) horizons.xmins.push_back({0, counters.slot_xmin, true});
  if (counters.slot_catalog_xmin != 0) horizons.slot_catalog_xmin = counters.slot_catalog_xmin;
  return horizons;
}

void mark_lanes(std::vector<RunningVacuum>& vacuums) {
  shared_state.read([&vacuums](const GuardState& state) {
    for (std::size_t slot = 0; slot < state.lanes.size(); ++slot) {
      const auto vacuum =
          std::ranges::find(vacuums, state.lanes.at(slot).process.pid(), &RunningVacuum::pid);
      if (vacuum != vacuums.end()) vacuum->lane = lane_of(slot);
    }
  });
}

}  // namespace

core::Ids next_ids() {
  const ShimCounters counters = read_counters();
  return {counters.next_xid, counters.next_mxid};
}

bool is_standby() { return read_counters().in_recovery; }

Horizons observe_horizons() { return horizons_from(read_counters()); }

std::uint32_t deferred_xids() {
  const ShimCounters counters = read_counters();
  return counters.in_recovery ? 0 : deferred_from(counters.next_xid, counters);
}

std::optional<core::MemberSpace> observe_members() {
  ShimMembers members{};
  check(shim_read_members(&members));
  if (!members.is_known || members.capacity == 0) return std::nullopt;
  return {{members.used, members.capacity, members.next}};
}

std::optional<std::int64_t> count_members() {
  ShimMembers members{};
  check(shim_read_members(&members));
  return members.is_known ? std::optional(members.used) : std::nullopt;
}

Cluster observe_cluster() {
  Cluster cluster{.now = now(), .settings = current_settings()};
  for (const ShimDatabase& row : shim_list(shim_list_databases)) {
    cluster.databases.push_back({row.oid, row.owner, row.name, {row.frozen_xid, row.frozen_mxid}});
  }
  for (const ShimVacuum& row : shim_list(shim_list_vacuums, &cluster.autovacuum_workers)) {
    cluster.vacuums.push_back({row.pid, row.database, row.relation, row.is_autovacuum,
                               row.is_throttled, row.total_bytes, row.scanned_bytes,
                               row.vacuumed_bytes, static_cast<VacuumPhase>(row.phase),
                               row.dead_items, std::nullopt, row.index_passes});
  }
  if (!cluster.vacuums.empty() && shared_state.exists()) mark_lanes(cluster.vacuums);
  // Last, so that no age comes out negative.
  const ShimCounters counters = read_counters();
  cluster.is_standby = counters.in_recovery;
  cluster.horizons = horizons_from(counters);
  cluster.members = observe_members();
  // When member space is short, what counts is a relation's share of the multixacts, however few
  // they are.
  const std::int64_t least_mxid_age =
      cluster.members ? tenth_of(cluster.oldest_ages()).mxid : kLeastFreezeAge;
  cluster.thresholds =
      thresholds_for(cluster.settings, counters.mxid_freeze_max_age, least_mxid_age);
  sort_oldest_first(cluster.databases, cluster.horizons.next);
  return cluster;
}

}  // namespace senzing_tune::pg::guard
