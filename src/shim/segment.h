// The shared areas and workers of a guard that is started on a running server.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "shim/error.h"
#include "shim/process.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ShimStart {
  bool was_running;
  int free_slots;  // counted only up to the number of workers; if fewer, nothing was started
} ShimStart;

// Registers all of the workers or none. Of two calls at once, one finds the guard running.
SHIM_FALLIBLE shim_start_guard(const ShimWorker* workers, int count, ShimStart* start);
// The workers see it within a second. This process keeps the areas until it next looks for them.
SHIM_FALLIBLE shim_stop_guard(bool* was_running);

// In a session, points the areas at those of the running guard, or at nothing.
SHIM_FALLIBLE shim_find_shared_areas(void);

// For a worker as it starts. False if the guard that it belongs to is over.
bool shim_join_guard(bool is_launcher);

typedef enum ShimStanding { SHIM_CURRENT, SHIM_STOPPED, SHIM_REPLACED } ShimStanding;

// For a worker: whether its areas are still the guard's.
SHIM_FALLIBLE shim_read_standing(ShimStanding* standing);

#ifdef __cplusplus
}
#endif
