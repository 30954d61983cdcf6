// What PostgreSQL knows of multixacts and shows through no function.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "shim/error.h"

#ifdef __cplusplus
extern "C" {
#endif

// The entries of pg_multixact/members.
typedef struct ShimMembers {
  bool is_known;  // false in recovery, or with the oldest multixact's file gone
  int64_t used;
  int64_t capacity;  // 0 where they cannot run out, as from version 19
  uint32_t next;     // a position, which wraps around
} ShimMembers;

// A transaction that keeps every multixact from `mxid` on.
typedef struct ShimMultixactKeeper {
  int pid;  // 0 for a prepared transaction
  uint32_t xid;
  uint32_t mxid;
  bool only_reads;  // it took `mxid` over from the oldest of those that lock or change rows
} ShimMultixactKeeper;

SHIM_FALLIBLE shim_read_members(ShimMembers* members);
// Empty on early minor releases of 17 and 18, which lay these out differently.
SHIM_FALLIBLE shim_list_multixact_keepers(ShimMultixactKeeper** keepers, size_t* count);

#ifdef __cplusplus
}
#endif
