// Reading a relation's pages into shared buffers, ahead of another process's vacuum.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "shim/error.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ShimScan {
  bool is_running;    // that process is scanning that relation's heap
  uint32_t position;  // in pages
  uint32_t total;
  uint32_t transaction;  // its local ID, which tells one of that process's vacuums from the next
  uint32_t xmin;         // of the snapshot that it took at its start, or 0
  bool is_autovacuum;
  bool is_client;
  bool has_reloaded;  // this process's configuration was read after that one started
} ShimScan;

// Cheap enough to call every millisecond.
SHIM_FALLIBLE shim_read_scan(int pid, uint32_t relation, ShimScan* scan);

// The size of the ring through which this process reads. Reusing a buffer also writes it out.
uint32_t shim_read_ahead_ring_pages(void);

typedef struct ShimVacuumOptions {
  bool freezes;
  bool disables_page_skipping;
} ShimVacuumOptions;

// From the statement that a client's process shows. It needs a transaction.
SHIM_FALLIBLE shim_read_vacuum_options(int pid, ShimVacuumOptions* options);

typedef struct ShimPageState {
  bool is_visible;
  bool is_frozen;
} ShimPageState;

// These two do nothing if the relation is gone, or a session holds or waits for an exclusive lock
// on it. Call them outside a transaction. They hold a lock only meanwhile, and no snapshot while
// they read.
SHIM_FALLIBLE shim_read_map(uint32_t relation, uint32_t first, uint32_t count,
                            ShimPageState* states, bool* has_read);
// The pages are in order. Without `pins` it only asks the kernel to read them.
SHIM_FALLIBLE shim_read_pages(uint32_t relation, const uint32_t* pages, size_t count, bool pins);

#ifdef __cplusplus
}
#endif
