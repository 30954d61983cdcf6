// A job's process: a dynamic background worker that outlives the session that asked for it.
#include "core/text.h"
#include "pg/error.h"
#include "pg/guc.h"
#include "pg/jobs/table.h"
#include "pg/jobs/unfinished.h"
#include "pg/process.h"
#include "pg/transaction.h"
#include "workers/load/load_jobs.h"
#include "workers/swap/swap_job.h"

namespace senzing_tune::workers::jobs {
namespace {

using core::jobs::State;

std::int64_t my_job = 0;

void connect_as_caller(const core::jobs::Request& request) {
  pg::connect_as(request.database, request.login_role);
  pg::transaction([&request] { pg::override_setting("role", request.role_name.str()); });
  pg::override_setting("maintenance_work_mem", std::to_string(request.maintenance_work_mem));
  pg::override_setting("max_parallel_maintenance_workers",
                       std::to_string(request.max_parallel_maintenance_workers));
  pg::override_setting("temp_tablespaces", request.temp_tablespaces.str());
  // For event triggers. Queries pin their own path, and the statements qualify every name.
  pg::override_setting("search_path", request.search_path.str());
  // A concurrent build waits for other transactions as for locks, and blocks no writer meanwhile.
  pg::override_setting("lock_timeout", "0");
  pg::override_setting("default_tablespace", "");
}

void work(RunningJob& job, swap::SwapJob& swap) {
  using core::swap::Aim;
  const core::jobs::Task& task = job.request().task;
  switch (task.kind) {
    case core::jobs::Kind::kSwap:
      return swap.run(task.reverts ? Aim::kRevert : Aim::kTune);
    case core::jobs::Kind::kRebuild:
      return swap.run(Aim::kRebuild);
    case core::jobs::Kind::kPrepareLoad:
      return load::tune_when_free(job, [&swap] { swap.run(Aim::kTune); });
    case core::jobs::Kind::kFinishLoad:
      load::tune_when_free(job, [] {});
      load::clean_tables(job, task.rebuilds ? 0.5 : 1);
      if (task.rebuilds) swap.run(Aim::kRebuild, 0.5);
  }
}

void run(std::int64_t id) {
  my_job = id;
  pg::at_exit([] {
    pg::entry_point([] {
      pg::jobs::end_job(my_job, State::kFailed,
                        "its worker was terminated or could not connect; see the server log");
    });
  });
  // This comes first, because the caller is told that the job has started once it is taken.
  if (const auto queued = pg::jobs::find_job(id); queued && queued->is_active())
    pg::jobs::note_unfinished(core::jobs::Unfinished::of(queued->request));
  const std::optional<core::jobs::Job> taken = pg::jobs::take_job(id);
  if (!taken) return;

  RunningJob job(*taken);
  swap::SwapJob swap(job);
  try {
    pg::aborting_on_error([&] {
      connect_as_caller(taken->request);
      work(job, swap);
    });
    pg::jobs::forget_unfinished(core::jobs::Unfinished::of(taken->request));
    pg::jobs::end_job(id, State::kDone, "");
  } catch (const core::Error& error) {
    std::string reason = pg::jobs::find_job(id).value_or(*taken).cancel_reason.str();
    const bool was_cancelled = error.sqlstate() == core::sqlstate::kQueryCanceled;
    if (!was_cancelled || reason.empty()) {
      reason = core::concat(error.what(), error.message().detail.empty() ? "" : ": ",
                            error.message().detail);
    }
    reason += swap.clean_up();
    pg::jobs::end_job(id, was_cancelled ? State::kCancelled : State::kFailed, reason,
                      error.sqlstate());
  }
  const core::jobs::Job ended = pg::jobs::find_job(id).value_or(*taken);
  pg::log(
      {core::concat("senzing_tune job ", id, " in database \"", ended.request.database_name.str(),
                    "\": ", core::word_for(ended.state, core::jobs::kStates)),
       ended.detail.str()});
}

}  // namespace

extern "C" const ShimError* run_job(int id) noexcept {
  return pg::entry_point([id] { run(id); });
}

}  // namespace senzing_tune::workers::jobs
