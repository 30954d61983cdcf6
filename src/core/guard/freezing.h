// One VACUUM of a lane, as a task asks for it and as it ends.
#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "core/disk.h"
#include "core/error.h"
#include "core/guard/task.h"

namespace senzing_tune::core::guard {

// The heap's size says nothing of the time that its indexes take, so cleaning them has a deadline.
inline constexpr std::chrono::milliseconds kLongestVacuumWithIndexes{10'000};

enum class Extent {
  kWithIndexes,  // as their storage options say
  kHeapOnly,
  kHeapOnlyAfterLockWait,
  kCleanup,  // whatever the options say, in parallel if that fits, and for as long as it takes
};

struct Freezing {
  Extent extent = Extent::kHeapOnly;
  Ages min_age{};
  Seconds cost_delay{};
  Writes writes{};
  headroom::Demand demand{};
  // The oldest of its relations, which sets its priority. Nothing for work that can always wait.
  std::optional<Relation> oldest{};
};

// A row of guard_log, without what the task gives.
struct Result {
  Outcome outcome = Outcome::kFailed;
  std::string detail{};
  Trouble trouble = Trouble::kNone;
  std::optional<std::int64_t> age_before{};
  std::optional<std::int64_t> age_after{};
  std::optional<Seconds> duration{};
  bool is_repeat = false;  // that relation has failed before
  std::uint32_t xid = 0;   // as in a LogEntry
};

struct Failure {
  Result result;
  Oid relation = 0;  // 0 if the error came between two relations
  std::optional<Interruption::Cause> interrupted_by{};
  std::optional<headroom::Obstacle> held_back_by{};
};

Result explain(const Error& error);
Result explain(const Interruption& interruption);
Trouble trouble_of(const headroom::Obstacle& obstacle);
// Of a VACUUM that ended with that error, after the launcher had sent that interruption, if any.
Failure explain_failure(const Error& error, const std::optional<Interruption>& interruption,
                        const Freezing& how, Seconds duration);

}  // namespace senzing_tune::core::guard
