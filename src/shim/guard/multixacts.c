#include "shim/catching.h"

#include "access/multixact.h"
#include "access/slru.h"
#include "access/twophase.h"
#include "miscadmin.h"
#include "storage/proc.h"
#include "storage/shmem.h"
#include "storage/sinvaladt.h"

#include "shim/guard/multixacts.h"
#include "shim/list.h"

#if PG_VERSION_NUM < 170000
#define multixact_offset_buffers NUM_MULTIXACTOFFSET_BUFFERS
#define multixact_member_buffers NUM_MULTIXACTMEMBER_BUFFERS
#endif

// The layout of multixact.c's private MultiXactStateData. It is only ever read.
typedef struct State {
  MultiXactId next;
  MultiXactOffset next_member;
  bool has_started;
  MultiXactId oldest;
  Oid oldest_database;
  MultiXactOffset oldest_member;
#if PG_VERSION_NUM >= 190000
  MultiXactId id_limits[4];
#else
  bool is_oldest_member_known;
  MultiXactId id_limits[4];
  MultiXactOffset member_limit;
#endif
  MultiXactId slots[FLEXIBLE_ARRAY_MEMBER];
} State;

static Size state_size(void) {
#if PG_VERSION_NUM >= 190000
  // The server raises an error if this is not the size.
  return offsetof(State, slots) + sizeof(MultiXactId) * (2 * MaxBackends + max_prepared_xacts);
#else
  return MultiXactShmemSize() - SimpleLruShmemSize(multixact_offset_buffers, 0) -
         SimpleLruShmemSize(multixact_member_buffers, 0);
#endif
}

static const State* shared_state(void) {
  static const State* state;
  bool found;

  if (state == NULL) state = ShmemInitStruct("Shared MultiXact State", state_size(), &found);
  return state;
}

static void read_members(ShimMembers* members) {
  const State* state = shared_state();

  LWLockAcquire(MultiXactGenLock, LW_SHARED);
  *members = (ShimMembers){.used = (int64)(state->next_member - state->oldest_member),
                           .next = (uint32)state->next_member};
#if PG_VERSION_NUM >= 190000
  members->is_known = state->has_started;
#else
  members->is_known = state->is_oldest_member_known;
  members->capacity = state->member_limit - state->oldest_member;
#endif
  LWLockRelease(MultiXactGenLock);
}

const ShimError* shim_read_members(ShimMembers* members) { SHIM_CATCHING(read_members(members)); }

// Two arrays follow each other: a slot for each backend and then each prepared transaction that
// locks or changes rows, and a slot for each backend that has read a multixact.
#if PG_VERSION_NUM < 170000
#define FIRST_SLOT 1
#define READER_SLOTS (MaxBackends + max_prepared_xacts)
#define BACKEND_IN_SLOT(slot) BackendIdGetProc((slot) + 1)
#else
#define FIRST_SLOT 0
#define READER_SLOTS MaxBackends
#define BACKEND_IN_SLOT(slot) GetPGProcByNumber(slot)
#endif

static void list_keepers(ShimMultixactKeeper** keepers, size_t* count) {
  const int writer_slots = MaxBackends + max_prepared_xacts;
  const Size bytes = sizeof(MultiXactId) * (FIRST_SLOT + writer_slots + READER_SLOTS);
  const volatile MultiXactId* slots = shared_state()->slots + FIRST_SLOT;
  // Early releases of 17 and 18 agree with this layout only on the backends' first slots.
  const bool is_known = state_size() == offsetof(State, slots) + bytes;

  if (state_size() < offsetof(State, slots) + bytes) return;
  for (int i = 0; i < (is_known ? writer_slots + MaxBackends : MaxBackends); i++) {
    const bool only_reads = i >= writer_slots;
    const int slot = only_reads ? i - writer_slots : i;
    const MultiXactId mxid = slots[i];
    const PGPROC* proc;
    ShimMultixactKeeper keeper;

    if (!MultiXactIdIsValid(mxid)) continue;
    proc = slot < MaxBackends ? BACKEND_IN_SLOT(slot) : &PreparedXactProcs[slot - MaxBackends];
    if (proc == NULL) continue;
    keeper = (ShimMultixactKeeper){proc->pid, proc->xid, mxid, only_reads};
    // A slot is cleared without a lock, and may have passed to another process meanwhile.
    pg_read_barrier();
    if (slots[i] == mxid) SHIM_APPEND(*keepers, *count, keeper);
  }
}

const ShimError* shim_list_multixact_keepers(ShimMultixactKeeper** keepers, size_t* count) {
  *count = 0;
  SHIM_CATCHING(list_keepers(keepers, count));
}
