#include "client/guard/late_vacuums.h"

#include <algorithm>

#include "core/text.h"

namespace senzing_tune::client::guard {

using namespace core::guard;

namespace {

std::string what_would_help(Connection& connection, const Cluster& cluster) {
  const bool has_takeover = cluster.settings.takeover_age > 0;
  return core::concat(
      "Have autovacuum_vacuum_cost_delay set to 0, and watch the lag of any standby. That ",
      connection.major() < 16 ? "reaches only later vacuums, and none" : "reaches no vacuum",
      " of a table with cost options of its own. ",
      has_takeover ? core::concat("From age ", cluster.settings.takeover_age,
                                  " the guard takes over if it would miss the stop limit.")
                   : core::concat("The guard could take over with --takeover-age, as ",
                                  connection.major() >= 18
                                      ? "a member of pg_signal_autovacuum_worker."
                                      : "a superuser or the provider's administrator."));
}

}  // namespace

std::vector<core::Message> LateVacuums::update(Connection& connection, const Cluster& cluster,
                                               const std::vector<Outlook>& outlooks) {
  std::vector<core::Message> warnings;
  std::set<std::pair<int, core::Oid>> still_running;
  any_ = false;
  for (const Outlook& outlook : outlooks) {
    const auto vacuum = std::ranges::find(cluster.vacuums, outlook.pid, &RunningVacuum::pid);
    const Database* database = cluster.find_database(outlook.database);
    if (vacuum == cluster.vacuums.end() || !vacuum->is_autovacuum || !outlook.facts ||
        database == nullptr)
      continue;
    const std::pair key(outlook.pid, outlook.relation);
    const bool is_late = !outlook.is_in_time.value_or(true);
    any_ = any_ || is_late;
    if (!is_late && !named_.contains(key)) continue;
    still_running.insert(key);
    if (named_.contains(key)) continue;
    warnings.push_back(
        {core::concat("the autovacuum of ", outlook.facts->name.str(), " in database \"",
                      database->name, "\" will not be done before age ",
                      cluster.thresholds.target.xid),
         core::concat("Process ", outlook.pid, " has scanned ",
                      core::describe_bytes(vacuum->scanned_bytes), " of ",
                      core::describe_bytes(vacuum->total_bytes), ", and the relation is at age ",
                      cluster.ages_of(outlook.facts->relation.frozen).xid, "."),
         what_would_help(connection, cluster)});
  }
  named_ = std::move(still_running);
  return warnings;
}

}  // namespace senzing_tune::client::guard
