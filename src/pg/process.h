// This process, and how it waits for and signals others.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "core/oid.h"
#include "core/time.h"
#include "shim/process.h"
#include "shim/role.h"

namespace senzing_tune::pg {

core::Instant now();
core::Timestamp wall_clock();

core::Oid current_database();

inline bool is_preloaded() { return shim_role.is_preloaded; }

// A process of this server, as others find it in shared memory.
class Process {
 public:
  static Process current();

  [[nodiscard]] int pid() const { return pid_; }
  [[nodiscard]] bool exists() const { return pid_ != 0; }
  // The first ends its wait(). All do nothing if it does not exist.
  void wake() const;
  void cancel() const;
  void terminate() const;

 private:
  int pid_ = 0;
  void* latch_ = nullptr;
};

// Returns after the time, or sooner when woken or signalled. Throws if the process is cancelled.
void wait(core::Seconds longest);

using Worker = ShimWorker;

// Does nothing under pg_upgrade, which needs the server to itself.
void register_worker(const Worker& worker);

inline constexpr int kNeverRestart = -1;

// A worker that this process has asked the server to start. It outlives this object.
class DynamicWorker {
 public:
  // Nothing if no slot is free.
  static std::optional<DynamicWorker> start(const Worker& worker);
  // Also if the server could not start it.
  [[nodiscard]] bool has_stopped() const;

 private:
  explicit DynamicWorker(void* handle) : handle_(handle, shim_free_worker_handle) {}

  std::unique_ptr<void, void (*)(void*)> handle_;
};

enum class Start { kReady, kNoSlot, kStopped };

// Starts it now, and waits until it is ready or has stopped.
Start start_worker(const Worker& worker, const std::function<bool()>& is_ready);

// The rest is for background workers.

// Connects as a superuser, with no database's or role's setting in the way. Database 0 gives access
// to the shared catalogs alone.
void connect(core::Oid database, core::Oid owner);
// Connects with a role's rights, and without the settings that would end long work.
void connect_as(core::Oid database, core::Oid role);
// Runs one statement as a client's session would, outside any transaction.
void run_top_level(const std::string& statement);

// This worker will not be started again if it ends without an error.
inline void give_up_slot() { shim_role.gives_up_slot = true; }
// Forgets a cancel that came too late for the work that it was meant for.
inline void discard_cancel() { shim_discard_cancel(); }

// What pg_stat_activity shows; empty for idle.
void show_activity(const std::string& activity);
// Runs when the process ends for any reason short of a crash, FATAL included. Wrap its body in
// entry_point().
void at_exit(void (*callback)());
// Says whether it did.
bool reload_if_asked();

}  // namespace senzing_tune::pg
