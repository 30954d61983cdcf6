// The command guard: the extension's policy, fed over one connection.
#include <algorithm>
#include <list>
#include <tuple>

#include "client/commands.h"
#include "client/guard/watch.h"
#include "client/headroom/beacon.h"
#include "client/headroom/lookout.h"
#include "client/monitor/status.h"
#include "client/server.h"
#include "core/guard/policy.h"
#include "core/text.h"
#include "db/turn.h"

namespace senzing_tune::client::guard {

using namespace core::guard;

namespace {

constexpr core::Seconds kLongestWaitToReconnect{5};

bool leaves_work(const TaskReport& report) {
  const Outcome outcome = report.outcome.value_or(Outcome::kFrozen);
  return !report.completed || report.retries.size() > 0 || report.held_work.size() > 0 ||
         (outcome != Outcome::kFrozen && outcome != Outcome::kCleaned);
}

// From about here the failsafe fires whatever the session says, and a VACUUM then keeps to no pace.
constexpr std::int64_t kAgeWithoutPace = kLatestFailsafeAge - 10'000'000;

// It has to fit as a whole, or leave the time to cancel it.
bool fits_without_pace(const RunningLane::Claim& claim, const core::headroom::Verdict& verdict) {
  constexpr std::int64_t kBytesUntilCancelled = 256 * core::kMegabyte;
  if (claim.is_running && claim.demand.wal_bytes <= kBytesUntilCancelled)
    return !verdict.must_wait();
  return verdict.pace > static_cast<double>(std::min(claim.demand.wal_bytes, kBytesUntilCancelled));
}

std::optional<core::Disk> volume_with(std::optional<std::int64_t> free_bytes) {
  if (!free_bytes) return std::nullopt;
  return core::Disk{0, *free_bytes, *free_bytes};
}

class Launcher {
 public:
  Launcher(const Node& node, const GuardOptions& options)
      : node_(node),
        settings_(options.settings),
        once_(options.once),
        lookout_(volume_with(options.free_bytes)) {}

  // Returns when it is interrupted or has nothing to do here, and throws if the connection fails.
  Result attend() {
    const auto connection = open(node_);
    require_monitor(*connection);
    cluster_ = observe_cluster(*connection, settings_);
    if (const std::optional<std::string> reason = why_stand_by(*connection)) {
      say_on_change("notice", {"standing by: " + *reason});
    } else {
      say_on_change("notice", {"guarding"});
      connection->set("application_name", "senzing-tune guard");
      try {
        keep_guard(*connection);
      } catch (const core::Error&) {
        end_lanes();
        throw;
      }
      end_lanes();
    }
    if (!once_) return {};
    Result result = monitor::describe_ages(observe_cluster(*connection, settings_), std::nullopt);
    if (has_left_work_) result.status = std::max(result.status, Status::kWarning);
    return result;
  }

  void say_on_change(std::string_view level, const core::Message& state) {
    if (std::exchange(state_, state.text) != state.text) say(node_, level, state);
  }

 private:
  std::optional<std::string> why_stand_by(Connection& connection) const {
    if (cluster_.is_standby) return "this server is a standby";
    if (find_guard(connection) == GuardKind::kExtension) return "the extension's guard is running";
    if (!db::try_to_take(connection, db::Turn::kToGuard))
      return "another senzing-tune guards this database";
    return std::nullopt;
  }

  void keep_guard(Connection& connection) {
    core::Instant next_reach{};
    headroom::Beacon beacon(connection);
    for (core::Instant next_check{}; !is_interrupted();) {
      const bool has_news = collect();
      const bool check_is_due = now() >= next_check || (once_ && has_news);
      if (check_is_due && find_guard(connection) == GuardKind::kExtension) return;
      if (now() >= next_reach) {
        learn_reach(connection);
        next_reach = now() + 60 * settings_.naptime;
      }
      if (check_is_due || !lanes_.empty()) look_at_headroom(connection, check_is_due);
      if (check_is_due || has_news) {
        cluster_ = observe_cluster(connection, settings_);
        // One run cannot wait to see whether autovacuum comes.
        if (once_) cluster_.settings.autovacuum_naptime = {};
        if (check_is_due) {
          next_check = now() + settings_.naptime;
          ours_ = without_those_of_other_guards(connection, reached_);
          policy_.check(cluster_);
          policy_.cleanups().begin_check(cluster_, ours_);
        }
        hand_out_tasks(connection.parameters());
      }
      answer_claims();
      if (check_is_due) {
        const auto holdup = policy_.restraint().holdup(now(), settings_.naptime);
        beacon.show(holdup ? std::optional(holdup->obstacle) : std::nullopt);
      }
      if (lanes_.empty() && once_) return;
      if (!lanes_.empty() &&
          !watch(connection, lanes_, cluster_.level(), policy_.has_room_for_cleanup(cluster_)) &&
          std::exchange(settings_.takeover_age, 0) != 0)
        log_("warning",
             {"takeover is off from now on, since this role may not cancel an autovacuum"});
      if (lanes_.empty()) sleep_for(next_check - now());
      // A visit makes a claim for each of its relations, and most take a millisecond.
      for (const core::Instant until = now() + kWatchdogInterval;
           !lanes_.empty() && now() < until && !is_interrupted(); answer_claims())
        sleep_for(core::Seconds(0.002));
    }
  }

  // The last look is good for a moment. Listing a large pg_wal gets at most half of the time.
  void look_at_headroom(Connection& connection, bool is_due) {
    const core::Instant started = now();
    if (!is_due && started < next_look_) return;
    policy_.restraint().set_headroom(lookout_.look(connection, std::exchange(has_worked_, false)));
    next_look_ = now() + (now() - started);
  }

  void answer_claims() {
    Restraint& restraint = policy_.restraint();
    std::vector<std::tuple<RunningLane*, RunningLane::Claim, core::headroom::Verdict>> answers;
    for (RunningLane& lane : lanes_) {
      std::optional<RunningLane::Claim> claim = lane.claim();
      if (!claim) continue;
      claim->demand.priority = restraint.priority_of(lane.task.database, claim->relation, cluster_);
      core::headroom::Verdict verdict =
          restraint.judge(claim->demand, static_cast<int>(lanes_.size()), now());
      if (claim->relation && cluster_.ages_of(claim->relation->frozen).greater() >= kAgeWithoutPace)
        verdict.pace = fits_without_pace(*claim, verdict) ? core::headroom::kAnyPace : 0;
      if (verdict.obstacle && (verdict.must_wait() || claim->is_slowed))
        restraint.note({*verdict.obstacle, claim->demand.priority}, now());
      has_worked_ = has_worked_ || !verdict.must_wait() || claim->is_slowed;
      answers.emplace_back(&lane, *claim, verdict);
    }
    // First, since a warning that work overrides must come before that work.
    for (const core::Message& warning : policy_.take_warnings()) log_("warning", warning);
    for (const auto& [lane, claim, verdict] : answers) lane->answer(claim, verdict);
  }

  void learn_reach(Connection& connection) {
    Reach reach = observe_reach(connection, settings_.takeover_age > 0);
    reached_ = std::move(reach.databases);
    // By their hints, since the counts and names in their texts change.
    for (const core::Message& gap : reach.gaps) {
      if (gaps_said_.insert(gap.hint).second) log_("warning", gap);
    }
  }

  bool collect() {
    return 0 < lanes_.remove_if([this](const RunningLane& lane) {
      if (!lane.is_done()) return false;
      policy_.record(lane.lane, lane.task, lane.report(), now());
      has_left_work_ = has_left_work_ || leaves_work(lane.report());
      return true;
    });
  }

  void hand_out_tasks(const Parameters& server) {
    const auto can_enter = [this](core::Oid database) { return ours_.contains(database); };
    for (const Lane lane : {Lane::kSmall, Lane::kRescue, Lane::kCleanup}) {
      while (std::ranges::count(lanes_, lane, &RunningLane::lane) <
             (lane == Lane::kRescue ? settings_.rescue_workers : 1)) {
        const std::optional<LaneTask> task = policy_.next_task(lane, cluster_, can_enter);
        if (!task) break;
        lanes_.emplace_back(lane, *task, settings_, server, log_);
      }
    }
  }

  // The policy must hear of each, or it would count their relations as being seen to.
  void end_lanes() {
    for (RunningLane& lane : lanes_) lane.interrupt({Interruption::Cause::kCalledOff});
    for (collect(); !lanes_.empty(); collect())
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }

  const Node& node_;
  GuardSettings settings_;
  bool once_;
  headroom::Lookout lookout_;
  core::Instant next_look_{};
  bool has_worked_ = false;  // since the last look
  const Log log_ = [this](std::string_view level, const core::Message& message) {
    say(node_, level, message);
  };
  GuardPolicy policy_;
  Cluster cluster_;
  std::set<core::Oid> reached_;
  std::set<core::Oid> ours_;
  bool has_left_work_ = false;
  std::set<std::string> gaps_said_;
  std::string state_;
  std::list<RunningLane> lanes_;
};

}  // namespace

Result run(const Node& node, const GuardOptions& options) {
  Launcher launcher(node, options);
  if (options.once) return launcher.attend();
  while (!is_interrupted()) {
    try {
      launcher.attend();
    } catch (const core::Error& error) {
      if (is_interrupted()) break;
      // Trying again cannot cure a pooler or an old server.
      if (error.sqlstate() == core::sqlstate::kFeatureNotSupported) throw;
      launcher.say_on_change("warning",
                             {core::concat("not guarding, and will keep trying: ", error.what()),
                              error.message().detail, error.message().hint});
    }
    sleep_for(std::min(options.settings.naptime, kLongestWaitToReconnect));
  }
  say(node, "notice", {"stopped"});
  return {};
}

}  // namespace senzing_tune::client::guard
