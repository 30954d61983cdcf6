// One call of an SQL function. Arguments and results cross the boundary as text.
#pragma once

#include <stdbool.h>

#include "shim/error.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ShimResult ShimResult;

typedef struct ShimCall {
  int argument_count;
  const char* const* argument_names;
  const char* const* arguments;  // NULL for an SQL null
  int column_count;              // 0 unless the function returns a set
  const char* const* column_names;
  ShimResult* result;
  bool can_commit;  // a procedure, outside any transaction block or function
} ShimCall;

// One cell for each declared column.
SHIM_FALLIBLE shim_call_add_row(const ShimCall* call, const char* const* cells);
SHIM_FALLIBLE shim_call_set_result(const ShimCall* call, const char* value);

// Commits, and starts a transaction that has no snapshot yet. Unless `awaits_standbys`, this one
// commit does not wait for a synchronous standby.
SHIM_FALLIBLE shim_call_commit(bool awaits_standbys);
// Whether this transaction's commit would wait for more synchronous standbys than are connected.
SHIM_FALLIBLE shim_call_lacks_standby(bool* lacks_standby);

#ifdef __cplusplus
}
#endif
