#include "workers/monitor/sampler.h"

#include <algorithm>
#include <utility>

#include "pg/guard/cluster.h"
#include "pg/guard/locks.h"
#include "pg/guard/shared_state.h"
#include "pg/guc.h"
#include "pg/headroom/capacity.h"
#include "pg/jobs/unfinished.h"
#include "pg/monitor/history_file.h"
#include "pg/transaction.h"
#include "workers/monitor/errands.h"

namespace senzing_tune::workers::monitor {

namespace {

using core::guard::Cluster;
using core::guard::Outlook;
using pg::monitor::samples;
using pg::monitor::Samples;

// What the disks can do, so only the vacuums that nothing slows down.
std::vector<double> free_speeds(const Cluster& cluster, const std::vector<Outlook>& outlooks) {
  const bool throttles = pg::read_setting<double>("autovacuum_vacuum_cost_delay") > 0;
  std::vector<double> speeds;
  for (const Outlook& outlook : outlooks) {
    const auto vacuum =
        std::ranges::find(cluster.vacuums, outlook.pid, &core::guard::RunningVacuum::pid);
    if (vacuum == cluster.vacuums.end() || !outlook.speed || vacuum->is_throttled ||
        vacuum->total_bytes <= cluster.settings.small_relation_bytes)
      continue;
    const bool is_slowed = vacuum->is_autovacuum
                               ? throttles && !outlook.lifts_throttle
                               : vacuum->lane && cluster.settings.rescue_cost_delay.count() > 0;
    if (!is_slowed) speeds.push_back(*outlook.speed);
  }
  return speeds;
}

}  // namespace

void Sampler::begin() {
  const auto [is_restored, follows_crash] = samples.read(
      [](const Samples& all) { return std::pair(all.is_restored, all.follows_crash); });
  if (is_restored) return;
  is_after_restart_ = pg::monitor::restore_history();
  pg::uncancellable_transaction([follows_crash = follows_crash] {
    pg::monitor::CrashWatch::note_last_end(follows_crash, pg::guard::is_standby());
    pg::jobs::warn_of_unfinished();
  });
}

void Sampler::end() {
  pg::monitor::CrashWatch::end();
  pg::monitor::save_history("last");
}

void Sampler::send_on_errands(const Cluster& cluster) {
  if (on_errands_ && !on_errands_->has_stopped()) return;
  readings_.forget_dropped(cluster);
  std::vector<core::Oid> databases;
  for (const core::guard::Database& database : cluster.databases) databases.push_back(database.oid);
  auto [stores, errands] = samples.update([&databases](Samples& all) {
    all.counts.keep_only(databases);
    return std::pair(all.counts.stores.to_vector(), all.errands.to_vector());
  });
  for (const core::guard::Database& database : cluster.databases) {
    const bool has_store =
        std::ranges::count(stores, database.oid, &core::monitor::StoreCount::database) > 0;
    // A few at a time, so that a thousand databases start no storm of processes.
    if ((has_store || errands.size() < 4) &&
        readings_.is_due(database, pg::monitor::observe_rows_inserted(database.oid), has_store,
                         cluster))
      errands.push_back({database.oid, database.owner});
  }
  std::erase_if(errands, [&cluster](const pg::monitor::Errand& errand) {
    return errand.database != 0 && (cluster.find_database(errand.database) == nullptr ||
                                    pg::guard::is_database_locked(errand.database));
  });
  const bool saves =
      std::exchange(must_save_, false) || cluster.now - saved_at_ >= 30 * cluster.settings.naptime;
  if (saves) {
    saved_at_ = cluster.now;
    errands.insert(errands.begin(), pg::monitor::Errand{});
  }
  samples.update([&errands = errands](Samples& all) {
    all.errands.clear();
    for (const pg::monitor::Errand& errand : errands) all.errands.add(errand);
  });
  on_errands_ = errands.empty() ? std::nullopt : start_on_errands();
  if (saves && !on_errands_) pg::monitor::save_history("last");
}

void Sampler::sample(const Cluster& cluster, const std::vector<Outlook>& outlooks) {
  crashes_.update(cluster.is_standby, samples.read([&cluster](const Samples& all) {
    return std::ranges::any_of(all.asynchronous_databases, [&cluster](core::Oid database) {
      return cluster.find_database(database) != nullptr;
    });
  }));
  const core::monitor::StoreCounts counts = samples.update([](Samples& all) {
    const core::monitor::StoreCounts seen = all.counts;
    all.counts.new_costs = {};
    return seen;
  });
  const Totals now{cluster.now, cluster.horizons.next, pg::monitor::observe_io(cluster.databases),
                   pg::guard::shared_state.read(
                       [](const pg::guard::GuardState& state) { return state.relations_frozen; }),
                   counts.records_added};
  const Totals last = last_.value_or(now);
  last_ = now;

  core::monitor::ActivitySample activity{.at = now.at};
  if (const auto io = now.io.since(last.io)) {
    activity.span = now.at - last.at;
    activity.io = *io;
  }
  core::monitor::HistoryPoint point{
      .ended_at = pg::wall_clock(),
      .span = now.at - last.at,
      .ages = cluster.oldest_ages(),
      .autovacuum_workers_max = cluster.settings.autovacuum_max_workers,
      .is_after_restart = std::exchange(is_after_restart_, false),
      .xids = static_cast<double>(std::max<std::int64_t>(core::ages(last.next, now.next).xid, 0)),
      .wal_bytes = std::max(now.io.wal_position - last.io.wal_position, 0.0),
      .relations_frozen = now.relations_frozen - last.relations_frozen,
      .autovacuum_workers = static_cast<double>(cluster.autovacuum_workers),
      .records = static_cast<double>(now.records - last.records),
      .vacuums = static_cast<double>(cluster.vacuums.size()),
      .vacuums_assisted = static_cast<double>(std::ranges::count_if(
          outlooks, [](const Outlook& each) { return each.lifts_throttle || each.reads_ahead; })),
      .costs = counts.new_costs};
  for (const core::monitor::StoreCount& store : counts.stores)
    point.size_bytes = point.size_bytes.value_or(0) + store.bytes;
  for (const core::monitor::WaitCount& wait : pg::monitor::observe_waits()) {
    activity.waits.add(wait);
    point.backends.at(static_cast<std::size_t>(wait.wait_class)) +=
        static_cast<double>(wait.backends);
  }
  const std::vector<double> speeds = free_speeds(cluster, outlooks);
  if (!cluster.is_standby) volumes_.add(pg::headroom::observe_capacity());
  const std::vector<core::monitor::Filling> volumes = volumes_.fillings();
  const bool commits_asynchronously = pg::read_setting("synchronous_commit") == "off";
  samples.update([&](Samples& all) {
    all.commits_asynchronously = commits_asynchronously;
    all.volumes.clear();
    for (const core::monitor::Filling& volume : volumes) all.volumes.add(volume);
    all.activity.add(activity);
    all.history.add(point);
    for (const double speed : speeds) all.vacuum_speed.add(speed, point.span);
  });
  send_on_errands(cluster);
}

}  // namespace senzing_tune::workers::monitor
