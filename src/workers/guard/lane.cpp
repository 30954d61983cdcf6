// A lane's process. It waits attached to no database, does one task, and exits, because a process
// can connect only once. It always leaves a successor behind, since one parallel query can take
// every slot that a worker started on demand would need. An extra lane is started for its one task.
#include <utility>

#include "db/guard/tasks.h"
#include "pg/error.h"
#include "pg/guard/lifetime.h"
#include "pg/guard/shared_state.h"
#include "pg/process.h"
#include "pg/transaction.h"
#include "workers/guard/lane_host.h"

namespace senzing_tune::workers::guard {

using namespace core::guard;

namespace {

using State = pg::guard::LaneSlot::State;

std::size_t my_slot = 0;

// The task is done only now, so that the launcher never hands the next to a process on its way out.
void leave_slot() {
  const auto abandoned =
      pg::guard::shared_state.update([](pg::guard::GuardState& state) -> std::optional<LaneTask> {
        pg::guard::LaneSlot& slot = state.lanes.at(my_slot);
        if (slot.process.pid() != pg::Process::current().pid()) return std::nullopt;
        slot.process = {};
        if (slot.state != State::kWorking) return std::nullopt;
        slot.state = State::kDone;
        state.launcher.process.wake();
        return slot.report ? std::nullopt : std::optional(slot.task);
      });
  if (abandoned) {
    TaskLog(my_slot, *abandoned)
        .record("", {Outcome::kFailed,
                     "the worker was terminated or could not connect; see the server log"});
  }
}

// A lane that is stopped just after it has started its successor comes back, and finds it here.
bool take_slot() {
  return pg::guard::shared_state.update([](pg::guard::GuardState& state) {
    pg::guard::LaneSlot& slot = state.lanes.at(my_slot);
    if (slot.process.exists() || (pg::guard::is_extra(my_slot) && slot.state != State::kAssigned))
      return false;
    slot.process = pg::Process::current();
    state.launcher.process.wake();
    return true;
  });
}

// Nothing if this lane is no longer wanted.
std::optional<LaneTask> wait_for_task() {
  for (; !pg::guard::must_leave(); pg::wait(pg::guard::longest_wait())) {
    pg::reload_if_asked();
    const auto task =
        pg::guard::shared_state.update([](pg::guard::GuardState& state) -> std::optional<LaneTask> {
          pg::guard::LaneSlot& slot = state.lanes.at(my_slot);
          if (slot.state != State::kAssigned) return std::nullopt;
          slot.state = State::kWorking;
          return slot.task;
        });
    if (task) return task;
    if (!pg::guard::is_extra(my_slot) &&
        std::cmp_greater(my_slot, pg::guard::current_settings().rescue_workers)) {
      pg::give_up_slot();
      break;
    }
  }
  return std::nullopt;
}

void run(std::size_t slot) {
  my_slot = slot;
  pg::at_exit([] { pg::entry_point(leave_slot); });
  if (!take_slot()) {
    pg::give_up_slot();
    return;
  }
  const std::optional<LaneTask> given = wait_for_task();
  if (!given) return;
  const LaneTask& task = *given;

  TaskLog log(slot, task);
  LaneHost host(slot, task, log);
  TaskReport report;
  try {
    pg::aborting_on_error([&] {
      pg::connect(task.database, task.database_owner);
      db::guard::run_task(pg::guard::lane_of(slot), task, host, report);
    });
  } catch (const core::Error& error) {
    const std::optional<Interruption> reason = host.reason_to_leave();
    log.record("", reason ? explain(*reason) : explain(error));
  }
  pg::guard::shared_state.update(
      [&](pg::guard::GuardState& state) { state.lanes.at(slot).report = report; });
  log.log_summary();
  leave_slot();
  // Exit code 1 would bring a successor too, and is what happens when no slot is free. But the
  // postmaster logs that like a failure.
  if (pg::guard::is_extra(slot) || pg::DynamicWorker::start(pg::guard::lane_worker(slot)))
    pg::give_up_slot();
}

}  // namespace

extern "C" const ShimError* run_lane(int slot) noexcept {
  return pg::entry_point([slot] { run(slot); });
}

}  // namespace senzing_tune::workers::guard
