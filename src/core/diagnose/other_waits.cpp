// The meaning of the waits that no rule of their own explains.
#include <array>

#include "core/diagnose/checks.h"

namespace senzing_tune::core::diagnose {

std::optional<WaitMeaning> meaning_of(std::string_view wait) {
  constexpr const char* kFewerThreads =
      "Run fewer loader threads until the throughput stops rising.";
  constexpr const char* kSameRows =
      "Shuffle the input, so that related records do not come at once.";
  constexpr const char* kStorage = "Check the latency of the storage.";
  constexpr const char* kStatements = "Find the statement in pg_stat_statements.";
  // The first that matches the start of "type:event" counts.
  static constexpr auto kMeanings = std::to_array<std::pair<std::string_view, WaitMeaning>>({
      {"lock:advisory", {"the engine's locks on entities", kSameRows}},
      {"lock:transactionid", {"rows that another transaction has changed", kSameRows}},
      {"lock:tuple", {"rows that others wait for too", kSameRows}},
      {"lock:extend", {"their turn to add pages to a table or an index", kStorage}},
      {"lock:relation", {"a lock on a table", "Find its holder with pg_blocking_pids()."}},
      {"io:datafileextend", {"a file to grow", kStorage}},
      {"io:buffile", {"temporary files", kStatements}},
      {"io:slru", {"the status of transactions or multixacts from disk", kStorage}},
      {"lwlock:buffercontent", {"pages that others are changing", kFewerThreads}},
      {"lwlock:lockmanager", {"the table of locks, which partitions strain", kFewerThreads}},
      {"lwlock:multixact", {"the cache of multixacts", kFewerThreads}},
      {"lwlock:subtrans", {"the cache of subtransactions", "End long transactions."}},
      {"lwlock:xact", {"the cache of transactions' status", kFewerThreads}},
      {"lwlock:pg_stat_statements", {"pg_stat_statements", "Raise pg_stat_statements.max."}},
      {"ipc:xactgroupupdate", {"their turn to record a commit", kFewerThreads}},
      {"timeout:pgsleep", {"pg_sleep(), which their client called", kStatements}},
      {"timeout:spindelay", {"a spinlock", kFewerThreads}},
      {"bufferpin:", {"a page that another session has pinned", "Look for an open cursor."}},
  });
  for (const auto& [start, meaning] : kMeanings) {
    if (wait.starts_with(start)) return meaning;
  }
  return std::nullopt;
}

}  // namespace senzing_tune::core::diagnose
