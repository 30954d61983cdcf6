#include "core/schema/index_plan.h"

#include "core/advice.h"
#include "core/schema/index_match.h"
#include "core/schema/index_sql.h"
#include "core/schema/lock_wait.h"
#include "core/text.h"

namespace senzing_tune::core::schema {
namespace {

std::string other_parts() {
  return concat(is_command() ? "`senzing-tune apply --skip-indexes` applies"
                             : "apply_fillfactors() and apply_autovacuum_classes() apply",
                " the rest of the tuning without building an index.");
}

Message foreign_shape(const IndexMatch& match, const IndexTarget& target) {
  return {concat("table ", match.relation->sql_name, " does not have the Senzing v4 primary key"),
          concat("Its key is on (", join(match.index->sql_keys, ", "), ")",
                 match.index->plain ? "" : " and is deferrable or otherwise altered",
                 "; the v4 key is on (", join(target.stock_keys, ", "), ")."),
          concat("Restore the v4 key to get the covering index. ", other_parts())};
}

Message incomplete_key(const IndexMatch& match) {
  return {concat("index ", match.index->sql_name, " of table ", match.relation->sql_name,
                 " is not valid"),
          "Some partition has no valid index attached to it.",
          concat("Attach the rest with ALTER INDEX ... ATTACH PARTITION. ", other_parts())};
}

std::optional<Message> dependents(const std::vector<IndexMember>& family) {
  for (const IndexMember& member : family) {
    // Only CASCADE would drop this, along with whatever else has come to depend on the index.
    if (member.index->backs_constraint && !family.front().index->backs_constraint) {
      return Message{
          concat("cannot rebuild index ", family.front().index->sql_name, " of table ",
                 family.front().relation->sql_name, " because a constraint depends on it"),
          concat("Constraint ", member.index->sql_name, " of table ", member.relation->sql_name,
                 " is attached to it."),
          concat("Make the key a constraint on every level, or on none. ", other_parts())};
    }
    if (member.index->dependents.empty()) continue;
    return Message{
        concat("cannot rebuild index ", member.index->sql_name, " of table ",
               member.relation->sql_name, " because other objects depend on it"),
        concat("These depend on it: ", member.index->dependents, "."),
        concat("Drop them for the rebuild and create them again afterwards. ", other_parts())};
  }
  return std::nullopt;
}

void fill_in(Step& step, const Datastore& datastore, const Table& table, const IndexTarget& target,
             const IndexMatch& match) {
  lock_exclusively(step, table, *match.relation);
  step.saves = {index_change(target, match)};
  if (match.finding == Finding::kMissing) {
    step.statements = {create_statement(datastore, target, *match.relation)};
    for (const Relation* leaf : subtree(table, *match.relation)) {
      if (leaf->partitioned) continue;
      step.builds.push_back({leaf->oid, 0, target.primary, datastore.sql_default_tablespace});
    }
  } else if (match.finding == Finding::kReplaceable) {
    const std::vector<IndexMember> family = index_family(table, match);
    step.statements = rebuild_statements(datastore, target, family);
    for (const IndexMember& member : family) {
      if (!member.relation->partitioned) step.builds.push_back(build_of(target, member));
    }
  }
  step.obstacle = obstacle_to(table, target, match);
}

}  // namespace

std::optional<std::string> why_not_rebuilt(const Table& table) {
  if (table.heap_bytes > kLargestRebuildBytes) {
    return concat("holds ", describe_bytes(table.heap_bytes), ". Above ",
                  describe_bytes(kLargestRebuildBytes),
                  ", its indexes are not rebuilt under an exclusive lock");
  }
  if (const auto partitions = std::ssize(table.relations) - 1;
      partitions > kMostRebuildPartitions) {
    return concat("has ", partitions, " partitions. Above ", kMostRebuildPartitions,
                  ", its indexes are not rebuilt under an exclusive lock");
  }
  if (!table.rebuild_overran) return std::nullopt;
  return concat("would have been locked for more than ", describe(kLongestExclusiveHold),
                ", so the change of its indexes was undone");
}

std::optional<Message> obstacle_to(const Table& table, const IndexTarget& target,
                                   const IndexMatch& match) {
  if (match.finding == Finding::kForeignShape) return foreign_shape(match, target);
  if (match.finding != Finding::kReplaceable) return std::nullopt;
  if (match.index->unique && !match.index->primary && !match.index->valid)
    return incomplete_key(match);
  return dependents(index_family(table, match));
}

IndexBuild build_of(const IndexTarget& target, const IndexMember& leaf) {
  return {leaf.relation->oid, leaf.index->oid, target.primary, leaf.index->sql_tablespace};
}

void lock_exclusively(Step& step, const Table& table, const Relation& top) {
  step.status = Status::kPlanned;
  step.lock_mode = LockMode::kAccessExclusive;
  for (const Relation* relation : subtree(table, top)) {
    step.locked_relations.push_back(relation->sql_name);
  }
}

SavedValue index_change(const IndexTarget& target, const IndexMatch& match) {
  SavedValue change{.relation = match.relation->oid,
                    .item = std::string(word_for(action_for(target), kActions)),
                    .applied = std::string(kTunedIndex)};
  if (match.finding == Finding::kReplaceable) change.original = kStockIndex;
  return change;
}

Step index_step(const Datastore& datastore, const std::string& table_name,
                const IndexTarget& target, const IndexMatch& match) {
  const Table& table = datastore.tables.at(table_name);
  Step step{table_name, match.relation->sql_name, action_for(target)};
  if (match.finding == Finding::kTuned) return step;
  if (why_not_rebuilt(table)) {
    step.status = Status::kDeferred;
  } else {
    fill_in(step, datastore, table, target, match);
  }
  return step;
}

Plan plan_index(const Datastore& datastore, const std::string& table_name,
                const IndexTarget& target) {
  Plan steps;
  for (const IndexMatch& match : match_index(datastore.tables.at(table_name), target)) {
    steps.push_back(index_step(datastore, table_name, target, match));
  }
  return steps;
}

}  // namespace senzing_tune::core::schema
