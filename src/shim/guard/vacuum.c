#include "shim/catching.h"

#include <signal.h>

#include "access/multixact.h"
#include "access/relation.h"
#include "access/xact.h"
#include "commands/progress.h"
#include "commands/vacuum.h"
#include "nodes/makefuncs.h"
#include "pgstat.h"
#include "storage/bufmgr.h"
#include "storage/lmgr.h"
#include "utils/guc.h"
#include "utils/memutils.h"
#include "utils/rel.h"
#include "utils/timeout.h"

#include "shim/guard/vacuum.h"

static List* relation_list(const uint32_t* relations, size_t count) {
  List* list = NIL;

  for (size_t i = 0; i < count; i++)
    list = lappend(list, makeVacuumRelation(NULL, relations[i], NIL));
  return list;
}

// Neither form truncates, which takes an exclusive lock and with it an XID.
#if PG_VERSION_NUM >= 160000
static DefElem* option(char* name, int value) {
  return makeDefElem(name, (Node*)makeInteger(value), -1);
}

static void run_vacuum(List* relations, ShimFreezeOptions options) {
  VacuumStmt* statement = makeNode(VacuumStmt);

  statement->is_vacuumcmd = true;
  statement->rels = relations;
  statement->options = list_make5(option("skip_locked", options.skip_locked),
                                  option("truncate", false), option("process_toast", false),
                                  option("buffer_usage_limit", options.ring_kilobytes),
                                  option("skip_database_stats", true));
  if (!options.uses_workers)
    statement->options = lappend(statement->options, option("parallel", 0));
  if (options.skip_indexes || options.forces_cleanup)
    statement->options =
        lappend(statement->options, option("index_cleanup", options.forces_cleanup));
  ExecVacuum(make_parsestate(NULL), statement, true);
}
#else
// The statement has no option for the ring. That of a bulk write, 16 MB, is the largest on offer.
static void run_vacuum(List* relations, ShimFreezeOptions options) {
  VacuumParams parameters = {
      .options = VACOPT_VACUUM | (options.skip_locked ? VACOPT_SKIP_LOCKED : 0),
      .freeze_min_age = -1,
      .freeze_table_age = -1,
      .multixact_freeze_min_age = -1,
      .multixact_freeze_table_age = -1,
      .log_min_duration = -1,
      .index_cleanup = options.skip_indexes     ? VACOPTVALUE_DISABLED
                       : options.forces_cleanup ? VACOPTVALUE_ENABLED
                                                : VACOPTVALUE_UNSPECIFIED,
      .truncate = VACOPTVALUE_DISABLED,
      .nworkers = options.uses_workers ? 0 : -1};

  vacuum(relations, &parameters, GetAccessStrategy(BAS_BULKWRITE), true);
}
#endif

static void set_age(const char* setting, int64 age) {
  const int64 greatest = 1000000000;

  SetConfigOption(setting, psprintf(INT64_FORMAT, Min(age, greatest)), PGC_SUSET, PGC_S_OVERRIDE);
}

// FREEZE is these four at 0.
static void set_freeze_ages(ShimFreezeOptions options) {
  set_age("vacuum_freeze_table_age", 0);
  set_age("vacuum_multixact_freeze_table_age", 0);
  set_age("vacuum_freeze_min_age", options.min_xid_age);
  set_age("vacuum_multixact_freeze_min_age", options.min_mxid_age);
}

static void terminate(void) { (void)raise(SIGTERM); }

// A function in a BRIN index can catch the timeout's cancel and go on, but not a termination.
static TimeoutId last_resort(void) {
  static TimeoutId id = MAX_TIMEOUTS;

  if (id == MAX_TIMEOUTS) id = RegisterTimeout(USER_TIMEOUT, terminate);
  return id;
}

static void freeze(const uint32_t* relations, size_t count, ShimFreezeOptions options) {
  // An empty list would mean every relation.
  if (count == 0) return;
  // VACUUM commits as it goes, and keeps what must survive in PortalContext.
  if (PortalContext == NULL)
    PortalContext =
        AllocSetContextCreate(TopMemoryContext, "senzing_tune vacuum", ALLOCSET_DEFAULT_SIZES);
  MemoryContextReset(PortalContext);
  SetCurrentStatementStartTimestamp();
  StartTransactionCommand();
  MemoryContextSwitchTo(PortalContext);
  set_freeze_ages(options);
  if (options.timeout_ms > 0) {
    enable_timeout_after(STATEMENT_TIMEOUT, options.timeout_ms);
    enable_timeout_after(last_resort(), options.timeout_ms * 3 / 2);
  }
  run_vacuum(relation_list(relations, count), options);
  disable_timeout(STATEMENT_TIMEOUT, false);
  disable_timeout(last_resort(), false);
  CommitTransactionCommand();
  MemoryContextSwitchTo(TopMemoryContext);
  pgstat_report_stat(true);
}

const ShimError* shim_freeze(const uint32_t* relations, size_t count, ShimFreezeOptions options) {
  SHIM_CATCHING(freeze(relations, count, options));
}

uint32_t shim_vacuum_target(void) {
  const bool vacuuming =
      MyBEEntry != NULL && MyBEEntry->st_progress_command == PROGRESS_COMMAND_VACUUM;

  return vacuuming ? MyBEEntry->st_progress_command_target : InvalidOid;
}

bool shim_vacuum_is_in_indexes(void) {
  int64 phase;

  if (shim_vacuum_target() == InvalidOid) return false;
  phase = MyBEEntry->st_progress_param[PROGRESS_VACUUM_PHASE];
  return phase == PROGRESS_VACUUM_PHASE_VACUUM_INDEX ||
         phase == PROGRESS_VACUUM_PHASE_INDEX_CLEANUP;
}

const ShimError* shim_update_database_age(void) { SHIM_CATCHING(vac_update_datfrozenxid()); }

// This is VACUUM's own update in place, which takes no XID and makes every session plan again.
static void forget_small_size(Oid oid) {
  const int pages_assumed = 10;
  Relation relation;

  if (!ConditionalLockRelationOid(oid, ShareUpdateExclusiveLock)) return;
  relation = try_relation_open(oid, NoLock);
  if (relation != NULL && relation->rd_rel->relpages < pages_assumed) {
#if PG_VERSION_NUM >= 180000
    vac_update_relstats(relation, 0, -1, 0, 0, relation->rd_rel->relhasindex, InvalidTransactionId,
                        InvalidMultiXactId, NULL, NULL, true);
#else
    vac_update_relstats(relation, 0, -1, 0, relation->rd_rel->relhasindex, InvalidTransactionId,
                        InvalidMultiXactId, NULL, NULL, true);
#endif
  }
  if (relation != NULL) relation_close(relation, NoLock);
}

const ShimError* shim_forget_small_size(uint32_t relation) {
  SHIM_CATCHING(forget_small_size(relation));
}

const ShimError* shim_is_vacuum_lock_free(uint32_t relation, bool* is_free) {
  SHIM_CATCHING({
    *is_free = ConditionalLockRelationOid(relation, ShareUpdateExclusiveLock);
    if (*is_free) UnlockRelationOid(relation, ShareUpdateExclusiveLock);
  });
}
