#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <optional>

#include "core/guard/policy.h"
#include "pg/guard/shared_state.h"

namespace senzing_tune::workers::guard {

// The launcher's side of the lanes' slots.
class Lanes {
 public:
  explicit Lanes(int rescue_workers) : rescue_workers_(rescue_workers) {}

  // Gives the policy the reports of those that are done. Says whether a lane has just become free.
  bool collect(core::guard::GuardPolicy& policy);

  // Offers each lane that is ready to `next_task`, by its slot.
  void hand_out(const std::function<std::optional<core::guard::LaneTask>(std::size_t)>& next_task);
  // Says whether it found a slot, ours and the server's.
  bool start_extra(const core::guard::LaneTask& task);
  // For the lanes that are started for one task.
  [[nodiscard]] bool is_free(std::size_t slot) const;
  bool start(std::size_t slot, const core::guard::LaneTask& task);

  // Without the preload, a reload can change the number of rescue lanes. Surplus ones leave by
  // themselves.
  void follow_setting(std::size_t rescue_workers);
  static void end_all();

  // Replaces each standing lane that the server has lost, and warns once of one that stays away.
  void check_presence(const core::guard::Cluster& cluster);

  [[nodiscard]] bool any_is_busy() const;
  [[nodiscard]] bool any_is_rescuing() const;
  [[nodiscard]] bool can_start_extra() const;
  [[nodiscard]] int extras() const;
  [[nodiscard]] bool small_is_ready() const {
    return lanes_.at(pg::guard::kSmallLaneSlot).is_ready;
  }
  [[nodiscard]] bool small_is_missing() const {
    return lanes_.at(pg::guard::kSmallLaneSlot).is_missing;
  }

 private:
  struct Lane {
    bool is_ready = false;
    bool is_busy = false;
    core::Instant missing_since = core::kNever;
    bool is_missing = false;
    // One worker for each absence, so that lanes that cannot start do not take every slot.
    bool is_on_its_way = false;
    std::optional<pg::DynamicWorker> extra{};
  };

  bool start_standing(std::size_t slot);
  void assign(std::size_t slot, const core::guard::LaneTask& task);

  std::size_t rescue_workers_;
  std::size_t started_ = 0;  // the rescue lanes that are known to have a worker slot
  std::array<Lane, pg::guard::kMostLanes> lanes_;
};

}  // namespace senzing_tune::workers::guard
