// A timer in a working process that can slow, speed up or cancel that process's own work.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "shim/error.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ShimSelf {
  int pid;                  // for a parallel worker, its leader's
  bool is_parallel_worker;  // of an autovacuum
  uint32_t relation;        // that it leads the vacuum of, or 0
  int64_t wal_bytes;        // written since it started
  bool has_throttle;        // its vacuum has a cost delay of its own
} ShimSelf;

typedef enum ShimGait { SHIM_OWN_GAIT, SHIM_UNTHROTTLED, SHIM_PAUSED } ShimGait;

typedef struct ShimTurn {
  ShimGait gait;  // of its vacuum, if it is in one
  bool skips_indexes;
  bool cancels;
  double seconds;  // until the next turn; 0 for none until the process is signalled
} ShimTurn;

// It is called from a signal handler.
typedef ShimTurn (*ShimTakeTurn)(ShimSelf self);

// Takes the first turn at once. One governor a process.
SHIM_FALLIBLE shim_start_governor(ShimTakeTurn take_turn);
// Takes a last turn for the record, undoes everything, and withdraws a cancel that has not been
// acted on.
void shim_stop_governor(void);

// Gives each autovacuum worker and its parallel workers a governor. Only while the library is being
// preloaded.
SHIM_FALLIBLE shim_govern_autovacuum(ShimTakeTurn take_turn);

// Makes a process and its parallel workers take a turn now. One without a governor ignores it.
void shim_signal_governor(int pid);
// Its parallel workers, and itself unless it only waits for them. At least 1.
int shim_count_busy_processes(int pid);

#ifdef __cplusplus
}
#endif
