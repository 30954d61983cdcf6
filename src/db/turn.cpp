#include "db/turn.h"

namespace senzing_tune::db {

namespace {

// The first half of the key. The engine's keys have one part, and so never collide with ours.
constexpr int kLockSpace = 1398035029;

}  // namespace

void show(Session& session, Turn turn, bool is_held) {
  session.query(is_held ? "SELECT pg_try_advisory_lock_shared($1::integer, $2::integer)"
                        : "SELECT pg_advisory_unlock_shared($1::integer, $2::integer)",
                kLockSpace, static_cast<int>(turn));
}

bool try_to_take(Session& session, Turn turn) {
  return session
      .query("SELECT pg_try_advisory_lock($1::integer, $2::integer) AS is_ours", kLockSpace,
             static_cast<int>(turn))
      .at(0)
      .get<bool>("is_ours");
}

}  // namespace senzing_tune::db
