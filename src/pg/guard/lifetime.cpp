#include "pg/guard/lifetime.h"

#include <algorithm>

#include "core/text.h"
#include "pg/guard/shared_state.h"
#include "pg/guc.h"
#include "pg/jobs/table.h"
#include "shim/segment.h"

namespace senzing_tune::pg::guard {

namespace {

constexpr core::Seconds kLongestChange{10};
// A stopped guard's workers keep their slots for a moment, and may come back for one after a crash.
constexpr core::Seconds kLongestWaitForSlots{5};

template <typename Condition>
bool comes_true(const Condition& condition) {
  for (const core::Instant started = now(); !condition(); wait(core::Seconds(0.01))) {
    if (now() - started > kLongestChange) return false;
  }
  return true;
}

core::Error too_few_slots(int needed, int free) {
  const int slots = read_setting<int>("max_worker_processes").value_or(0);
  return {
      core::sqlstate::kConfigurationLimitExceeded,
      {core::concat("the guard needs ", needed, " background worker slots, but ", free,
                    free == 1 ? " is" : " are", " free"),
       core::concat("max_worker_processes is ", slots, ". Nothing was started."),
       core::concat("Try again when fewer parallel queries run, or raise max_worker_processes "
                    "to ",
                    slots + needed - free, ", which takes a restart.",
                    free >= 2 ? " With senzing_tune.rescue_workers = 0 it needs only 2." : "")}};
}

bool register_workers() {
  const std::vector<Worker> workers = standing_workers();
  const auto needed = static_cast<int>(workers.size());
  // The workers of one attempt may still have their slots at the next.
  int most_free = 0;
  for (const core::Instant started = now();; wait(core::Seconds(0.5))) {
    ShimStart start{};
    check(shim_start_guard(workers.data(), needed, &start));
    if (start.was_running || start.free_slots == needed) return !start.was_running;
    most_free = std::max(most_free, start.free_slots);
    if (now() - started > kLongestWaitForSlots) throw too_few_slots(needed, most_free);
  }
}

}  // namespace

Worker lane_worker(std::size_t slot) {
  // Without the preload each lane loads the library's file. If that has been removed, a lane must
  // not be restarted without a pause. And a standby's lane must run, to see that it is stopped.
  const int restart_seconds = is_preloaded() ? 0 : 1;
  return {slot == kSmallLaneSlot     ? "senzing_tune small lane"
          : slot == kCleanupLaneSlot ? "senzing_tune cleanup lane"
                                     : "senzing_tune rescue lane",
          "senzing_tune_lane", static_cast<int>(slot),
          is_extra(slot) ? kNeverRestart : restart_seconds, !is_preloaded()};
}

std::vector<Worker> standing_workers() {
  std::vector<Worker> workers{{"senzing_tune launcher", "senzing_tune_launcher", 0, 1, true}};
  for (int slot = 0; slot <= current_settings().rescue_workers; ++slot)
    workers.push_back(lane_worker(slot));
  return workers;
}

bool is_started() { return shared_state.exists(); }

std::optional<core::Message> why_unguarded() {
  constexpr const char* kRisk = "Nothing but autovacuum protects this server from wraparound.";
  if (!is_started()) {
    return {{"no freeze guard is running", kRisk,
             "As a superuser, run SELECT senzing_tune.start_guard(), which needs no restart."}};
  }
  const core::guard::Mode mode = current_settings().mode;
  if (mode == core::guard::Mode::kOn) return std::nullopt;
  return {{core::concat("the freeze guard is set to ", name_of(mode)), kRisk,
           "Set senzing_tune.guard = on and reload; start_guard() does not change that setting."}};
}

bool start() {
  const bool is_new = !is_preloaded() && register_workers();
  const bool has_checked = comes_true([] {
    return shared_state.read([](const GuardState& state) { return state.launcher.last_check; });
  });
  if (!has_checked) {
    throw core::Error(
        core::sqlstate::kObjectNotInPrerequisiteState,
        {"the guard's launcher has not begun its checks", "",
         "Look for the cause in the server log, and see that max_worker_processes has room."});
  }
  return is_new;
}

bool stop() {
  if (is_preloaded()) {
    throw core::Error(core::sqlstate::kObjectNotInPrerequisiteState,
                      {"cannot stop a guard that was preloaded", "",
                       "To make it idle, set senzing_tune.guard = off and reload."});
  }
  // A launcher that is between two lives would miss the stop, and a crash would bring it back.
  comes_true([] {
    return !is_started() || shared_state.read_as_last_found([](const GuardState& state) {
      return state.launcher.process.exists();
    });
  });
  if (!is_started()) return false;
  // Nobody could watch or cancel the job any more.
  jobs::require_no_active_job();
  bool was_running = false;
  check(shim_stop_guard(&was_running));
  const bool has_ended = comes_true([] {
    return shared_state.read_as_last_found([](const GuardState& state) {
      state.launcher.process.wake();
      return !state.launcher.process.exists() &&
             std::ranges::none_of(state.lanes, &Process::exists, &LaneSlot::process);
    });
  });
  if (!has_ended) warning({"some of the guard's workers have not ended yet"});
  return was_running;
}

bool must_leave() {
  ShimStanding standing = SHIM_CURRENT;
  check(shim_read_standing(&standing));
  if (standing == SHIM_STOPPED) give_up_slot();
  return standing != SHIM_CURRENT;
}

core::Seconds longest_wait() { return is_preloaded() ? core::kForever : core::Seconds(1); }

}  // namespace senzing_tune::pg::guard
