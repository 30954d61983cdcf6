// The rows of the guard's views, with the names of their columns.
#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <string>

#include "core/cell.h"
#include "core/guard/holders.h"
#include "core/guard/log_entry.h"
#include "core/guard/settings.h"
#include "core/text.h"

namespace senzing_tune::core::guard {

struct Status {
  bool is_running = false;
  Mode mode = Mode::kOn;
  std::optional<Timestamp> last_check{};
  Ages ages{};
  Level level = Level::kOk;
  std::optional<Rates> rates{};
  Seconds time_to_stop = kForever;
  std::string oldest_database{};
  std::optional<int> autovacuum_workers_busy{};
  int autovacuum_workers_max = 0;
  std::optional<Timestamp> starved_since{};
  std::int64_t relations_frozen = 0;

  [[nodiscard]] std::optional<double> xids_per_second() const {
    return rates ? std::optional(std::round(rates->xid * 10) / 10) : std::nullopt;
  }
  [[nodiscard]] Columns columns() const {
    return {{"running", is_running},
            {"mode", name_of(mode)},
            {"last_check", last_check},
            {"xid_age", ages.xid},
            {"multixact_age", ages.mxid},
            {"pct_of_wraparound", rounded(percent_of_wraparound(ages.greater()), 2)},
            {"level", name_of(level)},
            {"xids_per_second", xids_per_second()},
            {"time_to_stop", time_to_stop},
            {"oldest_database", oldest_database},
            {"autovacuum_workers_busy", autovacuum_workers_busy},
            {"autovacuum_workers_max", autovacuum_workers_max},
            {"starved_since", starved_since},
            {"relations_frozen", relations_frozen}};
  }
};

// A LogEntry, in the reader's encoding.
struct LogRow {
  Timestamp logged_at{};
  std::string database{};
  std::string sql_relation{};  // empty for what concerns the whole database
  Lane lane = Lane::kSmall;
  Outcome outcome = Outcome::kFailed;
  std::optional<std::int64_t> age_before{};
  std::optional<std::int64_t> age_after{};
  std::optional<Seconds> duration{};
  std::string detail{};
  std::uint64_t freeze_now_call = 0;
  Trouble trouble = Trouble::kNone;
  std::uint32_t xid = 0;

  [[nodiscard]] Columns columns() const {
    return {{"logged_at", logged_at},
            {"database_name", database},
            {"relation", null_if_empty(sql_relation)},
            {"lane", name_of(lane)},
            {"outcome", name_of(outcome)},
            {"age_before", age_before},
            {"age_after", age_after},
            {"duration", duration},
            {"detail", null_if_empty(detail)}};
  }
};

struct VacuumRow {
  RunningVacuum vacuum{};
  std::string database{};
  std::optional<std::string> sql_relation{};
  std::optional<std::int64_t> xid_age{};
  std::optional<double> speed{};
  std::optional<Timestamp> expected_end{};
  std::optional<bool> is_in_time{};
  std::string assist{};
  int helpers = 0;
  Seconds stalled_for{};

  [[nodiscard]] std::string run_by() const {
    if (vacuum.lane) return concat(name_of(*vacuum.lane), " lane");
    return vacuum.is_autovacuum ? "autovacuum" : "user";
  }
  [[nodiscard]] Columns columns() const {
    static constexpr std::array kPhases{
        "initializing",        "scanning heap",   "vacuuming indexes",       "vacuuming heap",
        "cleaning up indexes", "truncating heap", "performing final cleanup"};
    const double share =
        static_cast<double>(vacuum.scanned_bytes) / static_cast<double>(vacuum.total_bytes);
    return {{"pid", vacuum.pid},
            {"database_name", database},
            {"relation", sql_relation},
            {"relid", vacuum.relation},
            {"run_by", run_by()},
            {"phase", kPhases.at(static_cast<std::size_t>(vacuum.phase))},
            {"progress_pct", rounded(100 * share, 1)},
            {"xid_age", xid_age},
            {"bytes_per_second", rounded(speed, 0)},
            {"expected_end", expected_end},
            {"in_time", is_in_time},
            {"assist", null_if_empty(assist)},
            {"helpers", helpers}};
  }
};

struct DatabaseAge {
  std::string name{};
  Ages ages{};
  bool is_valid = true;

  [[nodiscard]] Columns columns() const {
    return {{"database_name", name},
            {"xid_age", ages.xid},
            {"multixact_age", ages.mxid},
            {"pct_of_wraparound", rounded(percent_of_wraparound(ages.greater()), 2)},
            {"is_valid", is_valid}};
  }
};

// Without its size, which the view adds only to the rows that a query keeps.
struct RelationAge {
  Oid oid = 0;
  std::string sql_name{};
  std::string kind{};
  Ages ages{};
  std::optional<std::string> sql_toast_parent{};
  std::optional<int> vacuum_pid{};
  std::optional<std::string> vacuumed_by{};

  [[nodiscard]] Columns columns() const {
    return {{"relation", sql_name},
            {"relid", oid},
            {"relkind", kind},
            {"xid_age", ages.xid},
            {"multixact_age", ages.mxid},
            {"toast_parent", sql_toast_parent},
            {"vacuum_pid", vacuum_pid},
            {"vacuumed_by", vacuumed_by}};
  }
};

inline Columns columns_of(const Holder& holder) {
  return {{"kind", name_of(holder.kind)},     {"name", holder.name}, {"pid", holder.pid},
          {"database_name", holder.database}, {"age", holder.age},   {"since", holder.since},
          {"remedy", remedy_for(holder)}};
}

}  // namespace senzing_tune::core::guard
