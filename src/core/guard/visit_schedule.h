// Which database the small lane visits next. It remembers what each visit found, so a database that
// a large table or a held horizon keeps old is not visited at every check.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "core/guard/task.h"

namespace senzing_tune::core::guard {

class VisitSchedule {
 public:
  // Call it once per check. A database gets at most one visit per check, so the guard cannot spin.
  void begin_check(const Cluster& cluster);

  // `can_enter` says whether a database is free of commands that need it to themselves.
  std::optional<LaneTask> next(const Cluster& cluster, const std::function<bool(Oid)>& can_enter);
  void record(const LaneTask& task, const TaskReport& report, Instant now);

  // Asks for a visit although nothing may be due, unless the database is young.
  void request_visit(Oid database) { last_visits_[database].visit_requested = true; }

 private:
  struct LastVisit {
    std::optional<OldestLeft> oldest_left;  // nothing until a visit completes
    std::vector<Retry> retries;
    std::optional<Ids> logged_until;
    Backoff backoff;  // for visits that fail as a whole
    bool visit_requested = false;
    std::uint64_t visited_in_check = 0;
  };

  [[nodiscard]] bool is_due(const Database& database, const LastVisit& last_visit,
                            const Cluster& cluster) const;

  std::map<Oid, LastVisit> last_visits_;
  std::uint64_t check_ = 0;
  GuardSettings settings_;
};

// A visit for freeze_now(), which ignores the mode and any back-off.
LaneTask freeze_now_task(const Database& database, const Cluster& cluster,
                         std::uint64_t freeze_now_call, std::int64_t min_age);

}  // namespace senzing_tune::core::guard
