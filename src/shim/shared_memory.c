#include "shim/catching.h"

#include "miscadmin.h"
#include "storage/ipc.h"
#include "storage/lwlock.h"
#include "storage/shmem.h"

#include "shim/role.h"
#include "shim/shared_memory.h"

static ShimSharedArea* areas = NULL;
static shmem_request_hook_type next_request_hook = NULL;
static shmem_startup_hook_type next_startup_hook = NULL;

static void request_areas(void) {
  if (next_request_hook != NULL) next_request_hook();
  for (const ShimSharedArea* area = areas; area != NULL; area = area->next) {
    RequestAddinShmemSpace(area->size);
    RequestNamedLWLockTranche(area->name, 1);
  }
}

static void create_areas(void) {
  if (next_startup_hook != NULL) next_startup_hook();
  LWLockAcquire(AddinShmemInitLock, LW_EXCLUSIVE);
  for (ShimSharedArea* area = areas; area != NULL; area = area->next) {
    bool found;

    area->memory = ShmemInitStruct(area->name, area->size, &found);
    area->lock = &GetNamedLWLockTranche(area->name)->lock;
    if (!found) area->initialize(area->memory);
  }
  LWLockRelease(AddinShmemInitLock);
}

void shim_request_shared_area(ShimSharedArea* area) {
  if (areas == NULL && shim_role.is_preloaded) {
    next_request_hook = shmem_request_hook;
    shmem_request_hook = request_areas;
    next_startup_hook = shmem_startup_hook;
    shmem_startup_hook = create_areas;
  }
  area->next = areas;
  areas = area;
}

ShimSharedArea* shim_shared_areas(void) { return areas; }

const ShimError* shim_lock_shared_area(const ShimSharedArea* area, bool exclusive) {
  SHIM_CATCHING(LWLockAcquire(area->lock, exclusive ? LW_EXCLUSIVE : LW_SHARED));
}

void shim_unlock_shared_area(const ShimSharedArea* area) { LWLockRelease(area->lock); }
