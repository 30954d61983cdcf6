// The launcher's samples in shared memory, and what it samples. Observing needs a transaction.
#pragma once

#include <string>
#include <vector>

#include "core/guard/cluster.h"
#include "core/monitor/history.h"
#include "core/monitor/load.h"
#include "core/monitor/schedule.h"
#include "core/monitor/volumes.h"
#include "pg/monitor/crashes.h"
#include "pg/process.h"
#include "pg/shared_area.h"

namespace senzing_tune::pg::monitor {

// What the launcher leaves to a process of its own: a reading of that database, or for 0, saving
// the history.
struct Errand {
  core::Oid database = 0;
  core::Oid owner = 0;
};

struct Samples {
  core::monitor::ActivitySamples activity;
  core::monitor::History history;
  core::monitor::LoadReadings loads;
  core::monitor::StoreCounts counts;
  core::monitor::VacuumSpeed vacuum_speed;
  core::FixedList<core::monitor::Filling, 32> volumes;
  // The Senzing databases in which a role, or the database, has synchronous_commit off.
  core::FixedList<core::Oid, 64> asynchronous_databases;
  // The server's own value, which a session's hides from it.
  std::optional<bool> commits_asynchronously;
  core::FixedList<Errand, 32> errands;
  bool is_restored = false;
  bool has_warned_of_saving = false;
  // Only the preload makes this before the server's recovery, when it can still be told.
  bool follows_crash = is_preloaded() && read_shutdown().has_crashed;
};

extern SharedArea<Samples> samples;

core::monitor::IoCounters observe_io(const std::vector<core::guard::Database>& databases);

std::int64_t observe_rows_inserted(core::Oid database);

// What the clients are doing now. One that is between statements counts as thinking, unless it has
// been idle so long that it is only a connection in a pool.
std::vector<core::monitor::WaitCount> observe_waits();

struct WaitName {
  std::string type;
  std::string event;
};

WaitName name_of(const core::monitor::WaitCount& wait);

}  // namespace senzing_tune::pg::monitor
