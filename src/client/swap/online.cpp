// The commands swap and rebuild.
#include <thread>

#include "client/commands.h"
#include "client/schema/server.h"
#include "client/server.h"
#include "client/swap/host.h"
#include "core/schema/v4.h"
#include "core/swap/room.h"
#include "core/text.h"
#include "db/schema/observe.h"
#include "db/swap/runner.h"
#include "db/turn.h"

namespace senzing_tune::client::swap {

namespace {

using core::swap::Aim;

// The server takes a moment to notice that an earlier run has lost its connection.
constexpr core::Seconds kLongestWaitForLastRun{5};

Result done(const std::string& outcome, const char* text) {
  return {.data = {{"outcome", outcome}}, .lines = {text}};
}

void require_turn(Connection& connection) {
  for (const core::Instant until = now() + kLongestWaitForLastRun;
       !db::try_to_take(connection, db::Turn::kToBuildIndexes); sleep_for(core::Seconds(0.1))) {
    if (now() > until)
      throw core::Error(core::sqlstate::kObjectInUse,
                        {"another senzing-tune, or a job of the extension, is building indexes in "
                         "this database"});
  }
}

void require_disk(ConnectionHost& host, const core::swap::Plan& plan,
                  std::optional<std::int64_t> free_bytes) {
  core::schema::Storage storage = host.observe_storage();
  std::optional<core::Disk> volume = storage.disk_at("base");
  if (free_bytes || !volume) return require_disk_space(plan, storage);
  volume->free_bytes = 0;
  storage.disk_at = [&volume](const std::string&) { return volume; };
  while (const auto shortage = find_disk_shortage(plan, storage))
    volume->free_bytes = shortage->needed_bytes;
  if (volume->free_bytes == 0) return;
  throw core::Error(core::sqlstate::kObjectNotInPrerequisiteState,
                    {core::concat("the new indexes need about ",
                                  core::describe_bytes(volume->free_bytes), " of free disk space"),
                     "That includes their sorts and their WAL. The server's disk cannot be seen "
                     "from here, and a full one would stop the server.",
                     "Look up how much is free, and pass it as in --free-disk=500GB."});
}

// The extension's job sees the disks, so it is the safer way.
Result run_as_job(Connection& connection, const Node& node, const core::schema::Schema& schema,
                  Aim aim) {
  const char* newest =
      "SELECT * FROM senzing_tune.jobs WHERE role_name = current_user ORDER BY id DESC LIMIT 1";
  const std::vector<db::Row> before = connection.query(newest);
  connection.run_as_typed(core::concat(
      "CALL senzing_tune.", aim == Aim::kRebuild ? "rebuild_id_indexes(" : "swap_covering_index(",
      core::quote_literal(schema.name), ", wait => false",
      aim == Aim::kRevert ? ", revert => true)" : ")"));
  connection.must_cancel = [] { return false; };
  const std::vector<db::Row> after = connection.query(newest);
  if (after.empty() || (!before.empty() && before[0].get("id") == after[0].get("id")))
    return done("unchanged", "Nothing to do.");

  const ProgressBar bar(node);
  const std::string id = after[0].get("id");
  for (;; std::this_thread::sleep_for(std::chrono::milliseconds(200))) {
    if (is_interrupted()) connection.query("SELECT senzing_tune.cancel_job($1::bigint)", id);
    const db::Row job =
        connection.query("SELECT * FROM senzing_tune.jobs WHERE id = $1::bigint", id).at(0);
    const std::string detail = job.nullable("detail").value_or("");
    if (job.get("state") == "done") return done("done", "Done.");
    if (job.nullable("finished_at"))
      throw core::Error(core::sqlstate::kObjectNotInPrerequisiteState,
                        {core::concat("job ", id, " ", job.get("state"), ": ", detail)});
    bar.show(job.nullable<double>("progress_pct").value_or(0), detail);
  }
}

}  // namespace

Result run(const Node& node, const SwapOptions& options) {
  const auto connection = open(node);
  require_monitor(*connection);
  const core::schema::Schema schema = schema::find_schema(*connection, node);
  if (options.is_one_of_several && options.aim != Aim::kRebuild &&
      db::schema::observe(*connection, schema).find(core::schema::kCoveredTable) == nullptr)
    return done("absent", "This node has no res_feat_ekey.");
  if (has_extension(*connection) && find_guard(*connection) == GuardKind::kExtension)
    return run_as_job(*connection, node, schema, options.aim);

  require_turn(*connection);
  ConnectionHost host(*connection, node, node.free_bytes);
  const db::swap::Situation now = host.observe(options.aim);
  if (now.plan.is_done()) return done("unchanged", "Nothing to do.");
  require_disk(host, now.plan, node.free_bytes);
  host.pause(core::Seconds(1));  // for the burn rate
  host.require_xids(now.plan);

  db::swap::Runner runner(host, *connection, options.aim);
  try {
    runner.run();
  } catch (const core::Error& error) {
    const std::string cause = host.danger.value_or(is_interrupted() ? "interrupted" : error.what());
    throw core::Error(
        error.sqlstate(),
        {cause + runner.clean_up(), error.message().detail,
         "The table's indexes are usable. Run this again to continue from what is already done."});
  }
  return done("done", "Done.");
}

}  // namespace senzing_tune::client::swap
