// Only the shim's sources include this.
#pragma once

#include "nodes/pg_list.h"
#include "utils/relcache.h"

#include "shim/prefetch/hooks.h"

// Takes a list of Probes. Returns the number of pages that it asked for, and can raise an error.
int shim_descend(const List* scans, Relation table, int most_leaves_of_key, int most_pages,
                 ShimDescent* descent);
