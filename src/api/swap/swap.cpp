// swap_covering_index() and rebuild_id_indexes().
#include "api/jobs/follow.h"
#include "core/text.h"
#include "pg/jobs/observe.h"
#include "pg/jobs/table.h"
#include "pg/jobs/unfinished.h"
#include "pg/process.h"
#include "pg/swap/observe.h"

namespace senzing_tune::api::swap {

namespace {

using core::swap::Aim;

void start(const pg::Call& call, const core::jobs::Task& task, Aim aim,
           const std::string& if_done) {
  const bool waits = call.required<bool>("wait");
  jobs::require_callable(call, task.kind, waits);

  const pg::swap::Situation now = pg::swap::observe(call.optional("schema_name"), aim);
  pg::jobs::require_no_active_job();
  if (now.plan.is_done()) {
    pg::jobs::forget_unfinished({pg::current_database(), task.kind, now.datastore->schema.name});
    return pg::notice({if_done});
  }
  pg::swap::require_room(now.plan);
  jobs::run_job(pg::jobs::request_for(task, now.datastore->schema), waits);
}

}  // namespace

SQL_FUNCTION(swap_covering_index)(const pg::Call& call) {
  const bool reverts = call.required<bool>("revert");
  start(call, {core::jobs::Kind::kSwap, reverts}, reverts ? Aim::kRevert : Aim::kTune,
        core::concat("the indexes of ", core::schema::kCoveredTable,
                     reverts ? " have nothing to revert" : " are already tuned"));
}

SQL_FUNCTION(rebuild_id_indexes)(const pg::Call& call) {
  start(call, {core::jobs::Kind::kRebuild}, Aim::kRebuild,
        "no index on lib_feat_id is sparse enough to rebuild");
}

}  // namespace senzing_tune::api::swap
