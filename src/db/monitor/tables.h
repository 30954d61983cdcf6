// The Senzing tables, from the catalogs and statistics alone: no row is read and no table locked.
#pragma once

#include <string>
#include <vector>

#include "core/monitor/rows.h"
#include "db/session.h"

namespace senzing_tune::db::monitor {

// A tuned table, or one of its partitions.
struct SenzingTable {
  std::string schema_name;
  std::string name;
  std::string sql_name;
  std::string autovacuum_class;
  core::Oid part = 0;
  core::Oid root = 0;
  core::Oid schema = 0;

  [[nodiscard]] core::Columns columns() const {
    return {{"schema_name", schema_name},
            {"table_name", name},
            {"relation", sql_name},
            {"class", autovacuum_class},
            {"part", part}};
  }
};

std::vector<SenzingTable> list_senzing_tables(Session& session);

// By schema, largest first.
std::vector<core::monitor::TableHealth> observe_table_health(Session& session);

// By name, a reading of each schema without its database, time, XID and rates, and the tablespace
// of its largest table. It reads only sizes and a few counters, so its snapshot is brief. The
// counters are those of this moment, whatever the transaction has seen before.
std::vector<std::pair<core::monitor::LoadProgress, core::Oid>> read_loads(Session& session);

}  // namespace senzing_tune::db::monitor
