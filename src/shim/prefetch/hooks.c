// Finds the scans of a statement that are sure to run to their end, and has each prefetch its keys
// as it starts. The work is thus done inside the scan's own node, where EXPLAIN and
// pg_stat_statements count it, and never for a node that does not run.
#include "shim/catching.h"

#include "access/parallel.h"
#include "catalog/partition.h"
#include "executor/executor.h"
#include "utils/inval.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "shim/prefetch/descent.h"
#include "shim/prefetch/hooks.h"
#include "shim/prefetch/probes.h"

static ShimPrefetcher prefetcher;
static ExecutorRun_hook_type previous_run_hook;
// What the statement that is running may still ask for.
static int pages_left;

// The server's own function for each kind of scan.
static ExecProcNodeMtd* own_function_of(const PlanState* node) {
  static ExecProcNodeMtd functions[3];

  return &functions[IsA(node, IndexScanState) ? 0 : IsA(node, IndexOnlyScanState) ? 1 : 2];
}

static void prefetch(ScanState* node) {
  const Oid table = RelationGetRelid(node->ss_currentRelation);
  ShimDescent descent = {0};
  MemoryContext caller;
  MemoryContext scratch;
  List* scans;

  if (pages_left <= 0 || !shim_has_many_pages(&prefetcher, node) || !prefetcher.should_try(table))
    return;
  shim_ready_keys(node);
  // NOLINTNEXTLINE(bugprone-implicit-widening-of-multiplication-result)
  scratch = AllocSetContextCreate(CurrentMemoryContext, "senzing_tune", ALLOCSET_DEFAULT_SIZES);
  caller = MemoryContextSwitchTo(scratch);
  scans = shim_list_probes(&prefetcher, node);
  pages_left -= shim_descend(scans, node->ss_currentRelation, prefetcher.most_leaves_of_key,
                             pages_left, &descent);
  MemoryContextSwitchTo(caller);
  MemoryContextDelete(scratch);
  prefetcher.learn(table, &descent);
}

static TupleTableSlot* start_scan(PlanState* node) {
  node->ExecProcNodeReal = *own_function_of(node);
  if (node->ExecProcNode == start_scan) node->ExecProcNode = node->ExecProcNodeReal;
  prefetch((ScanState*)node);
  return node->ExecProcNodeReal(node);
}

static void mark_scan(PlanState* node) {
  ExecProcNodeMtd* own = own_function_of(node);
  bool is_covered = false;
  const ShimError* error =
      prefetcher.covers(RelationGetRelid(((ScanState*)node)->ss_currentRelation), &is_covered);

  if (error != NULL) shim_raise(error);
  if (!is_covered) return;
  if (*own == NULL) *own = node->ExecProcNodeReal;
  // Otherwise another extension has taken the node over.
  if (node->ExecProcNodeReal == *own) node->ExecProcNodeReal = start_scan;
}

static void mark_scans(PlanState* node, bool runs_to_end);

static void mark_each(PlanState** nodes, int count, bool run_to_end) {
  for (int i = 0; i < count; i++) mark_scans(nodes[i], run_to_end);
}

// `runs_to_end` says that the node gives all its rows once it has been asked for the first.
static void mark_scans(PlanState* node, bool runs_to_end) {
  if (node == NULL) return;
  switch (nodeTag(node)) {
    case T_IndexScanState:
    case T_IndexOnlyScanState:
    case T_BitmapHeapScanState:
      if (runs_to_end) mark_scan(node);
      break;
    case T_AppendState:
      mark_each(((AppendState*)node)->appendplans, ((AppendState*)node)->as_nplans, runs_to_end);
      break;
    case T_MergeAppendState:
      mark_each(((MergeAppendState*)node)->mergeplans, ((MergeAppendState*)node)->ms_nplans,
                runs_to_end);
      break;
    case T_SubqueryScanState:
      mark_scans(((SubqueryScanState*)node)->subplan, runs_to_end);
      break;
    case T_NestLoopState:
      mark_scans(outerPlanState(node), runs_to_end);
      mark_scans(innerPlanState(node), runs_to_end && !((JoinState*)node)->single_match &&
                                           ((JoinState*)node)->jointype != JOIN_ANTI);
      break;
    case T_AggState: {
      const AggStrategy strategy = ((Agg*)node->plan)->aggstrategy;

      mark_scans(outerPlanState(node),
                 runs_to_end || strategy == AGG_PLAIN || strategy == AGG_HASHED);
      break;
    }
    case T_SortState:
    case T_HashState:
      mark_scans(outerPlanState(node), true);
      break;
    case T_GroupState:
    case T_IncrementalSortState:
    case T_LockRowsState:
    case T_MaterialState:
    case T_ModifyTableState:
    case T_ProjectSetState:
    case T_ResultState:
    case T_UniqueState:
      mark_scans(outerPlanState(node), runs_to_end);
      break;
    // Other processes share the scans below these.
    case T_GatherState:
    case T_GatherMergeState:
      break;
    // A limit, a hash or merge join, and a window can all stop early.
    default:
      mark_scans(outerPlanState(node), false);
      mark_scans(innerPlanState(node), false);
  }
}

#if PG_VERSION_NUM < 180000
#define RUN_PARAMETERS QueryDesc *query, ScanDirection direction, uint64 count, bool once
#define RUN_ARGUMENTS query, direction, count, once
#else
#define RUN_PARAMETERS QueryDesc *query, ScanDirection direction, uint64 count
#define RUN_ARGUMENTS query, direction, count
#endif

static void run_executor(RUN_PARAMETERS) {
  const int callers_pages = pages_left;
  const ListCell* cell;

  if (*prefetcher.mode != 0 && !query->already_executed && !IsParallelWorker()) {
    mark_scans(query->planstate, count == 0 && ScanDirectionIsForward(direction));
    foreach (cell, query->estate->es_subplanstates) mark_scans(lfirst(cell), false);
  }
  pages_left = prefetcher.most_pages;
  (previous_run_hook != NULL ? previous_run_hook : standard_ExecutorRun)(RUN_ARGUMENTS);
  pages_left = callers_pages;
}

static void on_invalidation(Datum unused, Oid relation) { prefetcher.forget(relation); }

const ShimError* shim_install_prefetcher(const ShimPrefetcher* given) {
  prefetcher = *given;
  SHIM_CATCHING({
    CacheRegisterRelcacheCallback(on_invalidation, 0);
    previous_run_hook = ExecutorRun_hook;
    ExecutorRun_hook = run_executor;
  });
}

const ShimError* shim_find_root(uint32_t table, uint32_t* root, const char** name) {
  SHIM_CATCHING({
    const List* ancestors = get_rel_relispartition(table) ? get_partition_ancestors(table) : NIL;

    *root = ancestors != NIL ? llast_oid(ancestors) : table;
    *name = get_rel_name(*root);
  });
}

const ShimError* shim_has_column(uint32_t table, const char* name, bool* has_column) {
  SHIM_CATCHING(*has_column = get_attnum(table, name) != InvalidAttrNumber);
}
