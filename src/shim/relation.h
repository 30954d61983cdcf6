// What pg_class says of a relation, read without locking it. Call these in a transaction, which
// also owns the memory of the results.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "shim/error.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ShimRelation {
  uint32_t oid;  // 0 if there is no such relation
  uint32_t frozen_xid;
  uint32_t frozen_mxid;
  bool is_shared;
  bool is_catalog;
  bool is_temporary;
  bool is_unmeasured;  // a user's table whose reltuples is -1
} ShimRelation;

// Every relation of this database that has a relfrozenxid.
SHIM_FALLIBLE shim_list_relations(ShimRelation** relations, size_t* count);
// The name is qualified and quoted.
SHIM_FALLIBLE shim_read_relation(uint32_t oid, ShimRelation* relation, const char** name);
// Relative to the working directory; NULL for a relation that is gone or has no storage.
SHIM_FALLIBLE shim_relation_path(uint32_t oid, const char** path);
int64_t shim_segment_bytes(void);
// The backend that uses a temporary schema, or 0.
SHIM_FALLIBLE shim_temporary_schema_owner(uint32_t schema, int* pid);
// Frees what the caches hold on relations that are not open.
SHIM_FALLIBLE shim_forget_relations(void);

#ifdef __cplusplus
}
#endif
