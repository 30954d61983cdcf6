#include "workers/guard/lanes.h"

#include <algorithm>
#include <span>

#include "core/text.h"
#include "pg/guard/lifetime.h"

namespace senzing_tune::workers::guard {

namespace {

using core::guard::LaneTask;
using pg::guard::GuardState;
using pg::guard::LaneSlot;
using State = LaneSlot::State;

// A lane restarts within a second. But a crash can make the server forget the successor of one
// that has just left.
constexpr core::Seconds kUsualAbsence{3};
// One that is away this long was never given a slot.
constexpr core::Seconds kLongestAbsence{10};
constexpr std::size_t kFirstExtra = 1 + pg::guard::kMostRescueWorkers;

}  // namespace

bool Lanes::collect(core::guard::GuardPolicy& policy) {
  bool has_news = false;
  for (std::size_t index = 0; index < lanes_.size(); ++index) {
    Lane& lane = lanes_.at(index);
    const bool is_gone = pg::guard::is_extra(index) && (!lane.extra || lane.extra->has_stopped());
    if (is_gone) lane.extra.reset();
    const bool is_surplus = !pg::guard::is_extra(index) && index > rescue_workers_;
    const bool was_ready = lane.is_ready;
    pg::guard::shared_state.update([&](GuardState& state) {
      LaneSlot& slot = state.lanes.at(index);
      if (slot.state == State::kWorking && slot.rescuing)
        policy.assist().learn(slot.task.database, *slot.rescuing);
      if (slot.state == State::kDone) {
        policy.record(pg::guard::lane_of(index), slot.task,
                      slot.report.value_or(core::guard::TaskReport{}), pg::now());
        slot.state = State::kIdle;
        has_news = has_news || pg::guard::is_extra(index);
      } else if (slot.state == State::kAssigned && (is_gone || is_surplus) &&
                 !slot.process.exists()) {
        policy.put_back(slot.task);
        slot.state = State::kIdle;
      }
      lane.is_busy = slot.state != State::kIdle;
      lane.is_ready = !lane.is_busy && slot.process.exists() && index <= rescue_workers_;
      lane.missing_since =
          slot.process.exists() ? core::kNever : std::min(lane.missing_since, pg::now());
      lane.is_on_its_way = lane.is_on_its_way && !slot.process.exists();
    });
    has_news = has_news || (lane.is_ready && !was_ready);
  }
  return has_news;
}

void Lanes::assign(std::size_t index, const LaneTask& task) {
  lanes_.at(index).is_ready = false;
  lanes_.at(index).is_busy = true;
  pg::guard::shared_state.update([&](GuardState& state) {
    LaneSlot& slot = state.lanes.at(index);
    slot.state = State::kAssigned;
    slot.task = task;
    slot.report.reset();
    slot.interruption.reset();
    slot.vacuum.reset();
    slot.time_waiting = {};
    slot.rescuing.reset();
    slot.process.wake();
  });
}

void Lanes::hand_out(const std::function<std::optional<LaneTask>(std::size_t)>& next_task) {
  for (std::size_t index = 0; index < lanes_.size(); ++index) {
    if (!lanes_.at(index).is_ready) continue;
    if (const std::optional<LaneTask> task = next_task(index)) assign(index, *task);
  }
}

bool Lanes::can_start_extra() const {
  return std::ranges::all_of(std::span(lanes_).subspan(1, rescue_workers_), &Lane::is_busy) &&
         extras() < pg::guard::kMostExtraLanes;
}

bool Lanes::start_extra(const LaneTask& task) {
  for (std::size_t index = kFirstExtra; index < pg::guard::kCleanupLaneSlot; ++index) {
    if (is_free(index)) return start(index, task);
  }
  return false;
}

bool Lanes::is_free(std::size_t slot) const {
  return !lanes_.at(slot).is_busy && !lanes_.at(slot).extra;
}

bool Lanes::start(std::size_t index, const LaneTask& task) {
  Lane& lane = lanes_.at(index);
  assign(index, task);
  lane.extra = pg::DynamicWorker::start(pg::guard::lane_worker(index));
  if (lane.extra) return true;
  lane.is_busy = false;
  pg::guard::shared_state.update(
      [index](GuardState& state) { state.lanes.at(index).state = State::kIdle; });
  return false;
}

// If another was only on its way, one of the two gives up.
bool Lanes::start_standing(std::size_t slot) {
  Lane& lane = lanes_.at(slot);
  lane.is_on_its_way = pg::DynamicWorker::start(pg::guard::lane_worker(slot)).has_value();
  if (lane.is_on_its_way) lane.missing_since = core::kNever;
  return lane.is_on_its_way;
}

void Lanes::follow_setting(std::size_t rescue_workers) {
  if (pg::is_preloaded()) return;
  for (std::size_t slot = rescue_workers_ + 1; slot <= rescue_workers; ++slot)
    lanes_.at(slot).missing_since = core::kNever;
  rescue_workers_ = rescue_workers;
  for (started_ = std::min(started_, rescue_workers); started_ < rescue_workers; ++started_) {
    const std::size_t slot = started_ + 1;
    const bool exists = pg::guard::shared_state.read(
        [slot](const GuardState& state) { return state.lanes.at(slot).process.exists(); });
    if (!exists && !start_standing(slot)) return;
  }
}

void Lanes::end_all() {
  pg::guard::shared_state.read([](const GuardState& state) {
    for (const LaneSlot& slot : state.lanes)
      slot.state == State::kIdle ? slot.process.wake() : slot.process.terminate();
  });
}

void Lanes::check_presence(const core::guard::Cluster& cluster) {
  for (std::size_t slot = 0; slot <= rescue_workers_; ++slot) {
    Lane& lane = lanes_.at(slot);
    // The lanes start when recovery ends.
    if (cluster.is_standby) lane.missing_since = core::kNever;
    const std::string name = core::concat(name_of(pg::guard::lane_of(slot)), " lane");
    if (cluster.now - lane.missing_since >= kUsualAbsence && !lane.is_on_its_way &&
        start_standing(slot))
      pg::log({core::concat("senzing_tune starts a new ", name, " in place of a missing one")});
    const bool was_missing = lane.is_missing;
    lane.is_missing = cluster.now - lane.missing_since >= kLongestAbsence;
    if (!lane.is_missing || was_missing) continue;
    pg::warning({core::concat("senzing_tune's ", name, " is not running"),
                 core::concat("The guard needs ", core::guard::guard_workers(rescue_workers_),
                              " background worker slots."),
                 "Raise max_worker_processes and restart the server."});
  }
}

bool Lanes::any_is_busy() const { return std::ranges::any_of(lanes_, &Lane::is_busy); }

bool Lanes::any_is_rescuing() const {
  return std::ranges::any_of(std::span(lanes_).subspan(1, pg::guard::kCleanupLaneSlot - 1),
                             &Lane::is_busy);
}

int Lanes::extras() const {
  return static_cast<int>(std::ranges::count_if(
      std::span(lanes_).subspan(kFirstExtra, pg::guard::kMostExtraLanes), &Lane::is_busy));
}

}  // namespace senzing_tune::workers::guard
