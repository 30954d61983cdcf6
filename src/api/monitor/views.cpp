// The functions behind the monitoring views.
#include "core/schema/recognize.h"
#include "db/monitor/indexes.h"
#include "db/monitor/statements.h"
#include "db/monitor/tables.h"
#include "db/schema/observe.h"
#include "pg/call.h"
#include "pg/monitor/observe.h"
#include "pg/session.h"

namespace senzing_tune::api::monitor {

SQL_FUNCTION(waits)(const pg::Call& call) { call.emit_all(pg::monitor::observe_recent_waits()); }

SQL_FUNCTION(io)(const pg::Call& call) { call.emit_all(pg::monitor::observe_io_periods()); }

SQL_FUNCTION(history)(const pg::Call& call) {
  for (const core::monitor::HistoryPoint& point : pg::monitor::observe_history())
    call.emit(columns_of(point));
}

// Release 1.0's view table_health calls this, until ALTER EXTENSION.
SQL_FUNCTION(senzing_tables)(const pg::Call& call) {
  call.emit_all(db::monitor::list_senzing_tables(pg::session()));
}

SQL_FUNCTION(table_health)(const pg::Call& call) {
  call.emit_all(db::monitor::observe_table_health(pg::session()));
}

SQL_FUNCTION(index_health)(const pg::Call& call) {
  for (const auto& schema : senzing_schemas(db::schema::list_schemas(pg::session()))) {
    call.emit_all(db::monitor::observe_index_health(
        pg::session(), db::schema::observe(pg::session(), schema, db::schema::Indexes::kAll)));
  }
}

SQL_FUNCTION(top_statements)(const pg::Call& call) {
  const db::monitor::Statements statements = db::monitor::observe_statements(pg::session());
  if (statements.why_none) pg::notice(*statements.why_none);
  call.emit_all(statements.costliest);
}

SQL_FUNCTION(load_progress)(const pg::Call& call) { call.emit_all(pg::monitor::observe_load()); }

}  // namespace senzing_tune::api::monitor
