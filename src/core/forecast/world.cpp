// The model's server: XIDs, vacuums and autovacuum.
#include "core/forecast/world.h"

#include <algorithm>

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

void World::step() {
  cluster.now += cluster.settings.naptime;
  use_xids();
  policy_.restraint().set_headroom(headroom);
  pace_lanes();
  advance_vacuums();
  run_autovacuum();
  observe();
  policy_.check(cluster);
  ++checks;
  assist();
  hand_out_tasks();
  for (Message& warning : policy_.take_warnings()) warnings.push_back(std::move(warning));
}

void World::use_xids() {
  const auto wanted =
      static_cast<std::int64_t>(machine.xids_per_second * cluster.settings.naptime.count());
  const std::int64_t used = std::min(wanted, kStopAge - age());
  xids_used += used;
  cluster.horizons.next.xid += used;
  for (Table& table : tables) table.bytes += table.bytes_per_xid * used;
}

void World::start_vacuum(Actor actor, int pid, std::size_t index) {
  const Table& table = tables[index];
  const double reread =
      table.has_dead_items_left ? (1 + table.reread_share) / 2 : table.reread_share;
  const double scan_bytes = std::max(
      table.bytes - (1 - reread) * table.bytes_at_last_vacuum - table.bytes_frozen_early, 1.0);
  const bool has_pass = table.has_dead_rows && table.cleans_indexes;
  const double index_bytes =
      table.bytes * machine.index_bytes_per_byte + table.index_stall.count() * machine.vacuum_speed;
  const auto min_age =
      static_cast<std::uint32_t>(actor == Actor::kAutovacuum ? machine.freeze_min_age : 0);
  vacuums_.push_back({.actor = actor,
                      .pid = pid,
                      .table = index,
                      .cutoff = horizon_of(table) - min_age,
                      .started = cluster.now,
                      .heap_bytes = table.bytes,
                      .scan_bytes = scan_bytes,
                      .index_bytes = has_pass && actor != Actor::kLane ? index_bytes : 0,
                      .is_throttled = actor == Actor::kAutovacuum && machine.autovacuum_budget > 0,
                      .skipped_indexes = has_pass && actor == Actor::kLane});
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

double World::awake_share() const {
  const auto sharing = std::ranges::count_if(vacuums_, &Vacuum::sleeps);
  return std::min(1.0, machine.autovacuum_budget / sharing / machine.vacuum_speed);
}

double World::own_speed(const Vacuum& vacuum) const {
  if (vacuum.sleeps()) return machine.vacuum_speed * awake_share();
  const bool is_helped = vacuum.assist.helpers > 0 && vacuum.done_bytes < vacuum.scan_bytes;
  return std::min({machine.vacuum_speed * (is_helped ? machine.read_ahead_gain : 1), vacuum.pace,
                   vacuum.assist.pace});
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

void World::advance_vacuums() {
  double demand = 0;
  for (const Vacuum& vacuum : vacuums_) demand += own_speed(vacuum);
  const double seconds =
      cluster.settings.naptime.count() * std::min(1.0, machine.disk_speed / demand);
  std::vector<Vacuum> running;
  for (Vacuum vacuum : vacuums_) {
    const double step = own_speed(vacuum) * seconds;
    check_failsafe(vacuum, step);
    (vacuum.actor == Actor::kLane ? wal_of_lanes : wal_of_others) +=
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
  table.last_vacuum_xids = xids_used;
  table.bytes_at_last_vacuum = vacuum.heap_bytes;
  table.bytes_frozen_early = 0;
  table.has_dead_items_left =
      table.has_dead_rows && (vacuum.skipped_indexes || !table.cleans_indexes);
  bytes_vacuumed += vacuum.scan_bytes + vacuum.index_bytes;
  index_passes_skipped += vacuum.skipped_indexes ? 1 : 0;
  if (vacuum.actor != Actor::kAutovacuum) update_database_age(table.database);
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

void World::run_autovacuum() {
  if (std::ssize(workers_) < cluster.settings.autovacuum_max_workers) {
    const bool serves_oldest = age() >= cluster.settings.autovacuum_freeze_max_age.xid;
    const Oid database =
        serves_oldest ? cluster.databases.front().oid : tables[checks % tables.size()].database;
    Worker& worker = workers_.emplace_back(Worker{++last_pid_, database, {}});
    for (std::size_t index = 0; index < tables.size(); ++index) {
      if (tables[index].database == database && is_due(tables[index])) worker.list.push_back(index);
    }
  }
  for (auto worker = workers_.begin(); worker != workers_.end();) {
    if (continue_list(*worker)) {
      ++worker;
    } else {
      update_database_age(worker->database);
      worker = workers_.erase(worker);
    }
  }
}

bool World::continue_list(Worker& worker) {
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
    if (table.bytes > machine.vacuum_speed) {
      start_vacuum(Actor::kAutovacuum, worker.pid, index);
    } else {
      table.relation.frozen.xid = horizon_of(table);
      table.last_vacuum_xids = xids_used;
    }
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
    const bool is_asleep = vacuum.sleeps() && random_ / 0x1p32 >= awake_share();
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
         .lane = vacuum.actor == Actor::kLane ? std::optional(Lane::kRescue) : std::nullopt});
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
  return age_of(table) >= cluster.settings.autovacuum_freeze_max_age.xid;
}

bool World::is_due(const Table& table) const {
  if (is_forced(table)) return true;
  if (table.bytes_per_xid == 0) return false;
  return machine.xids_until_due > 0 ? xids_used - table.last_vacuum_xids >= machine.xids_until_due
                                    : table.bytes >= 1.2 * table.bytes_at_last_vacuum;
}

std::uint32_t World::horizon_of(const Table& table) const {
  return cluster.horizons.of(table.database, table.relation.scope).xid;
}

}  // namespace senzing_tune::core::forecast
