#include "workers/guard/pacing.h"

#include <algorithm>
#include <utility>

#include "pg/disk.h"
#include "pg/guard/cluster.h"
#include "pg/guard/shared_state.h"
#include "pg/headroom/capacity.h"
#include "pg/headroom/governor.h"

namespace senzing_tune::workers::guard {

using namespace core::guard;
using core::headroom::Obstacle;
using pg::headroom::Order;
using pg::headroom::orders;
using pg::headroom::Orders;
using pg::headroom::Place;

namespace {

// A few of the launcher's looks.
constexpr core::Seconds kLately{0.3};

bool was_slowed_lately(const Order& order) { return pg::now() - order.slowed_at.load() < kLately; }

// A rescue can be slowed for hours before it has a row of its own.
void log_slowed_rescue(int pid, const Obstacle& obstacle, const Cluster& cluster) {
  const auto entry = pg::guard::shared_state.read(
      [&](const pg::guard::GuardState& state) -> std::optional<LogEntry> {
        for (const pg::guard::LaneSlot& slot : state.lanes) {
          if (slot.process.pid() != pid || !slot.rescuing) continue;
          return LogEntry{.logged_at = pg::wall_clock(),
                          .database = slot.task.database_name,
                          .encoding = slot.rescuing->encoding,
                          .relation = slot.rescuing->name,
                          .lane = Lane::kRescue,
                          .outcome = Outcome::kHeldBack,
                          .age_before = cluster.ages_of(slot.rescuing->relation.frozen).xid,
                          .detail = core::Detail("it is slowed: " + obstacle.as_detail())};
        }
        return std::nullopt;
      });
  if (entry) pg::guard::add_to_log(*entry);
}

}  // namespace

bool Pacing::has_claims() {
  return orders.read([](const Orders& state) {
    return state.holdup_of_job ||
           std::ranges::any_of(state.places, &pg::Process::exists, &Place::process);
  });
}

void Pacing::look_and_judge(const Cluster& cluster) {
  if (pg::guard::is_standby()) return;
  Restraint& restraint = policy_.restraint();
  core::headroom::Capacity capacity = pg::headroom::observe_capacity();
  const std::int64_t own_wal_bytes = orders.unlocked()->own_wal_bytes;
  restraint.set_headroom(meter_.look(std::move(capacity), own_wal_bytes, has_uncounted_work_));

  std::vector<Answer> answers;
  const auto holdup_of_job = orders.update([&answers](Orders& state) {
    for (std::size_t index = 0; index < state.places.size(); ++index) {
      const Place& place = state.places.at(index);
      if (place.process.exists()) {
        answers.push_back({index, place.process.pid(), place.claim, !place.verdict,
                           was_slowed_lately(place.order)});
      }
    }
    return std::exchange(state.holdup_of_job, std::nullopt);
  });
  if (holdup_of_job) restraint.note(*holdup_of_job, pg::now());

  const auto sharers =
      static_cast<int>(std::ssize(answers) +
                       std::ranges::count_if(policy_.assist().outlooks(), &Outlook::has_orders));
  for (Answer& answer : answers) judge(answer, cluster, sharers);
  // Before the orders, since a warning that work overrides must come before that work.
  for (const core::Message& warning : restraint.take_warnings()) pg::warning(warning);
  has_uncounted_work_ = false;
  for (const Answer& answer : answers) give(answer, cluster);

  // A vacuum commits nothing, so an idle server would leave its WAL unsent for seconds.
  if (sharers > 0 && restraint.headroom().capacity().standbys_awaited > 0)
    pg::headroom::wake_wal_writer();
  if (restraint.wants_checkpoint(own_wal_bytes, pg::now())) pg::request_checkpoint();
}

void Pacing::judge(Answer& answer, const Cluster& cluster, int sharers) {
  Restraint& restraint = policy_.restraint();
  core::headroom::Demand& demand = answer.claim.demand;
  demand.priority = restraint.priority_of(answer.claim.database, answer.claim.relation, cluster);
  demand.has_started = !answer.is_first && !demand.can_be_paced;
  answer.verdict = restraint.judge(demand, sharers, pg::now());
  answer.may_use_workers = answer.is_first && answer.claim.wants_workers &&
                           restraint.headroom().allows_workers(demand.wal_bytes);
  if (answer.may_use_workers) demand.can_be_paced = false;
  if (answer.verdict.obstacle && (answer.verdict.must_wait() || answer.is_slowed)) {
    // Work that is under way may only have to wait for a checkpoint. If it gives up, its report
    // says so.
    restraint.note({*answer.verdict.obstacle, demand.priority, false, is_job(demand.work)},
                   pg::now());
  }
  if (answer.is_slowed) policy_.assist().note_slowed(answer.pid, pg::now());
}

void Pacing::give(const Answer& answer, const Cluster& cluster) {
  const core::headroom::Verdict& verdict = answer.verdict;
  const core::headroom::Demand& demand = answer.claim.demand;
  // The next look knows the load.
  if (verdict.must_wait() && verdict.obstacle == Obstacle{Obstacle::Kind::kUnmeasuredLoad}) return;
  const core::Instant now = pg::now();
  const bool is_newly_slowed = orders.update([&](Orders& state) {
    Place& place = state.places.at(answer.place);
    // It may have gone on to another claim since the look.
    if (place.process.pid() != answer.pid || place.verdict.has_value() == answer.is_first ||
        place.order.cancels)
      return false;
    // A process that has just given up must still find what it was told to wait for.
    place.verdict = {verdict.pace, verdict.obstacle || !place.verdict ? verdict.obstacle
                                                                      : place.verdict->obstacle};
    place.claim.demand.can_be_paced = demand.can_be_paced;
    place.may_use_workers = place.may_use_workers || answer.may_use_workers;
    has_uncounted_work_ = has_uncounted_work_ || place.may_use_workers;
    place.waiting_since = verdict.must_wait() ? std::min(place.waiting_since, now) : core::kNever;
    place.order.pace = verdict.pace;
    place.order.overrides = demand.priority == core::headroom::Priority::kOverriding;
    // A build scans and sorts for hours without WAL, so it cancels itself only if it writes some.
    const bool cancels_itself = !demand.can_be_paced && !place.may_use_workers &&
                                verdict.obstacle && !verdict.obstacle->is_lack_of_room();
    place.order.cancels = !cancels_itself && now - place.waiting_since >=
                                                 patience_of(demand, cluster.settings.naptime);
    place.order.good_until = now + pg::headroom::kLifeOfOrder;
    if (answer.is_first) place.process.wake();
    if (!answer.is_slowed || !verdict.obstacle) return false;
    const std::uint32_t kind = 1U << static_cast<unsigned>(verdict.obstacle->kind);
    return (std::exchange(place.kinds_logged, place.kinds_logged | kind) & kind) == 0;
  });
  if (is_newly_slowed && verdict.obstacle)
    log_slowed_rescue(answer.pid, *verdict.obstacle, cluster);
}

void Pacing::order_autovacuum(const std::vector<Outlook>& outlooks) {
  for (const core::Message& warning : policy_.restraint().take_warnings()) pg::warning(warning);
  auto& all = orders.unlocked()->to_autovacuum;
  const core::Instant now = pg::now();
  const auto address_in = [](const Outlook& outlook) {
    return outlook.has_orders() ? pg::headroom::address_of(outlook.pid, outlook.relation) : 0;
  };
  for (Order& order : all) {
    const std::uint64_t address = order.address;
    if (address == 0 || std::ranges::count(outlooks, address, address_in) > 0) continue;
    order.address = 0;
    pg::headroom::signal_governor(pg::headroom::pid_in(address));
  }
  for (const Outlook& outlook : outlooks) {
    if (!outlook.has_orders()) continue;
    const auto address = [](const Order& order) { return order.address.load(); };
    auto* order = std::ranges::find(all, address_in(outlook), address);
    const bool is_new = order == all.end();
    if (is_new) order = std::ranges::find(all, 0, address);
    if (order == all.end()) return;
    // Otherwise its own timer is running, and a signal would only cut its sleep short.
    const bool needs_signal = is_new || order->good_until.load() - now < kLately ||
                              order->lifts_throttle != outlook.lifts_throttle ||
                              order->skips_indexes != outlook.skips_indexes;
    if (!is_new && was_slowed_lately(*order)) policy_.assist().note_slowed(outlook.pid, now);
    order->pace = outlook.pace / pg::headroom::count_busy_processes(outlook.pid);
    order->lifts_throttle = outlook.lifts_throttle;
    order->skips_indexes = outlook.skips_indexes;
    order->good_until = now + pg::headroom::kLifeOfOrder;
    order->address = address_in(outlook);
    if (needs_signal) pg::headroom::signal_governor(outlook.pid);
  }
}

}  // namespace senzing_tune::workers::guard
