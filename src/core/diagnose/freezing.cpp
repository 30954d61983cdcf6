// The two things that keep wraparound away: the guard and autovacuum.
#include <algorithm>

#include "core/diagnose/checks.h"

namespace senzing_tune::core::diagnose {
namespace {

// Senzing's guide: 6 workers are the floor, and 16 as far as it is worth going.
constexpr int kFewestWorkers = 6;
constexpr int kMostWorkers = 16;

Advice raise_workers(const Facts& facts, int workers) {
  const std::optional<int> slots = facts.autovacuum.worker_slots;
  const std::string count = concat(workers);
  if (slots && workers <= *slots) return set_for_server(facts, "autovacuum_max_workers", count);
  std::string afterwards = concat(is_command() ? "" : "SELECT * FROM senzing_tune.preflight(); ",
                                  "-- then restart the server");
  if (slots && (facts.setting("allow_alter_system") == "off" ||
                (is_command() && !facts.reader.is_superuser))) {
    return with_restart(facts, {concat("Set autovacuum_worker_slots and autovacuum_max_workers to ",
                                       count, " in the configuration file, and restart.")});
  }
  if (slots)
    afterwards = concat("ALTER SYSTEM SET autovacuum_worker_slots = ", count, "; ", afterwards);
  return with_restart(facts, set_for_server(facts, "autovacuum_max_workers", count, afterwards));
}

}  // namespace

Findings check_guard(const Facts& facts) {
  const guard::GuardSettings& settings = facts.cluster.settings;
  // A standby needs its guard only once it is promoted.
  const Severity severity = facts.cluster.is_standby ? kInfo : kWarning;
  if (facts.has_other_guard) return {};
  if (is_command()) {
    return {{severity,
             "",
             "No guard runs, so nothing but autovacuum protects this server from wraparound.",
             {concat("Keep ", mention(Operation::kStartGuard), " running.")}}};
  }
  if (!facts.guard) {
    return {{severity, "shared_preload_libraries",
             "senzing_tune is neither preloaded nor started, so no guard runs in the server, and "
             "neither waits "
             "nor rates are measured. Starting it takes no restart.",
             run(Call{Operation::kStartGuard})}};
  }
  if (settings.mode != guard::Mode::kOn) {
    return {{severity, "senzing_tune.guard",
             concat("The guard is set to ", name_of(settings.mode), ", so it freezes nothing."),
             set_for_server(facts, "senzing_tune.guard", "on")}};
  }
  const bool is_silent = facts.guard->silent_for > std::max(Seconds(10), 3 * settings.naptime);
  if (!is_silent && !facts.guard->lacks_lane) {
    if (!facts.has_brake_roles || settings.reaches_autovacuum) return {};
    return {{severity, "senzing_tune.brake_roles",
             "The brake is set up, but does not work until senzing_tune is preloaded.",
             with_restart(facts, {"See that shared_preload_libraries names it, and restart."})}};
  }
  return {{severity,
           "senzing_tune.guard",
           is_silent
               ? concat("The guard has made no check for ", describe(facts.guard->silent_for), ".")
               : "The guard's small lane is not running, so nothing gets frozen.",
           {concat("Look for the cause in the server log, and see that max_worker_processes leaves "
                   "room for the guard's ",
                   guard::guard_workers(settings.rescue_workers), " workers.")}}};
}

Findings check_autovacuum_off(const Facts& facts) {
  Findings findings;
  const auto require = [&](const std::string& name, bool is_on) {
    if (is_on || facts.cluster.is_standby) return;
    findings.push_back({kWarning, name,
                        concat(name, " is off, so autovacuum runs only against wraparound."),
                        set_for_server(facts, name, "on")});
  };
  require("autovacuum", facts.autovacuum.is_on);
  require("track_counts", facts.autovacuum.counts_rows);
  return findings;
}

Findings check_starvation(const Facts& facts) {
  const Autovacuum& autovacuum = facts.autovacuum;
  const guard::GuardSettings& settings = facts.cluster.settings;
  const int most = settings.autovacuum_max_workers;
  // While workers come and go, every database gets its turn, however busy they are.
  const Seconds patience = std::clamp(1.5 * settings.naptime, Seconds(7), Seconds(60));
  if (autovacuum.workers < most || autovacuum.youngest_worker < patience) return {};

  Finding finding{kWarning, "autovacuum_max_workers",
                  concat("Every autovacuum worker (", most, ") has been busy for ",
                         describe(autovacuum.youngest_worker),
                         ", so any other table that is due has to wait.")};
  if (!autovacuum.busy_with.empty())
    finding.evidence += concat(" They are on ", join(autovacuum.busy_with, ", "), ".");
  if (autovacuum.is_throttled) {
    finding.evidence +=
        " They share one cost limit, so more workers reach more tables but do no more work in "
        "total until autovacuum_vacuum_cost_delay is 0.";
  }
  if (most >= kMostWorkers) {
    // Unthrottled, they could write WAL faster than a standby or an archive takes it.
    finding.action = autovacuum.is_throttled && !autovacuum.wal_leaves_server
                         ? set_for_server(facts, "autovacuum_vacuum_cost_delay", "0")
                         : Advice{
                               "More workers are unlikely to help. Find what slows them in "
                               "pg_stat_progress_vacuum, and slow the load until they catch up."};
    return {finding};
  }
  int wanted = std::clamp(2 * most, kFewestWorkers, kMostWorkers);
  // Adding a few workers now is better than a restart to add them all.
  if (autovacuum.worker_slots > most)
    wanted = std::min(wanted, autovacuum.worker_slots.value_or(0));
  finding.action = raise_workers(facts, wanted);
  return {finding};
}

}  // namespace senzing_tune::core::diagnose
