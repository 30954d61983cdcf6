// All that the guard knows lives in shared memory and never in a table, so it needs no XID and
// works at the stop limit. The history file keeps the log and the owed cleanups.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "core/guard/cleanup.h"
#include "core/guard/watchdog.h"
#include "core/headroom/holdups.h"
#include "pg/guard/settings.h"
#include "pg/process.h"
#include "pg/shared_area.h"

namespace senzing_tune::pg::guard {

struct LauncherStatus {
  Process process;
  std::optional<core::Timestamp> last_check;
  std::optional<core::guard::Mode> mode;
  bool is_guarding = false;
  std::optional<core::Rates> rates;
  int autovacuum_workers = 0;
  std::optional<core::Timestamp> starved_since;
  std::optional<core::headroom::Holdup> holdup;
};

// The launcher moves a lane from idle to assigned and from done to idle; the lane does the rest.
struct LaneSlot {
  enum class State : std::uint8_t { kIdle, kAssigned, kWorking, kDone };

  State state = State::kIdle;
  Process process;
  core::guard::LaneTask task;
  std::optional<core::guard::TaskReport> report;
  std::optional<core::guard::Interruption> interruption;  // why the launcher cancelled the lane
  // The number of the VACUUM that the lane is in. It is cancelled only then, and only for that one.
  std::optional<std::uint64_t> vacuum;
  core::Seconds time_waiting{};  // for locks and pins, as the watchdog saw it
  std::optional<core::guard::VacuumedRelation> rescuing;
};

inline constexpr std::size_t kSmallLaneSlot = 0;
inline constexpr std::size_t kCleanupLaneSlot = kMostLanes - 1;

inline bool is_extra(std::size_t slot) { return slot > kMostRescueWorkers; }

inline core::guard::Lane lane_of(std::size_t slot) {
  if (slot == kCleanupLaneSlot) return core::guard::Lane::kCleanup;
  return slot == kSmallLaneSlot ? core::guard::Lane::kSmall : core::guard::Lane::kRescue;
}

// Calls of freeze_now(), numbered from 1 and served one at a time.
struct FreezeNowCalls {
  std::uint64_t requested = 0;
  std::uint64_t finished = 0;
  std::int64_t min_age = 0;
  // Several, because the next call can start before the last one's caller has read its
  // totals.
  std::array<core::guard::Tally, 64> tallies{};

  core::guard::Tally& tally(std::uint64_t freeze_now_call) {
    return tallies.at(freeze_now_call % tallies.size());
  }
};

struct TempTable {
  core::Oid database = 0;
  int encoding = 0;
  core::QualifiedName name{};
  int pid = 0;  // 0 for an orphan
  std::uint32_t frozen_xid = 0;
};

struct GuardState {
  LauncherStatus launcher;
  std::array<LaneSlot, kMostLanes> lanes;
  FreezeNowCalls freeze_now_calls;
  core::FixedList<TempTable, 256> temp_tables;
  core::Ring<core::guard::LogEntry, 4096> log;
  core::FixedList<core::guard::OwedCleanup, core::guard::kMostOwedCleanups> owed_cleanups;
  std::int64_t relations_frozen = 0;
};

extern SharedArea<GuardState> shared_state;

void add_to_log(const core::guard::LogEntry& entry);

}  // namespace senzing_tune::pg::guard
