// The rows of the monitoring views, with the names of their columns. What could not be measured is
// unset.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/cell.h"
#include "core/monitor/history.h"
#include "core/monitor/load.h"
#include "core/monitor/volumes.h"

namespace senzing_tune::core::monitor {

struct WaitRow {
  std::string type{};
  std::string event{};
  double backends = 0;  // on average
  double pct = 0;
  std::int64_t samples = 0;

  [[nodiscard]] Columns columns() const {
    return {{"wait_event_type", type},
            {"wait_event", event},
            {"average_backends", rounded(backends, 2)},
            {"pct", rounded(pct, 1)},
            {"samples", samples}};
  }
};

struct IoRow {
  std::string period{};
  IoFigures io{};

  [[nodiscard]] Columns columns() const {
    return {{"period", period},
            {"hit_pct", rounded(io.hit_pct, 2)},
            {"reads_per_second", rounded(io.reads_per_second, 1)},
            {"ms_per_read", rounded(io.ms_per_read, 4)},
            {"wal_bytes_per_second", rounded(io.wal_bytes_per_second, 0)},
            {"full_page_image_pct", rounded(io.full_page_image_pct, 1)},
            {"checkpointer_write_pct", rounded(io.checkpointer_write_pct, 1)},
            {"bgwriter_write_pct", rounded(io.bgwriter_write_pct, 1)},
            {"backend_write_pct", rounded(io.backend_write_pct, 1)},
            {"prefetched_per_second", rounded(io.prefetched_per_second, 1)}};
  }
};

inline Columns columns_of(const HistoryPoint& point) {
  const auto on = [&point](WaitClass wait_class) {
    return rounded(point.average(point.backends.at(static_cast<std::size_t>(wait_class))), 2);
  };
  return {{"sampled_at", point.ended_at},
          {"span", point.span},
          {"xid_age", point.ages.xid},
          {"multixact_age", point.ages.mxid},
          {"xids_per_second", rounded(ratio(point.xids, point.span.count()), 1)},
          {"autovacuum_workers_busy", rounded(point.average(point.autovacuum_workers), 2)},
          {"autovacuum_workers_max", point.autovacuum_workers_max},
          {"wal_bytes_per_second", rounded(ratio(point.wal_bytes, point.span.count()), 0)},
          {"relations_frozen", point.relations_frozen},
          {"on_cpu", on(WaitClass::kCpu)},
          {"on_io", on(WaitClass::kIo)},
          {"on_locks", on(WaitClass::kLock)},
          {"on_lwlocks", on(WaitClass::kLwLock)},
          {"on_client", on(WaitClass::kClient)},
          {"on_other", on(WaitClass::kOther)},
          {"records_per_second", rounded(ratio(point.records, point.span.count()), 1)},
          {"size_bytes", point.size_bytes},
          {"vacuums", rounded(point.average(point.vacuums), 2)},
          {"vacuums_assisted", rounded(point.average(point.vacuums_assisted), 2)},
          {"after_restart", point.is_after_restart},
          {"misses_per_record", rounded(point.costs.misses_per_record(), 1)},
          {"read_ms_per_record", rounded(point.costs.read_ms_per_record(), 3)}};
}

// A Senzing table, with its partitions summed.
struct TableHealth {
  Oid schema = 0;
  std::string schema_name{};
  std::string name{};
  std::string sql_name{};
  std::string autovacuum_class{};
  std::int64_t size_bytes = 0;
  std::int64_t heap_bytes = 0;
  int fillfactor = 100;
  std::string index_cleanup{};
  // A standby counts no rows.
  std::optional<std::int64_t> live_rows{};
  std::optional<std::int64_t> dead_rows{};
  std::optional<std::int64_t> inserts{};
  std::optional<std::int64_t> updates{};
  std::optional<std::int64_t> deletes{};
  std::int64_t inserts_since_vacuum = 0;
  std::optional<double> dead_pct{};
  std::optional<double> hot_pct{};
  std::optional<double> newpage_pct{};
  std::optional<double> all_visible_pct{};
  std::int64_t xid_age = 0;
  std::optional<double> cache_miss_pct{};
  std::optional<Timestamp> last_vacuum{};
  std::optional<int> vacuum_pid{};
  std::optional<std::string> vacuum_phase{};
  std::optional<double> vacuum_progress_pct{};
  std::int64_t parts = 1;

  [[nodiscard]] Columns columns() const {
    return {{"schema_name", schema_name},
            {"table_name", name},
            {"relation", sql_name},
            {"class", autovacuum_class},
            {"size_bytes", size_bytes},
            {"heap_bytes", heap_bytes},
            {"fillfactor", fillfactor},
            {"index_cleanup", index_cleanup},
            {"live_rows", live_rows},
            {"dead_rows", dead_rows},
            {"dead_pct", rounded(dead_pct, 1)},
            {"inserts", inserts},
            {"updates", updates},
            {"deletes", deletes},
            {"hot_pct", rounded(hot_pct, 1)},
            {"newpage_pct", rounded(newpage_pct, 1)},
            {"all_visible_pct", rounded(all_visible_pct, 1)},
            {"xid_age", xid_age},
            {"cache_miss_pct", rounded(cache_miss_pct, 1)},
            {"last_vacuum", last_vacuum},
            {"vacuum_pid", vacuum_pid},
            {"vacuum_phase", vacuum_phase},
            {"vacuum_progress_pct", rounded(vacuum_progress_pct, 1)}};
  }
};

struct Statement {
  std::optional<std::int64_t> id{};
  std::string query{};
  std::int64_t calls = 0;
  double total_ms = 0;
  std::optional<double> time_pct{};
  double rows = 0;
  double blocks_read = 0;
  double wal_bytes = 0;

  [[nodiscard]] Columns columns() const {
    const auto per_call = [this](double total) { return ratio(total, static_cast<double>(calls)); };
    return {{"queryid", id},
            {"query", query},
            {"calls", calls},
            {"total_time", Seconds(total_ms / 1000)},
            {"time_pct", rounded(time_pct, 1)},
            {"ms_per_call", rounded(per_call(total_ms), 3)},
            {"rows_per_call", rounded(per_call(rows), 2)},
            {"misses_per_call", rounded(per_call(blocks_read), 2)},
            {"wal_bytes_per_call", rounded(per_call(wal_bytes), 0)}};
  }
};

struct LoadProgress {
  std::string schema_name{};
  LoadReading reading{};
  std::optional<Disk> disk{};  // under its largest table
  std::optional<std::int64_t> records_loaded{};
  LoadRates rates{};
  LoadRates trend{};
  std::optional<Pace> pace{};
  LoadRates lately{};
  std::vector<Filling> volumes{};  // all that the server writes, as the guard has measured them

  [[nodiscard]] std::optional<std::int64_t> disk_free_bytes() const {
    return disk ? std::optional(disk->free_bytes) : std::nullopt;
  }
  [[nodiscard]] std::vector<Filling> volumes_at(double bytes_per_second) const {
    return disk ? with_growth(volumes, *disk, bytes_per_second) : volumes;
  }
  [[nodiscard]] Seconds time_to_disk_full() const {
    const auto first = first_to_fill(volumes_at(rates.bytes_per_second.value_or(0)));
    return first ? first->time_to_full() : kForever;
  }
  [[nodiscard]] Columns columns() const {
    return {{"schema_name", schema_name},
            {"records_loaded", records_loaded},
            {"size_bytes", reading.bytes},
            {"disk_free_bytes", disk_free_bytes()},
            {"redo_queue_rows", reading.redo_rows},
            {"measured_over", rates.span},
            {"records_per_second", rounded(rates.records_per_second, 1)},
            {"xids_per_record", rounded(rates.xids_per_record, 2)},
            {"bytes_per_record", rounded(rates.bytes_per_record, 0)},
            {"redo_rows_per_second", rounded(rates.redo_rows_per_second, 2)},
            {"time_to_disk_full", time_to_disk_full()},
            {"bytes_per_second", rounded(rates.bytes_per_second, 0)},
            {"misses_per_record", rounded(rates.costs.misses_per_record(), 1)},
            {"read_ms_per_record", rounded(rates.costs.read_ms_per_record(), 3)}};
  }
};

}  // namespace senzing_tune::core::monitor
