#include "shim/catching.h"

#include "access/relation.h"
#include "access/tableam.h"
#include "access/visibilitymap.h"
#include "access/xact.h"
#include "commands/defrem.h"
#include "commands/progress.h"
#include "miscadmin.h"
#include "parser/parser.h"
#include "storage/bufmgr.h"
#include "storage/lmgr.h"
#include "storage/proc.h"
#include "storage/procarray.h"
#include "utils/memutils.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"
#include "utils/timestamp.h"
#if PG_VERSION_NUM >= 170000
#include "storage/buf_internals.h"
#include "storage/fd.h"
#include "storage/read_stream.h"
#include "storage/smgr.h"
#endif

#include "shim/backends.h"
#include "shim/guard/read_ahead.h"

// The usual way to another process's status copies every process's. The entries are one array.
static const volatile PgBackendStatus* status_of(const PGPROC* proc) {
#if PG_VERSION_NUM >= 170000
  const int index = (int)GetNumberFromPGProc(proc);
  const int own_index = MyProcNumber;
#else
  const int index = proc->backendId - 1;
  const int own_index = MyBackendId - 1;
#endif

  return index >= 0 && index < MaxBackends ? MyBEEntry - own_index + index : NULL;
}

static ShimScan read_scan(int pid, Oid relation) {
  const PGPROC* proc = BackendPidGetProc(pid);
  const volatile PgBackendStatus* status = proc != NULL ? status_of(proc) : NULL;

  if (status == NULL) return (ShimScan){0};
  return (ShimScan) {
    .is_running =
        status->st_procpid == pid && status->st_progress_command == PROGRESS_COMMAND_VACUUM &&
        status->st_progress_command_target == relation &&
        status->st_progress_param[PROGRESS_VACUUM_PHASE] <= PROGRESS_VACUUM_PHASE_SCAN_HEAP,
    .position = (uint32_t)status->st_progress_param[PROGRESS_VACUUM_HEAP_BLKS_SCANNED],
    .total = (uint32_t)status->st_progress_param[PROGRESS_VACUUM_TOTAL_HEAP_BLKS],
#if PG_VERSION_NUM >= 170000
    .transaction = proc->vxid.lxid,
#else
    .transaction = proc->lxid,
#endif
    .xmin = proc->xmin, .is_autovacuum = status->st_backendType == B_AUTOVAC_WORKER,
    .is_client = status->st_backendType == B_BACKEND,
    .has_reloaded = PgReloadTime >= status->st_proc_start_timestamp
  };
}

const ShimError* shim_read_scan(int pid, uint32_t relation, ShimScan* scan) {
  SHIM_CATCHING(*scan = read_scan(pid, relation));
}

// VACUUM cannot share its message with another statement.
static ShimVacuumOptions read_vacuum_options(int pid) {
  List* statements = raw_parser(pgstat_get_backend_current_activity(pid, false), RAW_PARSE_DEFAULT);
  Node* statement = list_length(statements) == 1 ? linitial_node(RawStmt, statements)->stmt : NULL;
  ShimVacuumOptions options = {0};
  ListCell* cell;

  if (statement == NULL || !IsA(statement, VacuumStmt)) return options;
  foreach (cell, castNode(VacuumStmt, statement)->options) {
    DefElem* option = lfirst_node(DefElem, cell);

    if (strcmp(option->defname, "freeze") == 0) options.freezes = defGetBoolean(option);
    if (strcmp(option->defname, "disable_page_skipping") == 0)
      options.disables_page_skipping = defGetBoolean(option);
  }
  return options;
}

const ShimError* shim_read_vacuum_options(int pid, ShimVacuumOptions* options) {
  SHIM_CATCHING(*options = read_vacuum_options(pid));
}

// That of a bulk write, which is the only large one that 15 offers. A ring can have an eighth of
// the buffers at most.
uint32_t shim_read_ahead_ring_pages(void) { return Min(16 * 1024 * 1024 / BLCKSZ, NBuffers / 8); }

static BufferAccessStrategy ring(void) {
  static BufferAccessStrategy strategy = NULL;

  if (strategy == NULL) {
    MemoryContext caller = MemoryContextSwitchTo(TopMemoryContext);

#if PG_VERSION_NUM >= 160000
    strategy =
        GetAccessStrategyWithSize(BAS_VACUUM, (int)shim_read_ahead_ring_pages() * (BLCKSZ / 1024));
#else
    strategy = GetAccessStrategy(BAS_BULKWRITE);
#endif
    MemoryContextSwitchTo(caller);
  }
  return strategy;
}

// Starts a transaction. Gives NULL for a relation that cannot be read now.
static Relation begin_reading(Oid oid) {
  Relation relation;

  StartTransactionCommand();
  relation =
      ConditionalLockRelationOid(oid, AccessShareLock) ? try_relation_open(oid, NoLock) : NULL;
  InvalidateCatalogSnapshot();
  if (relation == NULL) return NULL;
  if (relation->rd_tableam == GetHeapamTableAmRoutine() && !RelationUsesLocalBuffers(relation))
    return relation;
  relation_close(relation, NoLock);
  return NULL;
}

static void end_reading(Relation relation) {
  if (relation != NULL) relation_close(relation, NoLock);
  CommitTransactionCommand();
}

static bool read_map(Oid oid, BlockNumber first, BlockNumber count, ShimPageState* states) {
  Relation relation = begin_reading(oid);
  Buffer map = InvalidBuffer;

  for (BlockNumber i = 0; relation != NULL && i < count; i++) {
    const uint8 bits = visibilitymap_get_status(relation, first + i, &map);

    states[i] = (ShimPageState){(bits & VISIBILITYMAP_ALL_VISIBLE) != 0,
                                (bits & VISIBILITYMAP_ALL_FROZEN) != 0};
  }
  if (BufferIsValid(map)) ReleaseBuffer(map);
  end_reading(relation);
  return relation != NULL;
}

const ShimError* shim_read_map(uint32_t relation, uint32_t first, uint32_t count,
                               ShimPageState* states, bool* has_read) {
  SHIM_CATCHING(*has_read = read_map(relation, first, count, states));
}

typedef struct Pages {
  const uint32_t* next;
  const uint32_t* end;
} Pages;

#if PG_VERSION_NUM >= 170000
static bool is_cached(Relation relation, BlockNumber page) {
  BufferTag tag;
  uint32 hash;
  bool is_found;

  InitBufferTag(&tag, &relation->rd_locator, MAIN_FORKNUM, page);
  hash = BufTableHashCode(&tag);
  LWLockAcquire(BufMappingPartitionLock(hash), LW_SHARED);
  is_found = BufTableLookup(&tag, hash) >= 0;
  LWLockRelease(BufMappingPartitionLock(hash));
  return is_found;
}

// PrefetchBuffer() would make a request of each page, where one will do for a run.
static void ask_kernel_for(Relation relation, Pages pages) {
  if (io_direct_flags & IO_DIRECT_DATA) return;
  while (pages.next < pages.end) {
    int run = 0;

    while (pages.next + run < pages.end && pages.next[run] == *pages.next + run &&
           !is_cached(relation, pages.next[run]))
      run++;
    if (run > 0) (void)smgrprefetch(RelationGetSmgr(relation), MAIN_FORKNUM, *pages.next, run);
    pages.next += Max(run, 1);
  }
}

static BlockNumber next_in_stream(ReadStream* stream, void* state, void* unused) {
  Pages* pages = state;

  return pages->next < pages->end ? *pages->next++ : InvalidBlockNumber;
}

static void read_into_buffers(Relation relation, Pages pages) {
  ReadStream* stream =
      read_stream_begin_relation(READ_STREAM_MAINTENANCE | READ_STREAM_FULL, ring(), relation,
                                 MAIN_FORKNUM, next_in_stream, &pages, 0);
  Buffer buffer;

  while ((buffer = read_stream_next_buffer(stream, NULL)) != InvalidBuffer) ReleaseBuffer(buffer);
  read_stream_end(stream);
}
#else
static void ask_kernel_for(Relation relation, Pages pages) {
  for (; pages.next < pages.end; pages.next++) PrefetchBuffer(relation, MAIN_FORKNUM, *pages.next);
}

static void read_into_buffers(Relation relation, Pages pages) {
  for (; pages.next < pages.end; pages.next++)
    ReleaseBuffer(ReadBufferExtended(relation, MAIN_FORKNUM, *pages.next, RBM_NORMAL, ring()));
}
#endif

static void read_pages(Oid oid, Pages pages, bool pins) {
  Relation relation = begin_reading(oid);
  const BlockNumber size = relation != NULL ? RelationGetNumberOfBlocks(relation) : 0;

  while (pages.next < pages.end && pages.end[-1] >= size) pages.end--;
  if (pages.next < pages.end) (pins ? read_into_buffers : ask_kernel_for)(relation, pages);
  end_reading(relation);
}

const ShimError* shim_read_pages(uint32_t relation, const uint32_t* pages, size_t count,
                                 bool pins) {
  const Pages all = {pages, pages + count};

  SHIM_CATCHING(read_pages(relation, all, pins));
}
