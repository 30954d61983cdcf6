#include "core/guard/task.h"

#include <algorithm>

namespace senzing_tune::core::guard {

namespace {

std::size_t index_of(Scope scope) { return static_cast<std::size_t>(scope); }

}  // namespace

bool would_gain(Oid database, const Relation& relation, const Cluster& cluster) {
  const Ages current = cluster.ages_of(relation.frozen);
  const Ages watch = cluster.thresholds.watch;
  const Ages least_gain = tenth_of(level_of(current.greater()) == Level::kPanic ? watch : current);
  return is_worth_freezing(relation.frozen, cluster.horizons.of(database, relation.scope),
                           cluster.horizons.next, watch, least_gain);
}

LaneTask task_in(const Database& database, const GuardSettings& settings) {
  return {.database = database.oid,
          .database_owner = database.owner,
          .database_name = Name(database.name),
          .observe_only = settings.mode == Mode::kObserve};
}

void OldestLeft::add_small(const Relation& relation) {
  keep_older(small_.at(index_of(relation.scope)), relation.frozen);
}

void OldestLeft::add_young(const Relation& relation) {
  keep_older(young_.at(index_of(relation.scope)), relation.frozen);
}

void OldestLeft::add_until_forced(const Relation& relation) {
  keep_older(until_forced_.at(index_of(relation.scope)), relation.frozen);
}

bool OldestLeft::are_due(Oid database, const Cluster& cluster) const {
  return std::ranges::any_of(kScopes, [&](Scope scope) {
    const Ids horizon = cluster.horizons.of(database, scope);
    const auto is_due = [&](const ByScope& oldest_left, Ages threshold) {
      const std::optional<Ids>& oldest = oldest_left.at(index_of(scope));
      return oldest && is_worth_freezing(*oldest, horizon, cluster.horizons.next, threshold);
    };
    return is_due(small_, cluster.thresholds.freeze) || is_due(young_, cluster.thresholds.watch) ||
           is_due(until_forced_, cluster.thresholds.forced);
  });
}

}  // namespace senzing_tune::core::guard
