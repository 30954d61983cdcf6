#include "core/schema/queue_index.h"

#include <algorithm>

#include "core/advice.h"
#include "core/schema/index_plan.h"
#include "core/schema/plan.h"
#include "core/text.h"

namespace senzing_tune::core::schema {
namespace {

const std::vector<std::string>& queue_keys() {
  static const std::vector<std::string> keys{"ent_src_key", "dsrc_code"};
  return keys;
}

const Index* find_queue_index(const Table& table) {
  for (const Index& index : table.root().indexes) {
    if (index.unique && index.valid && index.sql_keys == queue_keys()) return &index;
  }
  return nullptr;
}

std::string queue_item() { return std::string(word_for(Action::kQueueIndex, kActions)); }

}  // namespace

void add_queue_index_drop(const Datastore& datastore, Plan& steps) {
  const std::string name(kQueueTable);
  const Table* table = find_or_report(datastore, name, Action::kQueueIndex, steps);
  if (table == nullptr) return;
  const Relation& root = table->root();
  Step& step = steps.emplace_back(Step{name, root.sql_name, Action::kQueueIndex});
  const Index* index = find_queue_index(*table);
  if (index == nullptr) return;
  lock_exclusively(step, *table, root);
  step.statements = {concat("DROP INDEX ", root.sql_schema, ".", index->sql_name)};
  step.saves = {{root.oid, queue_item(), std::string(kStockIndex), std::string(kTunedIndex)}};
  const Index stock{.oid = index->oid,
                    .sql_name = std::string(kQueueIndex),
                    .sql_keys = queue_keys(),
                    .unique = true};
  if (*index == stock) return;
  step.obstacle = {
      concat("index ", index->sql_name, " of table ", root.sql_name,
             " is not as Senzing's schema has it"),
      "Its name, options, tablespace, comment or dependents differ, so a revert could "
      "not bring it back.",
      concat("Drop it yourself, or leave out ", mention(Argument{"drop_queue_index"}), ".")};
}

void add_queue_index_revert(const Datastore& datastore, const SavedState& saved, Plan& steps) {
  const Table* table = datastore.find(kQueueTable);
  const SavedValue* value =
      table != nullptr ? saved.find(table->root().oid, queue_item()) : nullptr;
  if (value == nullptr) return;
  const Relation& root = table->root();
  Step& step =
      steps.emplace_back(Step{std::string(kQueueTable), root.sql_name, Action::kQueueIndex});
  step.saves = {forgotten(*value)};
  if (find_queue_index(*table) != nullptr) return;

  const bool is_name_free = std::ranges::count(datastore.names_taken, kQueueIndex) == 0;
  const auto& tablespace = datastore.sql_database_tablespace;
  const std::string definition =
      concat(is_name_free ? concat(kQueueIndex, " ") : "", "ON ", root.sql_name, " (",
             join(queue_keys(), ", "), ")",
             tablespace && !root.partitioned ? " TABLESPACE " + *tablespace : "");
  if (const std::optional<std::string> reason = why_not_rebuilt(*table)) {
    step.status = Status::kDeferred;
    step.saves.clear();
    step.notes = {concat("Table ", root.sql_name, " ", *reason,
                         ". Revert again once the queue is empty and vacuumed, or first run: "
                         "CREATE UNIQUE INDEX CONCURRENTLY ",
                         definition, ";")};
    return;
  }
  lock_exclusively(step, *table, root);
  step.statements = {"CREATE UNIQUE INDEX " + definition};
  for (const Relation& leaf : table->relations) {
    if (!leaf.partitioned) step.builds.push_back({leaf.oid, 0, true});
  }
}

}  // namespace senzing_tune::core::schema
