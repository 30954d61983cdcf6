#pragma once

#include "core/forecast/forecast.h"
#include "db/session.h"

namespace senzing_tune::db::forecast {

// Adds the server's limits on vacuums, the relations of that schema's Senzing tables, and the
// database's other large ones.
void add_relations(Session& session, core::Oid schema, core::forecast::Facts& facts);

}  // namespace senzing_tune::db::forecast
