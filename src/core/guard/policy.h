// Every decision of the launcher, without calling the server: checks and reports in, tasks and
// warnings out.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "core/guard/alarm.h"
#include "core/guard/assist.h"
#include "core/guard/burn_rate.h"
#include "core/guard/cleanup.h"
#include "core/guard/rescue_schedule.h"
#include "core/guard/restraint.h"
#include "core/guard/visit_schedule.h"

namespace senzing_tune::core::guard {

class GuardPolicy {
 public:
  // Call it once per naptime. `brake_age` is where the brake engages, if it applies to any role.
  void check(const Cluster& cluster, std::optional<std::int64_t> brake_age = std::nullopt);
  // Give it each new look at the headroom, and one before each check.
  [[nodiscard]] Restraint& restraint() { return restraint_; }

  // For an idle lane. `can_enter` says whether a database is free of commands that need it to
  // themselves.
  std::optional<LaneTask> next_task(Lane lane, const Cluster& cluster,
                                    const std::function<bool(Oid)>& can_enter);
  void record(Lane lane, const LaneTask& task, const TaskReport& report, Instant now);

  // After each check, and more often while a rescue or an assist is under way.
  void update_assists(const Cluster& cluster, int extra_lanes);
  // Whether that has to be ten times a second.
  [[nodiscard]] bool must_watch_vacuums(const Cluster& cluster) const;
  [[nodiscard]] Assist& assist() { return assist_; }

  // A rescue that needs a lane of its own, when all lanes are busy.
  std::optional<LaneTask> next_extra_task(const Cluster& cluster, int extra_lanes,
                                          const std::function<bool(Oid)>& can_enter);
  void put_back(const LaneTask& task) { rescues_.put_back(task); }

  [[nodiscard]] CleanupSchedule& cleanups() { return cleanups_; }
  // Cleanup is the least urgent work, so it neither starts nor goes on unless this holds.
  [[nodiscard]] bool has_room_for_cleanup(const Cluster& cluster) const;

  std::vector<Message> take_warnings();
  [[nodiscard]] std::optional<Rates> rates() const { return burn_rate_.rates(); }

 private:
  [[nodiscard]] double total_speed() const;
  void resume_held_work(const Cluster& cluster);

  BurnRate burn_rate_;
  Urgency urgency_;
  Restraint restraint_;
  VisitSchedule visits_;
  RescueSchedule rescues_;
  CleanupSchedule cleanups_;
  Assist assist_;
  Alarm alarm_;
  std::vector<Seconds> latest_starts_;
  // When the last extra lane started, and how fast all vacuums together were going before.
  Instant extra_started_at_{};
  double speed_before_extra_ = 0;
};

}  // namespace senzing_tune::core::guard
