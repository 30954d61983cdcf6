// A helper's process. The protocol and the invariants are in helpers.h.
#include <algorithm>

#include "core/text.h"
#include "pg/error.h"
#include "pg/guard/read_ahead.h"
#include "pg/process.h"
#include "pg/transaction.h"

namespace senzing_tune::workers::guard {

namespace {

using pg::guard::HelperTask;

constexpr core::Seconds kShortestWait{0.001};
constexpr core::Seconds kLongestWait{0.05};

HelperTask task_in(std::size_t slot) {
  return pg::guard::assist_state.read(
      [slot](const pg::guard::AssistState& state) { return state.helpers.at(slot); });
}

// A failure costs only speed. The vacuum meets a damaged page too, and is the one to report it.
void try_to_read(const std::function<void()>& read) {
  try {
    pg::aborting_on_error(read);
  } catch (const core::Error&) {
    pg::check_for_interrupts();
  }
}

void follow(std::size_t slot, const HelperTask& first) {
  const pg::guard::FollowedVacuum vacuum(first);
  if (!vacuum.scan()) return;
  // Without the facts it pins nothing, and reads only what every vacuum needs.
  core::guard::Reading reading;
  try_to_read([&] { reading = reading_for(vacuum.observe_start()); });
  const auto map = [&vacuum](std::uint32_t from, std::uint32_t count) {
    std::vector<core::guard::PageState> states;
    try_to_read([&] { states = vacuum.read_map(from, count); });
    return states;
  };

  core::guard::ReadAhead way(reading.skips_from, pg::guard::read_ahead_ring_pages());
  const bool uses_direct_io = pg::guard::uses_direct_io();
  core::Seconds pause = kShortestWait;
  for (HelperTask task = task_in(slot); task.id == first.id; task = task_in(slot)) {
    const std::optional<core::guard::Scan> scan = vacuum.scan();
    if (!scan) return;
    if (const auto batch = way.next_batch(*scan, {task.index, task.count}, map)) {
      try_to_read([&] { vacuum.read(*batch, should_pin(reading, *batch, uses_direct_io)); });
      pause = kShortestWait;
      pg::check_for_interrupts();
    } else {
      pg::wait(pause);
      pause = std::min(pause * 1.25, kLongestWait);
    }
  }
}

void help(std::size_t slot) {
  const HelperTask task = task_in(slot);
  if (task.id == 0) return;
  pg::connect(task.database, task.database_owner);
  pg::show_activity(core::concat("reading ahead of process ", task.vacuum_pid));
  follow(slot, task);
}

}  // namespace

extern "C" const ShimError* run_helper(int slot) noexcept {
  return pg::entry_point([slot] { help(slot); });
}

}  // namespace senzing_tune::workers::guard
