// The command finish: the way back after a load, as far as the tables' owner can take it.
#include <algorithm>

#include "client/commands.h"
#include "client/guard/crew.h"
#include "client/headroom/beacon.h"
#include "client/schema/server.h"
#include "client/server.h"
#include "core/schema/v4.h"
#include "core/text.h"
#include "db/diagnose/durability.h"
#include "db/guard/uncleaned.h"
#include "db/schema/observe.h"
#include "db/swap/observe.h"

namespace senzing_tune::client::load {

using namespace core::guard;

namespace {

using core::concat;

constexpr core::Seconds kPauseBetweenAttempts{2};

std::vector<std::string> list_risks(Connection& connection,
                                    const core::schema::Datastore& datastore) {
  core::diagnose::Facts facts;
  connection.run("RESET synchronous_commit");
  db::diagnose::add_settings_that_are_off(connection, facts);
  connection.commit_locally();
  std::vector<std::string> steps;
  for (const core::diagnose::ScopedSetting& setting : facts.unsafe_settings)
    steps.push_back(
        concat("Turn ", setting.name, " on", setting.scope(), ", and make a checkpoint."));
  if (!connection.query("SELECT WHERE current_setting('wal_level') = 'minimal'").empty())
    steps.emplace_back(
        "Set wal_level to replica and max_wal_senders to 10, restart, and take a base backup.");
  if (const auto tables = list_unlogged(datastore); !tables.empty())
    steps.push_back(concat(core::schema::describe_unlogged(tables), " ",
                           render(core::schema::make_logged(tables)).text()));
  return steps;
}

class Cleaner {
 public:
  Cleaner(Connection& connection, const Node& node)
      : connection_(connection), crew_(node, policy_), beacon_(connection) {}

  void clean(const core::schema::Relation& leaf) {
    for (;; sleep_for(kPauseBetweenAttempts)) {
      if (is_interrupted()) throw interruption();
      const std::int64_t before = vacuums_of(leaf);
      const std::optional<Failure> failure = attempt(leaf);
      // A vacuum skips a table that is locked, without an error.
      if (!failure && vacuums_of(leaf) > before) break;
      const std::optional<core::headroom::Obstacle> obstacle =
          failure ? failure->held_back_by : std::nullopt;
      // It cannot see a volume grow, so it does not wait for that.
      if (obstacle &&
          (obstacle->is_ignorance() || obstacle->kind == core::headroom::Obstacle::Kind::kVolume))
        throw core::headroom::HeldBack(*obstacle);
      if (failure && failure->result.outcome == Outcome::kFailed)
        throw core::Error(
            core::sqlstate::kObjectNotInPrerequisiteState,
            {concat("the vacuum of ", leaf.sql_name, " failed: ", failure->result.detail)});
      beacon_.show(obstacle);
      const std::string why = failure ? failure->result.detail : "another process has its lock";
      if (std::exchange(said_, why) != why)
        crew_.log("notice", {concat("waiting to clean ", leaf.sql_name, ": ", why)});
    }
    beacon_.show(std::nullopt);
  }

 private:
  std::int64_t vacuums_of(const core::schema::Relation& leaf) {
    const db::Row row = connection_
                            .query(
                                "SELECT pg_stat_get_vacuum_count($1::oid) AS count, "
                                "current_setting('track_counts')::boolean AS counts",
                                leaf.oid)
                            .at(0);
    return row.get<bool>("counts") ? row.get<std::int64_t>("count") : ++uncounted_;
  }

  std::optional<Failure> attempt(const core::schema::Relation& leaf) {
    const Cluster cluster =
        guard::observe_cluster(connection_, {.assists = false, .reaches_autovacuum = false});
    const std::optional<guard::Relation> relation = guard::read_relation(connection_, leaf.oid);
    if (!relation)
      throw core::Error(core::sqlstate::kUndefinedTable, {leaf.sql_name + " has been dropped"});
    Freezing how{.extent = Extent::kCleanup,
                 .min_age = kCleanupMinAge,
                 .demand = {.work = core::headroom::Work::kFinishLoad,
                            .wal_bytes = connection_.relation_bytes(leaf.oid).value_or(0)},
                 .oldest = relation->relation};
    for (const core::Oid index : db::guard::list_indexes(connection_, leaf.oid))
      how.demand.wal_bytes += connection_.relation_bytes(index).value_or(0);
    const auto database =
        connection_.query("SELECT oid FROM pg_database WHERE datname = current_database()")
            .at(0)
            .get<core::Oid>("oid");
    policy_.check(cluster);
    crew_.look_at_headroom(connection_, true);

    std::optional<Failure> failure = Failure{{Outcome::kFailed, "its connection failed"}};
    const guard::RunningLane& lane = crew_.lanes.emplace_back(
        Lane::kCleanup, task_in(*cluster.find_database(database), cluster.settings),
        cluster.settings, connection_.parameters(), crew_.log,
        [&](guard::RunningLane& self, Connection& own) {
          failure = self.vacuum(own, *relation, how);
        });
    try {
      while (!lane.is_done() && !is_interrupted()) {
        crew_.look_at_headroom(connection_, false);
        crew_.supervise(connection_, cluster, /*has_room_for_cleanup=*/true);
      }
    } catch (const core::Error&) {
      crew_.lanes.clear();
      throw;
    }
    crew_.lanes.clear();
    if (is_interrupted()) throw interruption();
    return failure;
  }

  Connection& connection_;
  GuardPolicy policy_;
  guard::Crew crew_;
  headroom::Beacon beacon_;
  std::string said_;
  std::int64_t uncounted_ = 0;
};

// The extension's job sees the disks, and can change the settings too.
Result finish_in_extension(Connection& connection, const Node& node, const std::string& schema,
                           bool dry_run) {
  connection.on_notice = [&node](const core::Message& message, bool is_warning) {
    say(node, is_warning ? "warning" : "notice", message);
  };
  connection.run_as_typed(concat("CALL senzing_tune.finish_load(schema_name => ",
                                 core::quote_literal(schema),
                                 dry_run ? ", dry_run => true)" : ")"));
  return {.data = {{"schema", schema}, {"outcome", dry_run ? "planned" : "done"}},
          .lines = {dry_run ? "Nothing was changed." : "Done."}};
}

}  // namespace

Result finish(const Node& node, bool dry_run) {
  const auto connection = open(node);
  require_monitor(*connection);
  const core::schema::Schema schema = schema::find_schema(*connection, node);
  if (has_extension(*connection) &&
      !connection->query("SELECT WHERE current_setting('is_superuser')::boolean").empty())
    return finish_in_extension(*connection, node, schema.name, dry_run);

  const core::schema::Datastore datastore = db::schema::observe(*connection, schema);
  std::vector<std::string> left = list_risks(*connection, datastore);
  Result result = schema::turn_index_cleanup_on(*connection, node, schema, dry_run);
  result.data["vacuumed"] = Json::array();
  Cleaner cleaner(*connection, node);
  for (const std::string& name : core::schema::tables_without_cleanup()) {
    const core::schema::Table* table = datastore.find(name);
    for (const core::schema::Relation& leaf :
         table != nullptr ? table->relations : std::vector<core::schema::Relation>()) {
      if (leaf.partitioned) continue;
      if (!dry_run) cleaner.clean(leaf);
      result.data["vacuumed"].push_back(leaf.sql_name);
      result.lines.push_back(
          concat(dry_run ? "Would vacuum " : "Vacuumed ", leaf.sql_name, " with its indexes."));
    }
  }

  const bool is_sparse =
      !db::swap::observe(*connection, schema, std::nullopt, core::swap::Aim::kRebuild)
           .plan.is_done();
  bool rebuilds = is_sparse;
  try {
    if (is_sparse && !dry_run) swap::run(node, {core::swap::Aim::kRebuild});
  } catch (const core::Error& error) {
    if (is_interrupted()) throw;
    rebuilds = false;
    left.push_back(concat("Run `senzing-tune rebuild` later, since ", error.what(), ". ",
                          error.message().hint));
  }
  if (rebuilds)
    result.lines.emplace_back(dry_run ? "Would rebuild the indexes on lib_feat_id."
                                      : "Rebuilt the indexes on lib_feat_id.");
  result.data.update(
      {{"outcome", dry_run ? "planned" : "done"}, {"rebuilt", rebuilds}, {"left_to_do", left}});
  for (const std::string& step : left) result.lines.push_back("Left for you: " + step);
  if (!left.empty()) result.status = std::max(result.status, Status::kWarning);
  return result;
}

}  // namespace senzing_tune::client::load
