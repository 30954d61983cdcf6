// Prefetching's place in the executor. descent.c says how it works, and why it is safe.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "shim/error.h"

#ifdef __cplusplus
extern "C" {
#endif

// These three are as in core/prefetch.
typedef enum ShimKeyConditionKind { SHIM_EQUALS, SHIM_IN_LIST, SHIM_OTHER } ShimKeyConditionKind;

typedef struct ShimKeyCondition {
  int column;
  ShimKeyConditionKind kind;
} ShimKeyCondition;

typedef struct ShimRound {
  int pages;
  double longest_read;  // in seconds
} ShimRound;

// A scan with more conditions, or an index with more levels, is not prefetched.
#define SHIM_MOST_CONDITIONS 16
#define SHIM_MOST_ROUNDS 12

typedef struct ShimDescent {
  int keys;
  int round_count;
  ShimRound rounds[SHIM_MOST_ROUNDS];
} ShimDescent;

// None of the functions may throw.
typedef struct ShimPrefetcher {
  const int* mode;  // 0 is off
  int most_keys;
  int most_leaves_of_key;
  int most_pages;
  const ShimError* (*covers)(uint32_t table, bool* is_covered);
  // Returns the number of leading conditions.
  int (*choose_keys)(const ShimKeyCondition* conditions, int count, int unique_columns,
                     bool* has_many_pages);
  bool (*should_try)(uint32_t table);
  void (*learn)(uint32_t table, const ShimDescent* descent);
  // The relation has changed. 0 stands for all.
  void (*forget)(uint32_t relation);
} ShimPrefetcher;

// Only while the library is being loaded.
SHIM_FALLIBLE shim_install_prefetcher(const ShimPrefetcher* prefetcher);

// For a partition, that of the table at the top. The name is NULL if there is none.
SHIM_FALLIBLE shim_find_root(uint32_t table, uint32_t* root, const char** name);
SHIM_FALLIBLE shim_has_column(uint32_t table, const char* name, bool* has_column);

#ifdef __cplusplus
}
#endif
