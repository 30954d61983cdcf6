#include "workers/swap/swap_job.h"

#include "db/turn.h"
#include "pg/guard/relations.h"
#include "pg/guc.h"
#include "pg/headroom/capacity.h"
#include "pg/headroom/governor.h"
#include "pg/process.h"
#include "pg/schema/storage.h"
#include "pg/session.h"
#include "pg/swap/observe.h"
#include "pg/transaction.h"

namespace senzing_tune::workers::swap {

namespace {

class WorkerHost : public db::swap::Host {
 public:
  explicit WorkerHost(jobs::RunningJob& job) : job_(job) {}

  void transaction(const Body& body) override { pg::transaction(body); }
  void aborting_on_error(const Body& body) override { pg::aborting_on_error(body); }

  void run_top_level(const std::string& statement) override {
    pg::show_activity(statement);
    pg::run_top_level(statement);
  }

  core::headroom::Capacity observe_capacity() override {
    core::headroom::Capacity capacity;
    pg::transaction([&capacity] { capacity = pg::headroom::observe_capacity(); });
    return capacity;
  }

  core::headroom::Verdict ask(const core::headroom::Demand& demand) override {
    return pg::headroom::ask({demand});
  }

  void under_headroom(const db::swap::Build& build, const Body& body) override {
    pg::headroom::under_headroom({build.demand}, build.writes, [&body](bool) { body(); });
  }

  void watching_disks(const Body& body) override { pg::headroom::watching_disks({}, body); }

  void limit_lock_waits() override { pg::override_setting("lock_timeout", "2s"); }

  db::swap::Situation observe(core::swap::Aim aim) override {
    return pg::swap::observe(job_.request().schema.str(), aim);
  }

  core::schema::Storage observe_storage() override { return pg::schema::observe_storage(); }
  void require_xids(const core::swap::Plan& plan) override { pg::swap::require_xids(plan); }

  std::optional<core::Ids> frozen_ids(core::Oid table) override {
    const std::optional<pg::guard::NamedRelation> named = pg::guard::read_relation(table);
    return named ? std::optional(named->relation.frozen) : std::nullopt;
  }

  void update(const std::function<void(core::jobs::Job&)>& change) override { job_.update(change); }

  void pause(core::Seconds time) override {
    pg::show_activity("");
    job_.pause(time);
    pg::reload_if_asked();  // for max_wal_size
  }

  void wait_out_vacuums(core::jobs::Phase phase, const db::swap::Tables& tables) override {
    job_.wait_out_vacuums(phase, tables);
  }

  void note_holdup(const core::Message& message,
                   const core::headroom::Obstacle& obstacle) override {
    job_.note_holdup(message, obstacle);
  }

 private:
  jobs::RunningJob& job_;
};

// Each would take the other's unfinished index for a leftover.
void wait_for_turn(const jobs::RunningJob& job) {
  for (bool is_ours = false;; job.pause(core::Seconds(0.5))) {
    pg::transaction([&] { is_ours = db::try_to_take(pg::session(), db::Turn::kToBuildIndexes); });
    if (is_ours) return;
    job.report(core::jobs::Phase::kWaitingForTable,
               "for the command senzing-tune, which is building indexes");
  }
}

}  // namespace

SwapJob::SwapJob(jobs::RunningJob& job) : job_(job), host_(std::make_unique<WorkerHost>(job)) {}

void SwapJob::run(core::swap::Aim aim, double share) {
  wait_for_turn(job_);
  runner_.emplace(*host_, pg::session(), aim, share).run();
}

}  // namespace senzing_tune::workers::swap
