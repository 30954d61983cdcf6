// prepare_load(). Each of its steps does only what is still missing, so it can be called again.
#include <algorithm>

#include "api/load/steps.h"
#include "api/settings/arguments.h"
#include "core/load/disk_need.h"
#include "core/text.h"
#include "db/caller.h"
#include "db/diagnose/durability.h"
#include "db/load/prepared.h"
#include "db/monitor/tables.h"
#include "db/schema/observe.h"
#include "pg/disk.h"
#include "pg/encoding.h"
#include "pg/guard/cluster.h"
#include "pg/guard/lifetime.h"
#include "pg/guc.h"
#include "pg/jobs/observe.h"
#include "pg/jobs/table.h"
#include "pg/jobs/unfinished.h"
#include "pg/preflight/run.h"
#include "pg/schema/server.h"
#include "pg/session.h"
#include "pg/settings/recommend.h"
#include "pg/swap/observe.h"
#include "pg/transaction.h"

namespace senzing_tune::api::load {
namespace {

using core::concat;
using core::load::Prepared;
using core::schema::Step;

constexpr auto kWaiting = db::schema::Waiting::kNotForVacuums;

// A choice that is left out stays as the tables have it, but for the cleanup that the last load's
// end turned on.
core::schema::Request tuning_for(const pg::Call& call, const core::schema::Schema& schema,
                                 const std::optional<Prepared>& earlier) {
  core::schema::Request tuning =
      judge_tuning(db::schema::observe(pg::session(), schema), std::nullopt).nearest;
  if (earlier && earlier->is_finished) tuning.index_cleanup = core::schema::IndexCleanup::kOff;
  if (const auto word = call.optional("fillfactors"))
    tuning.fillfactors = core::parse_word("fillfactors", *word, core::schema::kFillfactorWords);
  if (const auto word = call.optional("index_cleanup"))
    tuning.index_cleanup =
        core::parse_word("index_cleanup", *word, core::schema::kIndexCleanupWords);
  tuning.feature_store = call.required<bool>("feature_store");
  return tuning;
}

void require_writes(const core::guard::Cluster& cluster) {
  if (cluster.oldest_ages().greater() >= core::kStopAge) {
    throw core::Error(
        core::sqlstate::kObjectNotInPrerequisiteState,
        {"cannot prepare a load while the server refuses writes", "",
         "Run SELECT senzing_tune.start_guard(), and follow senzing_tune.diagnose()."});
  }
  if (pg::read_setting("transaction_read_only") == "on") {
    throw core::Error(core::sqlstate::kReadOnlySqlTransaction,
                      {"cannot call prepare_load() in a read-only transaction"});
  }
}

void warn_of_small_disk(const core::settings::Request& request,
                        const core::schema::Schema& schema) {
  if (!request.records) return;
  for (const auto& [load, tablespace] : db::monitor::read_loads(pg::session())) {
    const std::optional<core::Disk> disk = pg::disk_under(tablespace);
    if (load.reading.schema != schema.oid || (!disk && !request.disk_bytes)) continue;
    const std::int64_t room = request.disk_bytes ? *request.disk_bytes - load.reading.bytes
                                                 : disk.value_or(core::Disk{}).free_bytes;
    const auto warning = core::load::judge_disk(*request.records - load.records_loaded.value_or(0),
                                                std::max<std::int64_t>(room, 0));
    if (warning) pg::warning(*warning);
  }
}

std::string describe_prefetching(const core::diagnose::Facts& facts) {
  if (!facts.prefetch_off.empty())
    return concat("senzing_tune.prefetch is off", facts.prefetch_off.front().scope());
  if (pg::read_setting("debug_io_direct").value_or("").find("data") != std::string::npos)
    return "prefetching does nothing under direct I/O";
  if (facts.sessions_lack_library) return "prefetching comes into force with the next restart";
  return pg::is_preloaded() ? "prefetching is in force"
                            : "prefetching is in force in the sessions that load senzing_tune";
}

// What cannot be done now goes on the list, and does not stop the rest.
bool succeeds(const std::function<void()>& step, const char* what, core::load::ToDo& to_do) {
  try {
    pg::subtransaction(step);
    return true;
  } catch (const core::Error& error) {
    if (error.sqlstate() == core::sqlstate::kQueryCanceled) throw;
    const core::Message& why = error.message();
    to_do.add(
        concat("Call this again later. ", what, ": ", why.text, ". ", why.detail, " ", why.hint));
    return false;
  }
}

// Says whether a job sees to the deferred steps.
bool leave_to_job(core::jobs::Request request, const core::schema::Plan& steps, bool dry_run,
                  core::load::ToDo& to_do) {
  const auto is_index = [](const Step& step) {
    return step.status == core::schema::Status::kDeferred &&
           (step.action == core::schema::Action::kCoveringKey ||
            step.action == core::schema::Action::kSecondaryIndex);
  };
  const auto check_swap = [&request] {
    const pg::swap::Situation now = pg::swap::observe(request.schema.str(), core::swap::Aim::kTune);
    if (pg::guard::is_started()) pg::swap::require_room(now.plan);
  };
  core::schema::Plan locked = steps;
  std::erase_if(locked, [&](const Step& step) { return !step.is_locked || is_index(step); });
  core::jobs::Task& task = request.task;
  task.tuning.covering_index = false;
  task.swaps = std::ranges::any_of(steps, is_index) &&
               succeeds(check_swap, "The online swap cannot start", to_do);
  if (!task.swaps && locked.empty()) return false;

  std::vector<std::string> work;
  if (!locked.empty()) work.push_back(concat("tune ", describe_relations(locked), " once free"));
  if (task.swaps) work.emplace_back("swap the indexes of res_feat_ekey online");
  std::string job = "would start a job";
  const auto start = [&] { job = concat("started job ", pg::jobs::start_job(request)); };
  if (!dry_run && !succeeds(start, "The deferred steps need a job", to_do)) return false;
  pg::notice({concat(job, " to ", core::join(work, ", and to "), "; watch senzing_tune.jobs")});
  return true;
}

}  // namespace

SQL_FUNCTION(prepare_load)(const pg::Call& call) {
  db::require_superuser(pg::session(), "call prepare_load()");
  const bool dry_run = call.required<bool>("dry_run");
  const core::guard::Cluster cluster = pg::guard::observe_cluster();
  const core::settings::Arguments server = db::load::recall_server(pg::session());
  // What the primary risks is no choice for a standby.
  const bool keeps_bulk_load =
      !call.optional("goal") && server.goal == "bulk_load" && !cluster.is_standby;
  const bool accepts_data_loss = call.required<bool>("accept_data_loss") || keeps_bulk_load;
  core::settings::Arguments arguments =
      settings::profile_arguments(call, keeps_bulk_load ? "bulk_load" : "durable");
  arguments.records = call.optional<std::int64_t>("records");
  parse_request(arguments);
  if (!dry_run) require_statement_of_its_own(call, "prepare_load");
  // A standby gets its tables' tuning from the primary.
  const bool tunes = !cluster.is_standby;
  if (tunes && !dry_run) require_writes(cluster);

  const core::schema::Schema schema = pg::schema::find_schema(call.optional("schema_name"));
  const std::optional<Prepared> earlier = db::load::recall(pg::session(), schema.name);
  const Prepared load{schema.name, with_remembered(arguments, server, earlier)};
  const core::settings::Request request = parse_request(load.arguments);
  const core::jobs::Request job = pg::jobs::request_for(
      {.kind = core::jobs::Kind::kPrepareLoad, .tuning = tuning_for(call, schema, earlier)},
      schema);
  core::schema::Plan steps = pg::schema::tune(schema, job.task.tuning, kWaiting, true).steps;
  const SettingsStep profile(pg::settings::recommend(request), request.goal, accepts_data_loss);

  if (keeps_bulk_load) {
    pg::notice({"keeping the goal \"bulk_load\", which was accepted earlier", "",
                "senzing_tune.finish_load() ends it, and so does goal => 'durable'."});
  }
  warn_of_small_disk(request, schema);
  const bool is_new = dry_run ? !pg::guard::is_started() : pg::guard::start();
  pg::notice({!is_new   ? "the guard is running"
              : dry_run ? "would start the guard"
                        : "started the guard; the brake and lifting an autovacuum's throttle come "
                          "with the next restart"});
  core::diagnose::Facts facts;
  db::diagnose::add_prefetching(pg::session(), facts, pg::is_preloaded());
  pg::notice({describe_prefetching(facts)});
  if (tunes && !dry_run) {
    db::load::remember(pg::session(), load);
    db::load::remember_server(pg::session(), load.arguments);
    pg::Call::commit();
  }
  core::load::ToDo to_do;
  profile.run("prepare_load", dry_run, to_do);

  bool has_job = false;
  if (tunes) {
    if (!dry_run) {
      steps = pg::schema::tune(schema, job.task.tuning, kWaiting).steps;
      pg::Call::commit();
    }
    pg::notice(core::load::describe_tuning(schema.sql_name, steps, dry_run));
    has_job = leave_to_job(job, steps, dry_run, to_do);
    if (!dry_run && !has_status(steps, core::schema::Status::kDeferred))
      pg::jobs::forget_unfinished(core::jobs::Unfinished::of(job));
  }

  if (request.goal == core::settings::Goal::kDurable) warn_of_unlogged(schema);
  // A dry run has changed nothing, so preflight would only repeat the plan.
  if (!dry_run) to_do.add_preflight(pg::preflight::run(), "schema");
  to_do.add_unwritten_rows(profile.profile());
  to_do.add_restart(profile.awaiting_restart(dry_run), has_job);
  if (tunes) to_do.add_engine();
  core::Message left = to_do.message();
  left.detail = pg::readable(left.detail);
  pg::notice(left);
}

}  // namespace senzing_tune::api::load
