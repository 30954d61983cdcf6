// The status entries of the server's processes. Only the shim's own sources include this.
#pragma once

#include "postgres.h"

#include "pgstat.h"
#include "utils/wait_event.h"

#define SHIM_WAIT_CLASS_MASK 0xFF000000U

#if PG_VERSION_NUM < 160000
#define pgstat_get_local_beentry_by_index pgstat_fetch_stat_local_beentry
#endif

// The entries are numbered from 1, up to pgstat_fetch_stat_numbackends().
static inline const PgBackendStatus* shim_backend(int number) {
  return &pgstat_get_local_beentry_by_index(number)->backendStatus;
}
