#include "api/load/steps.h"

#include "core/schema/tuned.h"
#include "core/settings/apply.h"
#include "db/schema/observe.h"
#include "db/settings/server.h"
#include "pg/encoding.h"
#include "pg/session.h"
#include "pg/settings/config_files.h"

namespace senzing_tune::api::load {

using pg::settings::ConfigFiles;

void require_statement_of_its_own(const pg::Call& call, const std::string& name) {
  if (call.can_commit()) return pg::Call::commit_callers_work();
  throw core::Error(core::sqlstate::kActiveSqlTransaction,
                    {name + "() cannot run inside a transaction block or a function",
                     "A rollback could not undo it.", "Call it as a statement by itself."});
}

void warn_of_unlogged(const core::schema::Schema& schema) {
  const std::vector<std::string> tables =
      list_unlogged(db::schema::list_relations(pg::session(), schema));
  if (tables.empty()) return;
  pg::warning({"the datastore is not durable", core::schema::describe_unlogged(tables),
               render(core::schema::make_logged(tables)).text()});
}

SettingsStep::SettingsStep(core::settings::Profile profile, core::settings::Goal goal,
                           bool accepts_data_loss)
    : profile_(std::move(profile)),
      goal_(goal),
      obstacle_(ConfigFiles::why_not_ours()),
      changes_(changes_to_apply(profile_, accepts_data_loss)) {
  if (writes()) ConfigFiles::validate(changes_);
}

void SettingsStep::run(const std::string& function, bool dry_run, core::load::ToDo& to_do) const {
  if (obstacle_ && !changes_.empty()) return to_do.add_by_hand(*obstacle_, goal_);
  if (!dry_run && !changes_.empty()) ConfigFiles(function).apply(changes_);
  core::Message done = core::load::describe_settings(changes_, goal_, dry_run);
  done.detail = pg::readable(done.detail);
  pg::notice(done);
  if (const auto warning = checksum_warning(profile_)) pg::warning(*warning);
}

std::vector<std::string> SettingsStep::awaiting_restart(bool dry_run) const {
  if (!dry_run) return db::settings::awaiting_restart(pg::session());
  std::vector<std::string> names;
  for (const core::settings::Change& change : changes_) {
    if (writes() && profile_.server.setting(change.name).needs_restart)
      names.push_back(change.name);
  }
  return names;
}

}  // namespace senzing_tune::api::load
