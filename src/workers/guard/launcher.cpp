// The launcher is attached to no database. Once a naptime it checks the cluster; in between it
// hands tasks to the lanes as they come free, watches those at work, and assists vacuums.
#include <algorithm>
#include <utility>

#include "core/guard/policy.h"
#include "core/swap/room.h"
#include "core/text.h"
#include "pg/brake/settings.h"
#include "pg/error.h"
#include "pg/guard/assist.h"
#include "pg/guard/cluster.h"
#include "pg/guard/lifetime.h"
#include "pg/guard/locks.h"
#include "pg/guard/shared_state.h"
#include "pg/jobs/table.h"
#include "pg/process.h"
#include "pg/transaction.h"
#include "workers/guard/freeze_now.h"
#include "workers/guard/helpers.h"
#include "workers/guard/lane_watch.h"
#include "workers/guard/lanes.h"
#include "workers/guard/pacing.h"
#include "workers/monitor/sampler.h"

namespace senzing_tune::workers::guard {

using namespace core::guard;

namespace {

bool can_enter(core::Oid database) { return !pg::guard::is_database_locked(database); }

class Launcher {
 public:
  void run() {
    while (!pg::guard::must_leave()) {
      try {
        pg::aborting_on_error([this] {
          sampler_.begin();
          recall_owed_cleanups();
          pg::wait(time_to_wait());
          step();
        });
        last_error_.clear();
      } catch (const core::Error& error) {
        // Log the error only once, since it may recur at every check.
        if (last_error_ != error.what())
          pg::log({"senzing_tune launcher could not check the cluster", error.what()});
        last_error_ = error.what();
      }
    }
    Helpers::dismiss_all();
    Lanes::end_all();
  }

 private:
  [[nodiscard]] bool is_assisting() {
    return lanes_.any_is_rescuing() || policy_.must_watch_vacuums(cluster_) ||
           helpers_.running() > 0;
  }

  [[nodiscard]] core::Seconds time_to_wait() {
    const core::Seconds until_check =
        std::min<core::Seconds>(next_check_ - pg::now(), pg::guard::longest_wait());
    return lanes_.any_is_busy() || is_assisting() || Pacing::has_claims()
               ? std::min(until_check, kWatchdogInterval)
               : until_check;
  }

  void step() {
    const bool check_is_due = pg::reload_if_asked() || pg::now() >= next_check_;
    if (check_is_due) next_check_ = pg::now() + pg::guard::current_settings().naptime;
    const bool has_news = lanes_.collect(policy_) || check_is_due ||
                          (lanes_.small_is_ready() && FreezeNow::is_requested());

    // These two come first, and by themselves: a locked pg_database must not keep a lane from its
    // orders, or from giving way.
    if (has_news || is_assisting() || Pacing::has_claims()) {
      pg::transaction([this] { pacing_.look_and_judge(cluster_); });
      publish_holdup();
    }
    if (lanes_.any_is_busy())
      pg::transaction([this] { watch_.poll(cluster_, policy_.has_room_for_cleanup(cluster_)); });
    if (has_news || is_assisting()) {
      pg::transaction([&] {
        cluster_ = pg::guard::observe_cluster();
        if (check_is_due) check();
        assist();
        if (has_news) hand_out_tasks();
        if (check_is_due) start_cleanup();
        publish_owed_cleanups();
        publish_holdup();
        // Last, so that trouble with the statistics cannot keep the guard from its work.
        if (check_is_due) sampler_.sample(cluster_, policy_.assist().outlooks());
      });
    }
    for (const core::Message& warning : policy_.take_warnings()) pg::warning(warning);
  }

  void assist() {
    policy_.update_assists(cluster_, lanes_.extras());
    pacing_.order_autovacuum(policy_.assist().outlooks());
    pg::guard::publish_outlooks(policy_.assist().outlooks());
    helpers_.follow(policy_.assist().outlooks(), cluster_);
    for (LogEntry& entry : policy_.assist().take_log()) {
      entry.logged_at = pg::wall_clock();
      pg::guard::add_to_log(entry);
      pg::guard::assist_state.update(
          [&entry](pg::guard::AssistState& state) { state.steps_taken.count(entry.outcome); });
      pg::log({core::concat("senzing_tune assist of ", entry.relation.str(), " in database \"",
                            entry.database.str(), "\": ", name_of(entry.outcome), " (",
                            entry.detail.str(), ")")});
    }
  }

  void publish_holdup() {
    const auto holdup = policy_.restraint().holdup(pg::now(), cluster_.settings.naptime);
    pg::guard::shared_state.update(
        [&holdup](pg::guard::GuardState& state) { state.launcher.holdup = holdup; });
  }

  void hand_out_tasks() {
    lanes_.hand_out([this](std::size_t slot) {
      std::optional<LaneTask> task;
      if (slot == pg::guard::kSmallLaneSlot) task = freeze_now_.next_task(cluster_);
      if (task) task->overriding_ages = policy_.restraint().overriding_ages();
      return task ? task : policy_.next_task(pg::guard::lane_of(slot), cluster_, can_enter);
    });
    if (!lanes_.can_start_extra()) return;
    const std::optional<LaneTask> task =
        policy_.next_extra_task(cluster_, lanes_.extras(), can_enter);
    if (task && !lanes_.start_extra(*task)) policy_.put_back(*task);
  }

  void start_cleanup() {
    std::set<core::Oid> datastores;
    pg::monitor::samples.read([&datastores](const pg::monitor::Samples& all) {
      for (const core::monitor::StoreCount& store : all.counts.stores)
        datastores.insert(store.database);
    });
    policy_.cleanups().begin_check(cluster_, std::move(datastores));
    if (!lanes_.is_free(pg::guard::kCleanupLaneSlot)) return;
    const std::optional<LaneTask> task = policy_.next_task(Lane::kCleanup, cluster_, can_enter);
    if (!task) return;
    const bool lacked_slot =
        std::exchange(lacks_cleanup_slot_, !lanes_.start(pg::guard::kCleanupLaneSlot, *task));
    if (lacks_cleanup_slot_ && !lacked_slot) {
      pg::log({"senzing_tune has no free worker slot for index cleanup", "It tries again later.",
               "If this lasts, raise max_worker_processes."});
    }
  }

  void recall_owed_cleanups() {
    if (owed_cleanups_) return;
    owed_cleanups_ = pg::guard::shared_state.read(
        [](const pg::guard::GuardState& state) { return state.owed_cleanups.to_vector(); });
    for (const OwedCleanup& owed : *owed_cleanups_) policy_.cleanups().owe(owed);
  }

  void publish_owed_cleanups() {
    const std::vector<OwedCleanup> owed_cleanups = policy_.cleanups().owed_cleanups();
    if (std::exchange(owed_cleanups_, owed_cleanups) == owed_cleanups) return;
    pg::guard::shared_state.update([&owed_cleanups](pg::guard::GuardState& state) {
      state.owed_cleanups.clear();
      for (const OwedCleanup& owed : owed_cleanups) state.owed_cleanups.add(owed);
    });
    sampler_.save_soon();
  }

  void check() {
    policy_.check(cluster_, pg::brake::engaging_age());
    note_brake();
    if (cluster_.is_guarded() && cluster_.settings.mode == Mode::kOn) cancel_dangerous_job();
    lanes_.follow_setting(cluster_.settings.rescue_workers);
    lanes_.check_presence(cluster_);
    const core::Timestamp now = pg::wall_clock();
    const bool is_starved = cluster_.autovacuum_workers >= cluster_.settings.autovacuum_max_workers;
    pg::guard::shared_state.update([&](pg::guard::GuardState& state) {
      pg::guard::LauncherStatus& status = state.launcher;
      status.last_check = now;
      status.mode = cluster_.settings.mode;
      status.is_guarding = cluster_.is_guarded() && !lanes_.small_is_missing();
      status.rates = policy_.rates();
      status.autovacuum_workers = cluster_.autovacuum_workers;
      status.starved_since =
          is_starved ? std::optional(status.starved_since.value_or(now)) : std::nullopt;
    });
  }

  void note_brake() {
    const std::int64_t age = cluster_.oldest_ages().xid;
    const bool brakes = !cluster_.is_standby && age > pg::brake::engaging_age().value_or(age);
    if (std::exchange(is_braking_, brakes) == brakes) return;
    const core::Message change{
        core::concat("senzing_tune's brake ", brakes ? "engages" : "lets go", " at age ", age),
        brakes ? "The writes of senzing_tune.brake_roles are slowed until the age falls." : ""};
    brakes ? pg::warning(change) : pg::log(change);
  }

  void cancel_dangerous_job() const {
    const std::optional<core::jobs::Job> job = pg::jobs::active_job();
    if (!job || !job->held_table) return;
    if (const auto danger = core::swap::danger_of_holding(cluster_.ages_of(*job->held_table))) {
      pg::jobs::cancel_job(job->id, *danger);
    }
  }

  GuardPolicy policy_;
  Pacing pacing_{policy_};
  FreezeNow freeze_now_;
  LaneWatch watch_;
  monitor::Sampler sampler_;
  Cluster cluster_{.settings = pg::guard::current_settings()};
  Lanes lanes_{cluster_.settings.rescue_workers};
  Helpers helpers_;
  core::Instant next_check_{};
  std::optional<std::vector<OwedCleanup>> owed_cleanups_;  // as published
  bool lacks_cleanup_slot_ = false;
  bool is_braking_ = false;
  std::string last_error_;
};

void set_launcher(pg::Process process) {
  pg::guard::shared_state.update([process](pg::guard::GuardState& state) {
    state.launcher.process = process;
    state.launcher.is_guarding = false;
    state.launcher.holdup.reset();
  });
}

}  // namespace

extern "C" const ShimError* run_launcher(int /*argument*/) noexcept {
  return pg::entry_point([] {
    pg::at_exit([] {
      pg::entry_point(monitor::Sampler::end);
      pg::entry_point([] { set_launcher({}); });
    });
    pg::connect(0, 0);
    set_launcher(pg::Process::current());
    Launcher().run();
  });
}

}  // namespace senzing_tune::workers::guard
