#include <array>
#include <map>

#include "client/guard/watch.h"

namespace senzing_tune::client::guard {

using namespace core::guard;

namespace {

// Reading pg_locks briefly stops all other locking, so it is read only when it can matter.
constexpr const char* kLocks = R"(
  SELECT pid, coalesce(database, 0) AS database, coalesce(relation, objid) AS object, relation IS NULL AS is_database, granted,
         array_position('{AccessShare,RowShare,RowExclusive,ShareUpdateExclusive,Share,ShareRowExclusive,Exclusive,AccessExclusive}',
                        left(mode, -4)) AS mode,
         backend_type = 'autovacuum worker' OR application_name LIKE 'senzing-tune % lane' AS is_background
  FROM pg_locks JOIN pg_stat_activity USING (pid)
  WHERE (locktype = 'relation' OR locktype = 'object' AND classid = 'pg_database'::regclass) AND mode <> 'SIReadLock'
    AND EXISTS (SELECT FROM pg_stat_activity
                WHERE wait_event = 'relation' AND backend_type <> 'autovacuum worker'
                   OR state = 'active' AND query ~* '^\s*(create|drop|alter)\s+database'))";

// A parallel worker's wait for a pin counts as its lane's.
constexpr const char* kWaits = R"(
  SELECT coalesce(leader_pid, pid) AS pid, CASE WHEN for_pin THEN 'pin' ELSE wait_event_type END AS wait
  FROM pg_stat_activity, LATERAL (SELECT wait_event IN ('BufferPin', 'BufferCleanup')) AS waits (for_pin)
  WHERE application_name LIKE 'senzing-tune % lane' AND (leader_pid IS NULL OR for_pin)
  ORDER BY leader_pid NULLS FIRST)";

constexpr const char* kCancelAutovacuum = R"(
  SELECT pg_cancel_backend(pid) FROM pg_stat_activity LEFT JOIN pg_stat_progress_vacuum USING (pid)
  WHERE (pid = $1::integer OR $2::oid IS NOT NULL) AND backend_type = 'autovacuum worker' AND relid IS NOT DISTINCT FROM $2::oid
    AND (relid IS NULL OR pid = ANY (pg_blocking_pids($3::integer))))";

// PostgreSQL's lock modes are numbered from 1, and a mask has a bit for each.
constexpr int kRowExclusive = 3;
constexpr int kShareUpdateExclusive = 4;
constexpr std::array<std::uint32_t, 9> kConflicts{0,           0b100000000, 0b110000000,
                                                  0b111100000, 0b111110000, 0b111011000,
                                                  0b111111000, 0b111111100, 0b111111110};

struct Locks {
  std::vector<Lock> on_relations;
  std::set<core::Oid> databases;  // that a command needs to itself
};

Locks observe_locks(Connection& connection) {
  Locks locks;
  for (const db::Row& row : connection.query(kLocks)) {
    const int mode = row.get<int>("mode");
    if (row.get<bool>("is_database")) {
      if (mode > kShareUpdateExclusive) locks.databases.insert(row.get<core::Oid>("object"));
      continue;
    }
    Lock& lock = locks.on_relations.emplace_back(
        Lock{{row.get<core::Oid>("database"), row.get<core::Oid>("object")},
             row.get<int>("pid"),
             row.nullable<bool>("is_background").value_or(false)});
    (row.get<bool>("granted") ? lock.held : lock.awaited) = 1U << mode;
    if (lock.awaited != 0) lock.conflicts = kConflicts.at(mode);
    if (mode > kRowExclusive)
      lock.purpose = mode == kShareUpdateExclusive ? Purpose::kMaintenance : Purpose::kDdl;
  }
  locks.on_relations = contended(std::move(locks.on_relations));
  return locks;
}

// With no relation, only if it has not begun one. With one, whichever autovacuum of that relation
// the lane waits for, since another slips in each time that the lane changes its pace.
bool cancel_autovacuum(Connection& connection, const RunningLane& lane, int pid,
                       std::optional<core::Oid> relation) {
  try {
    connection.query(kCancelAutovacuum, pid, relation, lane.pid());
    return true;
  } catch (const core::Error& error) {
    if (error.sqlstate() != core::sqlstate::kInsufficientPrivilege) throw;
    return false;
  }
}

}  // namespace

bool watch(Connection& connection, std::list<RunningLane>& lanes, core::Level level,
           bool has_room_for_cleanup) {
  std::map<int, std::string> waits;
  for (const db::Row& row : connection.query(kWaits))
    waits[row.get<int>("pid")] = row.nullable("wait").value_or("");
  const Locks locks = observe_locks(connection);
  bool may_cancel = true;
  for (RunningLane& lane : lanes) {
    // If only its answer is lost, this frees its lock.
    if (lane.give_up_if_hung(connection))
      connection.query(
          "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE pid = $1::integer "
          "AND application_name LIKE 'senzing-tune % lane'",
          lane.pid());
    const Rescue& rescue = lane.task.rescue;
    const LaneFacts facts{.lane = lane.lane,
                          .waits_for_pin = waits[lane.pid()] == "pin",
                          .waiter = find_waiter(locks.on_relations, lane.pid()),
                          .database_is_locked = locks.databases.contains(lane.task.database),
                          .level = level,
                          .naptime = lane.settings.naptime,
                          .yields = rescue.yields,
                          .has_room_for_cleanup = has_room_for_cleanup};
    if (const std::optional<Interruption> interruption = lane.watchdog.poll(facts, now())) {
      // It would get the lock that the lane gives up, and keep the user waiting for hours.
      if (interruption->cause == Interruption::Cause::kWaiter) {
        for (const int pid : background_waiters(locks.on_relations, lane.pid()))
          cancel_autovacuum(connection, lane, pid, std::nullopt);
      }
      lane.interrupt(*interruption);
    } else if (rescue.autovacuum_to_cancel != 0 && waits[lane.pid()] == "Lock") {
      may_cancel = cancel_autovacuum(connection, lane, rescue.autovacuum_to_cancel,
                                     rescue.target.relation.oid) &&
                   may_cancel;
    }
  }
  return may_cancel;
}

}  // namespace senzing_tune::client::guard
