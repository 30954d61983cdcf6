#include "shim/catching.h"

#include "catalog/pg_database.h"
#include "storage/lock.h"
#include "storage/proc.h"
#include "storage/procarray.h"
#include "utils/wait_event.h"

#include "shim/backends.h"
#include "shim/guard/locks.h"
#include "shim/list.h"

// From version 19 its class also has the short waits for a page's content.
#if PG_VERSION_NUM >= 190000
#define WAIT_FOR_PIN WAIT_EVENT_BUFFER_CLEANUP
#elif PG_VERSION_NUM >= 170000
#define WAIT_FOR_PIN WAIT_EVENT_BUFFER_PIN
#else
#define WAIT_FOR_PIN PG_WAIT_BUFFER_PIN
#endif

static bool has_worker_waiting_for_pin(const volatile PGPROC* leader) {
  if (leader == NULL || leader->lockGroupLeader != leader) return false;
  for (uint32 i = 0; i < ProcGlobal->allProcCount; i++) {
    const volatile PGPROC* proc = &ProcGlobal->allProcs[i];

    if (proc->lockGroupLeader == leader && proc->wait_event_info == WAIT_FOR_PIN) return true;
  }
  return false;
}

const ShimError* shim_read_wait(int pid, ShimWait* wait) {
  *wait = SHIM_WAIT_OTHER;
  SHIM_CATCHING({
    const volatile PGPROC* proc = BackendPidGetProc(pid);
    const uint32 event = proc != NULL ? proc->wait_event_info : 0;

    if ((event & SHIM_WAIT_CLASS_MASK) == PG_WAIT_LOCK) *wait = SHIM_WAIT_LOCK;
    if (event == WAIT_FOR_PIN || has_worker_waiting_for_pin(proc)) *wait = SHIM_WAIT_BUFFER_PIN;
  });
}

static void add_lock_wait(PGPROC* proc, ShimLockWait** waits, size_t* count) {
  const uint32 event = *(volatile uint32*)&proc->wait_event_info;

  if (proc->pid == 0 || (event & SHIM_WAIT_CLASS_MASK) != PG_WAIT_LOCK) return;
  SHIM_APPEND(*waits, *count,
              (ShimLockWait){proc->pid, (int64)pg_atomic_read_u64(&proc->waitStart),
                             event == (PG_WAIT_LOCK | LOCKTAG_RELATION),
                             (proc->statusFlags & PROC_IS_AUTOVACUUM) != 0});
}

const ShimError* shim_list_lock_waits(ShimLockWait** waits, size_t* count) {
  *count = 0;
  SHIM_CATCHING({
    for (uint32 i = 0; i < ProcGlobal->allProcCount; i++)
      add_lock_wait(&ProcGlobal->allProcs[i], waits, count);
  });
}

static ShimPurpose purpose_of(const LockInstanceData* waiter) {
  if (waiter->locktag.locktag_type != LOCKTAG_RELATION || waiter->waitLockMode <= RowExclusiveLock)
    return SHIM_FOR_DATA;
  return waiter->waitLockMode == ShareUpdateExclusiveLock ? SHIM_FOR_MAINTENANCE : SHIM_FOR_DDL;
}

static ShimLock lock_of(const LockInstanceData* instance) {
  const LOCKTAG* tag = &instance->locktag;
  ShimLock lock = {.object = {tag->locktag_field1, tag->locktag_field2, tag->locktag_field3,
                              tag->locktag_field4, tag->locktag_type},
                   .pid = instance->pid,
                   .held = instance->holdMask};

  if (instance->waitLockMode != NoLock) {
    const PGPROC* proc = BackendPidGetProc(instance->pid);

    lock.is_autovacuum = proc != NULL && (proc->statusFlags & PROC_IS_AUTOVACUUM);
    lock.awaited = LOCKBIT_ON(instance->waitLockMode);
    lock.conflicts = GetLockTagsMethodTable(tag)->conflictTab[instance->waitLockMode];
    lock.purpose = purpose_of(instance);
  }
  return lock;
}

const ShimError* shim_list_locks(ShimLock** locks, size_t* count) {
  *count = 0;
  SHIM_CATCHING({
    const LockData* all = GetLockStatusData();

    for (int i = 0; i < all->nelements; i++) SHIM_APPEND(*locks, *count, lock_of(&all->locks[i]));
  });
}

// Those commands hold a lock that keeps new connections out, so ask for a connection's lock.
const ShimError* shim_is_database_locked(uint32_t database, bool* is_locked) {
  SHIM_CATCHING({
    LOCKTAG tag;

    SET_LOCKTAG_OBJECT(tag, InvalidOid, DatabaseRelationId, database, 0);
    *is_locked = LockAcquire(&tag, RowExclusiveLock, false, true) == LOCKACQUIRE_NOT_AVAIL;
    if (!*is_locked) LockRelease(&tag, RowExclusiveLock, false);
  });
}
