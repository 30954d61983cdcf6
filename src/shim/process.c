#include "shim/catching.h"

#include <dlfcn.h>
#include <signal.h>

#include "miscadmin.h"
#include "pgstat.h"
#include "postmaster/bgworker.h"
#include "postmaster/interrupt.h"
#include "storage/ipc.h"
#include "storage/latch.h"
#include "storage/proc.h"
#include "utils/guc.h"
#include "utils/memutils.h"

#include "shim/process.h"
#include "shim/role.h"
#include "shim/worker_entry.h"

// By its full path the server knows the library as loaded. By its name it looks for the file, and
// once an uninstall has removed that, a lane would fail and restart without pause. Older
// servers have room for a path of only 95 bytes.
static const char* library_name(size_t capacity) {
  static const char kName[] = "senzing_tune";
  Dl_info loaded;

  return dladdr(kName, &loaded) && strlen(loaded.dli_fname) < capacity ? loaded.dli_fname : kName;
}

BackgroundWorker shim_worker_entry(const ShimWorker* worker) {
  BackgroundWorker entry = {
      .bgw_flags = BGWORKER_SHMEM_ACCESS | BGWORKER_BACKEND_DATABASE_CONNECTION,
      .bgw_start_time =
          worker->runs_on_standby ? BgWorkerStart_ConsistentState : BgWorkerStart_RecoveryFinished,
      .bgw_restart_time = worker->restart_seconds,
      .bgw_main_arg = Int32GetDatum(worker->argument)};

  snprintf(entry.bgw_library_name, sizeof entry.bgw_library_name, "%s",
           library_name(sizeof entry.bgw_library_name));
  snprintf(entry.bgw_name, sizeof entry.bgw_name, "%s", worker->name);
  snprintf(entry.bgw_type, sizeof entry.bgw_type, "%s", worker->name);
  snprintf(entry.bgw_function_name, sizeof entry.bgw_function_name, "%s", worker->function);
  memcpy(entry.bgw_extra, &shim_role.start_id, sizeof shim_role.start_id);
  return entry;
}

const ShimError* shim_register_worker(const ShimWorker* worker) {
  BackgroundWorker entry = shim_worker_entry(worker);

  SHIM_CATCHING(RegisterBackgroundWorker(&entry));
}

const ShimError* shim_start_worker(const ShimWorker* worker, void** handle) {
  BackgroundWorker entry = shim_worker_entry(worker);

  *handle = NULL;
  SHIM_CATCHING({
    MemoryContextSwitchTo(TopMemoryContext);
    (void)RegisterDynamicBackgroundWorker(&entry, (BackgroundWorkerHandle**)handle);
    MemoryContextSwitchTo(shim_caller);
  });
}

void shim_free_worker_handle(void* handle) { pfree(handle); }

const ShimError* shim_has_worker_stopped(void* handle, bool* has_stopped) {
  pid_t pid;

  SHIM_CATCHING(*has_stopped = GetBackgroundWorkerPid(handle, &pid) == BGWH_STOPPED);
}

bool shim_is_binary_upgrade(void) { return IsBinaryUpgrade; }

const ShimError* shim_connect(uint32_t database, uint32_t owner) {
  // DROP DATABASE WITH (FORCE) fails unless its caller may end every process in the database. This
  // field decides that; the worker's own rights do not come from it.
  MyProc->roleId = owner;
  SHIM_CATCHING(
      BackgroundWorkerInitializeConnectionByOid(database, InvalidOid, BGWORKER_BYPASS_ALLOWCONN));
}

const ShimError* shim_connect_as(uint32_t database, uint32_t role) {
  SHIM_CATCHING(BackgroundWorkerInitializeConnectionByOid(database, role, 0));
}

const ShimError* shim_show_activity(const char* activity) {
  SHIM_CATCHING(pgstat_report_activity(activity != NULL ? STATE_RUNNING : STATE_IDLE, activity));
}

static void run_exit_callback(int code, Datum argument) { ((void (*)(void))argument)(); }

const ShimError* shim_at_exit(void (*callback)(void)) {
  SHIM_CATCHING(before_shmem_exit(run_exit_callback, (Datum)callback));
}

const ShimError* shim_wait(long milliseconds) {
  SHIM_CATCHING({
    CHECK_FOR_INTERRUPTS();
    (void)WaitLatch(MyLatch, WL_LATCH_SET | WL_TIMEOUT | WL_EXIT_ON_PM_DEATH, milliseconds,
                    PG_WAIT_EXTENSION);
    ResetLatch(MyLatch);
    CHECK_FOR_INTERRUPTS();
  });
}

void shim_discard_cancel(void) {
  sigset_t pending;

  // Any system call delivers a signal that is still on its way.
  (void)sigpending(&pending);
  QueryCancelPending = false;
}

void* shim_my_latch(void) { return MyLatch; }

void shim_wake(void* latch) { SetLatch(latch); }

const ShimError* shim_reload_if_asked(bool* reloaded) {
  *reloaded = ConfigReloadPending;
  if (!*reloaded) return NULL;
  ConfigReloadPending = false;
  SHIM_CATCHING(ProcessConfigFile(PGC_SIGHUP));
}
