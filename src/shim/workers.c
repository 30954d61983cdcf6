// Where the server enters the library: once to load it, and once for each background worker.
#include "shim/catching.h"

#include "miscadmin.h"
#include "postmaster/bgworker.h"
#include "postmaster/interrupt.h"
#include "storage/ipc.h"
#include "tcop/tcopprot.h"
#include "utils/guc.h"

#include "shim/guard/start_by_load.h"
#include "shim/role.h"
#include "shim/segment.h"

// Defined in src/workers.
const ShimError* set_up_library(void);
const ShimError* run_launcher(int argument);
const ShimError* run_lane(int argument);
const ShimError* run_helper(int argument);
const ShimError* run_job(int argument);
const ShimError* run_sampler(int argument);

#pragma GCC visibility push(default)
void _PG_init(void);
void senzing_tune_launcher(Datum argument);
void senzing_tune_lane(Datum argument);
void senzing_tune_helper(Datum argument);
void senzing_tune_job(Datum argument);
void senzing_tune_sampler(Datum argument);
#pragma GCC visibility pop

void _PG_init(void) {
  // After an error here the server calls this again, on the same copy of the library.
  static bool is_set_up = false;
  const ShimError* error;

  if (is_set_up) return;
  is_set_up = true;
  shim_role.is_preloaded = process_shared_preload_libraries_in_progress;
  shim_define_start_setting();
  error = set_up_library();
  if (error != NULL) shim_raise(error);
  // Every lane would repeat the warning about a misspelt name.
  if (MyBgworkerEntry == NULL) MarkGUCPrefixReserved("senzing_tune");
  if (!shim_role.is_preloaded) shim_start_if_load_asks();
}

// Exit code 1 keeps the worker's slot and starts it again, and 0 gives the slot up. Any other would
// restart the whole server.
static void run_worker(const ShimError* (*body)(int), Datum argument, bool starts_again) {
  const ShimError* error;

  pqsignal(SIGHUP, SignalHandlerForConfigReload);
  pqsignal(SIGTERM, die);
  BackgroundWorkerUnblockSignals();
  shim_role.is_own_worker = true;
  if (!shim_join_guard(body == run_launcher)) proc_exit(0);
  error = body(DatumGetInt32(argument));
  if (error != NULL) shim_raise(error);
  proc_exit(starts_again && !shim_role.gives_up_slot ? 1 : 0);
}

void senzing_tune_launcher(Datum argument) { run_worker(run_launcher, argument, true); }

void senzing_tune_lane(Datum argument) { run_worker(run_lane, argument, true); }

void senzing_tune_helper(Datum argument) { run_worker(run_helper, argument, false); }

void senzing_tune_job(Datum argument) { run_worker(run_job, argument, false); }

void senzing_tune_sampler(Datum argument) { run_worker(run_sampler, argument, false); }
