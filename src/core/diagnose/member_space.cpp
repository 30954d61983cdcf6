// Multixact member space, which can run out while every age is young.
#include "core/diagnose/checks.h"

namespace senzing_tune::core::diagnose {

Findings check_member_space(const Facts& facts) {
  const guard::Cluster& cluster = facts.cluster;
  if (!cluster.members || cluster.databases.empty()) return {};
  const MemberSpace& members = *cluster.members;
  const std::optional<Rates> rates = facts.rates();
  const Seconds left = members.time_left(rates.value_or(Rates{}));
  // PostgreSQL starts its own vacuums for members only once half of the space is used.
  const std::optional<Severity> severity =
      severity_of(members.level(), left, members.used > members.capacity / 2);
  if (!severity) return {};

  const guard::Database& database = cluster.oldest_in_multixacts();
  const Cause cause = find_cause(facts, database, cluster.ages_of(database.frozen).mxid,
                                 facts.multixact_holders, facts.oldest_in_multixacts);
  return {{*severity, cause.object,
           concat("The cluster is at ", describe_use(members), " (level ", name_of(members.level()),
                  "). ", describe_time_left(members, rates), " The space is freed as database \"",
                  database.name, "\" has its old multixacts frozen. ", cause.evidence),
           cause.action, cause.key}};
}

}  // namespace senzing_tune::core::diagnose
