// The life of the dynamic segment, which holds the shared areas of a guard that is not preloaded.
//
// A few bytes of the main shared memory, the root, lead to the segment. Each start has an ID, which
// its workers carry in their entries with the postmaster. A crash empties the root and ends the
// segment, but the postmaster keeps the entries, so those alone say that a guard was running.
//
// Protocol. Every step holds AddinShmemInitLock, so each sees the whole of any other.
// - Start: a session makes a segment, registers the standing workers, and publishes the segment
//   with a new ID. If a slot is lacking, it terminates them and records the ID as failed.
// - Join: a new worker attaches if the running guard has its ID. Otherwise it exits with code 0,
//   which removes its entry. A session attaches to whichever guard runs, each time that it looks.
// - Stop: a session marks the root and unpins the segment. The workers look every second and leave.
//   One that is terminated instead keeps its entry for a second more, until it fails to join.
// - Crash: the entries that are left come back in any order, and some may be a stopped guard's. A
//   launcher publishes a new segment, in place of any earlier start's. A lane waits briefly for its
//   launcher to do so; if it gives up, a launcher that comes later starts another.
// - New release: each worker loads the library's file anew, and its structures may differ. The
//   first process to notice publishes a new segment under the same ID, and the others restart.
//
// Invariants.
// - While the root says that a guard runs, that start has a launcher registered, and its segment is
//   the only one that is pinned. Any other lasts until its last process lets go.
// - IDs grow. After a crash the latest start wins, and a failed one never displaces it.
// - stop_guard() waits for the launcher to leave, so only a crash during a stop can undo it. The
//   whole guard then comes back.
// - No process reads a segment that another release has laid out.
#include "shim/catching.h"

#include "miscadmin.h"
#include "postmaster/bgworker.h"
#include "storage/dsm.h"
#include "storage/lwlock.h"
#include "storage/shmem.h"
#include "utils/timestamp.h"

#include "shim/role.h"
#include "shim/segment.h"
#include "shim/shared_memory.h"
#include "shim/worker_entry.h"

// Every release reads this, so it must never change. AddinShmemInitLock protects it.
typedef struct Root {
  int64 start_id;            // the time of the start; 0 since the memory was made
  int64 first_failed_start;  // a worker of such a start can run before it is terminated
  int64 stopped_at;          // 0 while the guard runs
  dsm_handle segment;
  int tranche;
  uint64 size;
  char release[64];
} Root;

static const char kRelease[] = "senzing_tune release " SENZING_TUNE_VERSION;
// The postmaster starts the workers together. A start waits longer than this for their slots.
static const int kLongestWaitForLauncherMs = 2000;

static Root* root = NULL;
static dsm_segment* attached = NULL;

static void lock_root(void) {
  bool found;

  LWLockAcquire(AddinShmemInitLock, LW_EXCLUSIVE);
  if (root != NULL) return;
  root = ShmemInitStruct("senzing_tune root", sizeof(Root), &found);
  if (!found) *root = (Root){0};
}

static void unlock_root(void) { LWLockRelease(AddinShmemInitLock); }

// The caller may come back for the lock before its transaction aborts.
static void unlock_after_error(void) {
  if (!LWLockHeldByMe(AddinShmemInitLock)) return;
  HOLD_INTERRUPTS();  // the error has reset the count
  unlock_root();
}

#define WITH_ROOT(...) \
  SHIM_CATCHING_THEN(unlock_after_error(), lock_root(); __VA_ARGS__; unlock_root())

static bool is_running(void) { return root->start_id != 0 && root->stopped_at == 0; }

static size_t size_with_lock(const ShimSharedArea* area) {
  return sizeof(LWLockPadded) + CACHELINEALIGN(area->size);
}

static size_t total_size(void) {
  size_t size = 0;

  for (const ShimSharedArea* area = shim_shared_areas(); area != NULL; area = area->next)
    size += size_with_lock(area);
  return size;
}

static void use(dsm_segment* segment) {
  char* next = segment != NULL ? dsm_segment_address(segment) : NULL;

  if (attached != NULL) dsm_detach(attached);
  attached = segment;
  for (ShimSharedArea* area = shim_shared_areas(); area != NULL; area = area->next) {
    area->lock = next;
    area->memory = next != NULL ? next + sizeof(LWLockPadded) : NULL;
    if (next != NULL) next += size_with_lock(area);
  }
  if (segment == NULL) return;
  dsm_pin_mapping(segment);
#if PG_VERSION_NUM < 190000
  LWLockRegisterTranche(root->tranche, "senzing_tune");
#endif
}

static bool is_attached(void) {
  return attached != NULL && dsm_segment_handle(attached) == root->segment;
}

static void publish(dsm_segment* segment, int64 start_id) {
#if PG_VERSION_NUM >= 190000
  if (root->tranche == 0) root->tranche = LWLockNewTrancheId("senzing_tune");
#else
  if (root->tranche == 0) root->tranche = LWLockNewTrancheId();
#endif
  use(segment);
  for (const ShimSharedArea* area = shim_shared_areas(); area != NULL; area = area->next) {
    LWLockInitialize(area->lock, root->tranche);
    area->initialize(area->memory);
  }
  dsm_pin_segment(segment);
  if (is_running()) dsm_unpin_segment(root->segment);
  root->start_id = shim_role.start_id = start_id;
  root->stopped_at = 0;
  root->segment = dsm_segment_handle(segment);
  root->size = total_size();
  snprintf(root->release, sizeof root->release, "%s", kRelease);
}

static void attach(void) {
  dsm_segment* segment;

  if (is_attached()) return;
  if (strcmp(root->release, kRelease) != 0 || root->size != total_size()) {
    if (!shim_role.is_own_worker && strverscmp(kRelease, root->release) <= 0)
      ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
              errmsg("this session has loaded another senzing_tune library than the guard has"),
              errhint("Start a new session."));
    ereport(LOG, errmsg("the guard restarts on the library that is now installed, %s", kRelease));
    publish(dsm_create(total_size(), 0), root->start_id);
    return;
  }
  segment = dsm_attach(root->segment);
  if (segment == NULL) elog(ERROR, "could not attach to the shared memory of senzing_tune");
  use(segment);
  shim_role.start_id = root->start_id;
}

static void start_guard(const ShimWorker* workers, int count, ShimStart* start) {
  const TimestampTz now = GetCurrentTimestamp();
  // The clock may have been set back.
  const int64 start_id = Max(now, root->start_id + 1);
  BackgroundWorkerHandle** handles = palloc(sizeof(BackgroundWorkerHandle*) * count);
  dsm_segment* segment;

  *start = (ShimStart){.was_running = is_running()};
  if (start->was_running) return;
  segment = dsm_create(total_size(), 0);
  shim_role.start_id = start_id;
  for (; start->free_slots < count; start->free_slots++) {
    BackgroundWorker entry = shim_worker_entry(&workers[start->free_slots]);

    if (!RegisterDynamicBackgroundWorker(&entry, &handles[start->free_slots])) break;
  }
  if (start->free_slots == count) {
    publish(segment, start_id);
    return;
  }
  if (root->first_failed_start == 0) root->first_failed_start = start_id;
  for (int i = 0; i < start->free_slots; i++) TerminateBackgroundWorker(handles[i]);
  dsm_detach(segment);
}

const ShimError* shim_start_guard(const ShimWorker* workers, int count, ShimStart* start) {
  WITH_ROOT({ start_guard(workers, count, start); });
}

const ShimError* shim_stop_guard(bool* was_running) {
  WITH_ROOT({
    *was_running = is_running();
    if (*was_running) {
      root->stopped_at = GetCurrentTimestamp();
      dsm_unpin_segment(root->segment);
    }
  });
}

const ShimError* shim_find_shared_areas(void) {
  if (shim_role.is_preloaded || !IsUnderPostmaster || shim_role.is_own_worker) return NULL;
  WITH_ROOT({ is_running() ? attach() : use(NULL); });
}

// Whether this worker's start is from before a crash, and nothing since has superseded it.
static bool is_to_be_revived(void) {
  return shim_role.start_id > root->start_id && root->stopped_at == 0 &&
         (root->first_failed_start == 0 || shim_role.start_id < root->first_failed_start);
}

static void wait_for_launcher(void) {
  for (int ms = 0; ms < kLongestWaitForLauncherMs && is_to_be_revived(); ms += 10) {
    unlock_root();
    pg_usleep(10 * 1000L);
    CHECK_FOR_INTERRUPTS();
    lock_root();
  }
}

bool shim_join_guard(bool is_launcher) {
  bool belongs;

  if (shim_role.is_preloaded) return true;
  memcpy(&shim_role.start_id, MyBgworkerEntry->bgw_extra, sizeof shim_role.start_id);
  lock_root();
  if (!is_launcher)
    wait_for_launcher();
  else if (is_to_be_revived())
    publish(dsm_create(total_size(), 0), shim_role.start_id);
  belongs = is_running() && root->start_id == shim_role.start_id;
  if (belongs) attach();
  unlock_root();
  return belongs;
}

const ShimError* shim_read_standing(ShimStanding* standing) {
  *standing = SHIM_CURRENT;
  if (shim_role.is_preloaded) return NULL;
  WITH_ROOT({
    if (!is_attached()) *standing = SHIM_REPLACED;
    if (!is_running() || root->start_id != shim_role.start_id) *standing = SHIM_STOPPED;
  });
}
