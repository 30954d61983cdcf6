// The commands apply and revert.
#include "client/commands.h"
#include "client/schema/server.h"
#include "client/server.h"
#include "core/schema/summary.h"
#include "core/schema/tuned.h"
#include "core/text.h"
#include "db/schema/observe.h"
#include "db/schema/saved.h"
#include "db/schema/tune.h"

namespace senzing_tune::client::schema {

namespace {

using core::concat;
using core::schema::Step;

db::schema::Safeguards safeguards_of(Connection& connection) {
  // The session reads committed, so the catalogs are current. The builds take a few megabytes.
  return {[&connection](core::Oid table) {
            std::set<core::Oid> members;
            for (const db::Row& row : connection.query(R"(
                SELECT indexrelid AS oid FROM pg_index WHERE indrelid = $1::oid AND indislive
                UNION SELECT oid FROM pg_inherits JOIN pg_class ON oid = inhrelid
                      WHERE inhparent = $1::oid AND relispartition)",
                                                       table))
              members.insert(row.get<core::Oid>("oid"));
            return members;
          },
          [](const core::schema::Plan&, const std::function<void()>& body) { body(); }};
}

Json steps_of(const core::schema::Plan& plan) {
  Json steps = Json::array();
  for (const Step& step : plan) {
    Json& row = steps.emplace_back(Json::object());
    for (const core::Column& column : step.columns())
      row[std::string(column.name)] = or_null(column.cell);
  }
  return steps;
}

// So that its safeguards and its saved state hold.
Json call_extension(Connection& connection, const Node& node,
                    const std::vector<std::string>& calls) {
  connection.on_notice = [&node](const core::Message& message, bool is_warning) {
    say(node, is_warning ? "warning" : "notice", message);
  };
  std::vector<db::Row> rows;
  connection.transaction([&] {
    connection.limit_idle_time();
    for (const std::string& call : calls)
      std::ranges::move(connection.run_as_typed("SELECT * FROM senzing_tune." + call),
                        std::back_inserter(rows));
  });
  Json steps = Json::array();
  for (const db::Row& row : rows) {
    Json& step = steps.emplace_back(Json::object());
    for (const core::Column& column : Step{}.columns())
      step[std::string(column.name)] = or_null(row.nullable(column.name));
  }
  return steps;
}

std::string arguments_of(const core::schema::Schema& schema, bool dry_run) {
  return concat(core::quote_literal(schema.name), dry_run ? ", dry_run => true" : "");
}

std::vector<std::string> calls_for(const core::schema::Schema& schema,
                                   const TuningOptions& options) {
  const core::schema::Request& request = options.request;
  const std::string common = arguments_of(schema, options.dry_run);
  const std::string fillfactors =
      concat(", fillfactors => '",
             word_for(request.fillfactors.value_or(core::schema::Fillfactors{}),
                      core::schema::kFillfactorWords),
             "'");
  const std::string cleanup =
      concat(", index_cleanup => '",
             word_for(request.index_cleanup.value_or(core::schema::IndexCleanup{}),
                      core::schema::kIndexCleanupWords),
             "'");
  // Only what was asked for, since an earlier release's function lacks the later arguments.
  const std::string more = concat(request.feature_store ? ", feature_store => true" : "",
                                  options.skip_locked ? ", skip_locked => true" : "",
                                  request.drop_queue_index ? ", drop_queue_index => true" : "");
  if (request.covering_index)
    return {concat("apply_v4_schema(", common, fillfactors, cleanup, more, ")")};
  if (!more.empty()) {
    throw core::Error(core::sqlstate::kFeatureNotSupported,
                      {"with the extension, --skip-indexes does not combine with --feature-store, "
                       "--drop-queue-index or --skip-locked"});
  }
  return {concat("apply_fillfactors(", common, fillfactors, ")"),
          concat("apply_autovacuum_classes(", common, cleanup, ")")};
}

Result result_of(const core::schema::Schema& schema, const Json& steps, bool dry_run) {
  Result result{.data = {{"schema", schema.name}, {"steps", steps}}};
  std::vector<std::vector<std::string>> rows{
      {"relation", "action", "status", dry_run ? "statement" : ""}};
  for (const Json& step : steps) {
    const Json& statement = step.at("statement");
    rows.push_back({step.at("relation"), step.at("action"), step.at("status"),
                    dry_run && statement.is_string() ? statement.get<std::string>() : ""});
    if (step.at("status") == "deferred") result.status = Status::kWarning;
  }
  result.lines = as_table(rows);
  return result;
}

}  // namespace

Result apply(const Node& node, TuningOptions options) {
  const auto connection = open(node);
  const core::schema::Schema schema = find_schema(*connection, node);
  const core::schema::Request present =
      judge_tuning(db::schema::observe(*connection, schema), std::nullopt).nearest;
  if (!options.request.fillfactors) options.request.fillfactors = present.fillfactors;
  if (!options.request.index_cleanup) options.request.index_cleanup = present.index_cleanup;
  if (has_extension(*connection))
    return result_of(schema, call_extension(*connection, node, calls_for(schema, options)),
                     options.dry_run);

  const auto waiting =
      options.skip_locked ? db::schema::Waiting::kNotForVacuums : db::schema::Waiting::kThenFail;
  const auto planner = db::schema::tuning_planner(options.request, read_stamp(*connection, schema));
  db::schema::Outcome outcome;
  connection->transaction([&] {
    outcome = db::schema::run(*connection, safeguards_of(*connection), schema, planner, waiting,
                              options.dry_run);
  });
  say(node, "notice", summarize(outcome.before, options.request, outcome.steps));
  if (!options.dry_run && find_guard(*connection) == GuardKind::kNone)
    say(node, "warning",
        {"no freeze guard is running",
         "Nothing but autovacuum protects this server from wraparound.",
         "Run `senzing-tune guard`."});
  return result_of(schema, steps_of(outcome.steps), options.dry_run);
}

Result turn_index_cleanup_on(Connection& connection, const Node& node,
                             const core::schema::Schema& schema, bool dry_run) {
  if (has_extension(connection)) {
    const std::string call = concat("apply_autovacuum_classes(", arguments_of(schema, dry_run),
                                    ", index_cleanup => 'auto')");
    return result_of(schema, call_extension(connection, node, {call}), dry_run);
  }
  const auto planner = db::schema::tuning_planner(
      {.index_cleanup = core::schema::IndexCleanup::kAuto}, read_stamp(connection, schema));
  db::schema::Outcome outcome;
  connection.transaction([&] {
    outcome = db::schema::run(connection, safeguards_of(connection), schema, planner,
                              db::schema::Waiting::kNotForVacuums, dry_run);
  });
  return result_of(schema, steps_of(outcome.steps), dry_run);
}

Result revert(const Node& node, bool dry_run) {
  const auto connection = open(node);
  const core::schema::Schema schema = find_schema(*connection, node);
  if (has_extension(*connection))
    return result_of(
        schema,
        call_extension(*connection, node,
                       {concat("revert_v4_schema(", arguments_of(schema, dry_run), ")")}),
        dry_run);

  db::schema::Outcome outcome;
  connection->transaction([&] {
    outcome = db::schema::run(*connection, safeguards_of(*connection), schema,
                              db::schema::revert_planner(*connection),
                              db::schema::Waiting::kThenFail, dry_run);
  });
  say(node, "notice", summarize_revert(outcome.before, outcome.steps));
  return result_of(schema, steps_of(outcome.steps), dry_run);
}

}  // namespace senzing_tune::client::schema
