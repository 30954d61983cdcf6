#pragma once

#include <optional>
#include <set>
#include <span>
#include <vector>

#include "core/guard/classify.h"
#include "db/guard/host.h"

namespace senzing_tune::db::guard {

// Freezes a visit's small relations in batches, and finds out what became of each.
class SmallFreezer {
 public:
  SmallFreezer(const core::guard::LaneTask& task, const core::guard::Horizons& horizons, Host& host,
               core::guard::TaskReport& report);

  // Stops early when told to leave, or to give other databases their turn.
  void freeze(std::vector<core::guard::SmallRelation> queue);

  [[nodiscard]] const std::set<core::Oid>& frozen() const { return frozen_; }

 private:
  struct Attempt {
    std::span<const core::guard::SmallRelation> relations;
    std::optional<core::guard::Failure> failure;  // of the last relation
    std::optional<core::Seconds> duration;
    bool skipped_indexes;
  };

  [[nodiscard]] bool must_stop() const;
  void work_through(std::vector<core::guard::SmallRelation>& queue, bool one_at_a_time);
  // Returns how many of the batch it got through.
  std::size_t vacuum(std::span<const core::guard::SmallRelation> batch);
  [[nodiscard]] std::size_t advanced_so_far(
      std::span<const core::guard::SmallRelation> batch) const;
  [[nodiscard]] core::headroom::Priority priority_of(const core::guard::SmallRelation& small) const;
  // The front of the batch that can go in one statement.
  [[nodiscard]] std::span<const core::guard::SmallRelation> alike(
      std::span<const core::guard::SmallRelation> batch) const;
  // Takes the relations that the same obstacle would stop out of the queue. The launcher asks for
  // another visit when the headroom allows it.
  void leave_for_later(std::vector<core::guard::SmallRelation>& queue, core::guard::HeldWork held);
  void settle(const Attempt& attempt);
  void settle_one(const core::guard::SmallRelation& small, const Attempt& attempt, core::Ids next);

  const core::guard::LaneTask& task_;
  const core::guard::Horizons& horizons_;
  Host& host_;
  core::guard::TaskReport& report_;
  core::Instant started_;
  std::set<core::Oid> frozen_;
  // Every tablespace that has had room so far: finding those of each index would take its lock.
  std::vector<std::string> folders_;
  bool a_tablespace_is_full_ = false;
  std::optional<core::guard::HeldWork> just_held_;  // the last vacuum
  // Unchanged for no known reason, as after a brief lock or an error that named no relation.
  std::vector<core::guard::SmallRelation> to_try_alone_;
};

}  // namespace senzing_tune::db::guard
