// Vacuuming from a background worker. None of it takes an XID.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "shim/error.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ShimFreezeOptions {
  bool skip_indexes;
  bool forces_cleanup;
  bool uses_workers;  // as far as there are any
  bool skip_locked;
  int timeout_ms;  // 0 for none
  // Younger rows need not be frozen.
  int64_t min_xid_age;
  int64_t min_mxid_age;
  int ring_kilobytes;  // 15 always has 16 MB
} ShimFreezeOptions;

// Freezes the relations in order, each in a transaction of its own. What it skips, being locked or
// gone, it skips silently. Call it outside a transaction.
SHIM_FALLIBLE shim_freeze(const uint32_t* relations, size_t count, ShimFreezeOptions options);

// The relation that this process is vacuuming, or 0. After an error, it is valid until the abort.
uint32_t shim_vacuum_target(void);
bool shim_vacuum_is_in_indexes(void);

// Call these in a transaction.
SHIM_FALLIBLE shim_update_database_age(void);
// Takes back a vacuum's record of a table's size, if it is under 10 pages and not locked.
SHIM_FALLIBLE shim_forget_small_size(uint32_t relation);
SHIM_FALLIBLE shim_is_vacuum_lock_free(uint32_t relation, bool* is_free);

#ifdef __cplusplus
}
#endif
