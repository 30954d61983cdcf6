// forecast().
#include "core/settings/request.h"
#include "db/diagnose/server.h"
#include "pg/call.h"
#include "pg/forecast/observe.h"
#include "pg/monitor/observe.h"
#include "pg/session.h"

namespace senzing_tune::api::forecast {

SQL_FUNCTION(forecast)(const pg::Call& call) {
  const auto records = core::settings::parse_records(call.optional<std::int64_t>("records"));
  db::diagnose::refresh_statistics(pg::session());
  const auto facts = pg::forecast::observe(pg::monitor::observe_load(), records);
  call.emit(core::forecast::forecast(facts).columns());
}

}  // namespace senzing_tune::api::forecast
