// Which large relation the rescue lane freezes next, among those that the visits have found.
#pragma once

#include <compare>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/guard/rescue_speed.h"
#include "core/guard/task.h"
#include "core/guard/urgency.h"
#include "core/guard/vacuum_progress.h"

namespace senzing_tune::core::guard {

class RescueSchedule {
 public:
  // Call it once per check. Returns the databases in which a vacuum of a known relation has ended:
  // their ages are stale until a visit.
  std::vector<Oid> begin_check(const Cluster& cluster);

  void learn(Oid database, const LargeRelations& relations);

  struct Limits {
    // Whether a database is free of commands that need it to themselves.
    std::function<bool(Oid)> can_enter;
    // Whether an autovacuum has had every assist for long enough to judge it, given its pid.
    std::function<bool(int)> is_beyond_help;
    // For a lane that would be started for this task, which only the forecast justifies.
    bool is_extra = false;
    // The least time in which the headroom would let a lane freeze that many bytes of a relation.
    std::function<Seconds(Oid, const Relation&, std::int64_t)> time_to_write{};
  };

  std::optional<LaneTask> next(const Cluster& cluster, const Urgency& urgency,
                               const Limits& limits);
  // Takes back a task that no lane has seen.
  void put_back(const LaneTask& task);
  // How soon each relation that has no vacuum must get one to stay under the target, soonest first.
  std::vector<Seconds> latest_starts(const Cluster& cluster, const Urgency& urgency);
  void record(const LaneTask& task, const TaskReport& report, Instant now);
  // Whether a rescue is under way, or waits for the cleanup lane to leave its relation.
  [[nodiscard]] bool is_busy() const;
  // The headroom would now allow what it held back.
  void stop_waiting_for_room(Oid database, Oid relation);
  // Of the relations that stock autovacuum would be vacuuming by now, and that have no vacuum.
  [[nodiscard]] std::int64_t overdue_bytes() const;

 private:
  struct Key {
    Oid database;
    Oid relation;

    auto operator<=>(const Key&) const = default;
  };

  struct Watched {
    RunningVacuum vacuum;
    VacuumProgress progress;
  };

  struct Candidate {
    LargeRelation large;
    Instant overdue_since = kNever;  // past the forced age with no vacuum on it
    Backoff backoff{};
    bool is_handed_out = false;
    bool waits_for_room = false;
    bool waits_for_cleanup = false;
    bool met_a_pin = false;
    int yields = 0;
  };

  using Entry = std::map<Key, Candidate>::value_type;

  std::vector<Oid> watch_vacuums(const Cluster& cluster);
  [[nodiscard]] bool is_being_cleaned(const Key& key) const;
  std::vector<Entry*> most_urgent_first(const Cluster& cluster, const Urgency& urgency);
  [[nodiscard]] std::optional<std::string> reason_to_take_over(const Candidate& candidate,
                                                               const Watched& watched,
                                                               const Cluster& cluster,
                                                               const Urgency& urgency,
                                                               const Limits& limits) const;
  [[nodiscard]] std::size_t count_that_must_start(const std::vector<Entry*>& entries,
                                                  const Cluster& cluster,
                                                  const Urgency& urgency) const;
  [[nodiscard]] Seconds time_to_rescue(const Candidate& candidate, const Cluster& cluster) const;

  std::map<Key, Candidate> candidates_;
  std::map<Key, Watched> vacuums_;
  RescueSpeed speed_;
  Mode mode_ = Mode::kOn;
};

}  // namespace senzing_tune::core::guard
