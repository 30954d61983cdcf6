#include "core/guard/watchdog.h"

#include <algorithm>
#include <set>

#include "core/advice.h"
#include "core/text.h"

namespace senzing_tune::core::guard {

namespace {

// Long enough for a small relation to finish, and less than deadlock_timeout's default, so that a
// user is never the victim of a deadlock with a lane.
constexpr Seconds kWaiterGrace{0.5};
constexpr Seconds kPinPatience{1.5};
// A rescue starts over each time, so an ANALYZE that recurs would keep it from ever ending.
constexpr int kMostYieldsToMaintenance = 3;

// `modes` are those in which the other process holds the object, or will before the waiter does.
bool waits_behind(const Lock& waiter, const Lock& other, std::uint32_t modes) {
  return waiter.pid != other.pid && waiter.object == other.object &&
         (waiter.conflicts & modes) != 0;
}

bool blocks_a_reader_or_writer(int pid, const std::vector<Lock>& locks,
                               const std::vector<Lock>& waiting_users) {
  std::set<int> seen{pid};
  for (std::vector<int> blockers{pid}; !blockers.empty();) {
    const int blocker = blockers.back();
    blockers.pop_back();
    for (const Lock& own : locks) {
      if (own.pid != blocker) continue;
      for (const Lock& user : waiting_users) {
        if (!waits_behind(user, own, own.held | own.awaited) || !seen.insert(user.pid).second)
          continue;
        if (user.purpose == Purpose::kData) return true;
        blockers.push_back(user.pid);
      }
    }
  }
  return false;
}

Seconds pin_patience(const LaneFacts& facts) {
  // A rescue waits longer than the small lane, because giving up loses more work.
  return facts.lane == Lane::kSmall ? kPinPatience : std::max(kPinPatience, 6 * facts.naptime);
}

}  // namespace

std::vector<Lock> contended(std::vector<Lock> locks) {
  std::set<decltype(Lock::object)> awaited;
  for (const Lock& lock : locks) {
    if (lock.awaited != 0) awaited.insert(lock.object);
  }
  std::erase_if(locks, [&awaited](const Lock& lock) { return !awaited.contains(lock.object); });
  locks.shrink_to_fit();
  return locks;
}

std::optional<Waiter> find_waiter(const std::vector<Lock>& locks, int lane_pid) {
  std::vector<Lock> waiting_users;
  std::ranges::copy_if(locks, std::back_inserter(waiting_users),
                       [](const Lock& lock) { return lock.awaited != 0 && !lock.is_background; });
  std::optional<Waiter> found;
  for (const Lock& own : locks) {
    if (own.pid != lane_pid) continue;
    for (const Lock& user : waiting_users) {
      if (!waits_behind(user, own, own.held)) continue;
      const Waiter waiter{user.pid, blocks_a_reader_or_writer(user.pid, locks, waiting_users),
                          user.purpose == Purpose::kMaintenance};
      if (waiter.blocks_others) return waiter;
      if (!found || found->is_maintenance) found = waiter;
    }
  }
  return found;
}

std::vector<int> background_waiters(const std::vector<Lock>& locks, int lane_pid) {
  std::vector<int> pids;
  for (const Lock& own : locks) {
    if (own.pid != lane_pid) continue;
    for (const Lock& other : locks) {
      if (other.is_background && waits_behind(other, own, own.held)) pids.push_back(other.pid);
    }
  }
  return pids;
}

bool LaneFacts::holds_on() const {
  if (lane != Lane::kRescue || !waiter || waiter->blocks_others) return false;
  return level != Level::kOk || (waiter->is_maintenance && yields >= kMostYieldsToMaintenance);
}

std::string Interruption::describe() const {
  switch (cause) {
    case Cause::kPin:
      return "another session, such as an open cursor's, keeps one of its buffers pinned";
    case Cause::kWaiter:
      return concat("process ", waiter_pid, " was waiting for its lock");
    case Cause::kDatabaseLocked:
      return "a command needed the database to itself";
    case Cause::kOutranked:
      return concat("freezing comes first, or ", mention_setting("index_cleanup"), " is off");
    case Cause::kCalledOff:
      break;
  }
  return is_command() ? "the guard is stopping" : "senzing_tune.guard is no longer on";
}

std::optional<Interruption> Watchdog::poll(const LaneFacts& facts, Instant now) {
  using Cause = Interruption::Cause;
  // The disk watch's timer wakes a waiting lane for a moment, so one poll can miss its wait.
  if (facts.waits_for_pin) {
    pinned_since_ = std::min(pinned_since_, now);
  } else if (!waited_for_pin_) {
    pinned_since_ = kNever;
  }
  waited_for_pin_ = facts.waits_for_pin;
  awaited_since_ = facts.waiter ? std::min(awaited_since_, now) : kNever;

  std::optional<Interruption> interruption;
  if (facts.database_is_locked) {
    interruption = {Cause::kDatabaseLocked};
  } else if (facts.is_called_off) {
    interruption = {Cause::kCalledOff};
  } else if (facts.lane == Lane::kCleanup && !facts.has_room_for_cleanup) {
    interruption = {Cause::kOutranked};
  } else if (facts.waiter && (facts.waiter->blocks_others ||
                              (!facts.holds_on() && now - awaited_since_ >= kWaiterGrace))) {
    interruption = {Cause::kWaiter, facts.waiter->pid};
  } else if (facts.waits_for_pin && now - pinned_since_ >= pin_patience(facts)) {
    interruption = {Cause::kPin};
  }
  // The time limit starts again for the next relation.
  if (interruption) *this = {};
  return interruption;
}

}  // namespace senzing_tune::core::guard
