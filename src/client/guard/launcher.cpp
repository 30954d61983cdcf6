// The command guard: the extension's policy, fed over one connection.
//
// Others count it as a guard only while it shows that it works: it holds Turn::kToShowWork for as
// long as its lanes can connect, and its session is never silent for long.
#include <algorithm>

#include "client/commands.h"
#include "client/guard/crew.h"
#include "client/guard/late_vacuums.h"
#include "client/guard/owed_cleanups.h"
#include "client/headroom/beacon.h"
#include "client/monitor/status.h"
#include "client/server.h"
#include "core/text.h"
#include "db/turn.h"

namespace senzing_tune::client::guard {

using namespace core::guard;

namespace {

constexpr core::Seconds kLongestWaitToReconnect{5};
constexpr core::Seconds kHeartbeat{2};
constexpr core::Seconds kTimeUntilTriedAgain = std::chrono::hours(1);

bool leaves_work(const TaskReport& report) {
  const Outcome outcome = report.outcome.value_or(Outcome::kFrozen);
  return !report.completed || report.retries.size() > 0 || report.held_work.size() > 0 ||
         (outcome != Outcome::kFrozen && outcome != Outcome::kCleaned);
}

class Launcher {
 public:
  Launcher(const Node& node, const GuardOptions& options)
      : node_(node), options_(options), settings_(options.settings) {}

  // Returns when it is interrupted or has nothing to do here, and throws if it cannot work.
  Result attend() {
    const auto connection = open(node_, patience_at(settings_.naptime));
    require_monitor(*connection);
    cluster_ = observe_cluster(*connection, settings_);
    if (const std::optional<std::string> reason = why_stand_by(*connection)) {
      say_on_change("notice", {"standing by: " + *reason});
    } else {
      try {
        keep_guard(*connection);
      } catch (const core::Error&) {
        end_lanes();
        throw;
      }
      end_lanes();
    }
    if (!options_.once) return {};
    Result result = monitor::describe_ages(observe_cluster(*connection, settings_), std::nullopt);
    if (has_left_work_ || late_.any()) result.status = std::max(result.status, Status::kWarning);
    return result;
  }

  void say_on_change(std::string_view level, const core::Message& state) {
    if (std::exchange(state_, state.text) != state.text) say(node_, level, state);
  }

 private:
  std::optional<std::string> why_stand_by(Connection& connection) {
    if (cluster_.is_standby) return "this server is a standby";
    if (extension_guards(connection)) return "the extension's guard is running";
    if (has_turn(connection, /*had_it=*/false)) return std::nullopt;
    return "another senzing-tune guards this database";
  }

  // A session that has hung keeps its lock, and must not keep the database from being guarded.
  bool has_turn(Connection& connection, bool had_it) {
    holds_turn_ = had_it || db::try_to_take(connection, db::Turn::kToGuard);
    return holds_turn_ || !command_guards(connection, last_pid_);
  }

  void begin(Connection& connection) {
    try_lane(connection);
    connection.set("application_name", "senzing-tune guard");
    show_work(connection, true);
    if (holds_turn_)
      last_pid_ = connection.query("SELECT pg_backend_pid() AS pid").at(0).get<int>("pid");
    say_on_change("notice", {"guarding"});
    if (!owed_cleanups_) {
      for (const OwedCleanup& owed : owed_cleanups_.emplace(connection, node_).owed_cleanups())
        policy_.cleanups().owe(owed);
    }
  }

  void keep_guard(Connection& connection) {
    is_shown_working_ = false;
    begin(connection);
    const core::Instant began = now();
    core::Instant next_reach{};
    headroom::Beacon beacon(connection);
    for (core::Instant next_check{}; !is_interrupted();) {
      const bool has_news = collect();
      const bool check_is_due = now() >= next_check || (options_.once && has_news);
      if (check_is_due && (extension_guards(connection) || !has_turn(connection, holds_turn_)))
        return;
      see_that_lanes_connect(connection);
      if (now() >= next_reach) {
        learn_reach(connection);
        next_reach = now() + 60 * settings_.naptime;
      }
      if (check_is_due || !crew_.lanes.empty()) crew_.look_at_headroom(connection, check_is_due);
      if (check_is_due || has_news) {
        if (check_is_due) next_check = now() + settings_.naptime;
        decide(connection, check_is_due);
      }
      if (!crew_.supervise(connection, cluster_, policy_.has_room_for_cleanup(cluster_)))
        give_up_takeover();
      if (check_is_due) {
        const auto holdup = policy_.restraint().holdup(now(), settings_.naptime);
        beacon.show(holdup ? std::optional(holdup->obstacle) : std::nullopt);
      }
      if (!crew_.lanes.empty()) continue;
      // A takeover needs a long look at the autovacuum first.
      const bool awaits_takeover =
          late_.any() && settings_.takeover_age > 0 &&
          now() - began < (VacuumProgress::kWindowNaptimes + 5) * settings_.naptime;
      if (options_.once && !awaits_takeover) return;
      sleep_for(std::min<core::Seconds>(next_check - now(), kHeartbeat));
      if (now() < next_check && !is_interrupted()) connection.query("SELECT");
    }
  }

  void decide(Connection& connection, bool check_is_due) {
    cluster_ = observe_cluster(connection, settings_);
    // One run cannot wait to see whether autovacuum comes.
    if (options_.once) cluster_.settings.autovacuum_naptime = {};
    if (check_is_due) {
      ours_ = without_those_of_other_guards(connection, reached_);
      std::erase_if(ours_, [this](core::Oid each) {
        return closed_.contains(each) && now() < closed_.at(each);
      });
      policy_.check(cluster_);
      policy_.cleanups().begin_check(cluster_, ours_);
    }
    policy_.update_assists(cluster_, 0);
    for (const core::Message& warning :
         late_.update(connection, cluster_, policy_.assist().outlooks()))
      crew_.log("warning", warning);
    hand_out_tasks(connection);
  }

  void give_up_takeover() {
    if (std::exchange(may_not_cancel_, true)) return;
    settings_.takeover_age = 0;
    crew_.log("warning",
              {"takeover is off from now on, since this role may not cancel an autovacuum"});
  }

  void try_lane(Connection& connection) {
    with_token_hint(node_, [&connection] { const Connection lane(connection.parameters()); });
    lane_tried_at_ = now();
  }

  void show_work(Connection& connection, bool works) {
    if (std::exchange(is_shown_working_, works) != works)
      db::show(connection, db::Turn::kToShowWork, works);
  }

  // A password can change, and a limit be reached, while this session lasts. A running lane may be
  // what takes the last connection, and its work must not be lost, so that waits until it is done.
  void see_that_lanes_connect(Connection& connection) {
    if (!crew_.lanes.empty()) return show_work(connection, !refused_.contains(own_database_));
    if (refused_.empty() && now() - lane_tried_at_ < std::max(6 * settings_.naptime, kHeartbeat))
      return;
    try_lane(connection);
    show_work(connection, true);
    for (const core::Oid oid : std::exchange(refused_, {})) {
      const Database* database = cluster_.find_database(oid);
      if (oid == own_database_ || database == nullptr) continue;
      try {
        const Connection lane(parameters_for(connection, oid));
      } catch (const core::Error& lasting) {
        if (is_interrupted()) throw;
        ours_.erase(oid);
        if (!closed_.insert_or_assign(oid, now() + kTimeUntilTriedAgain).second) continue;
        crew_.log("notice", {core::concat("the guard cannot connect to database \"", database->name,
                                          "\", and leaves it to autovacuum"),
                             lasting.what()});
      }
    }
  }

  void learn_reach(Connection& connection) {
    Reach reach = observe_reach(connection, options_.takeover_age > 0);
    reached_ = std::move(reach.databases);
    own_database_ = reach.own_database;
    if (!may_not_cancel_)
      settings_.takeover_age =
          options_.takeover_age.value_or(reach.may_cancel ? cluster_.thresholds.target.xid : 0);
    // By their hints, since the counts and names in their texts change.
    for (const core::Message& gap : reach.gaps) {
      if (gaps_said_.insert(gap.hint).second) crew_.log("warning", gap);
    }
  }

  bool collect() {
    const auto collected = crew_.lanes.remove_if([this](const RunningLane& lane) {
      if (!lane.is_done()) return false;
      policy_.record(lane.lane, lane.task, lane.report(), now());
      const core::Oid database = lane.task.database;
      if (lane.was_refused()) {
        refused_.insert(database);
      } else {
        refused_.erase(database);
      }
      const bool is_others_matter = lane.was_refused() && database != own_database_;
      has_left_work_ = has_left_work_ || (leaves_work(lane.report()) && !is_others_matter);
      if (lane.was_refused() && !is_others_matter && crew_.lanes.size() > 1)
        crew_.log("warning", {"a lane could not connect while another was at work", "",
                              "See that the role's password holds, and that it may have a "
                              "connection for each lane."});
      return true;
    });
    if (!owed_cleanups_) return collected > 0;
    const auto failure = owed_cleanups_->save(policy_.cleanups().owed_cleanups());
    if (failure && gaps_said_.insert(failure->hint).second) crew_.log("warning", *failure);
    return collected > 0;
  }

  void hand_out_tasks(Connection& connection) {
    const auto can_enter = [this](core::Oid database) { return ours_.contains(database); };
    for (const Lane lane : {Lane::kSmall, Lane::kRescue, Lane::kCleanup}) {
      while (std::ranges::count(crew_.lanes, lane, &RunningLane::lane) <
             (lane == Lane::kRescue ? settings_.rescue_workers : 1)) {
        const std::optional<LaneTask> task = policy_.next_task(lane, cluster_, can_enter);
        if (!task) break;
        crew_.lanes.emplace_back(lane, *task, settings_, parameters_for(connection, task->database),
                                 crew_.log);
      }
    }
  }

  // The policy must hear of each, or it would count their relations as being seen to.
  void end_lanes() {
    crew_.call_off();
    collect();
  }

  const Node& node_;
  const GuardOptions& options_;
  GuardSettings settings_;
  GuardPolicy policy_;
  Crew crew_{node_, policy_};
  Cluster cluster_;
  LateVacuums late_;
  std::optional<OwedCleanupFile> owed_cleanups_;

  core::Oid own_database_ = 0;
  std::set<core::Oid> reached_;
  std::set<core::Oid> ours_;
  std::set<core::Oid> refused_;                // a lane's connection, just now
  std::map<core::Oid, core::Instant> closed_;  // to this role, until they are tried again
  core::Instant lane_tried_at_{};

  bool holds_turn_ = false;
  bool is_shown_working_ = false;
  int last_pid_ = 0;
  bool may_not_cancel_ = false;
  bool has_left_work_ = false;
  std::set<std::string> gaps_said_;
  std::string state_;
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
