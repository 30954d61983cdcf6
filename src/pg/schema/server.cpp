#include "pg/schema/server.h"

#include <array>

#include "core/schema/recognize.h"
#include "core/schema/v4.h"
#include "db/schema/observe.h"
#include "db/schema/tune.h"
#include "pg/error.h"
#include "pg/headroom/governor.h"
#include "pg/schema/storage.h"
#include "pg/session.h"
#include "shim/schema/catalog.h"
#include "shim/schema/lookup.h"
#include "shim/schema/saved_state.h"

namespace senzing_tune::pg::schema {

namespace {

std::set<core::Oid> indexes_and_partitions(core::Oid table) {
  ShimOids members{};
  check(shim_indexes_and_partitions(table, &members));
  return {members.oids, members.oids + members.count};
}

// Throws unless the steps' index builds fit.
core::Writes room_for(const core::schema::Plan& steps) {
  core::schema::Round builds;
  for (const core::schema::Step& step : steps)
    builds.insert(builds.end(), step.builds.begin(), step.builds.end());
  const core::schema::Storage storage = observe_storage();
  if (const std::optional<core::schema::Shortage> shortage = find_shortage({builds}, storage))
    throw shortage->refusal(steps.empty() ? std::string(core::schema::kCoveredTable)
                                          : steps.front().table);
  return {.folders = folders_written(builds, storage), .adds_files = !builds.empty()};
}

}  // namespace

core::schema::Schema find_schema(const std::optional<std::string>& name) {
  ShimOids path{};
  check(shim_search_path(&path));
  return core::schema::choose_schema(db::schema::list_schemas(session()),
                                     {path.oids, path.oids + path.count}, name);
}

std::optional<std::string> read_stamp(const core::schema::Schema& schema) {
  constexpr std::array<ShimCondition, 2> kRow{{{"var_group", "VERSION"}, {"var_code", "SCHEMA"}}};
  const char* stamp = nullptr;
  if (const std::optional<core::Oid> table = db::schema::find_stamp_table(session(), schema))
    check(shim_look_up(*table, kRow.data(), kRow.size(), "var_value", &stamp));
  return stamp != nullptr ? std::optional<std::string>(stamp) : std::nullopt;
}

std::vector<core::schema::Tuning> observe_tuning() {
  std::vector<core::schema::Tuning> found;
  for (const core::schema::Schema& schema : senzing_schemas(db::schema::list_schemas(session())))
    found.push_back(judge_tuning(db::schema::observe(session(), schema), read_stamp(schema)));
  return found;
}

db::schema::Outcome run(const core::schema::Schema& schema, const db::schema::Planner& plan,
                        db::schema::Waiting waiting, bool dry_run) {
  const auto within_room = [](const core::schema::Plan& steps, const std::function<void()>& body) {
    headroom::watching_disks(room_for(steps), body);
  };
  return db::schema::run(session(), {indexes_and_partitions, within_room}, schema, plan, waiting,
                         dry_run);
}

db::schema::Outcome tune(const core::schema::Schema& schema, const core::schema::Request& request,
                         db::schema::Waiting waiting, bool dry_run) {
  return run(schema, db::schema::tuning_planner(request, read_stamp(schema)), waiting, dry_run);
}

bool admit(const core::schema::SavedValue& value) {
  require_valid(value);
  bool exists = false;
  check(shim_require_table_owner(value.relation, &exists));
  return exists;
}

}  // namespace senzing_tune::pg::schema
