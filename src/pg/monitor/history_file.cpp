#include "pg/monitor/history_file.h"

#include <utility>

#include "core/monitor/memory.h"
#include "core/text.h"
#include "pg/guard/shared_state.h"
#include "pg/monitor/samples.h"
#include "pg/state_file.h"
#include "pg/transaction.h"

namespace senzing_tune::pg::monitor {

bool restore_history() {
  const std::string path(core::monitor::kHistoryFile);
  core::monitor::Memory memory;
  try {
    uncancellable_transaction([&] {
      if (const auto text = read_state_file(path)) memory = core::monitor::Memory::parse(*text);
    });
  } catch (const core::Error& error) {
    const auto failure = rename_state_file(path, path + ".damaged");
    warning({core::concat("senzing_tune starts a new history: ", error.what()),
             error.message().detail,
             failure ? "" : core::concat("The file is now \"", path, ".damaged\".")});
  }
  guard::shared_state.update([&memory](guard::GuardState& state) {
    for (const core::guard::LogEntry& entry : memory.log) state.log.add(entry);
    for (const core::guard::Debt& debt : memory.debts) state.debts.add(debt);
  });
  samples.update([&memory](Samples& all) {
    all.history.restore(memory.history);
    for (const core::monitor::StoreCount& store : memory.stores) all.counts.stores.add(store);
    all.is_restored = true;
  });
  return !memory.history.front().empty();
}

void save_history(const char* writer) {
  core::monitor::Memory memory;
  const bool is_restored = samples.read([&memory](const Samples& all) {
    memory.history = all.history.levels();
    memory.stores = all.counts.stores.to_vector();
    return all.is_restored;
  });
  if (!is_restored) return;
  guard::shared_state.read([&memory](const guard::GuardState& state) {
    memory.log = state.log.oldest_first();
    memory.debts = state.debts.to_vector();
  });
  const auto failure =
      write_state_file(std::string(core::monitor::kHistoryFile), memory.text(), writer);
  const bool has_warned = samples.update([&failure](Samples& all) {
    return std::exchange(all.has_warned_of_saving, failure.has_value());
  });
  if (failure && !has_warned) {
    warning({"senzing_tune could not save its history", *failure + ".",
             "The guard goes on, and tries again later."});
  }
}

}  // namespace senzing_tune::pg::monitor
