// What the server's next start will read. The results last until the transaction ends.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "shim/error.h"

#ifdef __cplusplus
extern "C" {
#endif

// A setting, or else what is wrong at this place.
typedef struct ShimConfigEntry {
  const char* name;
  const char* value;
  const char* error;
  const char* file;  // NULL if the first file cannot be opened
  int line;
} ShimConfigEntry;

// Reads the file at that absolute path and those that it includes. Applies nothing.
SHIM_FALLIBLE shim_parse_config_file(ShimConfigEntry** entries, size_t* count, const char* path);
// As the server splits shared_preload_libraries. A malformed list gives no names.
SHIM_FALLIBLE shim_split_libraries(const char*** names, size_t* count, const char* list,
                                   bool* is_valid);
// The same for listen_addresses.
SHIM_FALLIBLE shim_split_hosts(const char*** names, size_t* count, const char* list,
                               bool* is_valid);
// What a value of log_filename comes to at this moment.
SHIM_FALLIBLE shim_name_log_file(const char* pattern, const char** name);

typedef struct ShimControlFile {
  const char* bytes;
  size_t size;
  // On a standby, the primary's values.
  int max_connections;
  int max_worker_processes;
  int max_wal_senders;
  int max_prepared_transactions;
  int max_locks_per_transaction;
  bool has_minimal_wal;
  // A recovery must follow this timeline at least up to this position.
  uint32_t timeline;
  uint64_t position;
} ShimControlFile;

SHIM_FALLIBLE shim_read_control_file(ShimControlFile* control);

// The file that marks a data directory as this major version's.
typedef struct ShimVersionFile {
  const char* name;
  const char* text;
} ShimVersionFile;

ShimVersionFile shim_version_file(void);

const char* shim_server_program(void);
// Points pg_hba_file_rules at another file, in this process alone. Returns the path to put back.
const char* shim_swap_hba_file(const char* path);
// The same for pg_ident_file_mappings.
const char* shim_swap_ident_file(const char* path);

// Whether the text is one of the server's words for true.
bool shim_is_true(const char* text);

#ifdef __cplusplus
}
#endif
