// How the launcher's verdicts reach the processes that write WAL.
//
// Protocol. A lane or a job puts a Claim into a free place, wakes the launcher, and waits for its
// first verdict. An autovacuum worker claims nothing: the launcher gives it a place, addressed to
// its pid and its relation, and signals it. From then on the launcher renews each Order ten times a
// second, and the process reads it from its governor's timer (pg/headroom/governor.h).
//
// Invariants.
// - A signal handler reads an Order, so each of its members is one atomic word. A handler that sees
//   a mix of two orders sees the next one a few milliseconds later.
// - An order lapses when it is not renewed. An autovacuum then has its own settings again, a
//   vacuum of ours crawls, and a build is cancelled. So nothing depends on the launcher staying
//   alive or unblocked.
// - An order to autovacuum holds for one relation, and ends with that relation's transaction. Its
//   parallel workers follow it too, and its pace is that of each process.
// - Only the launcher writes an Order, but for `slowed_at`. Claims change under the area's lock.
// - A process gives up its claim however it ends. A crash resets the whole area.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <optional>

#include "core/guard/task.h"
#include "core/headroom/holdups.h"
#include "pg/guard/settings.h"
#include "pg/process.h"
#include "pg/shared_area.h"

namespace senzing_tune::pg::headroom {

inline constexpr core::Seconds kLifeOfOrder{1};

struct Claim {
  core::headroom::Demand demand{};
  core::Oid database = 0;
  // The launcher takes the priority from this relation's age. Without one, the work can wait.
  std::optional<core::guard::Relation> relation{};
  bool wants_workers = false;
};

struct Order {
  std::atomic<std::uint64_t> address{};  // for autovacuum
  std::atomic<core::Instant> good_until{};
  std::atomic<double> pace{};
  std::atomic<bool> lifts_throttle{};
  std::atomic<bool> skips_indexes{};
  std::atomic<bool> overrides{};  // so it keeps its pace when it lapses
  std::atomic<bool> cancels{};
  std::atomic<core::Instant> slowed_at{};  // when the pace last held the process back
};

static_assert(std::atomic<core::Instant>::is_always_lock_free &&
              std::atomic<std::uint64_t>::is_always_lock_free);

constexpr std::uint64_t address_of(int pid, core::Oid relation) {
  return std::uint64_t{relation} << 32 | static_cast<std::uint32_t>(pid);
}

constexpr int pid_in(std::uint64_t address) { return static_cast<int>(address & 0xFFFFFFFF); }

struct Place {
  Process process;  // none if the place is free
  Claim claim;
  std::optional<core::headroom::Verdict> verdict;
  bool may_use_workers = false;
  core::Instant waiting_since = core::kNever;
  std::uint32_t kinds_logged = 0;  // of obstacle, a bit for each
  Order order;
};

struct Orders {
  // Enough for every lane and a job.
  std::array<Place, guard::kMostLanes + 4> places{};
  // Past this many, the least urgent autovacuums get no orders.
  std::array<Order, 128> to_autovacuum{};
  // All that governed processes have written, so that the rest is known to be the load's.
  std::atomic<std::int64_t> own_wal_bytes{};
  // What a job waits for while it has no claim, for the launcher to show.
  std::optional<core::headroom::Holdup> holdup_of_job;
};

extern SharedArea<Orders> orders;

}  // namespace senzing_tune::pg::headroom
