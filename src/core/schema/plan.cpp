#include "core/schema/plan.h"

#include <algorithm>
#include <iterator>

#include "core/advice.h"
#include "core/schema/index_plan.h"
#include "core/schema/option_value.h"
#include "core/schema/queue_index.h"
#include "core/schema/v4.h"
#include "core/text.h"

namespace senzing_tune::core::schema {
namespace {

Step option_step(Step step, const Relation& leaf, const std::vector<Option>& wanted) {
  step.relation = leaf.sql_name;
  std::vector<std::string> assignments;
  for (const Option& option : wanted) {
    OptionChange change{.name = std::string(option.name), .after = std::string(option.value)};
    if (const auto stored = leaf.options.find(option.name); stored != leaf.options.end()) {
      if (same_value(option.name, stored->second, change.after)) continue;
      change.before = stored->second;
    }
    assignments.push_back(concat(option.name, " = ", option.value));
    step.saves.push_back({leaf.oid, change.name, change.before, change.after});
    step.option_changes.push_back(std::move(change));
  }
  if (assignments.empty()) return step;
  step.status = Status::kPlanned;
  step.lock_mode = LockMode::kShareUpdateExclusive;
  step.locked_relations = {leaf.sql_name};
  step.statements = {concat("ALTER TABLE ", leaf.sql_name, " SET (", join(assignments, ", "), ")")};
  return step;
}

class Planner {
 public:
  explicit Planner(const Datastore& datastore) : datastore_(datastore) {}

  void fillfactor(const TableTarget& target, Fillfactors scheme) {
    const std::optional<int> percent =
        scheme == Fillfactors::kStandard ? target.standard_fillfactor : target.revised_fillfactor;
    if (percent)
      options(target, Action::kFillfactor, {{kFillfactorOption, std::to_string(*percent)}});
  }

  // A partitioned table takes no storage options; its leaves do.
  void options(const TableTarget& target, Action action, const std::vector<Option>& wanted) {
    const Table* table = find_or_report(datastore_, target.name, action, steps_);
    if (table == nullptr) return;
    for (const Relation& relation : table->relations) {
      if (relation.partitioned) continue;
      steps_.push_back(option_step({.table = target.name, .action = action}, relation, wanted));
    }
  }

  void index(const TableTarget& target, const IndexTarget& index) {
    if (find_or_report(datastore_, target.name, action_for(index), steps_) == nullptr) return;
    const Plan steps = plan_index(datastore_, target.name, index);
    steps_.insert(steps_.end(), steps.begin(), steps.end());
  }

  void feature_store() {
    const std::string name(kFeatureStoreTable);
    const Table* table = find_or_report(datastore_, name, Action::kFeatureStore, steps_);
    if (table == nullptr) return;
    Step step{.table = name, .relation = table->root().sql_name, .action = Action::kFeatureStore};
    const auto column = table->columns.find(kFeatureStoreColumn);
    if (column == table->columns.end()) {
      lock_exclusively(step, *table, table->root());
      step.statements = {concat("ALTER TABLE ", step.relation, " ADD COLUMN ", kFeatureStoreColumn,
                                " pg_catalog.text")};
    } else if (!column->second.holds_text) {
      step.status = Status::kPlanned;
      step.obstacle = {
          concat("column \"", kFeatureStoreColumn, "\" of table ", step.relation, " has type ",
                 column->second.sql_type),
          "The feature store needs a text column of that name.",
          concat("Rename the column, or leave out ", mention(Argument{"feature_store"}), ".")};
    }
    steps_.push_back(std::move(step));
  }

  [[nodiscard]] const Plan& steps() const { return steps_; }

 private:
  const Datastore& datastore_;
  Plan steps_;
};

}  // namespace

Plan plan(const Datastore& datastore, const Request& request) {
  Planner planner(datastore);
  for (const TableTarget& target : v4_tables()) {
    if (request.fillfactors) planner.fillfactor(target, *request.fillfactors);
    if (request.autovacuum_classes)
      planner.options(target, Action::kAutovacuum, target.autovacuum.options);
    // Even the default, auto, is stored: that shows that the table was tuned and auto was chosen.
    if (request.index_cleanup && target.sets_index_cleanup) {
      planner.options(
          target, Action::kIndexCleanup,
          {{kIndexCleanupOption, word_for(*request.index_cleanup, kIndexCleanupWords)}});
    }
  }
  if (request.covering_index) {
    for (const TableTarget& target : v4_tables()) {
      for (const IndexTarget& index : target.indexes) planner.index(target, index);
    }
  }
  if (request.feature_store) planner.feature_store();
  Plan steps = planner.steps();
  if (request.drop_queue_index) add_queue_index_drop(datastore, steps);
  return steps;
}

const Table* find_or_report(const Datastore& datastore, const std::string& name, Action action,
                            Plan& steps) {
  const Table* table = datastore.find(name);
  if (table == nullptr) {
    steps.push_back({name, concat(datastore.schema.sql_name, ".", name), action, Status::kAbsent});
  }
  return table;
}

Plan pending(const Plan& steps, LockMode mode) {
  Plan found;
  std::copy_if(steps.begin(), steps.end(), std::back_inserter(found), [mode](const Step& step) {
    return step.status == Status::kPlanned && step.lock_mode == mode;
  });
  return found;
}

bool has_status(const Plan& steps, Status status) {
  return std::any_of(steps.begin(), steps.end(),
                     [status](const Step& step) { return step.status == status; });
}

Plan deferring(Plan steps, const std::set<std::string>& locked, LockMode mode) {
  for (Step& step : steps) {
    const auto is_locked = [&locked](const std::string& name) { return locked.contains(name); };
    if (step.lock_mode < mode || !std::ranges::any_of(step.locked_relations, is_locked)) continue;
    step = {step.table, step.relation, step.action, Status::kDeferred};
    step.is_locked = true;
  }
  return steps;
}

std::string describe_relations(const Plan& steps) {
  constexpr std::size_t kMostNames = 3;
  std::set<std::string> distinct;
  for (const Step& step : steps) distinct.insert(step.relation);
  std::vector<std::string> names(distinct.begin(), distinct.end());
  names.resize(std::min(names.size(), kMostNames));
  const std::size_t others = distinct.size() - names.size();
  return join(names, ", ") + (others > 0 ? concat(" and ", others, " more") : "");
}

void require_no_obstacle(const Plan& steps) {
  for (const Step& step : steps) {
    if (step.obstacle) throw Error(sqlstate::kObjectNotInPrerequisiteState, *step.obstacle);
  }
}

}  // namespace senzing_tune::core::schema
