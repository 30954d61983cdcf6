#include "client/headroom/beacon.h"

#include <utility>

namespace senzing_tune::client::headroom {

using core::headroom::Obstacle;

namespace {

// The first half of the key, next to that of db/turn.cpp.
constexpr int kBeaconClass = 1398035030;
constexpr int kKinds = static_cast<int>(Obstacle::Kind::kSilentLauncher) + 1;

// The key has the obstacle's kind in its low bits, and a hash of its name above them.
constexpr const char* kKey = "SELECT hashtext($1) & 2147483392 | $2::integer AS key";

constexpr const char* kBeacons = R"(
  SELECT objid::bigint & 255 AS kind, coalesce(min(name), '') AS name
  FROM pg_locks
  LEFT JOIN (SELECT slot_name::text FROM pg_replication_slots
             UNION SELECT coalesce(nullif(application_name, ''), 'process ' || pid) FROM pg_stat_replication
             UNION VALUES ('pg_wal'), ('base')) AS known (name) ON hashtext(name) & 2147483392 = objid::bigint & 2147483392
  WHERE locktype = 'advisory' AND classid = $1::oid AND objsubid = 2 GROUP BY objid ORDER BY 1)";

}  // namespace

void Beacon::show(const std::optional<Obstacle>& obstacle) {
  std::optional<int> key;
  if (obstacle) {
    key = connection_.query(kKey, obstacle->name.str(), static_cast<int>(obstacle->kind))
              .at(0)
              .get<int>("key");
  }
  if (key == key_) return;
  if (key) {
    connection_.query("SELECT pg_try_advisory_lock_shared($1::integer, $2::integer)", kBeaconClass,
                      *key);
  }
  if (const std::optional<int> last = std::exchange(key_, key)) {
    connection_.query("SELECT pg_advisory_unlock_shared($1::integer, $2::integer)", kBeaconClass,
                      *last);
  }
}

std::optional<Obstacle> read_beacons(Connection& connection) {
  for (const db::Row& row : connection.query(kBeacons, kBeaconClass)) {
    if (const int kind = row.get<int>("kind"); kind < kKinds)
      return Obstacle{static_cast<Obstacle::Kind>(kind), core::Name(row.get("name"))};
  }
  return std::nullopt;
}

}  // namespace senzing_tune::client::headroom
