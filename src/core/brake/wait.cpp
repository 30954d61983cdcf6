#include "core/brake/wait.h"

namespace senzing_tune::core::brake {

namespace {

bool may_wait(const BackendState& state) {
  // VACUUM and its kin commit as they go, and they are the cure. Procedures do wait.
  return !state.is_ending && !state.holds_something &&
         (!state.is_inside_statement || state.is_inside_procedure);
}

}  // namespace

void collect(OwedWait& owed_wait, Backend& backend) noexcept {
  if (owed_wait.next_nap().count() == 0) return;
  for (BackendState state = backend.state(); may_wait(state); state = backend.state()) {
    if (state.is_cancelled) {
      // A procedure has more to run, and must stay as easy to stop as it is without the brake.
      if (!state.is_inside_statement) backend.protect_reply();
      owed_wait.forgive();
      return;
    }
    // The server's own work can raise an error, so it is done once the wait is over.
    if (state.has_server_work || owed_wait.next_nap().count() == 0) return;
    owed_wait.pay(backend.nap(owed_wait.next_nap()));
    owed_wait.reprice(backend.price());
  }
}

}  // namespace senzing_tune::core::brake
