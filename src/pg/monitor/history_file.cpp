#include "pg/monitor/history_file.h"

#include <utility>

#include "core/monitor/saved_history.h"
#include "core/text.h"
#include "pg/guard/shared_state.h"
#include "pg/monitor/samples.h"
#include "pg/state_file.h"
#include "pg/transaction.h"

namespace senzing_tune::pg::monitor {

bool restore_history() {
  const std::string path(core::monitor::kHistoryFile);
  core::monitor::SavedHistory saved;
  try {
    uncancellable_transaction([&] {
      if (const auto text = read_state_file(path))
        saved = core::monitor::SavedHistory::parse(*text);
    });
  } catch (const core::Error& error) {
    const auto failure = rename_state_file(path, path + ".damaged");
    warning({core::concat("senzing_tune starts a new history: ", error.what()),
             error.message().detail,
             failure ? "" : core::concat("The file is now \"", path, ".damaged\".")});
  }
  guard::shared_state.update([&saved](guard::GuardState& state) {
    for (const core::guard::LogEntry& entry : saved.log) state.log.add(entry);
    for (const core::guard::OwedCleanup& owed : saved.owed_cleanups) state.owed_cleanups.add(owed);
  });
  samples.update([&saved](Samples& all) {
    all.history.restore(saved.history);
    for (const core::monitor::StoreCount& store : saved.stores) all.counts.stores.add(store);
    all.is_restored = true;
  });
  return !saved.history.front().empty();
}

void save_history(const char* writer) {
  core::monitor::SavedHistory saved;
  const bool is_restored = samples.read([&saved](const Samples& all) {
    saved.history = all.history.levels();
    saved.stores = all.counts.stores.to_vector();
    return all.is_restored;
  });
  if (!is_restored) return;
  guard::shared_state.read([&saved](const guard::GuardState& state) {
    saved.log = state.log.oldest_first();
    saved.owed_cleanups = state.owed_cleanups.to_vector();
  });
  const auto failure =
      write_state_file(std::string(core::monitor::kHistoryFile), saved.text(), writer);
  const bool has_warned = samples.update([&failure](Samples& all) {
    return std::exchange(all.has_warned_of_saving, failure.has_value());
  });
  if (failure && !has_warned) {
    warning({"senzing_tune could not save its history", *failure + ".",
             "The guard goes on, and tries again later."});
  }
}

}  // namespace senzing_tune::pg::monitor
