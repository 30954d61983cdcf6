#include "core/settings/stock_server.h"

#include "core/parse.h"

namespace senzing_tune::core::settings {

namespace {

struct StockSetting {
  const char* name;
  const char* value;
  const char* unit = "";
  int since = kOldestMajor;
  const char* choices = "";
};

// A value is given only where the profile's own depends on it.
constexpr StockSetting kStockSettings[] = {
    {"autovacuum_max_workers", "3"},
    {"autovacuum_vacuum_cost_delay", "2ms", "ms"},
    {"autovacuum_vacuum_cost_limit", "-1"},
    {"autovacuum_work_mem", "", "kB"},
    {"autovacuum_worker_slots", "16", "", 18},
    {"checkpoint_flush_after", "", "8kB"},
    {"checkpoint_timeout", "", "s"},
    {"default_toast_compression", "", "", kOldestMajor, "pglz lz4"},
    {"effective_cache_size", "", "8kB"},
    {"idle_in_transaction_session_timeout", "", "ms"},
    {"io_max_workers", "", "", 19},
    {"io_workers", "", "", 18},
    {"log_autovacuum_min_duration", "", "ms"},
    {"maintenance_work_mem", "", "kB"},
    {"max_connections", "100"},
    {"max_wal_senders", "10"},
    {"max_wal_size", "", "MB"},
    {"max_worker_processes", "8"},
    {"min_wal_size", "", "MB"},
    {"shared_buffers", "", "8kB"},
    {"superuser_reserved_connections", "3"},
    {"synchronous_commit", "on", "", kOldestMajor, "local remote_write remote_apply on off"},
    {"track_activity_query_size", "", "B"},
    {"vacuum_buffer_usage_limit", "", "kB", 16},
    {"wal_buffers", "", "8kB"},
    {"wal_compression", "", "", kOldestMajor, "pglz lz4 on off"},
    {"wal_level", "replica", "", kOldestMajor, "minimal replica logical"},
    {"wal_segment_size", "16MB", "B"},
    {"wal_writer_flush_after", "", "8kB"},
    {"work_mem", "4MB", "kB"}};

constexpr std::string_view kWithoutUnit =
    "autovacuum_freeze_max_age autovacuum_vacuum_scale_factor autovacuum_vacuum_threshold "
    "commit_delay commit_siblings cpu_tuple_cost effective_io_concurrency "
    "enable_partitionwise_aggregate enable_partitionwise_join fsync full_page_writes jit "
    "log_checkpoints maintenance_io_concurrency max_parallel_maintenance_workers "
    "max_parallel_workers max_parallel_workers_per_gather random_page_cost tcp_keepalives_count "
    "tcp_keepalives_idle tcp_keepalives_interval track_io_timing vacuum_failsafe_age wal_init_zero "
    "wal_recycle";

constexpr std::string_view kNeedingRestart =
    "autovacuum_freeze_max_age max_connections max_wal_senders max_worker_processes shared_buffers "
    "track_activity_query_size wal_buffers wal_level";

}  // namespace

ServerFacts stock_server(int major) {
  ServerFacts server{.checksums = major >= 18};
  for (const StockSetting& each : kStockSettings) {
    if (major >= each.since)
      server.settings[each.name] = {each.value, each.value, std::nullopt, each.unit,
                                    split(each.choices, " ")};
  }
  for (const std::string& name : split(kWithoutUnit, " ")) server.settings[name] = {};
  for (const std::string& name : split(kNeedingRestart, " "))
    server.settings.at(name).needs_restart = true;
  if (server.settings.contains("io_max_workers")) server.settings.erase("io_workers");
  server.settings.at("autovacuum_max_workers").needs_restart = major < 18;
  return server;
}

}  // namespace senzing_tune::core::settings
