#include "shim/catching.h"

#include "access/heapam.h"
#include "access/multixact.h"
#include "access/table.h"
#include "access/tableam.h"
#include "access/transam.h"
#include "access/twophase.h"
#include "access/xlog.h"
#include "catalog/pg_database.h"
#include "commands/progress.h"
#include "storage/proc.h"
#include "storage/procarray.h"

#include "shim/backends.h"
#include "shim/guard/cluster.h"
#include "shim/list.h"

#if PG_VERSION_NUM < 170000
#define TransamVariables ShmemVariableCache
#endif

#if PG_VERSION_NUM < 170000
#define PROGRESS_VACUUM_NUM_DEAD_ITEM_IDS PROGRESS_VACUUM_NUM_DEAD_TUPLES
#endif

// DATCONNLIMIT_INVALID_DB, which early minor releases do not define.
static const int invalid_database = -2;

static TransactionId first_unfinished_xid(void) {
  TransactionId xid;

  LWLockAcquire(ProcArrayLock, LW_SHARED);
  xid = XidFromFullTransactionId(TransamVariables->latestCompletedXid);
  LWLockRelease(ProcArrayLock);
  TransactionIdAdvance(xid);
  return xid;
}

const ShimError* shim_read_counters(ShimCounters* counters) {
  SHIM_CATCHING({
    FullTransactionId next;

    counters->in_recovery = RecoveryInProgress();
    counters->oldest_running_mxid = GetOldestMultiXactId();
    counters->mxid_freeze_max_age = MultiXactMemberFreezeThreshold();
    ProcArrayGetReplicationSlotXmin(&counters->slot_xmin, &counters->slot_catalog_xmin);
    counters->next_mxid = ReadNextMultiXactId();
    counters->first_unfinished_xid = first_unfinished_xid();
    next = ReadNextFullTransactionId();
    counters->next_xid = XidFromFullTransactionId(next);
    counters->xids_used = U64FromFullTransactionId(next) - FirstNormalTransactionId;
  });
}

static void list_databases(ShimDatabase** databases, size_t* count) {
  Relation catalog = table_open(DatabaseRelationId, AccessShareLock);
  TableScanDesc scan = table_beginscan_catalog(catalog, 0, NULL);
  HeapTuple tuple;

  while ((tuple = heap_getnext(scan, ForwardScanDirection)) != NULL) {
    const FormData_pg_database* form = (Form_pg_database)GETSTRUCT(tuple);

    if (form->datconnlimit == invalid_database) continue;
    SHIM_APPEND(*databases, *count,
                (ShimDatabase){form->oid, form->datdba, pstrdup(NameStr(form->datname)),
                               form->datfrozenxid, form->datminmxid});
  }
  table_endscan(scan);
  table_close(catalog, AccessShareLock);
}

const ShimError* shim_list_databases(ShimDatabase** databases, size_t* count) {
  *count = 0;
  SHIM_CATCHING(list_databases(databases, count));
}

// A PGPROC keeps what its last user left in it: an exited walsender's pid and xmin, or a finished
// prepared transaction's XID. The dense array of XIDs has only those that are running.
static bool is_in_proc_array(const volatile PGPROC* proc) {
  bool found;

  LWLockAcquire(ProcArrayLock, LW_SHARED);
  if (TransactionIdIsNormal(proc->xid)) {
    found = ProcGlobal->xids[proc->pgxactoff] == proc->xid;
  } else {
    found = BackendPidGetProcWithLock(proc->pid) == proc;
  }
  LWLockRelease(ProcArrayLock);
  return found;
}

static void add_xmin(const volatile PGPROC* proc, ShimXmin** xmins, size_t* count) {
  const TransactionId xmin = TransactionIdOlder(proc->xid, proc->xmin);
  const uint8 flags = proc->statusFlags;

  if (!TransactionIdIsNormal(xmin) || (flags & (PROC_IN_VACUUM | PROC_IN_LOGICAL_DECODING))) return;
  if (proc == MyProc || !is_in_proc_array(proc)) return;
  SHIM_APPEND(*xmins, *count,
              (ShimXmin){proc->databaseId, xmin, (flags & PROC_AFFECTS_ALL_HORIZONS) != 0});
}

// No lock is held across the list: a stale value can only move a visit by one check.
const ShimError* shim_list_xmins(ShimXmin** xmins, size_t* count) {
  *count = 0;
  SHIM_CATCHING({
    for (uint32 i = 0; i < ProcGlobal->allProcCount; i++)
      add_xmin(&ProcGlobal->allProcs[i], xmins, count);
    for (int i = 0; i < max_prepared_xacts; i++) add_xmin(&PreparedXactProcs[i], xmins, count);
  });
}

static ShimVacuum vacuum_of(const PgBackendStatus* backend) {
  const int64* progress = backend->st_progress_param;
  const PGPROC* proc = BackendPidGetProc(backend->st_procpid);

  return (ShimVacuum){
      .pid = backend->st_procpid,
      .database = backend->st_databaseid,
      .relation = backend->st_progress_command_target,
      .is_autovacuum = backend->st_backendType == B_AUTOVAC_WORKER,
      .prevents_wraparound = proc != NULL && (proc->statusFlags & PROC_VACUUM_FOR_WRAPAROUND),
      .is_throttled = proc != NULL && proc->wait_event_info == WAIT_EVENT_VACUUM_DELAY,
      .total_bytes = progress[PROGRESS_VACUUM_TOTAL_HEAP_BLKS] * BLCKSZ,
      .scanned_bytes = progress[PROGRESS_VACUUM_HEAP_BLKS_SCANNED] * BLCKSZ,
      .vacuumed_bytes = progress[PROGRESS_VACUUM_HEAP_BLKS_VACUUMED] * BLCKSZ,
      .phase = (int)Min(progress[PROGRESS_VACUUM_PHASE], PROGRESS_VACUUM_PHASE_FINAL_CLEANUP),
      .dead_items = progress[PROGRESS_VACUUM_NUM_DEAD_ITEM_IDS],
      .index_passes = progress[PROGRESS_VACUUM_NUM_INDEX_VACUUMS]};
}

const ShimError* shim_list_vacuums(ShimVacuum** vacuums, size_t* count, int* autovacuum_workers) {
  *count = 0;
  *autovacuum_workers = 0;
  SHIM_CATCHING({
    for (int i = 1; i <= pgstat_fetch_stat_numbackends(); i++) {
      const PgBackendStatus* backend = shim_backend(i);

      if (backend->st_backendType == B_AUTOVAC_WORKER) ++*autovacuum_workers;
      if (backend->st_progress_command == PROGRESS_COMMAND_VACUUM)
        SHIM_APPEND(*vacuums, *count, vacuum_of(backend));
    }
  });
}
