// Vacuums that will end too late, and what can still be done for them.
#include <algorithm>

#include "core/diagnose/checks.h"

namespace senzing_tune::core::diagnose {
namespace {

struct Cure {
  Advice action;
  std::string caveat{};
};

bool is_guarded(const Facts& facts) {
  return facts.guard && !facts.cluster.is_standby &&
         facts.cluster.settings.mode == guard::Mode::kOn;
}

bool can_take_over(const Facts& facts) {
  return is_guarded(facts) && facts.cluster.settings.rescue_workers > 0;
}

bool will_take_over(const Facts& facts, std::int64_t age) {
  const std::int64_t takeover_age = facts.cluster.settings.takeover_age;
  return can_take_over(facts) && takeover_age > 0 && takeover_age <= age;
}

Cure take_over(const Facts& facts, std::int64_t age, std::string_view why) {
  return {set_for_server(facts, "senzing_tune.takeover_age",
                         concat(std::min(age, facts.cluster.thresholds.target.xid))),
          concat(why,
                 ", so the action lets the guard cancel it and start over, if it would not end "
                 "in time for the stop limit.")};
}

// Nothing if it has no throttle, or the guard sees to that by itself.
std::optional<Cure> cure_for_throttle(const Facts& facts, int pid, std::int64_t age) {
  const guard::GuardSettings& settings = facts.cluster.settings;
  const Autovacuum& autovacuum = facts.autovacuum;
  const auto vacuum = std::ranges::find(facts.cluster.vacuums, pid, &guard::RunningVacuum::pid);
  if (vacuum == facts.cluster.vacuums.end() || !vacuum->is_autovacuum) return std::nullopt;
  const bool has_own = autovacuum.own_throttles.contains(pid);
  if (!has_own && !autovacuum.is_throttled && !vacuum->is_throttled) return std::nullopt;

  if (is_guarded(facts) && settings.reaches_autovacuum) {
    if (settings.assists) return std::nullopt;
    return Cure{set_for_server(facts, "senzing_tune.assist", "on")};
  }
  if (autovacuum.reload_reaches_workers && autovacuum.is_throttled && !has_own) {
    return Cure{set_for_server(facts, "autovacuum_vacuum_cost_delay", "0"),
                autovacuum.wal_leaves_server
                    ? " Unthrottled, it can write WAL faster than a standby, a slot or an archive "
                      "takes it, so watch their lag, and reset the setting once it is done."
                    : ""};
  }
  if (!can_take_over(facts) || will_take_over(facts, age)) return std::nullopt;
  return take_over(facts, age, " No reload reaches this one");
}

bool is_stuck(const Facts& facts, const guard::VacuumRow& row) {
  return row.stalled_for >= monitor::pace_window(facts.cluster.settings.naptime);
}

Advice start_over(const Facts& facts, const std::string& sql_relation, int pid) {
  return {.words = concat("If it is too slow, ",
                          writes_have_stopped(facts) ? "" : "pause the load, and ",
                          "take over from it: have a superuser start ", kFreeze, " ", sql_relation,
                          "; in its database."),
          .steps = {concat("SELECT pg_cancel_backend(", pid, ");")},
          .runner = who_may_signal(facts, {pid}),
          .purpose = "while that waits for its lock"};
}

std::optional<Cure> cure_for_index_pass(const Facts& facts, const guard::VacuumRow& row) {
  const std::int64_t age = row.xid_age.value_or(0);
  if (!is_stuck(facts, row) || !row.sql_relation || row.vacuum.lane) return std::nullopt;
  if (!row.vacuum.is_autovacuum || !can_take_over(facts))
    return Cure{start_over(facts, *row.sql_relation, row.vacuum.pid)};
  if (will_take_over(facts, age)) return std::nullopt;
  return take_over(facts, age, " No assist shortens the index that it is in");
}

std::optional<Cure> cure_for_slow_scan(const Facts& facts, const guard::VacuumRow& row) {
  const Seconds to_alert =
      time_until(kAlertAge, {row.xid_age.value_or(0), 0}, facts.rates().value_or(Rates{}));
  if (!row.expected_end || to_alert == Seconds(0) || *row.expected_end - facts.now < to_alert)
    return std::nullopt;
  return Cure{{"Slow the load until it is done, or give the storage less else to do."},
              concat(" It needs ", describe(*row.expected_end - facts.now),
                     " more, and the alert level comes in ", describe(to_alert), ".")};
}

}  // namespace

Advice hurry(const Facts& facts, const OldRelation& relation, int vacuum_pid) {
  if (const auto cure = cure_for_throttle(facts, vacuum_pid, relation.age)) return cure->action;
  for (const guard::VacuumRow& row : facts.guard.value_or(Guard{}).vacuums) {
    if (row.vacuum.pid != vacuum_pid) continue;
    if (const auto cure = cure_for_index_pass(facts, row)) return cure->action;
  }
  Advice action = start_over(facts, relation.sql_name, vacuum_pid);
  action.words = concat("Watch that vacuum in ",
                        is_guarded(facts) ? "senzing_tune.vacuums" : "pg_stat_progress_vacuum",
                        ". ", action.words);
  return action;
}

Findings check_slow_vacuums(const Facts& facts) {
  Findings findings;
  if (!facts.guard) return findings;
  std::set<std::string> cures;
  for (const guard::VacuumRow& row : facts.guard->vacuums) {
    if (row.is_in_time.value_or(true) || !row.xid_age) continue;
    const std::optional<Cure> of_throttle = cure_for_throttle(facts, row.vacuum.pid, *row.xid_age);
    std::optional<Cure> cure = of_throttle ? of_throttle : cure_for_index_pass(facts, row);
    if (!cure) cure = cure_for_slow_scan(facts, row);
    // One cure serves all the workers.
    if (!cure || !cures.insert(render(cure->action).text()).second) continue;
    const bool is_held = !of_throttle && !is_stuck(facts, row) && facts.holdup;
    findings.push_back(
        {kWarning, row.sql_relation.value_or(""),
         concat(row.vacuum.is_autovacuum ? "Autovacuum process " : "The vacuum of process ",
                row.vacuum.pid, of_throttle ? " is throttled, and" : "",
                " will not be done with this relation of database \"", row.database,
                "\" before it passes age ", facts.cluster.thresholds.target.xid, ". It is at ",
                *row.xid_age, ".",
                is_stuck(facts, row) ? concat(" It has been out of its scan of the heap for ",
                                              describe(row.stalled_for), ".")
                                     : "",
                of_throttle && !facts.cluster.settings.reaches_autovacuum
                    ? " The guard can lift a throttle only when it is preloaded."
                    : "",
                cure->caveat),
         is_held ? Advice{facts.holdup->obstacle.advice()} : cure->action,
         is_held ? cause_key(facts.holdup->obstacle) : cause_key(row.vacuum.pid)});
  }
  return findings;
}

}  // namespace senzing_tune::core::diagnose
