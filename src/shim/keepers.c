#include "shim/catching.h"

#include <unistd.h>

#include "access/xlog.h"
#include "access/xlog_internal.h"
#include "commands/progress.h"
#include "replication/slot.h"
#include "replication/syncrep.h"
#include "replication/walsender.h"
#include "replication/walsender_private.h"
#include "storage/lwlock.h"
#include "storage/proc.h"
#include "storage/spin.h"
#include "utils/guc.h"
#include "utils/timestamp.h"

#include "shim/backends.h"
#include "shim/keepers.h"
#include "shim/list.h"

static bool archiver_is_failing(void) {
  const PgStat_ArchiverStats* statistics = pgstat_fetch_stat_archiver();

  return statistics->last_failed_timestamp > statistics->last_archived_timestamp;
}

const ShimError* shim_read_keepers(ShimKeepers* keepers) {
  SHIM_CATCHING({
    TimeLineID timeline;

    GetOldestRestartPoint(&keepers->checkpoint_position, &timeline);
    keepers->is_archiving = XLogArchivingActive();
    keepers->archiver_is_failing = keepers->is_archiving && archiver_is_failing();
    keepers->standbys_awaited =
        max_wal_senders > 0 && SyncRepConfig != NULL && SyncRepStandbyNames[0] != '\0'
            ? SyncRepConfig->num_sync
            : 0;
  });
}

static bool keeps_wal(const ReplicationSlotPersistentData* data) {
#if PG_VERSION_NUM >= 160000
  if (data->invalidated != RS_INVAL_NONE) return false;
#endif
  return !XLogRecPtrIsInvalid(data->restart_lsn);
}

// REPACK CONCURRENTLY has slots of its own, after the others.
#if PG_VERSION_NUM >= 190000
#define SLOT_COUNT (max_replication_slots + max_repack_replication_slots)
#define READER_OF(slot) \
  ((slot)->active_proc != INVALID_PROC_NUMBER ? ProcGlobal->allProcs[(slot)->active_proc].pid : 0)
#else
#define SLOT_COUNT max_replication_slots
#define READER_OF(slot) ((slot)->active_pid)
#endif

static void list_slots(ShimSlot** slots, size_t* count) {
  LWLockAcquire(ReplicationSlotControlLock, LW_SHARED);
  for (int i = 0; i < SLOT_COUNT; i++) {
    ReplicationSlot* slot = &ReplicationSlotCtl->replication_slots[i];
    ReplicationSlotPersistentData data;
    int reader_pid;

    if (!slot->in_use) continue;
    SpinLockAcquire(&slot->mutex);
    data = slot->data;
    reader_pid = READER_OF(slot);
    SpinLockRelease(&slot->mutex);
    if (keeps_wal(&data))
      SHIM_APPEND(*slots, *count,
                  (ShimSlot){pstrdup(NameStr(data.name)), data.restart_lsn, reader_pid});
  }
  LWLockRelease(ReplicationSlotControlLock);
}

const ShimError* shim_list_slots(ShimSlot** slots, size_t* count) {
  *count = 0;
  SHIM_CATCHING(list_slots(slots, count));
}

static void describe(ShimSender* sender) {
  sender->name = psprintf("process %d", sender->pid);
  for (int i = 1; i <= pgstat_fetch_stat_numbackends(); i++) {
    const PgBackendStatus* backend = shim_backend(i);

    if (backend->st_procpid != sender->pid) continue;
    if (backend->st_appname[0] != '\0') sender->name = backend->st_appname;
    sender->is_copying = backend->st_progress_command == PROGRESS_COMMAND_BASEBACKUP &&
                         backend->st_progress_param[PROGRESS_BASEBACKUP_PHASE] >=
                             PROGRESS_BASEBACKUP_PHASE_STREAM_BACKUP;
  }
}

static bool a_commit_awaits_replay(void) {
  bool is_empty;

  LWLockAcquire(SyncRepLock, LW_SHARED);
#if PG_VERSION_NUM >= 160000
  is_empty = dlist_is_empty(&WalSndCtl->SyncRepQueue[SYNC_REP_WAIT_APPLY]);
#else
  is_empty = SHMQueueEmpty(&WalSndCtl->SyncRepQueue[SYNC_REP_WAIT_APPLY]);
#endif
  LWLockRelease(SyncRepLock);
  return !is_empty;
}

// A role or a session can ask for remote_apply by itself, which shows only while a commit waits.
static bool commits_await_replay(void) {
  static const int kRememberedMilliseconds = 600 * 1000;
  static TimestampTz last_seen = 0;
  const TimestampTz now = GetCurrentTimestamp();

  if (a_commit_awaits_replay()) last_seen = now;
  return !TimestampDifferenceExceeds(last_seen, now, kRememberedMilliseconds) ||
         strcmp(GetConfigOptionResetString("synchronous_commit"), "remote_apply") == 0;
}

static void list_senders(ShimSender** senders, size_t* count) {
  const bool awaits_replay = commits_await_replay();
  SyncRepStandbyData* candidates;
  const int candidate_count = SyncRepGetCandidateStandbys(&candidates);

  for (int i = 0; i < max_wal_senders; i++) {
    WalSnd* shared = &WalSndCtl->walsnds[i];
    WalSndState state;
    ShimSender sender = {0};

    SpinLockAcquire(&shared->mutex);
    sender.pid = shared->pid;
    state = shared->state;
    sender.received_position = XLogRecPtrIsInvalid(shared->write) ? shared->sentPtr : shared->write;
    SpinLockRelease(&shared->mutex);
    if (sender.pid == 0 || state == WALSNDSTATE_STARTUP) continue;
    describe(&sender);
    sender.is_base_backup = state == WALSNDSTATE_BACKUP;
    for (const SyncRepStandbyData* each = candidates; each < candidates + candidate_count; each++) {
      if (each->pid == sender.pid)
        sender.released_position = awaits_replay ? each->apply : each->flush;
    }
    SHIM_APPEND(*senders, *count, sender);
  }
}

const ShimError* shim_list_senders(ShimSender** senders, size_t* count) {
  *count = 0;
  SHIM_CATCHING(list_senders(senders, count));
}

bool shim_segment_awaits_archiving(uint32_t timeline, uint64_t segment) {
  char name[MAXFNAMELEN];
  char path[MAXPGPATH];

  XLogFileName(name, timeline, segment, wal_segment_size);
  StatusFilePath(path, name, ".ready");
  return access(path, F_OK) == 0;
}

// A page's start is never past the end of the WAL, as the insert position can be.
const ShimError* shim_wake_wal_writer(void) {
  SHIM_CATCHING(XLogSetAsyncXactLSN(GetXLogInsertRecPtr() / XLOG_BLCKSZ * XLOG_BLCKSZ));
}
