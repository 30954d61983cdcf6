// The model's server: XIDs, vacuums and autovacuum.
#include "core/forecast/world.h"

#include <algorithm>
#include <cmath>

namespace senzing_tune::core::forecast {

World::World(std::uint32_t first_xid, std::uint32_t seed) : random_(seed) {
  cluster.horizons.next = {first_xid, 1};
  cluster.horizons.oldest_running_mxid = 1;
}

std::size_t World::add(Table table) {
  table.relation.oid = tables.size() + 1;
  table.relation.frozen = cluster.horizons.next;
  if (cluster.find_database(table.database) == nullptr)
    cluster.databases.push_back({table.database, 10, "db", cluster.horizons.next});
  tables.push_back(table);
  return tables.size() - 1;
}

void World::step(Seconds time) {
  cluster.now += time;
  use_xids(time);
  peak_age = std::max(peak_age, age());
  policy_.restraint().set_headroom(headroom);
  const std::size_t busy_lanes = lanes_.size();
  pace_lanes();
  advance_vacuums(time);
  run_autovacuum(time);
  observe();
  const bool checks_now = cluster.now + time / 2 >= next_check_;
  if (checks_now) {
    next_check_ = cluster.now + cluster.settings.naptime;
    policy_.check(cluster);
    ++checks;
  }
  if (checks_now || policy_.assist().is_active() || !lanes_.empty()) assist();
  if (checks_now || lanes_.size() < busy_lanes) hand_out_tasks();
  if (checks_now) clean_up();
  for (Message& warning : policy_.take_warnings()) warnings.push_back(std::move(warning));
}

void World::use_xids(Seconds time) {
  const auto wanted = static_cast<std::int64_t>(machine.xids_per_second * time.count());
  const std::int64_t used = std::min(wanted, kStopAge - age());
  xids_used += used;
  cluster.horizons.next.xid += used;
  for (Table& table : tables) {
    table.bytes += table.bytes_per_xid * used;
    table.rows += table.per_xid.inserted * used;
    table.since_vacuum.inserted += table.per_xid.inserted * used;
    table.since_vacuum.dead += table.per_xid.dead * used;
  }
}

void World::start_vacuum(Actor actor, int pid, std::size_t index) {
  Table& table = tables[index];
  const AutovacuumOptions& options = table.options;
  const double reread =
      table.has_dead_items_left ? (1 + table.reread_share) / 2 : table.reread_share;
  const double scan_bytes = std::max(
      table.bytes - (1 - reread) * table.bytes_at_last_vacuum - table.bytes_frozen_early, 1.0);
  const bool has_pass = table.has_dead_rows && (table.cleans_indexes || actor == Actor::kCleanup);
  const double passes =
      std::max(std::ceil(table.since_vacuum.dead / machine.dead_rows_per_pass), 1.0);
  const double index_bytes = passes * table.bytes * table.index_bytes_per_byte +
                             table.index_stall.count() * machine.vacuum_speed;
  const std::int64_t max_age = cluster.settings.autovacuum_freeze_max_age.xid;
  const bool is_autovacuum = actor == Actor::kAutovacuum;
  const std::int64_t min_age = is_autovacuum ? std::min(options.freeze_min_age, max_age / 2) : 0;
  // Any other vacuum skips pages that are all-visible but not frozen, and so leaves the age alone.
  const bool advances = min_age == 0 || is_forced(table) ||
                        age_of(table) >= std::min(options.freeze_table_age, max_age * 95 / 100);
  vacuums_.push_back(
      {.actor = actor,
       .pid = pid,
       .table = index,
       .cutoff = advances ? horizon_of(table) - static_cast<std::uint32_t>(min_age)
                          : table.relation.frozen.xid,
       .started = cluster.now,
       .heap_bytes = table.bytes,
       .scan_bytes = scan_bytes,
       .index_bytes = has_pass && actor != Actor::kLane ? index_bytes : 0,
       .is_throttled = is_autovacuum && options.own_budget.value_or(machine.autovacuum_budget) > 0,
       .skipped_indexes = has_pass && actor == Actor::kLane});
  table.since_vacuum = {};
}

void World::start_manual_vacuum(std::size_t table, double share_done) {
  if (vacuum_on(table) != nullptr) return;
  start_vacuum(Actor::kPerson, ++last_pid_, table);
  Vacuum& vacuum = vacuums_.back();
  vacuum.done_bytes = share_done * vacuum.scan_bytes;
  const double xids_since = vacuum.done_bytes / machine.vacuum_speed * machine.xids_per_second;
  vacuum.cutoff -=
      static_cast<std::uint32_t>(std::min(xids_since, static_cast<double>(age_of(tables[table]))));
}

void World::set_age(std::size_t table, std::int64_t age) {
  tables[table].relation.frozen.xid = cluster.horizons.next.xid - static_cast<std::uint32_t>(age);
  update_database_age(tables[table].database);
}

double World::awake_share(const Vacuum& vacuum) const {
  const auto sharing = std::ranges::count_if(vacuums_, &Vacuum::sleeps);
  const double budget =
      tables[vacuum.table].options.own_budget.value_or(machine.autovacuum_budget / sharing);
  return std::min(1.0, budget / machine.vacuum_speed);
}

double World::own_speed(const Vacuum& vacuum) const {
  if (vacuum.sleeps()) return machine.vacuum_speed * awake_share(vacuum);
  const auto is_paced = [](const Vacuum& each) {
    return each.actor == Actor::kLane || each.actor == Actor::kCleanup ||
           each.assist.lifts_throttle;
  };
  const bool is_helped = vacuum.assist.helpers > 0 && vacuum.done_bytes < vacuum.scan_bytes;
  return std::min({machine.vacuum_speed * (is_helped ? machine.read_ahead_gain : 1), vacuum.pace,
                   vacuum.assist.pace,
                   is_paced(vacuum)
                       ? machine.paced_speed / std::ranges::count_if(vacuums_, is_paced)
                       : headroom::kAnyPace});
}

// PostgreSQL checks every 4 GB of heap, which at this scale is all the time, and before each of a
// table's two indexes.
void World::check_failsafe(Vacuum& vacuum, double step) const {
  const std::int64_t setting =
      vacuum.assist.skips_indexes ? 0 : cluster.settings.vacuum_failsafe_age;
  if (age_of(tables[vacuum.table]) < std::max(setting, least_failsafe_age(cluster.settings)))
    return;
  const double in_indexes = vacuum.done_bytes - vacuum.scan_bytes;
  const double first_index = vacuum.index_bytes / 2;
  if (in_indexes >= 0 && !(in_indexes <= first_index && in_indexes + step > first_index)) return;
  vacuum.is_throttled = false;
  vacuum.skipped_indexes = vacuum.skipped_indexes || vacuum.index_bytes > 0;
  vacuum.index_bytes = in_indexes < 0 ? 0 : first_index;
}

void World::advance_vacuums(Seconds time) {
  double demand = 0;
  for (const Vacuum& vacuum : vacuums_) demand += own_speed(vacuum);
  const double seconds = time.count() * std::min(1.0, machine.disk_speed / demand);
  std::vector<Vacuum> running;
  for (Vacuum vacuum : vacuums_) {
    const double step = own_speed(vacuum) * seconds;
    check_failsafe(vacuum, step);
    (vacuum.actor == Actor::kLane || vacuum.actor == Actor::kCleanup ? wal_of_lanes
                                                                     : wal_of_others) +=
        std::clamp(vacuum.scan_bytes + vacuum.index_bytes - vacuum.done_bytes, 0.0, step);
    vacuum.done_bytes += step;
    if (vacuum.done_bytes < vacuum.scan_bytes + vacuum.index_bytes) {
      running.push_back(vacuum);
    } else {
      finish(vacuum);
    }
  }
  vacuums_ = std::move(running);
}

void World::finish(const Vacuum& vacuum) {
  Table& table = tables[vacuum.table];
  const bool gained = core::age(table.relation.frozen.xid, vacuum.cutoff) > 0;
  if (gained) table.relation.frozen.xid = vacuum.cutoff;
  table.bytes_at_last_vacuum = vacuum.heap_bytes;
  table.bytes_frozen_early = 0;
  table.has_dead_items_left = table.has_dead_rows && vacuum.actor != Actor::kCleanup &&
                              (vacuum.skipped_indexes || !table.cleans_indexes);
  bytes_vacuumed += vacuum.scan_bytes + vacuum.index_bytes;
  index_passes_skipped += vacuum.skipped_indexes ? 1 : 0;
  if (vacuum.actor != Actor::kAutovacuum) update_database_age(table.database);
  if (vacuum.actor == Actor::kCleanup) end_cleanup(Outcome::kCleaned);
  const auto lane = std::ranges::find(lanes_, vacuum.pid, &RescueLane::pid);
  if (lane == lanes_.end()) return;
  attempts.push_back({vacuum.started, Lane::kRescue, vacuum.table, gained});
  policy_.record(Lane::kRescue, lane->task,
                 {.completed = true,
                  .outcome = gained ? Outcome::kFrozen : Outcome::kNoProgress,
                  .vacuum_time = cluster.now - vacuum.started},
                 cluster.now);
  lanes_.erase(lane);
}

// PostgreSQL starts one worker for each database in each of its naptimes.
void World::run_autovacuum(Seconds time) {
  const std::size_t databases = cluster.databases.size();
  next_worker_ = std::max(next_worker_, cluster.now - time);
  for (std::size_t turn = 0; turn < databases && next_worker_ < cluster.now &&
                             std::ssize(workers_) < cluster.settings.autovacuum_max_workers;
       ++turn) {
    next_worker_ += cluster.settings.autovacuum_naptime / databases;
    const bool serves_oldest = age() >= cluster.settings.autovacuum_freeze_max_age.xid;
    std::vector<Oid> in_turn;
    for (const Database& each : cluster.databases) in_turn.push_back(each.oid);
    std::ranges::sort(in_turn);
    const Oid database =
        serves_oldest ? cluster.databases.front().oid : in_turn[workers_started_++ % databases];
    Worker& worker = workers_.emplace_back(Worker{++last_pid_, database, {}});
    for (std::size_t index = 0; index < tables.size(); ++index) {
      if (tables[index].database == database && is_due(tables[index])) worker.list.push_back(index);
    }
  }
  for (auto worker = workers_.begin(); worker != workers_.end();) {
    if (continue_list(*worker, time)) {
      ++worker;
    } else {
      update_database_age(worker->database);
      worker = workers_.erase(worker);
    }
  }
}

bool World::continue_list(Worker& worker, Seconds time) {
  while (std::ranges::count(vacuums_, worker.pid, &Vacuum::pid) == 0) {
    if (worker.list.empty()) return false;
    const std::size_t index = worker.list.front();
    Table& table = tables[index];
    const Vacuum* other = vacuum_on(index);
    const bool is_taken = other != nullptr && other->actor == Actor::kAutovacuum;
    const bool is_locked = table.is_locked || other != nullptr;
    if (!is_taken && is_locked && is_forced(table)) return true;  // it queues for the lock
    worker.list.pop_front();
    if (is_locked || !is_due(table)) continue;
    start_vacuum(Actor::kAutovacuum, worker.pid, index);
    // A small one must not take a whole step of the worker's time.
    const Vacuum& vacuum = vacuums_.back();
    if (10 * (vacuum.scan_bytes + vacuum.index_bytes) > own_speed(vacuum) * time.count()) continue;
    finish(vacuum);
    vacuums_.pop_back();
  }
  return true;
}

void World::observe() {
  cluster.thresholds =
      thresholds_for(cluster.settings, cluster.settings.autovacuum_freeze_max_age.mxid);
  sort_oldest_first(cluster.databases, cluster.horizons.next);
  cluster.vacuums.clear();
  cluster.autovacuum_workers = static_cast<int>(workers_.size());
  for (const Vacuum& vacuum : vacuums_) {
    random_ = random_ * 1664525 + 1013904223;
    const bool is_asleep = vacuum.sleeps() && random_ / 0x1p32 >= awake_share(vacuum);
    const Table& table = tables[vacuum.table];
    const auto scanned = static_cast<std::int64_t>(
        vacuum.heap_bytes * std::min(vacuum.done_bytes / vacuum.scan_bytes, 1.0));
    cluster.vacuums.push_back(
        {.pid = vacuum.pid,
         .database = table.database,
         .relation = table.relation.oid,
         .is_autovacuum = vacuum.actor == Actor::kAutovacuum,
         .is_throttled = is_asleep,
         .total_bytes = static_cast<std::int64_t>(vacuum.heap_bytes),
         .scanned_bytes = scanned,
         .phase = vacuum.done_bytes < vacuum.scan_bytes ? VacuumPhase::kScanningHeap
                                                        : VacuumPhase::kVacuumingIndexes,
         .dead_items = table.has_dead_rows ? scanned / 8192 : 0,
         .lane = vacuum.actor == Actor::kLane      ? std::optional(Lane::kRescue)
                 : vacuum.actor == Actor::kCleanup ? std::optional(Lane::kCleanup)
                                                   : std::nullopt});
  }
}

void World::update_database_age(Oid database) {
  std::optional<Ids> oldest;
  for (const Table& table : tables) {
    if (table.database == database) keep_older(oldest, table.relation.frozen);
  }
  std::ranges::find(cluster.databases, database, &Database::oid)->frozen = oldest.value();
}

const Vacuum* World::vacuum_on(std::size_t table) const {
  const auto found = std::ranges::find(vacuums_, table, &Vacuum::table);
  return found != vacuums_.end() ? &*found : nullptr;
}

bool World::is_forced(const Table& table) const {
  return age_of(table) >= std::min(table.options.own_freeze_max_age.value_or(kStopAge),
                                   cluster.settings.autovacuum_freeze_max_age.xid);
}

bool World::is_due(const Table& table) const {
  const AutovacuumOptions& options = table.options;
  const Rows& since = table.since_vacuum;
  return is_forced(table) ||
         (options.is_enabled &&
          (since.inserted > options.insert_threshold + options.insert_scale_factor * table.rows ||
           since.dead > std::min(options.threshold + options.scale_factor * table.rows,
                                 options.max_threshold)));
}

std::uint32_t World::horizon_of(const Table& table) const {
  return cluster.horizons.of(table.database, table.relation.scope).xid;
}

}  // namespace senzing_tune::core::forecast
