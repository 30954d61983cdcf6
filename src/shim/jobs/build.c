#include "shim/catching.h"

#include "access/nbtree.h"
#include "access/xact.h"
#include "commands/progress.h"
#include "miscadmin.h"
#include "tcop/pquery.h"
#include "tcop/tcopprot.h"
#include "tcop/utility.h"
#include "utils/memutils.h"

#include "shim/backends.h"
#include "shim/jobs/build.h"

static const char* phase_name(const int64* progress) {
  const char* step = btbuildphasename(progress[PROGRESS_CREATEIDX_SUBPHASE]);

  switch (progress[PROGRESS_CREATEIDX_PHASE]) {
    case PROGRESS_CREATEIDX_PHASE_WAIT_1:
      return "waiting for writers before build";
    case PROGRESS_CREATEIDX_PHASE_BUILD:
      return step != NULL ? psprintf("building index: %s", step) : "building index";
    case PROGRESS_CREATEIDX_PHASE_WAIT_2:
      return "waiting for writers before validation";
    case PROGRESS_CREATEIDX_PHASE_VALIDATE_IDXSCAN:
      return "index validation: scanning index";
    case PROGRESS_CREATEIDX_PHASE_VALIDATE_SORT:
      return "index validation: sorting tuples";
    case PROGRESS_CREATEIDX_PHASE_VALIDATE_TABLESCAN:
      return "index validation: scanning table";
    case PROGRESS_CREATEIDX_PHASE_WAIT_3:
      return "waiting for old snapshots";
    case PROGRESS_CREATEIDX_PHASE_WAIT_4:
      return "waiting for readers before marking dead";
    case PROGRESS_CREATEIDX_PHASE_WAIT_5:
      return "waiting for readers before dropping";
    default:
      return "initializing";
  }
}

static void read_build_progress(int pid, ShimBuildProgress* build) {
  for (int i = 1; i <= pgstat_fetch_stat_numbackends(); i++) {
    const PgBackendStatus* backend = shim_backend(i);
    const int64* progress = backend->st_progress_param;

    if (backend->st_procpid != pid || backend->st_progress_command != PROGRESS_COMMAND_CREATE_INDEX)
      continue;
    *build = (ShimBuildProgress){.phase = phase_name(progress),
                                 .blocks_done = progress[PROGRESS_SCAN_BLOCKS_DONE],
                                 .blocks_total = progress[PROGRESS_SCAN_BLOCKS_TOTAL],
                                 .tuples_done = progress[PROGRESS_CREATEIDX_TUPLES_DONE],
                                 .tuples_total = progress[PROGRESS_CREATEIDX_TUPLES_TOTAL],
                                 .locker_pid = (int)progress[PROGRESS_WAITFOR_CURRENT_PID]};
  }
}

const ShimError* shim_read_build_progress(int pid, ShimBuildProgress* progress) {
  progress->phase = NULL;
  SHIM_CATCHING(read_build_progress(pid, progress));
}

static void run_in_portal(const char* sql) {
  RawStmt* parsed = linitial_node(RawStmt, pg_parse_query(sql));
  List* plans =
      pg_plan_queries(pg_analyze_and_rewrite_fixedparams(parsed, sql, NULL, 0, NULL), sql, 0, NULL);
  Portal portal = CreatePortal("", true, true);
  QueryCompletion completion;

  portal->visible = false;
  PortalDefineQuery(portal, NULL, sql, CreateCommandTag(parsed->stmt), plans, NULL);
  PortalStart(portal, NULL, 0, InvalidSnapshot);
#if PG_VERSION_NUM >= 180000
  (void)PortalRun(portal, FETCH_ALL, true, None_Receiver, None_Receiver, &completion);
#else
  (void)PortalRun(portal, FETCH_ALL, true, true, None_Receiver, None_Receiver, &completion);
#endif
  PortalDrop(portal, false);
}

static void run_top_level(const char* sql) {
  // The statement may commit as it goes, so its text and plan live outside the transaction.
  static MemoryContext statement_memory = NULL;

  if (statement_memory == NULL)
    statement_memory =
        AllocSetContextCreate(TopMemoryContext, "senzing_tune statement", ALLOCSET_DEFAULT_SIZES);
  debug_query_string = NULL;
  MemoryContextReset(statement_memory);
  SetCurrentStatementStartTimestamp();
  StartTransactionCommand();
  MemoryContextSwitchTo(statement_memory);
  debug_query_string = pstrdup(sql);
  run_in_portal(debug_query_string);
  CommitTransactionCommand();
  debug_query_string = NULL;
  MemoryContextSwitchTo(TopMemoryContext);
}

const ShimError* shim_run_top_level(const char* sql) { SHIM_CATCHING(run_top_level(sql)); }
