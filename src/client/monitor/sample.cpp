#include <algorithm>
#include <map>

#include "client/guard/cluster.h"
#include "client/monitor/sample.h"
#include "core/guard/burn_rate.h"
#include "db/monitor/tables.h"

namespace senzing_tune::client::monitor {

namespace {

constexpr core::Seconds kBetweenLooks{0.1};

// A client that has been idle for over a second is only a connection in a pool.
constexpr const char* kWaits = R"(
  SELECT coalesce(wait_event_type, 'CPU') AS type, coalesce(wait_event, 'CPU') AS event, count(*) AS backends
  FROM pg_stat_activity
  WHERE backend_type = 'client backend' AND application_name NOT LIKE 'senzing-tune%'
    AND (state <> 'idle' OR state_change > clock_timestamp() - interval '1 s')
  GROUP BY 1, 2)";

core::monitor::IoCounters read_io(Connection& connection) {
  const db::Row row = connection
                          .query(
                              "SELECT sum(blks_hit) AS hit, sum(blks_read) AS read, "
                              "sum(blk_read_time) AS ms FROM pg_stat_database")
                          .at(0);
  core::monitor::IoCounters io{row.get<double>("hit"), row.get<double>("read"),
                               row.get<double>("ms")};
  try {
    const db::Row wal =
        connection
            .query(
                "SELECT wal_bytes, coalesce((to_jsonb(wal) ->> 'wal_fpi_bytes')::numeric, "
                "wal_fpi * current_setting('block_size')::numeric) AS images FROM pg_stat_wal AS "
                "wal")
            .at(0);
    io.wal_position = io.wal_bytes = wal.get<double>("wal_bytes");
    io.full_page_bytes = wal.get<double>("images");
  } catch (const core::Error&) {
    // A service that has replaced the WAL may refuse this.
    if (connection.is_lost() || is_interrupted()) throw;
  }
  return io;
}

std::vector<core::monitor::WaitRow> sample_waits(Connection& connection, core::Seconds time,
                                                 const std::function<void()>& each_second) {
  std::map<std::pair<std::string, std::string>, std::int64_t> counts;
  double looks = 0;
  double total = 0;
  for (const core::Instant until = now() + time; now() < until; sleep_for(kBetweenLooks), ++looks) {
    if (static_cast<int>(looks) % 10 == 0) each_second();
    for (const db::Row& row : connection.query(kWaits)) {
      counts[{row.get("type"), row.get("event")}] += row.get<std::int64_t>("backends");
      total += row.get<double>("backends");
    }
  }
  std::vector<core::monitor::WaitRow> waits;
  for (const auto& [wait, count] : counts) {
    const auto backends = static_cast<double>(count);
    waits.push_back({wait.first, wait.second, backends / looks, 100 * backends / total, count});
  }
  std::ranges::stable_sort(waits, std::greater{}, &core::monitor::WaitRow::samples);
  return waits;
}

Sample look(Connection& connection) {
  const auto loads = db::monitor::read_loads(connection);
  Sample sample{};
  sample.cluster =
      guard::observe_cluster(connection, {.assists = false, .reaches_autovacuum = false});
  for (auto [load, tablespace] : loads) {
    load.reading.at = sample.cluster.now;
    load.reading.next_xid = sample.cluster.horizons.next.xid;
    sample.loads.push_back(load);
  }
  return sample;
}

}  // namespace

Sample take_sample(Connection& connection, core::Seconds time,
                   const std::function<void()>& each_second) {
  const Sample first = look(connection);
  const core::monitor::IoCounters io_before = read_io(connection);
  const std::vector<core::monitor::WaitRow> waits = sample_waits(connection, time, each_second);
  const std::optional<core::monitor::IoCounters> io = read_io(connection).since(io_before);
  Sample sample = look(connection);

  sample.tables = db::monitor::observe_table_health(connection);
  sample.waits = waits;
  if (io)
    sample.io = figures_of(*io, sample.cluster.now - first.cluster.now, /*reads_are_timed=*/true);
  core::guard::BurnRate burn_rate;
  burn_rate.add(first.cluster);
  burn_rate.add(sample.cluster);
  sample.rates = burn_rate.rates();
  for (core::monitor::LoadProgress& load : sample.loads) {
    for (const core::monitor::LoadProgress& before : first.loads) {
      if (before.reading.schema == load.reading.schema && before.reading.rows <= load.reading.rows)
        load.rates = load.lately = rates_between(before.reading, load.reading);
    }
  }
  return sample;
}

}  // namespace senzing_tune::client::monitor
