// What a piece of our work asks of the headroom.
#pragma once

#include <cstdint>

namespace senzing_tune::core::headroom {

// Everything of ours that makes a server write WAL in bulk. The matrix of hazards needs a row for
// each.
enum class Work : std::uint8_t {
  kVisit,
  kRescue,
  kCleanup,
  kAssist,
  kTakeover,
  kFreezeNow,
  kSwap,
  kRebuild,
  kFinishLoad
};

enum class Priority : std::uint8_t {
  kCanWait,     // stock PostgreSQL would not be doing this yet
  kDue,         // stock autovacuum would be doing it by now
  kOverriding,  // the cluster would otherwise stop, so it yields only to the disk's reserve
};

constexpr bool is_job(Work work) { return work >= Work::kSwap; }

struct Demand {
  Work work = Work::kVisit;
  Priority priority = Priority::kCanWait;
  // The most WAL that it can write.
  std::int64_t wal_bytes = 0;
  // An index build and a parallel vacuum cannot be slowed. They can only be cancelled.
  bool can_be_paced = true;
  // These two matter only for work that cannot be paced.
  bool has_started = false;
  std::int64_t proven_burst_bytes = 0;  // that the synchronous standbys have just taken in time
  // Of a client's VACUUM under way, which changes its pace only by starting again. It is the pace
  // if every page were logged whole, so the WAL may come more slowly, or not at all for a while.
  double fixed_pace = 0;
};

}  // namespace senzing_tune::core::headroom
