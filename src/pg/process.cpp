#include "pg/process.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <csignal>
#include <utility>

#include "pg/error.h"
#include "pg/guc.h"
#include "shim/caller.h"
#include "shim/jobs/build.h"

namespace senzing_tune::pg {

namespace {

constexpr auto kWorkerSettings = std::to_array<std::pair<const char*, const char*>>({
    {"statement_timeout", "0"},
    {"transaction_timeout", "0"},
    {"default_transaction_isolation", "read committed"},
    {"default_transaction_read_only", "off"},
    {"default_transaction_deferrable", "off"},
    {"search_path", "pg_catalog, pg_temp"},
    {"quote_all_identifiers", "off"},
    {"exit_on_error", "off"},
    {"vacuum_cost_delay", "0"},
    {"max_parallel_workers_per_gather", "0"},
    // Progress reports name the relation after an error.
    {"track_activities", "on"},
    // Damage must be an error, and never be repaired by dropping data.
    {"zero_damaged_pages", "off"},
    {"ignore_checksum_failure", "off"},
});

// Call it before connecting, which can itself wait for a lock or run into a database's timeout.
void override_worker_settings(core::Oid database) {
  for (const auto& [name, value] : kWorkerSettings) override_setting(name, value);
  // A commit keeps its locks while it waits for a synchronous standby. The launcher, which is in no
  // database and writes nothing, has to see the server's own value.
  if (database != 0) check(shim_set_setting("synchronous_commit", "local"));
}

}  // namespace

core::Instant now() { return std::chrono::steady_clock::now(); }

core::Timestamp wall_clock() { return std::chrono::system_clock::now(); }

core::Oid current_database() { return shim_caller_identity().database; }

Process Process::current() {
  Process process;
  process.pid_ = getpid();
  process.latch_ = shim_my_latch();
  return process;
}

void Process::wake() const {
  if (exists()) shim_wake(latch_);
}

void Process::cancel() const {
  if (exists()) kill(pid_, SIGINT);
}

void Process::terminate() const {
  if (exists()) kill(pid_, SIGTERM);
}

void wait(core::Seconds longest) {
  check(shim_wait(std::lround(std::ceil(std::clamp(longest.count(), 0.0, 3600.0) * 1000))));
}

void register_worker(const Worker& worker) {
  if (!shim_is_binary_upgrade()) check(shim_register_worker(&worker));
}

std::optional<DynamicWorker> DynamicWorker::start(const Worker& worker) {
  void* handle = nullptr;
  check(shim_start_worker(&worker, &handle));
  return handle != nullptr ? std::optional(DynamicWorker(handle)) : std::nullopt;
}

bool DynamicWorker::has_stopped() const {
  bool has_stopped = false;
  check(shim_has_worker_stopped(handle_.get(), &has_stopped));
  return has_stopped;
}

Start start_worker(const Worker& worker, const std::function<bool()>& is_ready) {
  // The sampler and a lane's successor take a slot for a moment.
  const core::Instant give_up_at = now() + core::Seconds(3);
  std::optional<DynamicWorker> started;
  for (; !(started = DynamicWorker::start(worker)); wait(core::Seconds(0.02))) {
    if (now() > give_up_at) return Start::kNoSlot;
  }
  for (;; wait(core::Seconds(0.005))) {
    const bool has_stopped = started->has_stopped();
    if (is_ready()) return Start::kReady;
    if (has_stopped) return Start::kStopped;
  }
}

void connect(core::Oid database, core::Oid owner) {
  override_worker_settings(database);
  // The guard gives up on a lock before any deadlock check could pick a user as the victim, and its
  // own check, which would cancel an autovacuum in its way, never runs.
  override_setting("lock_timeout", "500ms");
  override_setting("deadlock_timeout", "1h");
  check(shim_connect(database, owner));
  override_setting("role", "none");
}

void connect_as(core::Oid database, core::Oid role) {
  override_worker_settings(database);
  check(shim_connect_as(database, role));
}

void run_top_level(const std::string& statement) { check(shim_run_top_level(statement.c_str())); }

void show_activity(const std::string& activity) {
  check(shim_show_activity(activity.empty() ? nullptr : activity.c_str()));
}

void at_exit(void (*callback)()) { check(shim_at_exit(callback)); }

bool reload_if_asked() {
  bool reloaded = false;
  check(shim_reload_if_asked(&reloaded));
  return reloaded;
}

}  // namespace senzing_tune::pg
