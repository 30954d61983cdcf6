// A client cannot change the pace of a VACUUM that it has sent. So it cancels one whose pace no
// longer suits the headroom, and sends another, which skips the pages that are frozen by then.
#include "client/guard/lane.h"

#include "client/guard/lane_host.h"
#include "client/server.h"
#include "core/guard/rescue_speed.h"
#include "core/text.h"
#include "db/guard/tasks.h"

namespace senzing_tune::client::guard {

using namespace core::guard;
using core::headroom::Obstacle;

namespace {

// The largest that the settings take.
constexpr std::int64_t kGreatestMinAge = 1'000'000'000;
constexpr core::Seconds kLongestCostDelay{0.1};
constexpr int kCostOfDirtying = 20;

// A vacuum with no throttle writes no faster than this.
constexpr double kFullPace = 1e9;
// A waiting lane holds no lock, but it keeps other work from its place.
constexpr core::Seconds kPatience{3};
constexpr core::Seconds kLongestSilence{3};
// Each restart reads again what it could not freeze, so this doubles with each.
constexpr core::Seconds kTimeUntilFirstSpeedUp{0.5};

std::string vacuum_statement(const Relation& relation, Extent extent, bool uses_workers,
                             int major) {
  std::vector<std::string> options{"TRUNCATE off"};
  if (extent != Extent::kWithIndexes)
    options.emplace_back(extent == Extent::kCleanup ? "INDEX_CLEANUP on" : "INDEX_CLEANUP off");
  if (!uses_workers) options.emplace_back("PARALLEL 0");
  if (extent != Extent::kHeapOnlyAfterLockWait) options.emplace_back("SKIP_LOCKED");
  if (relation.parent == 0) options.emplace_back("PROCESS_TOAST off");
  if (major >= 16) {
    options.insert(options.end(), {"SKIP_DATABASE_STATS", "BUFFER_USAGE_LIMIT '16MB'"});
    if (relation.parent != 0) options.emplace_back("PROCESS_MAIN off");
  }
  return core::concat("VACUUM (", core::join(options, ", "), ") ",
                      relation.parent != 0 ? relation.sql_parent : relation.sql_name);
}

// At a pace, only the pages that it dirties count, since each may be logged whole. A page that is
// cached may be dirty already, so it costs a little too.
std::string vacuum_settings(const Freezing& how, double pace) {
  const core::Seconds for_pace{pace < kFullPace ? 8192.0 * kRescueCostLimit / kCostOfDirtying / pace
                                                : 0};
  const core::Seconds delay = std::clamp(for_pace, how.cost_delay, kLongestCostDelay);
  return core::concat(
      "SET vacuum_freeze_min_age = ", std::min(how.min_age.xid, kGreatestMinAge),
      "; SET vacuum_multixact_freeze_min_age = ", std::min(how.min_age.mxid, kGreatestMinAge),
      "; SET vacuum_cost_delay = ", core::fixed(delay.count() * 1000, 3),
      "; SET vacuum_cost_page_dirty = ", kCostOfDirtying,
      "; SET vacuum_cost_page_hit = 1; SET vacuum_cost_page_miss = ",
      how.cost_delay > core::Seconds(0) ? 2 : 0, "; SET statement_timeout = ",
      how.extent == Extent::kWithIndexes ? kLongestVacuumWithIndexes.count() : 0);
}

}  // namespace

RunningLane::RunningLane(Lane its_lane, const LaneTask& its_task, const GuardSettings& its_settings,
                         const Parameters& server, const Log& its_log, const Body& body)
    : lane(its_lane),
      task(its_task),
      settings(its_settings),
      log(its_log),
      thread_([this, server, body] { work(server, body); }) {}

RunningLane::~RunningLane() {
  interrupt({Interruption::Cause::kCalledOff});
  thread_.join();
}

void RunningLane::work(Parameters server, const Body& body) {
  server["application_name"] = core::concat("senzing-tune ", name_of(lane), " lane");
  try {
    const auto connection = open_beside(server, patience_at(settings.naptime));
    connection->must_cancel = [this] { return must_cancel(); };
    connection->run(core::concat(
        "SET vacuum_freeze_table_age = 0; SET vacuum_multixact_freeze_table_age = 0; "
        "SET lock_timeout = ",
        lane == Lane::kSmall ? 500 : 2000, "; SET vacuum_cost_limit = ", kRescueCostLimit));
    // The failsafe would drop the pace, and from version 16 the ring.
    for (const char* setting : {"vacuum_failsafe_age", "vacuum_multixact_failsafe_age"})
      connection->set(setting, std::to_string(kLatestFailsafeAge));
    pid_ = connection->query("SELECT pg_backend_pid() AS pid").at(0).get<int>("pid");
    LaneHost host(*this, *connection);
    body ? body(*this, *connection) : db::guard::run_task(lane, task, host, report_);
    host.log_summary();
  } catch (const std::exception& error) {
    const auto* known = dynamic_cast<const core::Error*>(&error);
    was_refused_ = known != nullptr &&
                   (known->sqlstate() == kCannotConnect || known->sqlstate() == kNoPassword);
    // The launcher finds out what a refusal means.
    if (!reason_to_leave() && !is_interrupted() && (!was_refused_ || body))
      log("warning", {core::concat("the ", name_of(lane), " lane failed in database \"",
                                   task.database_name.str(), "\""),
                      error.what()});
  }
  is_done_ = true;
}

void RunningLane::interrupt(const Interruption& interruption) {
  const std::lock_guard lock(mutex_);
  const bool is_leaving = interruption_ && interruption_->ends_task();
  if (!is_leaving && (run_ || interruption.ends_task())) interruption_ = interruption;
}

bool RunningLane::give_up_if_hung(Connection& watcher) {
  if (const std::lock_guard lock(mutex_); !run_) {
    signs_ = {};
    return false;
  }
  return !signs_.is_alive(watcher, pid_) && !is_hung_.exchange(true);
}

std::optional<Interruption> RunningLane::reason_to_leave() {
  const std::lock_guard lock(mutex_);
  return interruption_ && interruption_->ends_task() ? interruption_ : std::nullopt;
}

void RunningLane::without_cancel(const std::function<void()>& body) {
  is_uncancellable_ = true;
  try {
    body();
  } catch (...) {
    is_uncancellable_ = false;
    throw;
  }
  is_uncancellable_ = false;
}

std::optional<RunningLane::Claim> RunningLane::claim() {
  const std::lock_guard lock(mutex_);
  return claim_;
}

void RunningLane::answer(const Claim& claim, const core::headroom::Verdict& verdict) {
  const std::lock_guard lock(mutex_);
  if (!claim_ || claim_->number != claim.number) return;
  verdict_ = verdict;
  verdict_at_ = now();
}

bool RunningLane::must_cancel() {
  const std::lock_guard lock(mutex_);
  if (is_uncancellable_) return false;
  if (interruption_ && (run_ || interruption_->ends_task())) return true;
  if (!run_ || !verdict_) return false;
  const double allowed = std::min(verdict_->pace, kFullPace);
  const bool is_blind = verdict_->obstacle && now() - verdict_at_ > kLongestSilence;
  const bool is_too_fast = is_blind || allowed < run_->pace / 2;
  if (is_too_fast && claim_) claim_->demand.fixed_pace = 0;
  run_->has_wrong_pace = run_->has_wrong_pace || is_too_fast ||
                         (allowed > 1.3 * run_->pace && now() >= run_->may_speed_up_at);
  return run_->has_wrong_pace;
}

double RunningLane::await_pace(core::Seconds patience) {
  for (const core::Instant started = now();;
       std::this_thread::sleep_for(std::chrono::milliseconds(2))) {
    const std::lock_guard lock(mutex_);
    if (interruption_ && interruption_->ends_task()) throw interruption();
    if (!verdict_ || now() - verdict_at_ > kLongestSilence) continue;
    if (!verdict_->must_wait()) return std::min(verdict_->pace, kFullPace);
    const Obstacle obstacle = verdict_->obstacle.value_or(Obstacle{});
    if (obstacle.kind != Obstacle::Kind::kUnmeasuredLoad && now() - started >= patience)
      throw core::headroom::HeldBack(obstacle);
  }
}

std::optional<Failure> RunningLane::vacuum(Connection& connection, const Relation& relation,
                                           const Freezing& how) {
  {
    const std::lock_guard lock(mutex_);
    claim_ = {++claims_, how.demand, how.oldest};
  }
  const core::Instant started = now();
  std::optional<Failure> failure;
  core::Seconds until_speed_up = kTimeUntilFirstSpeedUp;
  for (double last_pace = 0;;) {
    try {
      const double pace = await_pace(last_pace > 0 ? kPatience : core::Seconds(0));
      if (last_pace > 0 && pace > last_pace) until_speed_up *= 1.5;
      last_pace = pace;
      connection.run(vacuum_settings(how, pace));
      {
        const std::lock_guard lock(mutex_);
        run_ = {pace, now() + until_speed_up};
        if (claim_) {
          claim_ = {claim_->number, how.demand, how.oldest, pace < kAssumedDiskSpeed, true};
          if (pace < kFullPace) claim_->demand.fixed_pace = pace;
        }
      }
      // Parallel workers share their leader's cost limit.
      connection.run_long(vacuum_statement(relation, how.extent, how.extent == Extent::kCleanup,
                                           connection.major()),
                          [this] { return !is_hung_; });
      break;
    } catch (const core::Error& error) {
      if (connection.is_lost()) throw;
      const std::lock_guard lock(mutex_);
      const bool starts_again = run_ && run_->has_wrong_pace && !interruption_ &&
                                error.sqlstate() == core::sqlstate::kQueryCanceled;
      run_.reset();
      if (claim_) claim_->is_running = false;
      if (starts_again) continue;
      failure = explain_failure(error, interruption_, how, now() - started);
      break;
    }
  }
  {
    const std::lock_guard lock(mutex_);
    run_.reset();
    claim_.reset();
    verdict_.reset();
    if (interruption_ && !interruption_->ends_task()) interruption_.reset();
  }
  return failure;
}

}  // namespace senzing_tune::client::guard
