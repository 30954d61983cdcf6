// What this process is to the extension.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ShimRole {
  bool is_preloaded;   // from the moment that the server begins to preload the library
  bool is_own_worker;  // not a parallel worker, nor another library's
  bool gives_up_slot;  // a worker that is not to be started again if it ends without an error
  int64_t start_id;    // which start of the guard it belongs to; see segment.c
} ShimRole;

extern ShimRole shim_role;

#ifdef __cplusplus
}
#endif
