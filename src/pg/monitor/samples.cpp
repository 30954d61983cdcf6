#include "pg/monitor/samples.h"
#include "pg/prefetch/session.h"

#include <fstream>
#include <unordered_set>

#include "core/text.h"
#include "pg/shim_list.h"
#include "shim/monitor/statistics.h"

namespace senzing_tune::pg::monitor {

using core::monitor::WaitClass;
using core::monitor::WaitCount;

static_assert(static_cast<int>(WaitClass::kOther) == SHIM_ON_OTHER,
              "both list the classes in one order");

constinit SharedArea<Samples> samples("senzing_tune samples");

namespace {

// The time on a CPU and in the queue for one: a process that is never idle is the limit either way.
double seconds_busy(int pid) {
  double running = 0;
  double queued = 0;
  std::ifstream(core::concat("/proc/", pid, "/schedstat")) >> running >> queued;
  return (running + queued) / 1e9;
}

}  // namespace

std::int64_t observe_rows_inserted(core::Oid database) {
  std::int64_t rows = 0;
  check(shim_read_rows_inserted(database, &rows));
  return rows;
}

core::monitor::IoCounters observe_io(const std::vector<core::guard::Database>& databases) {
  std::vector<core::Oid> oids;
  oids.reserve(databases.size());
  for (const core::guard::Database& database : databases) oids.push_back(database.oid);
  ShimIo io{};
  check(shim_read_io(oids.data(), oids.size(), &io));
  return {io.blocks_hit,
          io.blocks_read,
          io.read_ms,
          io.wal_position,
          io.wal_bytes,
          io.full_page_bytes,
          io.checkpointer_writes,
          io.bgwriter_writes,
          io.backend_writes,
          seconds_busy(io.checkpointer_pid),
          seconds_busy(io.bgwriter_pid),
          prefetch::pages_prefetched()};
}

std::vector<WaitCount> observe_waits() {
  constexpr double kLongestPauseBetweenStatements = 1;  // second
  std::unordered_set<int> at_work;
  for (const ShimClient& client : shim_list(shim_list_clients)) {
    if (!client.is_idle || client.seconds_in_state < kLongestPauseBetweenStatements)
      at_work.insert(client.pid);
  }
  std::vector<WaitCount> waits;
  for (const ShimProcessWait& wait : shim_list(shim_list_process_waits)) {
    if (at_work.contains(wait.pid))
      waits.push_back({wait.event, static_cast<WaitClass>(wait.wait_class), 1});
  }
  return sum_by_event(waits);
}

WaitName name_of(const WaitCount& wait) {
  if (wait.event == 0) return {"CPU", "CPU"};
  const char* type = nullptr;
  const char* event = nullptr;
  check(shim_name_wait_event(wait.event, &type, &event));
  return {type, event};
}

}  // namespace senzing_tune::pg::monitor
