#include "api/jobs/follow.h"

#include <cmath>

#include "core/text.h"
#include "pg/encoding.h"
#include "pg/guc.h"
#include "pg/jobs/observe.h"
#include "pg/jobs/table.h"
#include "pg/process.h"

namespace senzing_tune::api::jobs {
namespace {

using core::concat;
using core::jobs::Job;
using core::jobs::State;

constexpr core::Seconds kPollInterval{0.2};
constexpr core::Seconds kNoticeInterval{10};

// A build waits for every older snapshot, this session's too, so each look is its own transaction.
Job follow(std::int64_t id) {
  std::string last_detail;
  core::Instant last_notice = pg::now();
  for (;;) {
    pg::Call::commit();
    pg::wait(kPollInterval);
    const Job job = require_job(id);
    if (!job.is_active()) return job;
    const auto step = pg::jobs::read_step_progress(job);
    const std::string detail = pg::readable(describe(job, step), job.request.encoding);
    if (detail.empty() || (detail == last_detail && pg::now() - last_notice < kNoticeInterval))
      continue;
    pg::Call::commit();  // a slow client can keep a notice waiting
    pg::notice({concat("job ", id, ": ", core::fixed(std::floor(percent_done(job, step)), 0), "%, ",
                       core::word_for(job.phase, core::jobs::kPhases), ": ", detail)});
    last_detail = detail;
    last_notice = pg::now();
  }
}

}  // namespace

Job require_job(std::int64_t id) {
  if (const std::optional<Job> job = pg::jobs::find_job(id)) return *job;
  throw core::Error(
      core::sqlstate::kUndefinedObject,
      {concat("job ", id, " does not exist"), "",
       "The view senzing_tune.jobs lists the newest 32 jobs since the guard started."});
}

void require_callable(const pg::Call& call, core::jobs::Kind kind, bool waits) {
  const std::string_view name = core::word_for(kind, core::jobs::kKinds);
  if (pg::read_setting("transaction_read_only") == "on") {
    throw core::Error(core::sqlstate::kReadOnlySqlTransaction,
                      {concat("cannot call ", name, "() in a read-only transaction")});
  }
  if (waits && !call.can_commit()) {
    throw core::Error(core::sqlstate::kActiveSqlTransaction,
                      {concat(name, "() cannot wait inside a transaction block or a function"),
                       "The job would wait for this transaction to end.",
                       "Call it as a statement by itself, or pass wait => false."});
  }
  // Where committing is refused after all, that must happen before a job starts.
  if (waits) pg::Call::commit_callers_work();
}

void run_job(const core::jobs::Request& request, bool waits) {
  const std::int64_t id = pg::jobs::start_job(request);
  pg::notice(
      {concat("job ", id, " started"), "",
       concat(
           "It outlives this session, but not a restart. Watch senzing_tune.jobs, or stop it with "
           "SELECT senzing_tune.cancel_job(",
           id, ").")});
  if (!waits) return;

  const Job job = follow(id);
  const std::string outcome =
      concat("job ", id, " ", core::word_for(job.state, core::jobs::kStates));
  if (job.state != State::kDone) {
    const std::string_view usual = job.state == State::kCancelled
                                       ? core::sqlstate::kQueryCanceled
                                       : core::sqlstate::kObjectNotInPrerequisiteState;
    throw core::Error(
        job.sqlstate.empty() ? std::string(usual) : job.sqlstate.str(),
        {concat(outcome, ": ", pg::readable(job.detail.str(), job.request.encoding)), "",
         "The table's indexes are usable. Call the procedure again to continue from what is "
         "already done."});
  }
  pg::notice({outcome});
}

}  // namespace senzing_tune::api::jobs
