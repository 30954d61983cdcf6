#include "client/vital_signs.h"

namespace senzing_tune::client {

namespace {

// An index pass and a sort report no progress, so only their changing waits show that they go on.
constexpr core::Seconds kLongestWithoutProgress = std::chrono::minutes(15);

constexpr const char* kSigns = R"(
  SELECT concat(state, wait_event, v, i, z) AS signs,
         wait_event_type = 'Lock' OR wait_event IN ('BufferPin', 'BufferCleanup') AS waits_for_others,
         state = 'active' AND (v.phase ~ 'index' OR z.pid IS NOT NULL OR i.pid IS NOT NULL OR query LIKE 'CALL %') AS may_be_quiet
  FROM pg_stat_activity LEFT JOIN pg_stat_progress_vacuum v USING (pid)
  LEFT JOIN pg_stat_progress_create_index i USING (pid) LEFT JOIN pg_stat_progress_analyze z USING (pid)
  WHERE pid = $1::integer)";

}  // namespace

bool VitalSigns::is_alive(Connection& watcher, int pid) {
  if (now() < next_look_) return true;
  next_look_ = now() + core::Seconds(1);
  core::Seconds patience = watcher.patience;
  for (const db::Row& row : watcher.query(kSigns, pid)) {
    if (std::exchange(last_, row.get("signs")) != row.get("signs") ||
        row.nullable<bool>("waits_for_others").value_or(false))
      changed_at_ = now();
    if (row.nullable<bool>("may_be_quiet").value_or(false)) patience = kLongestWithoutProgress;
  }
  return now() - changed_at_ < patience;
}

}  // namespace senzing_tune::client
