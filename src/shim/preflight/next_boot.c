#include "shim/catching.h"

#include <time.h>

#include "access/xlog.h"
#include "catalog/pg_control.h"
#include "common/controldata_utils.h"
#include "miscadmin.h"
#include "pgtime.h"
#include "storage/lwlock.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/varlena.h"

#include "shim/list.h"
#include "shim/preflight/next_boot.h"

static void parse_config_file(ShimConfigEntry** entries, size_t* count, const char* path) {
  ConfigVariable* item = NULL;
  ConfigVariable* last = NULL;

  // Below ERROR, the parser lists each problem among the entries and goes on.
  (void)ParseConfigFile(path, true, NULL, 0, 0, DEBUG2, &item, &last);
  for (; item != NULL; item = item->next) {
    SHIM_APPEND(
        *entries, *count,
        (ShimConfigEntry){item->name, item->value, item->errmsg, item->filename, item->sourceline});
  }
}

const ShimError* shim_parse_config_file(ShimConfigEntry** entries, size_t* count,
                                        const char* path) {
  *count = 0;
  SHIM_CATCHING(parse_config_file(entries, count, path));
}

static bool split_list(bool (*splitter)(char*, char, List**), const char*** names, size_t* count,
                       const char* list) {
  List* split = NIL;
  const ListCell* cell;

  if (!splitter(pstrdup(list), ',', &split)) return false;
  foreach (cell, split) SHIM_APPEND(*names, *count, lfirst(cell));
  return true;
}

const ShimError* shim_split_libraries(const char*** names, size_t* count, const char* list,
                                      bool* is_valid) {
  *count = 0;
  SHIM_CATCHING(*is_valid = split_list(SplitDirectoriesString, names, count, list));
}

const ShimError* shim_split_hosts(const char*** names, size_t* count, const char* list,
                                  bool* is_valid) {
  *count = 0;
  SHIM_CATCHING(*is_valid = split_list(SplitGUCList, names, count, list));
}

static const char* name_log_file(const char* pattern) {
  const pg_time_t now = time(NULL);
  char* name = palloc(MAXPGPATH);

  if (pg_strftime(name, MAXPGPATH, pattern, pg_localtime(&now, log_timezone)) == 0) name[0] = '\0';
  return name;
}

const ShimError* shim_name_log_file(const char* pattern, const char** name) {
  SHIM_CATCHING(*name = name_log_file(pattern));
}

static void read_control_file(ShimControlFile* control) {
  const ControlFileData* data;
  bool is_intact;

  // Without the lock, a checkpoint's write can tear the read.
  LWLockAcquire(ControlFileLock, LW_SHARED);
  data = get_controlfile(DataDir, &is_intact);
  LWLockRelease(ControlFileLock);
  *control = (ShimControlFile){
      .bytes = (const char*)data,
      .size = sizeof *data,
      .max_connections = data->MaxConnections,
      .max_worker_processes = data->max_worker_processes,
      .max_wal_senders = data->max_wal_senders,
      .max_prepared_transactions = data->max_prepared_xacts,
      .max_locks_per_transaction = data->max_locks_per_xact,
      .has_minimal_wal = data->wal_level == WAL_LEVEL_MINIMAL,
      .timeline = Max(data->checkPointCopy.ThisTimeLineID, data->minRecoveryPointTLI),
      .position = Max(data->checkPoint + 1, data->minRecoveryPoint)};
}

const ShimError* shim_read_control_file(ShimControlFile* control) {
  SHIM_CATCHING(read_control_file(control));
}

ShimVersionFile shim_version_file(void) {
  return (ShimVersionFile){"PG_VERSION", PG_MAJORVERSION "\n"};
}

const char* shim_server_program(void) { return my_exec_path; }

const char* shim_swap_hba_file(const char* path) {
  const char* before = HbaFileName;

  HbaFileName = unconstify(char*, path);
  return before;
}

const char* shim_swap_ident_file(const char* path) {
  const char* before = IdentFileName;

  IdentFileName = unconstify(char*, path);
  return before;
}

bool shim_is_true(const char* text) {
  bool value = false;

  return parse_bool(text, &value) && value;
}
