// Advisory locks by which the command and the extension take turns in a database.
#pragma once

#include "db/session.h"

namespace senzing_tune::db {

enum class Turn { kToGuard = 1, kToBuildIndexes = 2, kToShowWork = 3 };

// It lasts until the session ends.
bool try_to_take(Session& session, Turn turn);
// For one that any number may hold.
void show(Session& session, Turn turn, bool is_held);

// The sessions of the command's guards that hold kToShowWork and have just been heard from. The
// locks are read only if there is such a session.
inline constexpr const char* kGuardsAtWork = R"(
  SELECT pid, datid, datname, usename FROM pg_stat_activity
  WHERE CASE WHEN application_name = 'senzing-tune guard' AND pid <> pg_backend_pid()
                  AND coalesce(state_change > clock_timestamp() - interval '15 s', true)
             THEN pid IN (SELECT pid FROM pg_locks WHERE locktype = 'advisory'
                                                     AND (classid, objid, objsubid) = (1398035029, 3, 2)) END)";

}  // namespace senzing_tune::db
