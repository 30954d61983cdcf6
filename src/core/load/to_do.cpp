#include "core/load/to_do.h"

#include <algorithm>

#include "core/text.h"

namespace senzing_tune::core::load {

Message describe_settings(const settings::Changes& changes, settings::Goal goal, bool dry_run) {
  std::vector<std::string> lines;
  for (const settings::Change& change : changes)
    lines.push_back(concat(change.name, " = ", change.value.value_or("")));
  return {concat(dry_run ? "would apply " : "applied ", counted(std::ssize(changes), "setting"),
                 " for the goal \"", word_for(goal, settings::kGoals), "\""),
          dry_run ? join(lines, "\n") : ""};
}

Message describe_tuning(const std::string& sql_schema, const schema::Plan& steps, bool dry_run) {
  const auto count = [&steps](schema::Status status) {
    return std::ranges::count(steps, status, &schema::Step::status);
  };
  std::vector<std::string> lines;
  for (const schema::Step& step : steps)
    lines.insert(lines.end(), step.statements.begin(), step.statements.end());
  const auto deferred = count(schema::Status::kDeferred);
  return {concat(dry_run ? "would tune" : "tuned", " schema ", sql_schema, ": ",
                 counted(count(schema::Status::kPlanned) + count(schema::Status::kApplied), "step"),
                 deferred > 0 ? concat(", and ", deferred, " deferred") : ""),
          dry_run ? join(lines, "\n") : ""};
}

void ToDo::add_by_hand(const std::string& obstacle, settings::Goal goal) {
  add(concat("No setting was written, because ", obstacle,
             ". Give the values of senzing_tune.recommend_settings('",
             word_for(goal, settings::kGoals), "') to whatever manages the configuration."));
}

void ToDo::add_unwritten_rows(const settings::Profile& profile) {
  std::vector<std::string> names;
  for (const settings::Recommendation& row : profile.rows) {
    // Advice that has a risk is a choice, and not something that is left to do.
    const bool is_choice =
        row.handling == settings::Handling::kAdvice && row.risk != settings::Risk::kLow;
    if (!row.should_write() && !is_choice && row.current_value != row.value)
      names.push_back(row.name);
    if (row.name == "huge_pages" && row.value != "on") add("Huge pages: " + row.reason);
  }
  if (names.empty()) return;
  add(concat("Set these yourself, as senzing_tune.recommend_settings() explains: ",
             join(names, ", "), "."));
}

void ToDo::add_restart(const std::vector<std::string>& pending, bool ends_job) {
  if (pending.empty()) return;
  add(concat("Restart when it suits you, for ", join(pending, ", "),
             ". First pause the loaders, let a vacuum that is nearly done finish, see that "
             "senzing_tune.preflight() has no \"fail\", and run CHECKPOINT. Allow the stop 900 s.",
             ends_job ? " A restart ends the job, so make this call again afterwards." : ""));
}

void ToDo::add_preflight(const std::vector<settings::Check>& checks, std::string_view ignored) {
  for (const settings::Check& check : checks) {
    const bool fails = check.verdict == settings::Verdict::kFail;
    if (check.name == ignored || (!fails && check.verdict != settings::Verdict::kWarn)) continue;
    add(concat(fails ? "Do not restart: " : "", check.detail, " ", check.fix));
  }
}

void ToDo::add_engine() {
  add("Set up the engine: ENTITY_LOCK_MODE = ADVISORY, ENABLE_DEFERRED_WRITE = 1, with the feature "
      "store ENABLE_RES_ENT_FEATURE_CACHE = 1, and no transaction-mode pooler.");
}

Message ToDo::message() const {
  std::vector<std::string> lines;
  lines.reserve(steps_.size());
  for (const std::string& step : steps_) lines.push_back(concat(lines.size() + 1, ". ", step));
  return {lines.empty() ? "nothing is left for you to do" : "left for you to do:",
          join(lines, "\n")};
}

}  // namespace senzing_tune::core::load
