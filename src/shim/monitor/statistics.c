#include "shim/catching.h"

#include "access/xlog.h"
#include "access/xlogrecovery.h"
#include "pgstat.h"
#include "storage/proc.h"
#include "utils/timestamp.h"

#include "shim/backends.h"
#include "shim/list.h"
#include "shim/monitor/statistics.h"

#if PG_VERSION_NUM < 160000
#define blocks_fetched n_blocks_fetched
#define tuples_inserted n_tuples_inserted
#define blk_read_time n_block_read_time
#define DATABASE_HITS(entry) ((entry)->n_blocks_hit)
#else
#define DATABASE_HITS(entry) ((entry)->blocks_hit)
#endif

static void add_database(Oid database, ShimIo* io) {
  const PgStat_StatDBEntry* entry = pgstat_fetch_stat_dbentry(database);

  if (entry == NULL) return;
  io->blocks_hit += (double)DATABASE_HITS(entry);
  io->blocks_read += (double)(entry->blocks_fetched - DATABASE_HITS(entry));
  io->read_ms += (double)entry->blk_read_time / 1000;
}

static void read_wal(ShimIo* io) {
#if PG_VERSION_NUM >= 180000
  const PgStat_WalCounters* wal = &pgstat_fetch_stat_wal()->wal_counters;
#else
  const PgStat_WalStats* wal = pgstat_fetch_stat_wal();
#endif

  io->wal_position =
      (double)(RecoveryInProgress() ? GetXLogReplayRecPtr(NULL) : GetXLogInsertRecPtr());
  io->wal_bytes = (double)wal->wal_bytes;
#if PG_VERSION_NUM >= 190000
  io->full_page_bytes = (double)wal->wal_fpi_bytes;
#else
  io->full_page_bytes = (double)wal->wal_fpi * BLCKSZ;
#endif
}

static void read_writes(ShimIo* io) {
#if PG_VERSION_NUM >= 160000
  const PgStat_IO* all = pgstat_fetch_stat_io();

  for (int type = 0; type < BACKEND_NUM_TYPES; type++) {
    double* writes = &io->backend_writes;

    if (type == B_CHECKPOINTER) writes = &io->checkpointer_writes;
    if (type == B_BG_WRITER) writes = &io->bgwriter_writes;
    for (int context = 0; context < IOCONTEXT_NUM_TYPES; context++)
      *writes += (double)all->stats[type].counts[IOOBJECT_RELATION][context][IOOP_WRITE];
  }
#else
  io->checkpointer_writes = (double)pgstat_fetch_stat_checkpointer()->buf_written_checkpoints;
  io->bgwriter_writes = (double)pgstat_fetch_stat_bgwriter()->buf_written_clean;
  io->backend_writes = (double)pgstat_fetch_stat_checkpointer()->buf_written_backend;
#endif
}

static void find_writers(ShimIo* io) {
  for (int i = 1; i <= pgstat_fetch_stat_numbackends(); i++) {
    const PgBackendStatus* backend = shim_backend(i);

    if (backend->st_backendType == B_CHECKPOINTER) io->checkpointer_pid = backend->st_procpid;
    if (backend->st_backendType == B_BG_WRITER) io->bgwriter_pid = backend->st_procpid;
  }
}

const ShimError* shim_read_rows_inserted(uint32_t database, int64_t* rows) {
  SHIM_CATCHING({
    const PgStat_StatDBEntry* entry = pgstat_fetch_stat_dbentry(database);

    *rows = entry != NULL ? entry->tuples_inserted : 0;
  });
}

const ShimError* shim_read_io(const uint32_t* databases, size_t count, ShimIo* io) {
  *io = (ShimIo){0};
  SHIM_CATCHING({
    for (size_t i = 0; i < count; i++) add_database(databases[i], io);
    read_wal(io);
    read_writes(io);
    find_writers(io);
  });
}

const ShimError* shim_list_clients(ShimClient** clients, size_t* count) {
  const TimestampTz now = GetCurrentTimestamp();

  *count = 0;
  SHIM_CATCHING({
    for (int i = 1; i <= pgstat_fetch_stat_numbackends(); i++) {
      const PgBackendStatus* backend = shim_backend(i);
      const bool is_idle = backend->st_state == STATE_IDLE || backend->st_state == STATE_DISABLED;

      if (backend->st_backendType != B_BACKEND) continue;
      SHIM_APPEND(*clients, *count,
                  (ShimClient){backend->st_procpid, is_idle,
                               (double)(now - backend->st_state_start_timestamp) / USECS_PER_SEC});
    }
  });
}

static ShimWaitClass class_of(uint32 event) {
  switch (event & SHIM_WAIT_CLASS_MASK) {
    case 0:
      return SHIM_ON_CPU;
    case PG_WAIT_IO:
      return SHIM_ON_IO;
    case PG_WAIT_LOCK:
      return SHIM_ON_LOCK;
#if PG_VERSION_NUM >= 190000
    // The locks on a page's content used to be lightweight locks, and still contend like them.
    case PG_WAIT_BUFFER:
      return event == WAIT_EVENT_BUFFER_CLEANUP ? SHIM_ON_OTHER : SHIM_ON_LWLOCK;
#endif
    case PG_WAIT_LWLOCK:
      return SHIM_ON_LWLOCK;
    case PG_WAIT_CLIENT:
      return SHIM_ON_CLIENT;
    default:
      return SHIM_ON_OTHER;
  }
}

// One pass without a lock: looking each pid up would take quadratic time under ProcArrayLock.
const ShimError* shim_list_process_waits(ShimProcessWait** waits, size_t* count) {
  *count = 0;
  SHIM_CATCHING({
    for (uint32 i = 0; i < ProcGlobal->allProcCount; i++) {
      const volatile PGPROC* proc = &ProcGlobal->allProcs[i];
      const uint32 event = proc->wait_event_info;

      if (proc->pid != 0)
        SHIM_APPEND(*waits, *count, (ShimProcessWait){proc->pid, event, class_of(event)});
    }
  });
}

const ShimError* shim_name_wait_event(uint32_t event, const char** type, const char** name) {
  SHIM_CATCHING({
    *type = pgstat_get_wait_event_type(event);
    *name = pgstat_get_wait_event(event);
  });
}
