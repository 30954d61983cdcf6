// Background workers, and how processes wait for and wake each other.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "shim/error.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ShimWorker {
  const char* name;
  const char* function;  // exported by workers.c
  int argument;
  int restart_seconds;  // -1 for never
  bool runs_on_standby;
} ShimWorker;

// Only while the library is being preloaded.
SHIM_FALLIBLE shim_register_worker(const ShimWorker* worker);
bool shim_is_binary_upgrade(void);
// Starts it now. The handle is NULL if no slot is free.
SHIM_FALLIBLE shim_start_worker(const ShimWorker* worker, void** handle);
// Also if the server could not start it.
SHIM_FALLIBLE shim_has_worker_stopped(void* handle, bool* has_stopped);

void shim_free_worker_handle(void* handle);

// Database 0 gives access to the shared catalogs alone.
SHIM_FALLIBLE shim_connect(uint32_t database, uint32_t owner);
SHIM_FALLIBLE shim_connect_as(uint32_t database, uint32_t role);
// What pg_stat_activity shows; NULL for idle.
SHIM_FALLIBLE shim_show_activity(const char* activity);
// Runs when the process ends for any reason short of a crash. One callback a process.
SHIM_FALLIBLE shim_at_exit(void (*callback)(void));

// Returns after the time, or sooner when woken or signalled.
SHIM_FALLIBLE shim_wait(long milliseconds);
// Forgets a cancel that has been sent and not acted on.
void shim_discard_cancel(void);
void* shim_my_latch(void);
void shim_wake(void* latch);
// For background workers: reads the configuration again if the server was told to.
SHIM_FALLIBLE shim_reload_if_asked(bool* reloaded);

#ifdef __cplusplus
}
#endif
