// The state of the whole cluster, which a process attached to no database can read too. Call these
// in a transaction, which also owns the memory of the results.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "shim/error.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ShimCounters {
  uint32_t next_xid;
  uint32_t next_mxid;
  uint64_t xids_used;  // since the cluster was made
  // The one after the newest that has ended. No horizon is later.
  uint32_t first_unfinished_xid;
  uint32_t oldest_running_mxid;
  uint32_t slot_xmin;  // 0 where no replication slot has one
  uint32_t slot_catalog_xmin;
  // autovacuum_multixact_freeze_max_age, or less when member space runs short.
  int mxid_freeze_max_age;
  bool in_recovery;
} ShimCounters;

typedef struct ShimDatabase {
  uint32_t oid;
  uint32_t owner;
  const char* name;
  uint32_t frozen_xid;
  uint32_t frozen_mxid;
} ShimDatabase;

// A running or prepared transaction, a snapshot, or a standby's feedback.
typedef struct ShimXmin {
  uint32_t database;
  uint32_t xmin;
  bool affects_every_database;
} ShimXmin;

typedef struct ShimVacuum {
  int pid;
  uint32_t database;
  uint32_t relation;
  bool is_autovacuum;
  bool prevents_wraparound;  // such an autovacuum gives way to nobody
  bool is_throttled;         // asleep for its cost delay at this instant
  int64_t total_bytes;
  int64_t scanned_bytes;
  int64_t vacuumed_bytes;
  int phase;
  int64_t dead_items;
  int64_t index_passes;  // that have ended
} ShimVacuum;

SHIM_FALLIBLE shim_read_counters(ShimCounters* counters);
// Leaves out invalid databases, which accept no connection and hold nothing back.
SHIM_FALLIBLE shim_list_databases(ShimDatabase** databases, size_t* count);
// Leaves out running vacuums, as PostgreSQL does when it computes a vacuum's cutoff.
SHIM_FALLIBLE shim_list_xmins(ShimXmin** xmins, size_t* count);
SHIM_FALLIBLE shim_list_vacuums(ShimVacuum** vacuums, size_t* count, int* autovacuum_workers);

#ifdef __cplusplus
}
#endif
