#include "shim/catching.h"

#include "access/tableam.h"
#include "access/transam.h"
#include "catalog/pg_am.h"
#include "catalog/pg_type.h"
#include "executor/executor.h"
#include "utils/array.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "shim/prefetch/probes.h"

typedef struct IndexKeys {
  Relation index;
  ScanKey keys;
  int count;
  bool is_backward;
  HeapVisits heap;
} IndexKeys;

static IndexKeys keys_of(PlanState* node) {
  if (IsA(node, IndexScanState)) {
    const IndexScanState* scan = (IndexScanState*)node;

    return (IndexKeys){scan->iss_RelationDesc, scan->iss_ScanKeys, scan->iss_NumScanKeys,
                       ScanDirectionIsBackward(((IndexScan*)node->plan)->indexorderdir),
                       HEAP_ALWAYS};
  }
  if (IsA(node, IndexOnlyScanState)) {
    const IndexOnlyScanState* scan = (IndexOnlyScanState*)node;

    return (IndexKeys){scan->ioss_RelationDesc, scan->ioss_ScanKeys, scan->ioss_NumScanKeys,
                       ScanDirectionIsBackward(((IndexOnlyScan*)node->plan)->indexorderdir),
                       HEAP_UNLESS_ALL_VISIBLE};
  }
  return (IndexKeys){((BitmapIndexScanState*)node)->biss_RelationDesc,
                     ((BitmapIndexScanState*)node)->biss_ScanKeys,
                     ((BitmapIndexScanState*)node)->biss_NumScanKeys, false, HEAP_ALWAYS};
}

static int count_leading(const ShimPrefetcher* prefetcher, const IndexKeys* scan,
                         bool* has_many_pages) {
  const Form_pg_index index = scan->index->rd_index;
  ShimKeyCondition conditions[SHIM_MOST_CONDITIONS];

  *has_many_pages = false;
  if (scan->index->rd_rel->relam != BTREE_AM_OID || scan->count > SHIM_MOST_CONDITIONS) return 0;
  for (int i = 0; i < scan->count; i++) {
    const ScanKeyData* key = &scan->keys[i];
    const bool is_equality =
        key->sk_strategy == BTEqualStrategyNumber &&
        (key->sk_flags & (SK_ROW_HEADER | SK_SEARCHNULL | SK_SEARCHNOTNULL)) == 0;

    conditions[i] =
        (ShimKeyCondition){key->sk_attno, !is_equality                     ? SHIM_OTHER
                                          : key->sk_flags & SK_SEARCHARRAY ? SHIM_IN_LIST
                                                                           : SHIM_EQUALS};
  }
  return prefetcher->choose_keys(conditions, scan->count,
                                 index->indisunique ? index->indnkeyatts : 0, has_many_pages);
}

// The later arms of an AND do not run if the first finds nothing.
static PlanState* without_ands(PlanState* node) {
  if (IsA(node, BitmapHeapScanState)) node = outerPlanState(node);
  while (IsA(node, BitmapAndState)) node = ((BitmapAndState*)node)->bitmapplans[0];
  return node;
}

bool shim_has_many_pages(const ShimPrefetcher* prefetcher, ScanState* node) {
  PlanState* source = without_ands(&node->ps);
  bool has_many_pages = true;

  if (!IsA(source, BitmapOrState)) {
    const IndexKeys scan = keys_of(source);

    count_leading(prefetcher, &scan, &has_many_pages);
  }
  return has_many_pages;
}

static void ready_keys(PlanState* node) {
  bool lacks_keys = node->chgParam != NULL;

  if (IsA(node, IndexScanState)) {
    lacks_keys |= ((IndexScanState*)node)->iss_NumRuntimeKeys > 0 &&
                  !((IndexScanState*)node)->iss_RuntimeKeysReady;
  } else if (IsA(node, IndexOnlyScanState)) {
    lacks_keys |= ((IndexOnlyScanState*)node)->ioss_NumRuntimeKeys > 0 &&
                  !((IndexOnlyScanState*)node)->ioss_RuntimeKeysReady;
  } else if (IsA(node, BitmapIndexScanState)) {
    const BitmapIndexScanState* scan = (BitmapIndexScanState*)node;

    if (scan->biss_RelationDesc->rd_rel->relam != BTREE_AM_OID) return;
    lacks_keys |= scan->biss_NumRuntimeKeys > 0 && !scan->biss_RuntimeKeysReady;
  }
  if (lacks_keys) ExecReScan(node);
  if (IsA(node, BitmapHeapScanState)) ready_keys(outerPlanState(node));
  if (IsA(node, BitmapAndState)) ready_keys(((BitmapAndState*)node)->bitmapplans[0]);
  for (int i = 0; IsA(node, BitmapOrState) && i < ((BitmapOrState*)node)->nplans; i++)
    ready_keys(((BitmapOrState*)node)->bitmapplans[i]);
}

void shim_ready_keys(ScanState* node) { ready_keys(&node->ps); }

// Comparing arrays, rows or ranges would call whatever compares their parts.
static bool runs_only_built_in_code(Relation index, int column, Oid function) {
  const Oid type = index->rd_opcintype[column - 1];

  return OidIsValid(function) && function < FirstNormalObjectId && !IsPolymorphicType(type) &&
         type != RECORDOID;
}

// Without nulls, and without the repeats that pad a list. Stops at `most`.
static int list_values(ScanKey key, int most, Datum** values) {
  ArrayType* array;
  ArrayIterator elements;
  bool is_null;
  int count = 0;

  if ((key->sk_flags & SK_SEARCHARRAY) == 0) {
    *values = &key->sk_argument;
    return 1;
  }
  array = DatumGetArrayTypeP(key->sk_argument);
  most = Min(most, ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array)));
  *values = palloc(most * sizeof(Datum));
  elements = array_create_iterator(array, 0, NULL);
  while (count < most && array_iterate(elements, &(*values)[count], &is_null)) {
    if (!is_null && (count == 0 || (*values)[count] != (*values)[count - 1])) count++;
  }
  return count;
}

static bool set_leading_key(Probes* probes, ScanKey given) {
  Relation index = probes->index;
  const int at = given->sk_attno - 1;
  const Oid type = index->rd_opcintype[at];
  const bool has_own_type = !OidIsValid(given->sk_subtype) || given->sk_subtype == type;
  const Oid function = has_own_type ? index_getprocid(index, given->sk_attno, BTORDER_PROC)
                                    : get_opfamily_proc(index->rd_opfamily[at], type,
                                                        given->sk_subtype, BTORDER_PROC);

  if (!runs_only_built_in_code(index, given->sk_attno, function)) return false;
  ScanKeyEntryInitialize(
      &probes->key->scankeys[at], index->rd_indoption[at] << SK_BT_INDOPTION_SHIFT, given->sk_attno,
      InvalidStrategy, given->sk_subtype, given->sk_collation, function, given->sk_argument);
  if (given->sk_flags & SK_SEARCHARRAY) probes->listed = at;
  return true;
}

// Where a filter cannot be applied, it is unknown which rows the scan will visit.
static void add_filter(Probes* probes, ScanKey key, int most_values) {
  Filter* filter = &probes->filters[probes->filter_count++];

  *filter = (Filter){.key = key};
  if (key->sk_flags & (SK_SEARCHNULL | SK_SEARCHNOTNULL)) return;
  if ((key->sk_flags & SK_ROW_HEADER) ||
      !runs_only_built_in_code(probes->index, key->sk_attno, key->sk_func.fn_oid)) {
    probes->heap = HEAP_NEVER;
    return;
  }
  filter->value_count = list_values(key, most_values, &filter->values);
  if (filter->value_count == 0) probes->value_count = 0;
}

static bool find_root(Probes* probes) {
  const BTMetaPageData* meta;

  (void)_bt_getrootheight(probes->index);
  meta = probes->index->rd_amcache;
  if (meta == NULL || meta->btm_fastlevel + 2 > SHIM_MOST_ROUNDS) return false;
  probes->root = meta->btm_fastroot;
  probes->root_level = meta->btm_fastlevel;
  probes->key->heapkeyspace = meta->btm_version > BTREE_NOVAC_VERSION;
  return true;
}

// NULL if there is nothing to look up.
static Probes* make_probes(const ShimPrefetcher* prefetcher, const IndexKeys* scan, int most_keys) {
  bool has_many_pages;
  const int leading = count_leading(prefetcher, scan, &has_many_pages);
  Probes* probes;

  if (leading == 0) return NULL;
  for (int i = 0; i < scan->count; i++) {
    if ((scan->keys[i].sk_flags & (SK_ISNULL | SK_SEARCHNULL | SK_SEARCHNOTNULL)) == SK_ISNULL)
      return NULL;
  }
  probes = palloc(sizeof(Probes));
  *probes =
      (Probes){.index = scan->index,
               .key = palloc0(offsetof(BTScanInsertData, scankeys) + leading * sizeof(ScanKeyData)),
               .filters = palloc((scan->count - leading) * sizeof(Filter)),
               .reads_whole_range = leading == scan->count && !scan->is_backward,
               .heap = scan->heap};
  probes->key->keysz = leading;
  for (int i = 0; i < leading; i++) {
    if (!set_leading_key(probes, &scan->keys[i])) return NULL;
  }
  probes->value_count = list_values(&scan->keys[probes->listed], most_keys, &probes->values);
  for (int i = leading; i < scan->count; i++)
    add_filter(probes, &scan->keys[i], prefetcher->most_keys);
  return probes->value_count > 0 && find_root(probes) ? probes : NULL;
}

typedef struct Listing {
  const ShimPrefetcher* prefetcher;
  int keys_left;
  List* probes;
} Listing;

static void add_probes(Listing* listing, PlanState* node, bool visits_heap) {
  IndexKeys scan;
  Probes* probes;

  if (IsA(node, BitmapAndState)) {
    add_probes(listing, without_ands(node), false);
  } else if (IsA(node, BitmapOrState)) {
    for (int i = 0; i < ((BitmapOrState*)node)->nplans; i++)
      add_probes(listing, ((BitmapOrState*)node)->bitmapplans[i], visits_heap);
  } else if (listing->keys_left > 0) {
    scan = keys_of(node);
    if (!visits_heap) scan.heap = HEAP_NEVER;
    probes = make_probes(listing->prefetcher, &scan, listing->keys_left);
    if (probes == NULL) return;
    listing->keys_left -= probes->value_count;
    listing->probes = lappend(listing->probes, probes);
  }
}

List* shim_list_probes(const ShimPrefetcher* prefetcher, ScanState* node) {
  const bool is_heap = node->ss_currentRelation->rd_tableam == GetHeapamTableAmRoutine();
  const Plan* plan = node->ps.plan;
  Listing listing = {prefetcher, prefetcher->most_keys, NIL};

  if (IsA(node, BitmapHeapScanState)) {
    // One that needs no column may skip the pages that are all-visible.
    add_probes(&listing, outerPlanState(node),
               is_heap && (plan->qual != NIL || plan->targetlist != NIL));
  } else {
    add_probes(&listing, &node->ps, is_heap);
  }
  return listing.probes;
}

static bool passes(const Filter* filter, Datum value, bool is_null) {
  ScanKey key = filter->key;

  if (key->sk_flags & (SK_SEARCHNULL | SK_SEARCHNOTNULL))
    return is_null == ((key->sk_flags & SK_SEARCHNULL) != 0);
  for (int i = 0; !is_null && i < filter->value_count; i++) {
    if (DatumGetBool(FunctionCall2Coll(&key->sk_func, key->sk_collation, value, filter->values[i])))
      return true;
  }
  return false;
}

bool shim_passes_filters(const Probes* probes, IndexTuple tuple) {
  for (int i = 0; i < probes->filter_count; i++) {
    bool is_null;
    const Datum value = index_getattr(tuple, probes->filters[i].key->sk_attno,
                                      RelationGetDescr(probes->index), &is_null);

    if (!passes(&probes->filters[i], value, is_null)) return false;
  }
  return true;
}
