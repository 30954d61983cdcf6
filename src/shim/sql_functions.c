// The SQL-callable symbols. Each has its SQL_FUNCTION in src/api and its SQL in src/extension.
#include "shim/invoke.h"

EXPORT_MODULE_MAGIC;

EXPORT_FOR_EVERY_VERSION(admit_saved_state);

EXPORT_SQL_FUNCTION(apply_autovacuum_classes);
EXPORT_SQL_FUNCTION(apply_covering_index);
EXPORT_SQL_FUNCTION(apply_fillfactors);
EXPORT_SQL_FUNCTION(apply_settings);
EXPORT_SQL_FUNCTION(apply_v4_schema);
EXPORT_SQL_FUNCTION(assists);
EXPORT_SQL_FUNCTION(cancel_job);
EXPORT_SQL_FUNCTION(clear_crashes);
EXPORT_SQL_FUNCTION(database_ages);
EXPORT_SQL_FUNCTION(diagnose);
EXPORT_SQL_FUNCTION(finish_load);
EXPORT_SQL_FUNCTION(forecast);
EXPORT_SQL_FUNCTION(freeze_now);
EXPORT_SQL_FUNCTION(guard_log);
EXPORT_SQL_FUNCTION(guard_status);
EXPORT_SQL_FUNCTION(heap_bytes);
EXPORT_SQL_FUNCTION(history);
EXPORT_SQL_FUNCTION(holdup);
EXPORT_SQL_FUNCTION(index_health);
EXPORT_SQL_FUNCTION(io);
EXPORT_SQL_FUNCTION(is_preloaded);
EXPORT_SQL_FUNCTION(is_started);
EXPORT_SQL_FUNCTION(jobs);
EXPORT_SQL_FUNCTION(load_progress);
EXPORT_SQL_FUNCTION(member_space);
EXPORT_SQL_FUNCTION(preflight);
EXPORT_SQL_FUNCTION(prepare_load);
EXPORT_SQL_FUNCTION(rebuild_id_indexes);
EXPORT_SQL_FUNCTION(recommend_settings);
EXPORT_SQL_FUNCTION(relation_ages);
EXPORT_SQL_FUNCTION(report);
EXPORT_SQL_FUNCTION(revert_settings);
EXPORT_SQL_FUNCTION(revert_v4_schema);
EXPORT_SQL_FUNCTION(senzing_tables);
EXPORT_SQL_FUNCTION(start_guard);
EXPORT_SQL_FUNCTION(stop_guard);
EXPORT_SQL_FUNCTION(swap_covering_index);
EXPORT_SQL_FUNCTION(table_health);
EXPORT_SQL_FUNCTION(top_statements);
EXPORT_SQL_FUNCTION(vacuums);
EXPORT_SQL_FUNCTION(waits);
EXPORT_SQL_FUNCTION(xmin_holders);
