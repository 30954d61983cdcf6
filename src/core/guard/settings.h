// The settings that the guard decides by: its own, and those of the server that it works around.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "core/age.h"
#include "core/time.h"

namespace senzing_tune::core::guard {

enum class Mode { kOff, kOn, kObserve };

std::string_view name_of(Mode mode);

// Which skipped index cleanup the guard makes up for.
enum class IndexCleanupMode { kOff, kSkipped, kSenzing };

inline constexpr int kLeastFreezeAge = 1000;

struct GuardSettings {
  Mode mode = Mode::kOn;
  Seconds naptime{10};
  Ages freeze_age{50'000'000, 50'000'000};
  std::int64_t small_relation_bytes = std::int64_t{64} << 20;
  int rescue_workers = 1;
  std::int64_t rescue_age = 0;
  Seconds rescue_cost_delay{0};
  std::int64_t takeover_age = 0;

  Ages autovacuum_freeze_max_age{200'000'000, 400'000'000};
  Seconds autovacuum_naptime{60};
  int autovacuum_max_workers = 3;

  bool assists = true;
  std::int64_t target_age = 0;  // 0 leaves it to thresholds_for()
  int extra_workers = 0;        // as resolved by extra_workers_for()
  std::int64_t vacuum_failsafe_age = 1'600'000'000;
  std::int64_t vacuum_freeze_table_age = 150'000'000;
  bool reaches_autovacuum = true;  // only a preloaded library is inside its workers
  IndexCleanupMode index_cleanup = IndexCleanupMode::kSkipped;
  std::int64_t vacuum_multixact_failsafe_age = 1'600'000'000;
  bool throttles_autovacuum = true;  // autovacuum_vacuum_cost_delay is not 0

  bool operator==(const GuardSettings&) const = default;
};

// With the launcher and the small lane.
constexpr std::int64_t guard_workers(std::int64_t rescue_workers) { return 2 + rescue_workers; }

inline constexpr int kMostExtraWorkers = 16;

// A negative setting goes by the CPUs, and leaves a slot for logical replication and one for a
// swap.
int extra_workers_for(int setting, int cpus, int max_worker_processes, int rescue_workers);

// Each turn of a vacuum's ring of buffers costs a WAL flush, and a large ring takes cache from the
// load.
constexpr std::int64_t vacuum_ring_bytes(std::int64_t shared_buffers_bytes) {
  constexpr std::int64_t kUnit = std::int64_t{16} << 20;
  return std::clamp<std::int64_t>(shared_buffers_bytes / 32 / kUnit, 1, 16) * kUnit;
}

// No vacuum's failsafe fires below this, whatever vacuum_failsafe_age says.
constexpr std::int64_t least_failsafe_age(const GuardSettings& settings) {
  return settings.autovacuum_freeze_max_age.xid * 105 / 100;
}

// The largest that vacuum_failsafe_age takes.
inline constexpr std::int64_t kLatestFailsafeAge = 2'100'000'000;

// From these ages PostgreSQL itself drops a vacuum's throttle.
constexpr Ages failsafe_ages(const GuardSettings& settings) {
  return {std::max(settings.vacuum_failsafe_age, least_failsafe_age(settings)),
          std::max(settings.vacuum_multixact_failsafe_age,
                   settings.autovacuum_freeze_max_age.mxid * 105 / 100)};
}

struct Thresholds {
  Ages freeze;    // a small relation is frozen at this age
  Ages forced;    // PostgreSQL forces a vacuum at this age
  Ages watch;     // no lane has a reason to look at a younger relation
  Ages target{};  // the guard plans to keep every relation below this
};

// `mxid_freeze_max_age` is what PostgreSQL makes of its own setting when member space runs short.
// That goes down to 0, which would freeze everything at every check, so it has a floor.
Thresholds thresholds_for(const GuardSettings& settings, std::int64_t mxid_freeze_max_age,
                          std::int64_t least_mxid_age = kLeastFreezeAge);

}  // namespace senzing_tune::core::guard
