// Where the server writes.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "shim/error.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ShimWal {
  uint64_t position;  // where the next record goes
  uint32_t timeline;
  int64_t segment_bytes;
  int64_t buffer_bytes;  // how far the position can be ahead of the files
} ShimWal;

// Fails during recovery.
SHIM_FALLIBLE shim_read_wal(ShimWal* wal);
// These two are safe in a signal handler.
uint64_t shim_own_wal_position(void);
bool shim_wal_segment_exists(uint32_t timeline, uint64_t segment);
// Starts a fast checkpoint, and does not wait for it.
SHIM_FALLIBLE shim_request_checkpoint(void);

// Tablespace 0 is this database's. The folder is relative to the data directory.
SHIM_FALLIBLE shim_tablespace_folder(uint32_t tablespace, const char** folder);
// Where this session's temporary files go. Call it in a transaction.
SHIM_FALLIBLE shim_list_temporary_tablespaces(uint32_t** tablespaces, size_t* count);

#ifdef __cplusplus
}
#endif
