#include "core/monitor/load.h"

#include <algorithm>

#include "core/age.h"
#include "core/monitor/activity.h"

namespace senzing_tune::core::monitor {

namespace {

constexpr Seconds kShortestSpan{1};
constexpr double kFewestRowsASecond = 20;
// At the burn rate of a load, XIDs that are further apart could have wrapped.
constexpr Seconds kLongestSpan{12 * 3600};

bool was_reset(const LoadReading& earlier, const LoadReading& later) {
  return later.records < earlier.records || later.rows < earlier.rows;
}

}  // namespace

RecordCosts RecordCosts::of(std::int64_t records, const ReadCounts& earlier,
                            const ReadCounts& later) {
  const auto misses = static_cast<double>(later.misses - earlier.misses);
  // A rebuilt index starts to count anew.
  if (records <= 0 || misses < 0) return {};
  RecordCosts costs{static_cast<double>(records), misses};
  const double ms = later.database_ms - earlier.database_ms;
  const auto ms_per_read =
      ratio(ms, static_cast<double>(later.database_misses - earlier.database_misses));
  if (ms > 0 && ms_per_read) {
    costs.timed_records = costs.records;
    costs.read_ms = misses * *ms_per_read;
  }
  return costs;
}

RecordCosts& RecordCosts::operator+=(const RecordCosts& more) {
  records += more.records;
  misses += more.misses;
  timed_records += more.timed_records;
  read_ms += more.read_ms;
  return *this;
}

std::optional<double> RecordCosts::misses_per_record() const { return ratio(misses, records); }

std::optional<double> RecordCosts::read_ms_per_record() const {
  return ratio(read_ms, timed_records);
}

Series LoadReadings::add(LoadReading reading, Seconds interval) {
  Series series;
  for (const LoadReading& kept : readings_.oldest_first()) {
    if (kept.database != reading.database || kept.schema != reading.schema) continue;
    if (!series.empty() && was_reset(series.back(), kept)) series.clear();
    series.push_back(kept);
  }
  if (!series.empty() && was_reset(series.back(), reading)) series.clear();
  const bool is_idle = !series.empty() && series.back().rows == reading.rows;
  reading.rows_changed_at = is_idle ? series.back().rows_changed_at : reading.at;
  std::erase_if(series, [&reading](const LoadReading& kept) {
    return reading.rows_changed_at - kept.at > kLongestSpan;
  });
  // The readings of a standstill grow ever rarer, or they would push out those of the load.
  const Seconds gap =
      is_idle ? std::max(5 * interval, (reading.at - reading.rows_changed_at) / 10) : interval / 2;
  if (series.empty() || reading.at - series.back().at >= gap) readings_.add(reading);
  series.push_back(reading);
  return series;
}

std::optional<std::int64_t> StoreCounts::update(const LoadReading& reading,
                                                std::optional<std::int64_t> estimate) {
  StoreCount now{reading.database,
                 reading.schema,
                 reading.records.value_or(0),
                 std::max(reading.records, estimate).value_or(0),
                 reading.bytes,
                 reading.reads};
  for (const StoreCount& last : stores) {
    // Tables that have shrunk were emptied.
    if (last.database != now.database || last.schema != now.schema || now.bytes < last.bytes / 2)
      continue;
    const std::int64_t added = now.counted - (now.counted >= last.counted ? last.counted : 0);
    now.records = std::max(now.records, last.records + added);
    records_added += added;
    if (last.reads) new_costs += RecordCosts::of(added, *last.reads, reading.reads);
  }
  stores.erase_if([&now](const StoreCount& last) {
    return last.database == now.database && last.schema == now.schema;
  });
  stores.add(now);
  return reading.records || estimate ? std::optional(now.records) : std::nullopt;
}

void StoreCounts::keep_only(const std::vector<Oid>& databases) {
  stores.erase_if([&databases](const StoreCount& store) {
    return std::ranges::count(databases, store.database) == 0;
  });
}

void StoreCounts::forget_other_schemas(Oid database, const std::vector<Oid>& schemas) {
  stores.erase_if([&](const StoreCount& store) {
    return store.database == database && std::ranges::count(schemas, store.schema) == 0;
  });
}

LoadRates rates_between(const LoadReading& earlier, const LoadReading& later) {
  const Seconds span = later.at - earlier.at;
  const auto bytes = static_cast<double>(later.bytes - earlier.bytes);
  LoadRates rates{.span = span, .bytes_per_second = ratio(bytes, span.count())};
  if (earlier.records && later.records) {
    const auto records = static_cast<double>(*later.records - *earlier.records);
    rates.records_per_second = ratio(records, span.count());
    rates.xids_per_record =
        ratio(static_cast<double>(age(earlier.next_xid, later.next_xid)), records);
    rates.costs = RecordCosts::of(*later.records - *earlier.records, earlier.reads, later.reads);
    if (bytes >= 0) rates.bytes_per_record = ratio(bytes, records);
  }
  if (earlier.redo_rows && later.redo_rows) {
    rates.redo_rows_per_second =
        ratio(static_cast<double>(*later.redo_rows - *earlier.redo_rows), span.count());
  }
  rates.rows_per_second = ratio(static_cast<double>(later.rows - earlier.rows), span.count());
  for (std::size_t table = 0; table < rates.scans.size(); ++table) {
    rates.scans.at(table) = {later.scans.at(table).count - earlier.scans.at(table).count,
                             later.scans.at(table).rows - earlier.scans.at(table).rows};
  }
  return rates;
}

LoadRates rates_over(const Series& series, Seconds wanted) {
  const LoadReading* earlier = nullptr;
  for (const LoadReading& each : series) {
    if (series.back().at - each.at >= (earlier != nullptr ? wanted : kShortestSpan))
      earlier = &each;
  }
  return earlier != nullptr ? rates_between(*earlier, series.back()) : LoadRates{};
}

LoadRates trend_of(const Series& series) {
  // From the first reading that shows growth: the load began at some time before it.
  const auto began = std::ranges::adjacent_find(series, std::less{}, &LoadReading::rows);
  if (began == series.end()) return {};
  return rates_over({std::next(began), series.end()}, std::chrono::hours(1));
}

Seconds reading_interval(Seconds naptime) { return std::max(naptime, kShortestSpan); }

Seconds pace_window(Seconds naptime) { return std::max(6 * naptime, 3 * kShortestSpan); }

std::optional<Pace> pace_of(const Series& series, Seconds naptime) {
  Pace pace{.window = pace_window(naptime)};
  const LoadReading& last = series.back();
  Seconds busy{0};
  int intervals = 0;
  for (std::size_t at = 1; at < series.size() && last.at - series[at].at >= pace.window; ++at) {
    const LoadReading& reading = series[at];
    pace.now = static_cast<double>(last.rows - reading.rows) / (last.at - reading.at).count();
    const Seconds span = reading.at - series[at - 1].at;
    const std::int64_t rows = reading.rows - series[at - 1].rows;
    if (rows == 0 || span > pace.window || last.rows_changed_at - reading.at > 60 * pace.window)
      continue;
    pace.usual += static_cast<double>(rows);
    busy += span;
    ++intervals;
  }
  if (busy < pace.window || intervals < 3) return std::nullopt;
  pace.usual /= busy.count();
  return pace.usual >= kFewestRowsASecond ? std::optional(pace) : std::nullopt;
}

}  // namespace senzing_tune::core::monitor
