#include "pg/monitor/observe.h"

#include <utility>

#include "db/diagnose/durability.h"
#include "db/monitor/tables.h"
#include "pg/disk.h"
#include "pg/guard/cluster.h"
#include "pg/guard/settings.h"
#include "pg/guc.h"
#include "pg/monitor/samples.h"
#include "pg/process.h"
#include "pg/session.h"

namespace senzing_tune::pg::monitor {

namespace {

using core::monitor::LoadProgress;
using core::monitor::ratio;

core::monitor::Activity recent_activity() {
  const auto recent = samples.read([](const Samples& all) { return all.activity.oldest_first(); });
  return core::monitor::recent_activity(recent, now(), guard::current_settings().naptime);
}

std::vector<LoadProgress> read_loads() {
  std::vector<LoadProgress> loads;
  for (auto [load, tablespace] : db::monitor::read_loads(session())) {
    load.reading.database = current_database();
    load.reading.at = load.reading.rows_changed_at = now();
    load.reading.next_xid = guard::next_ids().xid;
    load.disk = disk_under(tablespace);
    loads.push_back(load);
  }
  return loads;
}

}  // namespace

std::vector<core::monitor::WaitRow> observe_recent_waits() {
  const core::monitor::Activity activity = recent_activity();
  double total = 0;
  for (const core::monitor::WaitCount& wait : activity.waits)
    total += static_cast<double>(wait.backends);
  std::vector<core::monitor::WaitRow> rows;
  for (const core::monitor::WaitCount& wait : activity.waits) {
    const WaitName name = name_of(wait);
    const auto backends = static_cast<double>(wait.backends);
    rows.push_back({name.type, name.event, ratio(backends, activity.samples).value_or(0),
                    ratio(100 * backends, total).value_or(0), wait.backends});
  }
  return rows;
}

std::vector<core::monitor::HistoryPoint> observe_history() {
  return samples.read([](const Samples& all) { return all.history.oldest_first(); });
}

std::vector<core::monitor::IoRow> observe_io_periods() {
  const bool is_timed = read_setting("track_io_timing") == "on";
  const auto recent = samples.exists() ? recent_activity() : core::monitor::Activity{};
  return {{"recent", figures_of(recent.io, recent.span, is_timed)},
          {"since_reset",
           figures_of(observe_io(guard::observe_cluster().databases), core::Seconds(0), is_timed)}};
}

std::vector<core::monitor::Filling> observe_volumes() {
  if (!samples.exists()) return {};
  return samples.read([](const Samples& all) { return all.volumes.to_vector(); });
}

std::vector<LoadProgress> observe_load() {
  if (!samples.exists()) return read_loads();
  // The copy comes first: beside a later reading of the sampler's, ours would look like a reset.
  auto [readings, counts] =
      samples.read([](const Samples& all) { return std::pair(all.loads, all.counts); });
  const core::Seconds naptime = guard::current_settings().naptime;
  std::vector<LoadProgress> loads = read_loads();
  for (LoadProgress& load : loads) {
    const auto series = readings.add(load.reading, core::monitor::reading_interval(naptime));
    load.reading = series.back();
    load.records_loaded = counts.update(load.reading, load.records_loaded);
    load.rates = rates_over(series, std::chrono::minutes(5));
    load.lately = rates_over(series, core::monitor::pace_window(naptime));
    load.volumes = observe_volumes();
    load.trend = trend_of(series);
    load.pace = pace_of(series, naptime);
  }
  return loads;
}

void sample_load() {
  const std::vector<LoadProgress> loads = read_loads();
  std::vector<core::Oid> schemas;
  schemas.reserve(loads.size());
  for (const LoadProgress& load : loads) schemas.push_back(load.reading.schema);
  const core::Seconds interval = core::monitor::reading_interval(guard::current_settings().naptime);
  const bool is_asynchronous =
      !loads.empty() && !db::diagnose::list_asynchronous_committers(session()).empty();
  samples.update([&](Samples& all) {
    all.asynchronous_databases.erase_if([](core::Oid each) { return each == current_database(); });
    if (is_asynchronous) all.asynchronous_databases.add(current_database());
    all.counts.forget_other_schemas(current_database(), schemas);
    for (const LoadProgress& load : loads) {
      all.loads.add(load.reading, interval);
      all.counts.update(load.reading, load.records_loaded);
    }
  });
}

}  // namespace senzing_tune::pg::monitor
