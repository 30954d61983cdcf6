// Speeds up the vacuums that would end too late, and throws no work away.
//
// A vacuum climbs one step at a time, and only once its speed at the last step has been measured.
// It comes down when the step below would do with plenty to spare. The launcher is in no database,
// so it first assumes that a relation is as old as its database, and asks a visit only if that
// looks bad.
//
// No step is taken while the headroom says wait, and a lifted throttle comes back whenever the
// vacuum is ahead of the headroom's pace. Skipping the indexes fires PostgreSQL's failsafe, which
// cannot be undone, so a vacuum never comes down from that step.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "core/guard/helper_count.h"
#include "core/guard/restraint.h"
#include "core/guard/task.h"
#include "core/guard/urgency.h"
#include "core/guard/vacuum_pace.h"

namespace senzing_tune::core::guard {

enum class AssistStep : std::uint8_t { kNone, kUnthrottle, kReadAhead, kSkipIndexes };

// One running vacuum: what is expected of it, and what is to be done for it.
struct Outlook {
  int pid = 0;
  Oid database = 0;
  Oid relation = 0;
  std::optional<VacuumedRelation> facts{};
  std::optional<double> speed{};
  std::optional<Seconds> remaining{};
  std::optional<bool> is_in_time{};

  bool lifts_throttle = false;
  bool reads_ahead = false;
  bool skips_indexes = false;
  int helpers = 0;

  // In bytes of WAL a second, for an autovacuum that has no throttle or has had it lifted.
  double pace = headroom::kAnyPace;

  bool has_timed_index_passes = false;  // otherwise their share of `remaining` is a guess
  Seconds stalled_for{};

  [[nodiscard]] bool has_orders() const { return lifts_throttle || pace != headroom::kAnyPace; }
};

class Assist {
 public:
  void learn(Oid database, const VacuumedRelation& facts);

  // At each check, and more often while is_active(). `latest_starts` has, soonest first, the times
  // by which autovacuum workers must be free for waiting relations. Returns the databases to visit.
  std::set<Oid> update(const Cluster& cluster, const Urgency& urgency, Restraint& restraint,
                       const std::vector<Seconds>& latest_starts, int free_workers);
  // That process has just had to slow down to keep to its pace.
  void note_slowed(int pid, Instant now);

  // Most urgent first.
  [[nodiscard]] const std::vector<Outlook>& outlooks() const { return outlooks_; }
  [[nodiscard]] bool is_active() const;
  [[nodiscard]] bool has_orders() const;
  // Since when all that can be done for that vacuum has been done.
  [[nodiscard]] Instant exhausted_since(int pid) const;
  // Without their times, which the caller adds.
  std::vector<LogEntry> take_log();

 private:
  struct Watch {
    RunningVacuum vacuum;
    Instant first_seen;
    std::optional<VacuumedRelation> facts{};
    Instant asked_at = kNever;
    VacuumPace pace{};
    AssistStep step = AssistStep::kNone;
    Instant step_since{};
    Instant exhausted_since = kNever;
    std::map<AssistStep, double> speeds{};  // the last measured at each step
    HelperCount helpers{};
    Seconds time_left = kForever;
    Seconds time_to_stop = kForever;
    std::int64_t bytes_between_looks = 0;
    bool may_skip_indexes = false;
    headroom::Priority priority = headroom::Priority::kCanWait;
    headroom::Verdict verdict{};
    Instant slowed_at{-kForever};
    std::set<std::string> obstacles_logged{};
  };

  void watch(const Cluster& cluster);
  void set_deadlines(const Cluster& cluster, const Urgency& urgency,
                     const std::vector<Seconds>& latest_starts);
  void note_holdup(Watch& watch, const Cluster& cluster, Restraint& restraint);
  void add_to_log(const Watch& watch, const Cluster& cluster, Outcome outcome,
                  const std::string& detail);
  void decide(Watch& watch, const Cluster& cluster);
  void move_to(AssistStep step, Watch& watch, const Cluster& cluster);

  static Seconds time_before_next(const Watch& watch, const Cluster& cluster,
                                  const Urgency& urgency);
  static void ask_headroom(Watch& watch, const Cluster& cluster, Restraint& restraint, int sharers);
  static bool pays_to_skip_indexes(const Watch& watch, const Cluster& cluster);
  static bool is_paced_unassisted(const Watch& watch, const Cluster& cluster);
  static bool is_slowed(const Watch& watch, const Cluster& cluster);
  static std::vector<AssistStep> steps_for(const Watch& watch, const Cluster& cluster);
  static std::optional<Seconds> remaining_at(AssistStep step, const Watch& watch);
  static bool is_late(const Watch& watch, const Cluster& cluster);
  static Outlook outlook_of(const Watch& watch, const Cluster& cluster);

  std::map<int, Watch> watches_;
  std::vector<Outlook> outlooks_;
  std::vector<LogEntry> log_;
  Instant looked_at_{};
};

}  // namespace senzing_tune::core::guard
