// What the launcher asks of a lane, and what the lane answers. Both pass through shared memory.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "core/fixed.h"
#include "core/guard/backoff.h"
#include "core/guard/cluster.h"
#include "core/guard/log_entry.h"
#include "core/guard/watchdog.h"
#include "core/headroom/obstacle.h"
#include "core/headroom/work.h"

namespace senzing_tune::core::guard {

struct Relation {
  Oid oid = 0;
  Ids frozen{};
  Scope scope = Scope::kData;
  bool is_temporary = false;
  // A user's table that no VACUUM or ANALYZE has measured, so the planner takes it to have 10 pages
  // at least. A vacuum would record it as empty, and statements prepared then would scan it whole.
  bool is_unmeasured = false;
};

inline constexpr std::int64_t kBytesAssumedOfUnmeasured = std::int64_t{10} * 8192;

struct NamedRelation {
  Relation relation;
  std::string name;
};

struct LargeRelation {
  Relation relation{};
  std::int64_t bytes = 0;
  Ages own_freeze_max_age{kWraparoundAge, kWraparoundAge};  // from its storage options
  // Its heap is small, but an autovacuum is on it and may spend any time on its indexes.
  bool is_only_for_takeover = false;
};

// What only a process in its database can find out about a relation that is being vacuumed. It
// stays true for as long as that vacuum runs.
struct VacuumedRelation {
  int vacuum_pid = 0;
  Relation relation{};
  QualifiedName name{};
  int encoding = 0;
  std::int64_t index_bytes = 0;  // 0 if the vacuum leaves them alone
  std::int64_t dead_rows = 0;    // by the statistics
};

// A small relation that a visit could not freeze.
struct Retry {
  Oid relation = 0;
  Backoff backoff{};
  bool met_a_pin = false;
};

// Past these limits a relation is retried at every visit, or rescued after the older ones.
using Retries = FixedList<Retry, 2048>;
using LargeRelations = FixedList<LargeRelation, 512>;

// The small lane's task: list the relations of one database, and freeze the small ones that are
// due.
struct Visit {
  std::int64_t small_relation_bytes = 0;
  Seconds naptime{};
  Retries retries{};
  // Set after a visit died: an index may have been the cause, and nobody knows which.
  bool skips_indexes = false;
  // In observe mode, the next IDs at the last visit, which has logged what was due by then.
  std::optional<Ids> logged_until{};
};

// The rescue lane's task: freeze one large relation.
struct Rescue {
  LargeRelation target{};
  Seconds cost_delay{};
  int autovacuum_to_cancel = 0;  // its pid, for a takeover
  Detail reason{};
  int yields = 0;  // to waiters, by earlier rescues of this relation
  bool met_a_pin = false;
};

// What the launcher knows of a relation that may need index cleanup.
struct Owed {
  Oid relation = 0;
  bool was_skipped = false;  // by the guard
  bool must_wait = false;
  std::int64_t stuck_bytes = 0;  // held out of the visibility map by something else
};

// The cleanup lane's task: vacuum one relation of a database with its indexes, if that pays.
struct Cleanup {
  FixedList<Owed, 512> known{};
  bool takes_senzing_tables = false;
  Rates rates{};
  Seconds cost_delay{};
  Instant started_at{};  // here, since a lane can outlive the launcher that started it
};

struct CleanupResult {
  FixedList<Oid, 512> settled{};  // skipped, but gone or not worth it
  Oid relation = 0;               // the one that was tried
  std::int64_t held_bytes_after = 0;
};

struct LaneTask {
  Oid database = 0;
  Oid database_owner = 0;
  Name database_name{};
  bool observe_only = false;
  std::uint64_t freeze_now_call = 0;  // the call of freeze_now() that asked for it, or 0
  Thresholds thresholds{};
  Ages overriding_ages{kWraparoundAge, kWraparoundAge};  // see Restraint
  Visit visit{};
  Rescue rescue{};
  Cleanup cleanup{};
};

// Freezing it can take hours, so that must gain a tenth of its age. Near the end any real gain will
// do.
bool would_gain(Oid database, const Relation& relation, const Cluster& cluster);

LaneTask task_in(const Database& database, const GuardSettings& settings);

// The oldest IDs among the relations that a visit left alone, which tell when the next is due.
class OldestLeft {
 public:
  void add_small(const Relation& relation);
  // One too young for its size to have been read.
  void add_young(const Relation& relation);
  // One that is left alone until stock PostgreSQL would vacuum it.
  void add_until_forced(const Relation& relation);
  [[nodiscard]] bool are_due(Oid database, const Cluster& cluster) const;

 private:
  using ByScope = std::array<std::optional<Ids>, kScopes.size()>;

  ByScope small_{};
  ByScope young_{};
  ByScope until_forced_{};
};

// Something to name in a warning, and what to do about it.
struct AgeCause {
  Detail description{};
  Detail remedy{};
  std::int64_t age = 0;
  bool is_frozen_now = false;
  bool is_identified = true;
};

// Work that the headroom did not allow. It is tried again once it would be.
struct HeldWork {
  headroom::Obstacle obstacle{};
  headroom::Demand demand{};
  std::optional<Relation> relation{};  // the oldest that it would have frozen
};

struct TaskReport {
  // False after an error that concerned no single relation, or the lane's death.
  bool completed = false;

  FixedList<HeldWork, 16> held_work{};

  // From a visit.
  bool has_listed = false;  // so the large relations are listed, even if it did not complete
  bool out_of_time = false;
  OldestLeft oldest_left{};
  Retries retries{};
  LargeRelations large_relations{};  // oldest first
  FixedList<VacuumedRelation, 64> vacuumed{};
  Ids listed_at{};
  std::optional<AgeCause> oldest_relation{};
  std::optional<AgeCause> horizon_holder{};

  CleanupResult cleanup{};

  // From a rescue or a cleanup. No outcome means that the relation had changed since the visit.
  std::optional<Outcome> outcome{};
  std::optional<Interruption::Cause> interrupted_by{};
  Seconds vacuum_time{};  // without its waits for locks and pins
};

}  // namespace senzing_tune::core::guard
