// Who still needs the server's WAL. Call these in a transaction, which owns the results.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "shim/error.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ShimKeepers {
  uint64_t checkpoint_position;  // from which recovery would start
  bool is_archiving;
  bool archiver_is_failing;
  int standbys_awaited;
} ShimKeepers;

typedef struct ShimSlot {
  const char* name;
  uint64_t position;
  int reader_pid;  // 0 if nobody reads it
} ShimSlot;

typedef struct ShimSender {
  int pid;
  const char* name;
  bool is_base_backup;
  bool is_copying;  // a base backup that is past its checkpoint
  uint64_t received_position;
  // Up to which it has released commits; 0 unless it is a synchronous candidate.
  uint64_t released_position;
} ShimSender;

SHIM_FALLIBLE shim_read_keepers(ShimKeepers* keepers);
// Those that keep WAL.
SHIM_FALLIBLE shim_list_slots(ShimSlot** slots, size_t* count);
SHIM_FALLIBLE shim_list_senders(ShimSender** senders, size_t* count);
bool shim_segment_awaits_archiving(uint32_t timeline, uint64_t segment);
// Has the WAL writer flush what there is, so that the standbys get it. It does not wait.
SHIM_FALLIBLE shim_wake_wal_writer(void);

#ifdef __cplusplus
}
#endif
