#include "core/forecast/peak.h"

#include <algorithm>
#include <functional>

#include "core/advice.h"
#include "core/forecast/world.h"
#include "core/guard/rescue_speed.h"
#include "core/text.h"

namespace senzing_tune::core::forecast {

namespace {

// So that a forecast and its alternatives take well under a second.
constexpr double kMostSteps = 1500;
constexpr double kMostXids = 30e9;
constexpr double kFinestStepInXids = 2e6;
// No vacuum remembers more dead rows at a time before PostgreSQL 17, at 6 bytes each.
constexpr double kMostVacuumMemory = 1024.0 * 1024 * 1024;
constexpr double kBytesOfDeadRow = 6;

constexpr Oid kOurs = 1;
constexpr Oid kOthers = 2;

// `xids` are those of the rest of the load, as the model runs it.
void add_relations(World& world, const Facts& facts, const Rest& rest, double xids) {
  std::int64_t oldest = 0;
  for (const Observed& relation : facts.relations) {
    const double bytes = std::max(relation.heap_bytes, 8192.0);
    const Rows per_xid{relation.per_record.inserted * rest.records / xids,
                       relation.per_record.dead * rest.records / xids};
    const bool is_updated = per_xid.dead > 0 || relation.since_vacuum.dead > 0;
    // A measured speed has the skipping of frozen pages in it already.
    const std::size_t added =
        world.add({.database = kOurs,
                   .bytes = bytes,
                   .bytes_per_xid = relation.is_senzing_table ? bytes * rest.growth / xids : 0,
                   .reread_share = facts.vacuum_speed || is_updated ? 1 : 0.01,
                   .has_dead_rows = is_updated,
                   .cleans_indexes = relation.cleans_indexes,
                   .index_bytes_per_byte = relation.index_bytes / bytes,
                   .options = relation.options,
                   .rows = relation.live_rows,
                   .per_xid = per_xid,
                   .since_vacuum = relation.since_vacuum,
                   .bytes_at_last_vacuum = relation.was_vacuumed ? bytes : 0});
    world.set_age(added, relation.xid_age);
    if (relation.vacuum_share_done) world.start_manual_vacuum(added, *relation.vacuum_share_done);
    oldest = std::max(oldest, relation.xid_age);
  }
  // These stand for the catalogs and other small tables, which are as old as their databases.
  std::int64_t of_others = 0;
  std::int64_t of_catalogs = 0;
  for (const Database& database : facts.cluster.databases) {
    const std::int64_t age = facts.cluster.ages_of(database.frozen).xid;
    if (database.oid != facts.database) of_others = std::max(of_others, age);
    if (database.oid == facts.database)
      of_catalogs = age > oldest ? age : std::min(age, facts.cluster.thresholds.freeze.xid);
  }
  for (const auto& [database, age] : {std::pair(kOurs, of_catalogs), std::pair(kOthers, of_others)})
    world.set_age(world.add({.database = database, .relation = {.scope = Scope::kCatalog}}), age);
}

struct Alternative {
  std::string advice;
  bool applies;
  std::function<void(Facts&)> make;
};

std::vector<Alternative> alternatives_for(const Facts& facts) {
  const GuardSettings& settings = facts.cluster.settings;
  const bool is_all_on = settings.mode == Mode::kOn && settings.assists;
  const std::string obstacle = facts.holdup ? facts.holdup->obstacle.describe() : "";
  return {{concat("Have the guard's work no longer held back by ", obstacle),
           facts.holdup.has_value(), [](Facts& changed) { changed.holdup.reset(); }},
          {"Have senzing_tune.guard and senzing_tune.assist set to on", !is_all_on && !is_command(),
           [](Facts& changed) {
             changed.cluster.settings.mode = Mode::kOn;
             changed.cluster.settings.assists = true;
           }},
          // Unthrottled, it could write WAL faster than a standby or an archive takes it.
          {"Have autovacuum_vacuum_cost_delay set to 0",
           facts.autovacuum_budget > 0 && !facts.wal_leaves_server,
           [](Facts& changed) { changed.autovacuum_budget = 0; }},
          {"Have autovacuum_max_workers raised to 10", settings.autovacuum_max_workers < 10,
           [](Facts& changed) { changed.cluster.settings.autovacuum_max_workers = 10; }},
          {"Restart with senzing_tune preloaded", !settings.reaches_autovacuum && !is_command(),
           [](Facts& changed) { changed.cluster.settings.reaches_autovacuum = true; }}};
}

}  // namespace

Peak find_peak(const Facts& facts, const Rest& rest) {
  World world(/*first_xid=*/3, /*seed=*/1);
  const double speed = facts.vacuum_speed.value_or(kAssumedDiskSpeed);
  world.machine = {
      .xids_per_second = rest.xids_per_second,
      .vacuum_speed = speed,
      .autovacuum_budget = facts.autovacuum_budget,
      .disk_speed = std::max(facts.total_vacuum_speed, 3 * speed),
      .dead_rows_per_pass = std::min(facts.vacuum_memory, kMostVacuumMemory) / kBytesOfDeadRow};
  GuardSettings& settings = world.cluster.settings = facts.cluster.settings;
  const Mode mode = settings.mode;

  // A longer load is run faster: the tables grow more for each XID, and so reach their final size.
  const double xids = std::max(rest.xids_per_second * rest.duration.count(), 1.0);
  const double haste = std::max(xids / kMostXids, 1.0);
  add_relations(world, facts, rest, xids / haste);
  const Seconds duration = rest.duration / haste;
  const Seconds tick =
      std::max(duration / kMostSteps,
               std::min({duration, settings.naptime, settings.autovacuum_naptime,
                         Seconds(kFinestStepInXids / std::max(rest.xids_per_second, 1.0))}));
  settings.naptime = std::max(settings.naptime, tick);
  // The guard may have just made a check.
  world.delay_first_check();

  Peak peak{std::max(world.age(), facts.cluster.oldest_ages().xid)};
  for (Seconds time{0}; time < duration && peak.age < kStopAge; time += tick) {
    // Only a full disk holds the guard back past the failsafe age.
    const bool is_held = facts.holdup && (world.age() < failsafe_ages(settings).xid ||
                                          facts.holdup->obstacle.is_lack_of_room());
    settings.mode = is_held && facts.holdup->has_stopped_work ? Mode::kOff : mode;
    world.machine.paced_speed = is_held ? facts.paced_speed : headroom::kAnyPace;
    world.step(tick);
    peak.age = std::max(peak.age, world.peak_age);
    if (peak.age >= kStopAge) peak.time_to_stop = time;
  }
  // The model's vacuums start on time and never wait. Real peaks were up to an eighth higher.
  if (peak.age > facts.cluster.oldest_ages().xid && peak.age < kStopAge)
    peak.age = std::min(peak.age + peak.age / 8, kStopAge - 1);
  if (peak.age >= kStopAge) peak.time_to_stop = std::min(peak.time_to_stop, duration);
  if (facts.cluster.oldest_ages().xid >= kStopAge) peak.time_to_stop = Seconds(0);
  return peak;
}

std::string best_change(const Facts& facts, const Rest& rest, std::int64_t peak) {
  std::string advice;
  std::int64_t best = peak - peak / 10;
  for (const Alternative& alternative : alternatives_for(facts)) {
    if (!alternative.applies) continue;
    Facts changed = facts;
    alternative.make(changed);
    const std::int64_t lower = find_peak(changed, rest).age;
    if (lower >= best) continue;
    best = lower;
    advice = alternative.advice;
  }
  const auto giving = [](std::int64_t age) {
    return concat(", which brings the peak to about ", age / kMillion, " million.");
  };
  if (!advice.empty()) return advice + giving(best);
  if (peak < kAlertAge || peak <= facts.cluster.oldest_ages().xid * 11 / 10) return "";
  const std::int64_t slower =
      find_peak(facts, {2 * rest.duration, rest.xids_per_second / 2, rest.growth, rest.records})
          .age;
  return concat("No one setting helps. Give the vacuums faster storage, or halve the load's rate",
                slower < kStopAge ? giving(slower) : ", and then again.");
}

}  // namespace senzing_tune::core::forecast
