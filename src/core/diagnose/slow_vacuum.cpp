// Vacuums that will end too late, and what can still be done for them.
#include <algorithm>

#include "core/diagnose/checks.h"

namespace senzing_tune::core::diagnose {

std::optional<std::string> cure_for_throttle(const Facts& facts, int pid, std::int64_t age) {
  const guard::GuardSettings& settings = facts.cluster.settings;
  const Autovacuum& autovacuum = facts.autovacuum;
  const auto vacuum = std::ranges::find(facts.cluster.vacuums, pid, &guard::RunningVacuum::pid);
  if (vacuum == facts.cluster.vacuums.end() || !vacuum->is_autovacuum) return std::nullopt;
  const bool has_own = autovacuum.own_throttles.contains(pid);
  if (!has_own && !autovacuum.is_throttled && !vacuum->is_throttled) return std::nullopt;

  const bool is_guarded = facts.guard && settings.mode == guard::Mode::kOn;
  if (is_guarded && settings.reaches_autovacuum) {
    if (settings.assists) return std::nullopt;
    return set_for_server(facts, "senzing_tune.assist", "on");
  }
  if (autovacuum.reload_reaches_workers && autovacuum.is_throttled && !has_own)
    return set_for_server(facts, "autovacuum_vacuum_cost_delay", "0");
  const bool will_take_over = settings.takeover_age > 0 && settings.takeover_age <= age;
  if (!is_guarded || settings.rescue_workers == 0 || will_take_over) return std::nullopt;
  return set_for_server(facts, "senzing_tune.takeover_age",
                        concat(std::min(age, facts.cluster.thresholds.target.xid)));
}

Findings check_slow_vacuums(const Facts& facts) {
  Findings findings;
  if (!facts.guard) return findings;
  for (const guard::VacuumRow& row : facts.guard->vacuums) {
    if (row.is_in_time.value_or(true) || !row.xid_age) continue;
    const std::optional<std::string> cure = cure_for_throttle(facts, row.vacuum.pid, *row.xid_age);
    // One cure serves all the workers.
    if (!cure || std::ranges::count(findings, *cure, &Finding::action) > 0) continue;
    const bool takes_over = cure->find("takeover_age") != std::string::npos;
    const bool can_outrun_others =
        facts.autovacuum.wal_leaves_server && cure->find("cost_delay") != std::string::npos;
    findings.push_back(
        {kWarning, row.sql_relation.value_or(""),
         concat("Autovacuum process ", row.vacuum.pid, " is throttled, and will not be done with ",
                "this relation of database \"", row.database, "\" before it passes age ",
                facts.cluster.thresholds.target.xid, ".",
                facts.cluster.settings.reaches_autovacuum
                    ? ""
                    : " The guard can lift a throttle only when it is preloaded.",
                takes_over ? " No reload reaches this one, so the action lets the guard cancel it "
                             "and start over, if it would not end in time for the stop limit."
                           : "",
                can_outrun_others ? " Unthrottled, it can write WAL faster than a standby, a slot "
                                    "or an archive takes it, so watch their lag, and reset the "
                                    "setting once it is done."
                                  : ""),
         *cure});
  }
  return findings;
}

}  // namespace senzing_tune::core::diagnose
