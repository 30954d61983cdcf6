// Making up for skipped index cleanup. A vacuum that leaves the indexes alone zeroes the count of
// dead rows, so autovacuum forgets them, and their pages stay out of the visibility map for good.
#pragma once

#include <compare>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "core/guard/task.h"

namespace senzing_tune::core::guard {

// A relation whose index cleanup the guard has skipped.
struct OwedCleanup {
  Oid database = 0;
  Oid relation = 0;

  auto operator<=>(const OwedCleanup&) const = default;
};

inline constexpr std::size_t kMostOwedCleanups = 1024;
// A cleanup freezes as well, but leaves the newest rows, on whose pages it would wait for any
// cursor.
inline constexpr Ages kCleanupMinAge{1'000'000, 1'000'000};

// As of the relation's last vacuum or analyze.
struct Uncleaned {
  Oid relation = 0;
  Ages ages{};
  std::int64_t heap_bytes = 0;
  std::int64_t held_bytes = 0;  // not all-visible
  std::int64_t index_bytes = 0;
  bool has_cleanup_off = false;
  bool is_senzing_table = false;  // one of the two whose cleanup the tuning turns off
  bool is_being_vacuumed = false;
};

struct CleanupChoice {
  std::optional<Uncleaned> relation{};
  CleanupResult result{};
};

// The one that gains most for its index passes, if any does enough and has the time.
CleanupChoice choose_cleanup(const LaneTask& task, const std::vector<Uncleaned>& relations);
Outcome judge_cleanup(const Uncleaned& before, std::int64_t held_bytes_after);
std::string describe_cleanup(const Uncleaned& before, std::int64_t held_bytes_after);

// The launcher's side.
class CleanupSchedule {
 public:
  void owe(OwedCleanup owed);
  [[nodiscard]] std::vector<OwedCleanup> owed_cleanups() const;
  // Call it once per check, with the databases that have a Senzing schema.
  void begin_check(const Cluster& cluster, std::set<Oid> datastores);

  std::optional<LaneTask> next(const Cluster& cluster, Rates rates,
                               const std::function<bool(Oid)>& can_enter);
  void record(const LaneTask& task, const TaskReport& report, Instant now);

 private:
  struct Entry {
    bool was_skipped = false;
    int failures = 0;
    std::int64_t stuck_bytes = 0;
    Instant not_before{};
    bool is_new = false;  // it was skipped since the last task in its database was handed out
  };

  [[nodiscard]] bool must_wait(const OwedCleanup& key, const Entry& entry,
                               const Cluster& cluster) const;

  std::map<OwedCleanup, Entry> entries_;
  std::set<Oid> datastores_;
  std::map<Oid, Instant> next_looks_;
  Seconds naptime_{};
};

}  // namespace senzing_tune::core::guard
