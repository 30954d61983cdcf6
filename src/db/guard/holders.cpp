#include "db/guard/holders.h"

#include <algorithm>
#include <iterator>

namespace senzing_tune::db::guard {

namespace {

using core::guard::Holder;
using core::guard::HolderKind;

// A running VACUUM shows an xmin but holds nothing back. A parallel worker shares its leader's
// snapshot, and a slot stands for the process that uses it.
constexpr const char* kSessions = R"(
  SELECT coalesce(nullif(application_name, ''), usename, backend_type) AS name, pid, datname,
         backend_xid, backend_xmin, extract(epoch FROM xact_start) AS since,
         pid = pg_backend_pid() AS is_reader,
         backend_type = 'walsender' AND datid IS NULL AS is_standby
  FROM pg_stat_activity a
  WHERE (backend_xid IS NOT NULL OR backend_xmin IS NOT NULL)
    AND backend_type NOT IN ('parallel worker', 'senzing_tune launcher', 'senzing_tune small lane',
                             'senzing_tune rescue lane', 'senzing_tune cleanup lane', 'senzing_tune helper',
                             'senzing_tune sampler', 'autovacuum launcher')
    AND NOT EXISTS (SELECT FROM pg_stat_progress_vacuum v WHERE v.pid = a.pid)
    AND NOT EXISTS (SELECT FROM pg_replication_slots s WHERE s.active_pid = a.pid
                    AND a.backend_type = 'walsender'))";

constexpr const char* kSessionWithPid = R"(
  SELECT coalesce(nullif(application_name, ''), usename, backend_type) AS name, datname,
         extract(epoch FROM xact_start) AS since
  FROM pg_stat_activity a
  WHERE pid = $1::integer AND pid <> pg_backend_pid()
    AND NOT EXISTS (SELECT FROM pg_stat_progress_vacuum v WHERE v.pid = a.pid))";

constexpr const char* kPreparedTransactions = R"(
  SELECT gid AS name, database AS datname, transaction, owner, extract(epoch FROM prepared) AS since
  FROM pg_prepared_xacts)";

// An invalidated slot still shows its xmin.
constexpr const char* kSlots = R"(
  SELECT slot_name AS name, active_pid, database AS datname,
         CASE WHEN xmin IS NULL OR age(catalog_xmin) > age(xmin) THEN catalog_xmin ELSE xmin END
           AS oldest
  FROM pg_replication_slots WHERE wal_status IS DISTINCT FROM 'lost')";

constexpr const char* kTempTables = R"(
  SELECT format('%I.%I', n.nspname, c.relname) AS name, current_database() AS datname,
         CASE WHEN age(t.relfrozenxid) > age(c.relfrozenxid) THEN t.relfrozenxid
              ELSE c.relfrozenxid END AS oldest,
         mxid_age(c.relminmxid), n.oid = pg_my_temp_schema() AS is_reader, c.relnamespace
  FROM pg_class c
  JOIN pg_namespace n ON n.oid = c.relnamespace
  LEFT JOIN pg_class t ON t.oid = c.reltoastrelid
  WHERE c.relpersistence = 't' AND c.relkind = 'r')";

Holder named(Session& session, const Row& row, HolderKind kind) {
  Holder holder{.kind = kind, .name = session.readable(row.get("name"))};
  if (const core::Cell database = row.nullable("datname"))
    holder.database = session.readable(*database);
  return holder;
}

}  // namespace

std::vector<Holder> list_holders(Session& session) {
  std::vector<Holder> holders;
  for (const Row& row : session.query(kSessions)) {
    const auto xid = row.nullable<std::uint32_t>("backend_xid");
    const HolderKind client = xid ? HolderKind::kTransaction : HolderKind::kSnapshot;
    Holder& holder = holders.emplace_back(
        named(session, row, row.get<bool>("is_standby") ? HolderKind::kStandby : client));
    holder.pid = row.get<int>("pid");
    holder.xid = xid;
    holder.xmin = row.nullable<std::uint32_t>("backend_xmin");
    holder.since = row.timestamp("since");
    holder.is_reader = row.get<bool>("is_reader");
  }
  std::ranges::move(list_prepared_transactions(session), std::back_inserter(holders));
  for (const Row& row : session.query(kSlots)) {
    Holder& slot = holders.emplace_back(named(session, row, HolderKind::kReplicationSlot));
    slot.pid = row.nullable<int>("active_pid");
    slot.xmin = row.nullable<std::uint32_t>("oldest");
  }
  return holders;
}

std::vector<Holder> list_prepared_transactions(Session& session) {
  std::vector<Holder> holders;
  for (const Row& row : session.query(kPreparedTransactions)) {
    Holder& holder = holders.emplace_back(named(session, row, HolderKind::kPreparedTransaction));
    holder.xid = row.get<std::uint32_t>("transaction");
    if (const core::Cell owner = row.nullable("owner")) holder.owner = session.readable(*owner);
    holder.since = row.timestamp("since");
  }
  return holders;
}

std::optional<Holder> find_session(Session& session, int pid) {
  const std::vector<Row> rows = session.query(kSessionWithPid, pid);
  if (rows.empty()) return std::nullopt;
  Holder holder = named(session, rows.front(), HolderKind::kTransaction);
  holder.pid = pid;
  holder.since = rows.front().timestamp("since");
  return holder;
}

std::set<int> list_pids(Session& session) {
  std::set<int> pids;
  for (const Row& row : session.query("SELECT pid FROM pg_stat_activity"))
    pids.insert(row.get<int>("pid"));
  return pids;
}

std::vector<TempTable> list_temp_tables(Session& session) {
  std::vector<TempTable> tables;
  for (const Row& row : session.query(kTempTables)) {
    Holder holder = named(session, row, HolderKind::kTempTable);
    holder.xmin = row.get<std::uint32_t>("oldest");
    holder.is_reader = row.get<bool>("is_reader");
    tables.push_back(
        {std::move(holder), row.get<core::Oid>("relnamespace"), row.get<std::int64_t>("mxid_age")});
  }
  return tables;
}

}  // namespace senzing_tune::db::guard
