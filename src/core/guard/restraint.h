// The guard's side of the headroom: how urgent each relation is, which work waits, and what a user
// is told about it.
#pragma once

#include <optional>
#include <vector>

#include "core/guard/task.h"
#include "core/guard/urgency.h"
#include "core/headroom/holdups.h"

namespace senzing_tune::core::guard {

// By age alone. A relation behind a held horizon never overrides, whatever this says.
headroom::Priority priority_at(Ages current, Ages forced, Ages overriding);

// For how long work that has been told to wait may keep what it has done, and its lock.
Seconds patience_of(const headroom::Demand& demand, Seconds naptime);

class Restraint {
 public:
  struct Held {
    Lane lane;
    Oid database;
    HeldWork work;
    Instant since;
  };

  void set_headroom(headroom::Headroom headroom) { headroom_ = std::move(headroom); }
  [[nodiscard]] const headroom::Headroom& headroom() const { return headroom_; }

  // Call it once per check. `waiting_bytes` are those of the overdue relations with no vacuum.
  void update_priorities(const Cluster& cluster, const Urgency& urgency,
                         std::int64_t waiting_bytes);
  [[nodiscard]] Ages overriding_ages() const { return overriding_; }
  [[nodiscard]] headroom::Priority priority_of(Oid database,
                                               const std::optional<Relation>& relation,
                                               const Cluster& cluster) const;

  // The headroom's verdict. If the work overrides something, take_warnings() then says so, and must
  // be called before the work is told.
  headroom::Verdict judge(const headroom::Demand& demand, int sharers, Instant now);
  void note(const headroom::Holdup& holdup, Instant now) { holdups_.note(holdup, now); }
  void note_overriding(const headroom::Obstacle& obstacle, Instant now) {
    holdups_.note_overriding(obstacle, now);
  }
  // What holds our work back now.
  [[nodiscard]] std::optional<headroom::Holdup> holdup(Instant now, Seconds naptime) const;
  std::vector<Message> take_warnings() { return holdups_.take_warnings(); }

  void learn(Lane lane, const LaneTask& task, const TaskReport& report, Instant now);
  // Call it once per check. Returns the work that should be tried again.
  std::vector<Held> release(const Cluster& cluster);

  // Whether to ask for a checkpoint now, which is what frees the WAL that has been written.
  bool wants_checkpoint(std::int64_t own_wal_bytes, Instant now);

 private:
  [[nodiscard]] std::optional<headroom::Obstacle> obstacle_to(const Held& held) const;

  headroom::Headroom headroom_;
  headroom::Holdups holdups_;
  Ages overriding_{kWraparoundAge, kWraparoundAge};
  std::vector<Held> held_;
  Instant checkpoint_at_{-kForever};
  Seconds checkpoint_gap_{};
  std::int64_t own_wal_at_checkpoint_ = 0;
};

}  // namespace senzing_tune::core::guard
