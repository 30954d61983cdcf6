// The cluster as one check of the launcher sees it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/guard/horizon.h"
#include "core/guard/log_entry.h"
#include "core/guard/settings.h"
#include "core/members.h"

namespace senzing_tune::core::guard {

struct Database {
  Oid oid = 0;
  Oid owner = 0;
  std::string name{};
  Ids frozen{};
};

// In the order of PostgreSQL's own numbers.
enum class VacuumPhase : std::uint8_t {
  kInitializing,
  kScanningHeap,
  kVacuumingIndexes,
  kVacuumingHeap,
  kCleaningUpIndexes,
  kTruncatingHeap,
  kFinalCleanup
};

struct RunningVacuum {
  int pid = 0;
  Oid database = 0;
  Oid relation = 0;
  bool is_autovacuum = false;
  bool is_throttled = false;  // asleep for its cost delay at this instant
  std::int64_t total_bytes = 0;
  std::int64_t scanned_bytes = 0;
  std::int64_t vacuumed_bytes = 0;
  VacuumPhase phase = VacuumPhase::kScanningHeap;
  std::int64_t dead_items = 0;
  std::optional<Lane> lane{};     // if it is one of ours
  std::int64_t index_passes = 0;  // that have ended

  [[nodiscard]] bool is_scanning() const { return phase <= VacuumPhase::kScanningHeap; }
};

struct Cluster {
  Instant now{};
  bool is_standby = false;
  GuardSettings settings{};
  Thresholds thresholds{};
  Horizons horizons{};
  std::vector<Database> databases{};  // oldest first
  std::vector<RunningVacuum> vacuums{};
  int autovacuum_workers = 0;
  std::optional<MemberSpace> members{};  // none on a standby, or where they cannot run out

  [[nodiscard]] Ages ages_of(Ids frozen) const { return ages(frozen, horizons.next); }
  // The oldest on each counter.
  [[nodiscard]] Ages oldest_ages() const;
  // The worse of the oldest age's and the member space's.
  [[nodiscard]] Level level() const;
  // 0 once they have, and otherwise kForever when none are being used.
  [[nodiscard]] Seconds time_until_members_run_out(Rates rates) const;
  // Until an age reaches the stop limit or the members run out.
  [[nodiscard]] Seconds time_to_stop(Rates rates) const;
  // The one that keeps the member space from being freed. There must be a database.
  [[nodiscard]] const Database& oldest_in_multixacts() const;
  [[nodiscard]] const Database* find_database(Oid oid) const;
  [[nodiscard]] bool is_guarded() const { return !is_standby && settings.mode != Mode::kOff; }
};

void sort_oldest_first(std::vector<Database>& databases, Ids next);

}  // namespace senzing_tune::core::guard
