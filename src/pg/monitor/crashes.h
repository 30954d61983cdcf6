// The record of crashes under unsafe settings; core/monitor/unsafe_run.h has the files.
#pragma once

#include <optional>
#include <vector>

#include "core/monitor/unsafe_run.h"
#include "shim/state_file.h"

namespace senzing_tune::pg::monitor {

inline ShimShutdown read_shutdown() { return shim_read_shutdown(); }

// Oldest first. These two need a transaction, and no guard.
std::vector<core::monitor::Crash> list_crashes();
// Returns how many there were.
std::size_t clear_crashes();

// The launcher's part.
class CrashWatch {
 public:
  // Once after the shared memory was made, in a transaction.
  static void note_last_end(bool follows_crash, bool is_standby);
  // At each check, in a transaction.
  void update(bool is_standby, bool loaders_commit_asynchronously);
  // As the launcher exits. With the preload, the control file tells how the run ended.
  static void end();

 private:
  std::optional<core::monitor::UnsafeRun> written_;
  bool has_warned_ = false;
};

}  // namespace senzing_tune::pg::monitor
