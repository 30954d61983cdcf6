#include "client/guard/crew.h"

#include <algorithm>
#include <tuple>

#include "client/guard/watch.h"
#include "client/output.h"

namespace senzing_tune::client::guard {

using namespace core::guard;

namespace {

// From about here the failsafe fires whatever the session says, and a VACUUM then keeps to no pace.
constexpr std::int64_t kAgeWithoutPace = kLatestFailsafeAge - 10'000'000;

// It has to fit as a whole, or leave the time to cancel it.
bool fits_without_pace(const RunningLane::Claim& claim, const core::headroom::Verdict& verdict) {
  constexpr std::int64_t kBytesUntilCancelled = 256 * core::kMegabyte;
  if (claim.is_running && claim.demand.wal_bytes <= kBytesUntilCancelled)
    return !verdict.must_wait();
  return verdict.pace > static_cast<double>(std::min(claim.demand.wal_bytes, kBytesUntilCancelled));
}

}  // namespace

Crew::Crew(const Node& node, GuardPolicy& policy)
    : log([&node](std::string_view level, const core::Message& message) {
        say(node, level, message);
      }),
      policy_(policy),
      lookout_(headroom::volume_with(node.free_bytes)) {}

// Listing a large pg_wal gets at most half of the time.
void Crew::look_at_headroom(Connection& connection, bool is_due) {
  const core::Instant started = now();
  if (!is_due && started < next_look_) return;
  policy_.restraint().set_headroom(lookout_.look(connection, std::exchange(has_worked_, false)));
  next_look_ = now() + (now() - started);
}

void Crew::answer_claims(const Cluster& cluster) {
  Restraint& restraint = policy_.restraint();
  std::vector<std::tuple<RunningLane*, RunningLane::Claim, core::headroom::Verdict>> answers;
  for (RunningLane& lane : lanes) {
    std::optional<RunningLane::Claim> claim = lane.claim();
    if (!claim) continue;
    claim->demand.priority = restraint.priority_of(lane.task.database, claim->relation, cluster);
    const auto sharers = static_cast<int>(lanes.size());
    claim->demand.fixed_pace *= sharers;  // since the verdict is divided among them
    core::headroom::Verdict verdict = restraint.judge(claim->demand, sharers, now());
    if (claim->relation && cluster.ages_of(claim->relation->frozen).greater() >= kAgeWithoutPace)
      verdict.pace = fits_without_pace(*claim, verdict) ? core::headroom::kAnyPace : 0;
    if (verdict.obstacle && (verdict.must_wait() || claim->is_slowed))
      restraint.note({*verdict.obstacle, claim->demand.priority}, now());
    has_worked_ = has_worked_ || !verdict.must_wait() || claim->is_slowed;
    answers.emplace_back(&lane, *claim, verdict);
  }
  // First, since a warning that work overrides must come before that work.
  for (const core::Message& warning : policy_.take_warnings()) log("warning", warning);
  for (const auto& [lane, claim, verdict] : answers) lane->answer(claim, verdict);
}

bool Crew::supervise(Connection& connection, const Cluster& cluster, bool has_room_for_cleanup) {
  answer_claims(cluster);
  if (lanes.empty()) return true;
  const bool may_cancel = watch(connection, lanes, cluster.level(), has_room_for_cleanup);
  // A visit makes a claim for each of its relations, and most take a millisecond.
  for (const core::Instant until = now() + kWatchdogInterval; now() < until && !is_interrupted();
       answer_claims(cluster))
    sleep_for(core::Seconds(0.002));
  return may_cancel;
}

void Crew::call_off() {
  for (RunningLane& lane : lanes) lane.interrupt({Interruption::Cause::kCalledOff});
  while (!std::ranges::all_of(lanes, &RunningLane::is_done))
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
}

}  // namespace senzing_tune::client::guard
