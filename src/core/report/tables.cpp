#include "core/report/tables.h"

#include <algorithm>

#include "core/text.h"

namespace senzing_tune::core::report {

namespace {

using enum Format;

template <typename Value>
Cell in_seconds(const Value& value) {
  return to_cell(value);
}
Cell in_seconds(Seconds duration) { return to_cell(duration.count()); }
Cell in_seconds(Timestamp time) { return in_seconds(Seconds(time.time_since_epoch())); }
template <typename Value>
Cell in_seconds(const std::optional<Value>& value) {
  return value ? in_seconds(*value) : std::nullopt;
}

struct Field {
  template <typename Value>
  Field(const char* heading, const Value& value, Format format = kText)
      : column{heading, format}, cell(in_seconds(value)) {}

  Column column;
  Cell cell;
};

using Fields = std::vector<Field>;

template <typename Row, typename FieldsOf>
Table filled(Table table, const std::vector<Row>& rows, std::size_t limit,
             const FieldsOf& fields_of) {
  table.has_more_rows = rows.size() > limit;
  for (std::size_t at = 0; at < std::min(rows.size(), limit); ++at) {
    std::vector<Cell>& cells = table.rows.emplace_back();
    for (const Field& field : fields_of(rows[at])) {
      if (at == 0) table.columns.push_back(field.column);
      cells.push_back(field.cell);
    }
  }
  return table;
}

}  // namespace

Table senzing_tables(const std::vector<monitor::TableHealth>& tables) {
  return filled({"Senzing tables", "This database has no Senzing schema."}, tables, 200,
                [](const monitor::TableHealth& table) {
                  Cell vacuum = table.vacuum_phase;
                  if (vacuum && table.vacuum_progress_pct)
                    *vacuum += concat(", ", fixed(*table.vacuum_progress_pct, 1), "%");
                  return Fields{{"table", table.sql_name, kName},
                                {"class", table.autovacuum_class},
                                {"size", table.size_bytes, kBytes},
                                {"live rows", table.live_rows, kCount},
                                {"dead", table.dead_pct, kPercent},
                                {"fill factor", table.fillfactor, kCount},
                                {"HOT updates", table.hot_pct, kPercent},
                                {"new-page updates", table.newpage_pct, kPercent},
                                {"all visible", table.all_visible_pct, kPercent},
                                {"cache misses", table.cache_miss_pct, kPercent},
                                {"XID age", table.xid_age, kCount},
                                {"vacuum", vacuum}};
                });
}

Table load_progress(const std::vector<monitor::LoadProgress>& loads) {
  return filled({"Load progress"}, loads, 20, [](const monitor::LoadProgress& load) {
    return Fields{{"schema", load.schema_name, kName},
                  {"records", load.records_loaded, kCount},
                  {"size", load.reading.bytes, kBytes},
                  {"redo queue", load.reading.redo_rows, kCount},
                  {"records a second", load.rates.records_per_second, kDecimal},
                  {"XIDs per record", load.rates.xids_per_record, kDecimal},
                  {"misses per record", load.rates.costs.misses_per_record(), kDecimal},
                  {"ms of reads per record", load.rates.costs.read_ms_per_record(), kDecimal},
                  {"size per record", load.rates.bytes_per_record, kBytes},
                  {"growth a second", load.rates.bytes_per_second, kBytes},
                  {"measured over", load.rates.span, kDuration},
                  {"disk free", load.disk_free_bytes(), kBytes},
                  {"disk full in", load.time_to_disk_full(), kDuration}};
  });
}

Table vacuums(const std::vector<guard::VacuumRow>& rows, Timestamp now) {
  return filled({"Running vacuums"}, rows, 20, [now](const guard::VacuumRow& row) {
    const auto scanned = static_cast<double>(row.vacuum.scanned_bytes);
    return Fields{
        {"relation", row.sql_relation, kName},
        {"database", row.database, kName},
        {"run by", row.run_by()},
        {"scanned", monitor::ratio(100 * scanned, static_cast<double>(row.vacuum.total_bytes)),
         kPercent},
        {"a second", row.speed, kBytes},
        {"ends in",
         row.expected_end ? std::optional(std::max<Seconds>(*row.expected_end - now, {}))
                          : std::nullopt,
         kDuration},
        {"in time", row.is_in_time ? Cell(*row.is_in_time ? "yes" : "no") : std::nullopt},
        {"assist", null_if_empty(row.assist)}};
  });
}

Table statements(const std::vector<monitor::Statement>& rows, const std::string& if_none) {
  return filled({"Costliest statements", if_none}, rows, 5, [](const monitor::Statement& row) {
    const auto calls = static_cast<double>(row.calls);
    return Fields{{"statement", row.query, kName},
                  {"share of the time", row.time_pct, kPercent},
                  {"calls", row.calls, kCount},
                  {"ms per call", monitor::ratio(row.total_ms, calls), kDecimal},
                  {"misses per call", monitor::ratio(row.blocks_read, calls), kDecimal}};
  });
}

Table waits(const std::vector<monitor::WaitRow>& rows) {
  return filled({"Recent waits", "No client has been at work."}, rows, 12,
                [](const monitor::WaitRow& wait) {
                  return Fields{{"type", wait.type},
                                {"event", wait.event},
                                {"average backends", wait.backends, kDecimal},
                                {"share", wait.pct, kPercent}};
                });
}

Table io(const std::vector<monitor::IoRow>& rows) {
  return filled({"I/O"}, rows, 2, [](const monitor::IoRow& row) {
    std::string period = row.period;
    std::ranges::replace(period, '_', ' ');
    return Fields{{"period", period},
                  {"cache hits", row.io.hit_pct, kPercent},
                  {"reads a second", row.io.reads_per_second, kCount},
                  {"prefetched a second", row.io.prefetched_per_second, kCount},
                  {"ms per read", row.io.ms_per_read, kDecimal},
                  {"WAL a second", row.io.wal_bytes_per_second, kBytes},
                  {"full-page images", row.io.full_page_image_pct, kPercent},
                  {"written by checkpointer", row.io.checkpointer_write_pct, kPercent},
                  {"by bgwriter", row.io.bgwriter_write_pct, kPercent},
                  {"by backends", row.io.backend_write_pct, kPercent}};
  });
}

Table holders(std::vector<guard::Holder> all, Timestamp now) {
  // Every writer holds the horizon briefly, and must not be listed with the way to end it.
  std::erase_if(all, [now](const guard::Holder& holder) {
    return holder.age < 1'000'000 && now - holder.since.value_or(now) <= std::chrono::minutes(5);
  });
  return filled({"What holds the horizon", "Nothing that is a million XIDs or 5 minutes old."}, all,
                10, [](const guard::Holder& holder) {
                  return Fields{
                      {"kind", name_of(holder.kind)},       {"name", holder.name},
                      {"database", holder.database, kName}, {"age", holder.age, kCount},
                      {"since", holder.since, kTime},       {"remedy", remedy_for(holder), kSql}};
                });
}

Table databases(const std::vector<guard::DatabaseAge>& rows) {
  return filled({"Oldest databases"}, rows, 10, [](const guard::DatabaseAge& database) {
    return Fields{{"database", database.name + (database.is_valid ? "" : " (invalid)"), kName},
                  {"XID age", database.ages.xid, kCount},
                  {"multixact age", database.ages.mxid, kCount},
                  {"toward wraparound", percent_of_wraparound(database.ages.greater()), kPercent}};
  });
}

Table relations(const std::vector<guard::RelationAge>& rows,
                const std::function<std::optional<std::int64_t>(Oid)>& size_of) {
  return filled({"Oldest relations of this database"}, rows, kMostRelations,
                [&size_of](const guard::RelationAge& relation) {
                  const Cell& parent = relation.sql_toast_parent;
                  return Fields{
                      {"relation", parent ? *parent + " (TOAST)" : relation.sql_name, kName},
                      {"XID age", relation.ages.xid, kCount},
                      {"multixact age", relation.ages.mxid, kCount},
                      {"size", size_of(relation.oid), kBytes},
                      {"being vacuumed by", relation.vacuumed_by}};
                });
}

Table guard_log(std::vector<guard::LogRow> rows) {
  std::ranges::reverse(rows);
  return filled({"Newest guard actions", "None so far."}, rows, 20, [](const guard::LogRow& row) {
    return Fields{{"time", row.logged_at, kTime},
                  {"database", row.database, kName},
                  {"relation", null_if_empty(row.sql_relation), kName},
                  {"lane", name_of(row.lane)},
                  {"outcome", name_of(row.outcome)},
                  {"age before", row.age_before, kCount},
                  {"after", row.age_after, kCount},
                  {"took", row.duration, kDuration},
                  {"detail", null_if_empty(row.detail)}};
  });
}

}  // namespace senzing_tune::core::report
