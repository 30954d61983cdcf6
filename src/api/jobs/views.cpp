// The view jobs, and cancel_job().
#include "api/jobs/follow.h"
#include "core/text.h"
#include "db/caller.h"
#include "pg/encoding.h"
#include "pg/jobs/observe.h"
#include "pg/jobs/table.h"
#include "pg/jobs/unfinished.h"
#include "pg/session.h"

namespace senzing_tune::api::jobs {

using core::concat;
using core::jobs::Job;

SQL_FUNCTION(jobs)(const pg::Call& call) {
  const bool monitors = db::caller_monitors(pg::session());
  for (const Job& job : pg::jobs::list_jobs()) {
    const core::jobs::Request& request = job.request;
    if (!monitors && !db::caller_has_rights_of(pg::session(), request.role)) continue;
    const auto step = pg::jobs::read_step_progress(job);
    call.emit({{"id", job.id},
               {"database_name", pg::readable(request.database_name.str())},
               {"state", core::word_for(job.state, core::jobs::kStates)},
               {"phase", core::word_for(job.phase, core::jobs::kPhases)},
               {"progress_pct", core::rounded(percent_done(job, step), 1)},
               {"detail", core::null_if_empty(pg::readable(describe(job, step), request.encoding))},
               {"schema_name", pg::readable(request.schema.str(), request.encoding)},
               {"role_name", pg::readable(request.role_name.str())},
               {"reverts", request.task.reverts},
               {"kind", core::word_for(request.task.kind, core::jobs::kKinds)},
               {"started_at", job.started_at},
               {"finished_at", job.finished_at}});
  }
}

SQL_FUNCTION(cancel_job)(const pg::Call& call) {
  const Job job = require_job(call.required<std::int64_t>("id"));
  if (!db::caller_has_rights_of(pg::session(), job.request.role)) {
    throw core::Error(core::sqlstate::kInsufficientPrivilege,
                      {concat("permission denied to cancel job ", job.id),
                       "Only the role that started a job, or a superuser, can cancel it."});
  }
  const bool was_active = pg::jobs::cancel_job(job.id, "stopped by cancel_job()");
  if (was_active) pg::jobs::forget_unfinished(core::jobs::Unfinished::of(job.request));
  call.set_result(was_active);
}

}  // namespace senzing_tune::api::jobs
