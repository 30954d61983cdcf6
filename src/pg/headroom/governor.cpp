#include "pg/headroom/governor.h"

#include <algorithm>
#include <utility>

#include "core/headroom/pacer.h"
#include "pg/disk_watch.h"
#include "pg/guard/shared_state.h"
#include "shim/governor.h"

namespace senzing_tune::pg::headroom {

constinit SharedArea<Orders> orders("senzing_tune orders");

namespace {

using core::headroom::HeldBack;
using core::headroom::kAnyPace;
using core::headroom::Obstacle;
using core::headroom::Verdict;

// A launcher that has died is back within seconds.
constexpr core::Seconds kLongestWaitForVerdict{5};
constexpr double kPaceWithoutOrder = 1.0 * core::kMegabyte;
// What a build may write after it has been told to wait, such as its rows in the catalogs.
constexpr std::int64_t kWalWhileWaiting = std::int64_t{256} * 1024;
// A paused lane still notices in time that it may go on, or must stop.
constexpr core::Seconds kLongestPauseOfOurs{0.1};

// Everything in it is safe in a signal handler.
class Follower {
 public:
  // What the process has written up to `counted` is not ours, or has been counted.
  constexpr explicit Follower(std::optional<std::int64_t> counted = std::nullopt)
      : wal_bytes_(counted) {}

  core::headroom::Pacer::Turn keep_to(double pace, Order& order, const ShimSelf& self) noexcept {
    const std::int64_t written = self.wal_bytes - wal_bytes_.value_or(self.wal_bytes);
    wal_bytes_ = self.wal_bytes;
    orders.unlocked()->own_wal_bytes += written;
    const core::headroom::Pacer::Turn turn = pacer_.turn(now(), written, pace);
    if (turn.is_ahead) order.slowed_at = now();
    return turn;
  }

 private:
  core::headroom::Pacer pacer_;
  std::optional<std::int64_t> wal_bytes_;
};

ShimTurn take_autovacuum_turn(ShimSelf self) noexcept {
  static constinit Follower follower;
  auto& all = orders.unlocked()->to_autovacuum;
  const auto order = std::ranges::find_if(all, [&self](const Order& each) {
    const bool is_mine =
        self.is_parallel_worker
            ? pid_in(each.address) == self.pid
            : self.relation != 0 && each.address == address_of(self.pid, self.relation);
    return is_mine && now() < each.good_until.load();
  });
  // A vacuum that keeps a throttle of its own is stock PostgreSQL's, and each turn would cut its
  // sleep short.
  if (order == all.end() || (self.has_throttle && !order->lifts_throttle)) {
    follower = Follower();
    return {SHIM_OWN_GAIT, false, false, 0};
  }
  const auto [is_ahead, length] = follower.keep_to(order->pace, *order, self);
  ShimTurn turn{SHIM_UNTHROTTLED, order->skips_indexes, false, length.count()};
  if (is_ahead) turn.gait = self.has_throttle ? SHIM_OWN_GAIT : SHIM_PAUSED;
  // A copy of the leader's settings can lift a worker's throttle between its turns.
  if (turn.gait == SHIM_PAUSED || self.is_parallel_worker)
    turn.seconds = std::min(length, kLongestPauseOfOurs).count();
  return turn;
}

void give_up_claims() {
  if (orders.unlocked() == nullptr) return;
  orders.update([pid = Process::current().pid()](Orders& state) {
    for (Place& place : state.places) {
      if (place.process.pid() == pid) place.process = {};
    }
  });
}

void wake_launcher() {
  guard::shared_state.read([](const guard::GuardState& state) { state.launcher.process.wake(); });
}

// Holds a place for as long as it lives.
class Claimed {
 public:
  explicit Claimed(const Claim& claim) {
    static bool gives_up_at_exit = false;
    if (!std::exchange(gives_up_at_exit, true)) at_exit([] { entry_point(give_up_claims); });
    orders.update([&](Orders& state) {
      const auto free = std::ranges::find(state.places, 0,
                                          [](const Place& place) { return place.process.pid(); });
      if (free == state.places.end()) return;
      place_ = std::construct_at(&*free);
      place_->process = Process::current();
      place_->claim = claim;
    });
    if (place_ == nullptr) throw HeldBack({Obstacle::Kind::kSilentLauncher});
  }
  Claimed(const Claimed&) = delete;
  Claimed& operator=(const Claimed&) = delete;
  ~Claimed() { entry_point(give_up_claims); }

  [[nodiscard]] Verdict await_verdict() const {
    wake_launcher();
    for (const core::Instant until = now() + kLongestWaitForVerdict; now() < until;
         wait(until - now())) {
      if (const std::optional<Verdict> given = verdict()) return *given;
    }
    return {0, Obstacle{Obstacle::Kind::kSilentLauncher}};
  }

  [[nodiscard]] std::optional<Verdict> verdict() const {
    return orders.read([this](const Orders&) { return place_->verdict; });
  }
  [[nodiscard]] bool may_use_workers() const {
    return orders.read([this](const Orders&) { return place_->may_use_workers; });
  }
  [[nodiscard]] Order& order() const { return place_->order; }

 private:
  Place* place_ = nullptr;
};

// A FATAL error leaves the timer running, but never unwinds the stack that holds this.
class Governor {
 public:
  // Without an order it is only the backstop.
  Governor(const core::Writes& writes, Order* order, bool can_be_paced)
      : writes_(writes), watch_(writes), order_(order), can_be_paced_(can_be_paced) {}

  void run(const std::function<void()>& body) {
    watch_.look();
    watch_.throw_if_short();
    running = this;
    check(shim_start_governor([](ShimSelf self) noexcept { return running->take_turn(self); }));
    try {
      body();
    } catch (const core::Error& error) {
      shim_stop_governor();
      if (error.sqlstate() == core::sqlstate::kQueryCanceled) watch_.throw_if_short();
      throw;
    } catch (...) {
      shim_stop_governor();
      throw;
    }
    shim_stop_governor();
  }

  [[nodiscard]] bool has_given_up() const { return has_given_up_; }

 private:
  ShimTurn take_turn(const ShimSelf& self) noexcept {
    ShimTurn turn{SHIM_OWN_GAIT, false, watch_.look(), writes_.interval.count()};
    if (order_ == nullptr) return turn;
    const bool has_lapsed = now() >= order_->good_until.load() && !order_->overrides;
    const double ordered =
        has_lapsed ? std::min<double>(order_->pace, kPaceWithoutOrder) : order_->pace.load();
    const auto [is_ahead, length] =
        follower.keep_to(can_be_paced_ ? ordered : kAnyPace, *order_, self);
    if (!can_be_paced_) check_unpaced(self);
    turn.cancels = turn.cancels || order_->cancels || has_given_up_;
    if (is_ahead && self.relation != 0) {
      turn.gait = SHIM_PAUSED;
      turn.seconds = std::min(length, kLongestPauseOfOurs).count();
    } else if (!self.has_throttle) {
      turn.seconds = std::min(length, writes_.interval).count();
    }
    return turn;
  }

  void check_unpaced(const ShimSelf& self) noexcept {
    const bool is_forsaken =
        now() - order_->good_until.load() >= kLongestWaitForVerdict && !order_->overrides;
    if (order_->pace > 0 && !is_forsaken) wal_bytes_when_allowed_ = self.wal_bytes;
    if (self.wal_bytes - wal_bytes_when_allowed_.value_or(self.wal_bytes) > kWalWhileWaiting ||
        (is_forsaken && writes_.has_wal_of_workers))
      has_given_up_ = true;
    wal_bytes_when_allowed_ = wal_bytes_when_allowed_.value_or(self.wal_bytes);
  }

  static inline Governor* running = nullptr;
  // All that a lane or a job writes is ours, between its vacuums too.
  static inline constinit Follower follower{0};

  const core::Writes& writes_;
  DiskWatch watch_;
  Order* order_;
  bool can_be_paced_;
  std::optional<std::int64_t> wal_bytes_when_allowed_;
  std::atomic<bool> has_given_up_ = false;
};

}  // namespace

void install() {
  orders.request();
  if (is_preloaded()) check(shim_govern_autovacuum(take_autovacuum_turn));
}

Verdict ask(const Claim& claim) { return Claimed(claim).await_verdict(); }

void report_holdup(const Obstacle& obstacle) {
  orders.update([&obstacle](Orders& state) {
    state.holdup_of_job = {obstacle, core::headroom::Priority::kCanWait, true, true};
  });
  wake_launcher();
}

void under_headroom(const Claim& claim, core::Writes writes,
                    const std::function<void(bool)>& body) {
  const Claimed claimed(claim);
  const Verdict first = claimed.await_verdict();
  if (first.must_wait()) throw HeldBack(first.obstacle.value_or(Obstacle{}));
  const bool uses_workers = writes.has_wal_of_workers = claimed.may_use_workers();
  Governor governor(writes, &claimed.order(), claim.demand.can_be_paced && !uses_workers);
  try {
    governor.run([&] { body(uses_workers); });
  } catch (const core::Error& error) {
    const bool is_held = claimed.order().cancels || governor.has_given_up();
    if (error.sqlstate() != core::sqlstate::kQueryCanceled || !is_held) throw;
    const Verdict last = claimed.verdict().value_or(first);
    throw HeldBack(last.obstacle.value_or(Obstacle{Obstacle::Kind::kSilentLauncher}));
  }
}

void watching_disks(const core::Writes& writes, const std::function<void()>& body) {
  Governor(writes, nullptr, false).run(body);
}

void signal_governor(int pid) { shim_signal_governor(pid); }

int count_busy_processes(int pid) { return shim_count_busy_processes(pid); }

}  // namespace senzing_tune::pg::headroom
