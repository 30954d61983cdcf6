// Observing the whole cluster, which needs a transaction but no database.
#pragma once

#include "core/guard/cluster.h"

namespace senzing_tune::pg::guard {

core::Ids next_ids();
bool is_standby();
core::guard::Horizons observe_horizons();
// What vacuum_defer_cleanup_age, which went in version 16, takes off the horizon.
std::uint32_t deferred_xids();
std::optional<core::MemberSpace> observe_members();
// Also where they have no limit.
std::optional<std::int64_t> count_members();
core::guard::Cluster observe_cluster();

}  // namespace senzing_tune::pg::guard
