#include "shim/catching.h"

#include <unistd.h>

#include "access/xlog.h"
#include "access/xlog_internal.h"
#include "catalog/pg_tablespace.h"
#include "commands/tablespace.h"
#include "miscadmin.h"
#include "postmaster/bgwriter.h"
#include "storage/fd.h"

#include "shim/disk.h"
#include "shim/list.h"

#if PG_VERSION_NUM < 190000
#define CHECKPOINT_FAST CHECKPOINT_IMMEDIATE
#endif

const ShimError* shim_read_wal(ShimWal* wal) {
  SHIM_CATCHING({
    if (RecoveryInProgress())
      ereport(ERROR, errcode(ERRCODE_READ_ONLY_SQL_TRANSACTION),
              errmsg("cannot write WAL during recovery"));
    wal->position = GetXLogInsertRecPtr();
    wal->timeline = GetWALInsertionTimeLine();
    wal->segment_bytes = wal_segment_size;
    wal->buffer_bytes = (int64_t)XLOGbuffers * XLOG_BLCKSZ;
  });
}

// The shared position is under a spinlock, which the interrupted code may hold.
uint64_t shim_own_wal_position(void) { return *(volatile XLogRecPtr*)&ProcLastRecPtr; }

bool shim_wal_segment_exists(uint32_t timeline, uint64_t segment) {
  char path[MAXPGPATH];

  XLogFilePath(path, timeline, segment, wal_segment_size);
  return access(path, F_OK) == 0;
}

const ShimError* shim_request_checkpoint(void) {
  SHIM_CATCHING(RequestCheckpoint(CHECKPOINT_FAST | CHECKPOINT_FORCE));
}

static const char* tablespace_folder(Oid tablespace) {
  if (tablespace == DEFAULTTABLESPACE_OID) return "base";
  return tablespace == GLOBALTABLESPACE_OID ? "global" : psprintf("pg_tblspc/%u", tablespace);
}

const ShimError* shim_tablespace_folder(uint32_t tablespace, const char** folder) {
  SHIM_CATCHING(*folder = tablespace_folder(tablespace != 0 ? tablespace : MyDatabaseTableSpace));
}

static void list_temporary_tablespaces(uint32_t** tablespaces, size_t* count) {
  Oid found[64];
  int found_count;

  PrepareTempTablespaces();
  found_count = GetTempTablespaces(found, lengthof(found));
  for (int i = 0; i < found_count; i++) SHIM_APPEND(*tablespaces, *count, found[i]);
  if (found_count == 0) SHIM_APPEND(*tablespaces, *count, InvalidOid);
}

const ShimError* shim_list_temporary_tablespaces(uint32_t** tablespaces, size_t* count) {
  *count = 0;
  SHIM_CATCHING(list_temporary_tablespaces(tablespaces, count));
}
