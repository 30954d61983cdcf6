// finish_load(). The settings come first: they are quick, and they protect the data.
#include "api/jobs/follow.h"
#include "api/load/steps.h"
#include "core/settings/apply.h"
#include "core/text.h"
#include "db/caller.h"
#include "db/load/prepared.h"
#include "db/settings/server.h"
#include "pg/guard/lifetime.h"
#include "pg/jobs/observe.h"
#include "pg/jobs/table.h"
#include "pg/jobs/unfinished.h"
#include "pg/schema/server.h"
#include "pg/session.h"
#include "pg/settings/recommend.h"
#include "pg/swap/observe.h"
#include "pg/transaction.h"

namespace senzing_tune::api::load {
namespace {

using core::settings::Goal;

core::settings::Profile profile_for_the_way_back(const core::settings::Arguments& machine) {
  core::settings::Request request = parse_request(machine);
  request.goal = Goal::kBulkLoad;
  const core::settings::Profile bulk_load = pg::settings::recommend(request);
  request.goal = Goal::kDurable;
  return way_back(pg::settings::recommend(request), bulk_load);
}

bool turns_full_page_writes_on(const SettingsStep& step) {
  for (const core::settings::Recommendation& row : step.profile().rows) {
    if (row.name == "full_page_writes") return step.writes() && row.value == "on";
  }
  return false;
}

bool can_rebuild(const core::schema::Schema& schema) {
  const pg::swap::Situation now = pg::swap::observe(schema.name, core::swap::Aim::kRebuild);
  if (now.plan.is_done()) return false;
  try {
    pg::subtransaction([&now] { pg::swap::require_room(now.plan); });
    return true;
  } catch (const core::Error& error) {
    if (error.sqlstate() == core::sqlstate::kQueryCanceled) throw;
    pg::warning({"the indexes on lib_feat_id stay sparse: " + error.message().text,
                 error.message().detail, "Call senzing_tune.rebuild_id_indexes() later."});
    return false;
  }
}

void show_job(const core::schema::Schema& schema, const core::schema::Plan& steps) {
  pg::notice(core::load::describe_tuning(schema.sql_name, steps, /*dry_run=*/true));
  pg::notice({core::concat(
      "would start a job to vacuum ", core::join(core::schema::tables_without_cleanup(), " and "),
      " with their indexes",
      can_rebuild(schema) ? ", and to rebuild the indexes on lib_feat_id" : "")});
}

}  // namespace

SQL_FUNCTION(finish_load)(const pg::Call& call) {
  db::require_superuser(pg::session(), "call finish_load()");
  const bool waits = call.required<bool>("wait");
  const core::jobs::Task task{.kind = core::jobs::Kind::kFinishLoad,
                              .tuning = {.index_cleanup = core::schema::IndexCleanup::kAuto}};
  const bool dry_run = call.flag_if_declared("dry_run");
  if (!dry_run) {
    require_statement_of_its_own(call, "finish_load");
    jobs::require_callable(call, task.kind, waits);
  }

  const std::optional<std::string> named = call.optional("schema_name");
  const auto load = db::load::recall(pg::session(), named);
  const core::schema::Schema schema = pg::schema::find_schema(load ? load->schema : named);
  core::jobs::Request job = pg::jobs::request_for(task, schema);
  const core::schema::Plan steps =
      pg::schema::tune(schema, task.tuning, db::schema::Waiting::kNever, /*dry_run=*/true).steps;
  const core::settings::Arguments machine =
      with_remembered({}, db::load::recall_server(pg::session()), load);
  const SettingsStep durable(profile_for_the_way_back(machine), Goal::kDurable, false);

  core::load::ToDo to_do;
  if (!dry_run) {
    // From here on, a crash must not pass for the end of the load.
    pg::jobs::note_unfinished(core::jobs::Unfinished::of(job));
    pg::jobs::forget_unfinished({job.database, core::jobs::Kind::kPrepareLoad, schema.name});
  }
  durable.run("finish_load", dry_run, to_do);
  if (!dry_run) {
    db::load::remember_server(pg::session(), machine);
    pg::Call::commit();
    db::settings::checkpoint(pg::session(), turns_full_page_writes_on(durable));
  }
  pg::notice({dry_run ? "would make a checkpoint" : "made a checkpoint"});
  warn_of_unlogged(schema);
  if (durable.profile().server.setting("fsync").running == "off")
    to_do.add(
        "fsync was off. Once it is on, run sync on the host, or earlier writes stay at risk.");
  to_do.add_unwritten_rows(durable.profile());
  const std::vector<std::string> pending = durable.awaiting_restart(dry_run);
  to_do.add_restart(pending, /*ends_job=*/!waits);
  if (durable.profile().server.setting("wal_level").running == "minimal") {
    to_do.add(
        "After the restart, take a base backup and build any standby from it. An earlier "
        "backup cannot be rolled forward through the load.");
  }
  if (dry_run) show_job(schema, steps);
  pg::notice(to_do.message());
  if (dry_run) return;

  if (pg::guard::start()) pg::notice({"started the guard, which the job needs"});
  pg::jobs::require_no_active_job();
  pg::schema::tune(schema, task.tuning, db::schema::Waiting::kNever);
  if (!load) db::load::remember(pg::session(), {schema.name, machine});
  db::load::mark_finished(pg::session(), schema.name);
  pg::Call::commit();
  job.task.rebuilds = can_rebuild(schema);
  jobs::run_job(job, waits);
}

}  // namespace senzing_tune::api::load
