#include "db/guard/uncleaned.h"

#include <algorithm>

#include "core/schema/v4.h"
#include "db/monitor/tables.h"

namespace senzing_tune::db::guard {

namespace {

// A TOAST table is vacuumed as its parent's option says, too.
constexpr const char* kUncleaned = R"(
  SELECT c.oid, age(c.relfrozenxid) AS xid_age, mxid_age(c.relminmxid) AS mxid_age,
         c.relpages * block AS heap_bytes,
         greatest(c.relpages - c.relallvisible, 0) * block AS held_bytes,
         EXISTS (SELECT FROM unnest(c.reloptions || parent.reloptions) AS option
                 WHERE option ~* '^vacuum_index_cleanup=(off|false|no|0)$') AS has_cleanup_off,
         EXISTS (SELECT FROM pg_stat_progress_vacuum
                 WHERE relid = c.oid AND datname = current_database()) AS is_being_vacuumed
  FROM pg_class c LEFT JOIN pg_class parent ON parent.reltoastrelid = c.oid,
       CAST(current_setting('block_size') AS bigint) AS block
  WHERE c.oid IN (SELECT unnest($1::oid[])) AND c.relkind IN ('r', 'm', 't'))";

std::set<core::Oid> senzing_tables(Session& session) {
  std::set<core::Oid> parts;
  for (const monitor::SenzingTable& table : monitor::list_senzing_tables(session)) {
    const auto& targets = core::schema::v4_tables();
    if (std::ranges::find(targets, table.name, &core::schema::TableTarget::name)
            ->sets_index_cleanup)
      parts.insert(table.part);
  }
  return parts;
}

}  // namespace

std::vector<core::guard::Uncleaned> observe_uncleaned(Session& session,
                                                      const core::guard::Cleanup& task) {
  const auto senzing = task.takes_senzing_tables ? senzing_tables(session) : std::set<core::Oid>();
  std::vector<core::Oid> oids(senzing.begin(), senzing.end());
  for (const core::guard::Owed& known : task.known) oids.push_back(known.relation);
  std::vector<core::guard::Uncleaned> relations;
  for (const Row& row : session.query(kUncleaned, oids)) {
    const auto oid = row.get<core::Oid>("oid");
    std::int64_t index_bytes = 0;
    for (const core::Oid index : list_indexes(session, oid))
      index_bytes += session.relation_bytes(index).value_or(0);
    relations.push_back({oid,
                         {row.get<std::int64_t>("xid_age"), row.get<std::int64_t>("mxid_age")},
                         row.get<std::int64_t>("heap_bytes"),
                         row.get<std::int64_t>("held_bytes"),
                         index_bytes,
                         row.get<bool>("has_cleanup_off"),
                         senzing.contains(oid),
                         row.get<bool>("is_being_vacuumed")});
  }
  return relations;
}

std::int64_t held_bytes(Session& session, core::Oid relation) {
  const std::vector<Row> rows = session.query(kUncleaned, std::vector{relation});
  return rows.empty() ? 0 : rows.front().get<std::int64_t>("held_bytes");
}

std::vector<core::Oid> list_indexes(Session& session, core::Oid relation) {
  std::vector<core::Oid> indexes;
  for (const Row& row :
       session.query("SELECT indexrelid FROM pg_index WHERE indrelid = $1::oid", relation))
    indexes.push_back(row.get<core::Oid>("indexrelid"));
  return indexes;
}

}  // namespace senzing_tune::db::guard
