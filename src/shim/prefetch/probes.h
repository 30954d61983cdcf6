// What a scan is about to look up, taken from the executor's own scan keys. Only the shim's sources
// include this, and these functions can raise an error.
#pragma once

#include "access/nbtree.h"
#include "nodes/execnodes.h"

#include "shim/prefetch/hooks.h"

typedef enum HeapVisits { HEAP_NEVER, HEAP_UNLESS_ALL_VISIBLE, HEAP_ALWAYS } HeapVisits;

// A condition after the leading ones, with the values of its list or its one value.
typedef struct Filter {
  ScanKey key;
  Datum* values;
  int value_count;
} Filter;

// The lookups of one B-tree scan.
typedef struct Probes {
  Relation index;
  BlockNumber root;
  uint32 root_level;
  // The leading conditions. The one at `listed` takes each of the values in turn.
  BTScanInsert key;
  int listed;
  Datum* values;
  int value_count;
  Filter* filters;
  int filter_count;
  // Whether the scan reads each leaf that has a key's matches, starting with the first.
  bool reads_whole_range;
  HeapVisits heap;
} Probes;

bool shim_has_many_pages(const ShimPrefetcher* prefetcher, ScanState* node);
// Has the node work its keys out, which would have been its own first step.
void shim_ready_keys(ScanState* node);
// Of Probes, in the current memory context.
List* shim_list_probes(const ShimPrefetcher* prefetcher, ScanState* node);

// Whether the scan would visit the table for this tuple of a leaf, which has the leading keys.
bool shim_passes_filters(const Probes* probes, IndexTuple tuple);
