// Sessions that the loaders wait behind, and the cheapest step that frees them.
#include <algorithm>
#include <map>

#include "core/diagnose/checks.h"

namespace senzing_tune::core::diagnose {
namespace {

// The engine waits for locks all the time, and holds advisory ones between statements, but for
// milliseconds.
constexpr Seconds kLongIdle{5};
constexpr Seconds kLongWaitBehindIdle{1};
constexpr Seconds kLongWait{5};
constexpr Seconds kStall = std::chrono::minutes(5);

bool is_reported(const IdleBlocker& blocker) {
  return blocker.idle_for >= kLongIdle && blocker.longest_wait >= kLongWaitBehindIdle;
}

Severity severity_of_wait(const Facts& facts, Seconds wait, std::int64_t waiters) {
  const bool has_no_pace = std::ranges::none_of(
      facts.stores, [](const Store& store) { return store.load.pace.has_value(); });
  const bool has_stopped = std::ranges::any_of(facts.stores, [](const Store& store) {
    return store.load.pace && store.load.pace->has_stopped();
  });
  const bool all_wait = facts.loaders.at_work == 0 && waiters > 1 && wait >= 2 * kLongWait;
  return has_stopped || all_wait || (has_no_pace && wait >= kStall) ? kCritical : kWarning;
}

// The loaders behind one process that waits for no lock itself.
struct Queue {
  std::set<int> loaders{};
  Seconds longest{};
  std::string lock_type{};
  // The statements, such as a migration's, that wait for the root and have the loaders behind them.
  std::set<int> between{};
  bool is_direct = false;  // a loader would wait for the root without those too
};

using ByPid = std::map<int, const Contender*>;

void follow(const Contender& waiter, const ByPid& by_pid, std::map<int, Queue>& queues) {
  // Each with the first process on the way to it that is no loader, or 0.
  std::set<std::pair<int, int>> seen{{waiter.pid, 0}};
  for (std::vector open{*seen.begin()}; !open.empty();) {
    const auto [blocked, between] = open.back();
    open.pop_back();
    for (const int pid : by_pid.at(blocked)->blocked_by) {
      if (!by_pid.contains(pid)) continue;
      if (const Contender& blocker = *by_pid.at(pid); !blocker.blocked_by.empty()) {
        const std::pair next(pid, between != 0 || blocker.is_loader ? between : pid);
        if (seen.insert(next).second) open.push_back(next);
        continue;
      }
      Queue& queue = queues[pid];
      queue.loaders.insert(waiter.pid);
      queue.is_direct = queue.is_direct || between == 0;
      if (between != 0) queue.between.insert(between);
      if (waiter.waiting_for < queue.longest) continue;
      queue.longest = waiter.waiting_for;
      queue.lock_type = waiter.lock_type;
    }
  }
}

std::string who_is(const Contender& contender) {
  if (contender.pid == 0) return "a prepared transaction";
  return concat("process ", contender.pid, " (", contender.description, ")");
}

Advice signal(const Facts& facts, std::string_view how, const std::vector<int>& pids) {
  Advice action{.runner = who_may_signal(facts, pids)};
  for (const int pid : pids)
    action.steps.emplace_back(concat("SELECT pg_", how, "_backend(", pid, ");"));
  return action;
}

void get_past_statements(Finding& finding, const Facts& facts, const Contender& root,
                         const Queue& queue, const ByPid& by_pid) {
  std::vector<std::string> statements;
  for (const int pid : queue.between) statements.push_back(who_is(*by_pid.at(pid)));
  finding.object = finding.cause = cause_key(*queue.between.begin());
  finding.evidence +=
      concat(join(statements, " and "), ", which in turn waits for ", who_is(root),
             ". The action cancels only what is queued between them. Run that again later, with a "
             "lock_timeout.");
  finding.action = signal(facts, "cancel", {queue.between.begin(), queue.between.end()});
}

void get_past_root(Finding& finding, const Facts& facts, const Contender& root,
                   const Queue& queue) {
  finding.object = finding.cause = root.pid == 0 ? who_is(root) : cause_key(root.pid);
  finding.evidence += who_is(root) + ".";
  if (root.pid == 0) {
    finding.action = {
        "Find it in pg_prepared_xacts, and ask its owner whether to commit it or roll it back."};
  } else if (root.awaits_standby) {
    // Ending it would leave a commit that no standby has, and the next one would wait too.
    finding.evidence += " Its commit waits for a synchronous standby.";
    finding.action = {"Bring that standby back, or let it catch up."};
    finding.cause = cause_of_slow_commits(facts);
  } else if (root.runs_lone_statement && queue.lock_type != "advisory") {
    finding.evidence += " The action cancels its statement, and rolls back that one's work.";
    finding.action = signal(facts, "cancel", {root.pid});
  } else {
    finding.evidence += " The action ends that session, and rolls back its work.";
    finding.action = signal(facts, "terminate", {root.pid});
  }
}

}  // namespace

Findings check_idle_blockers(const Facts& facts) {
  Findings findings;
  for (const IdleBlocker& blocker : facts.idle_blockers) {
    if (!is_reported(blocker)) continue;
    const Seconds wait = std::min(blocker.idle_for, blocker.longest_wait);
    findings.push_back(
        {wait >= kStall ? kCritical : severity_of_wait(facts, wait, blocker.waiters),
         cause_key(blocker.pid),
         concat("Process ", blocker.pid, " (", blocker.description, ") has been idle for ",
                describe(blocker.idle_for), " and blocks ", counted(blocker.waiters, "session"),
                " through advisory locks, the first for ", describe(blocker.longest_wait),
                ". If its loader has died, tcp_keepalives_idle lets the server notice that."),
         run(concat("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE pid = ",
                    blocker.pid, " AND state LIKE 'idle%';"),
             who_may_signal(facts, {blocker.pid})),
         cause_key(blocker.pid)});
  }
  return findings;
}

Findings check_lock_waits(const Facts& facts) {
  ByPid by_pid;
  for (const Contender& each : facts.contenders) by_pid[each.pid] = &each;
  std::map<int, Queue> queues;
  for (const Contender& waiter : facts.contenders) {
    if (waiter.is_loader) follow(waiter, by_pid, queues);
  }
  Findings findings;
  for (const auto& [pid, queue] : queues) {
    const auto idle = std::ranges::find(facts.idle_blockers, pid, &IdleBlocker::pid);
    if (queue.longest < kLongWait || (idle != facts.idle_blockers.end() && is_reported(*idle)))
      continue;
    const std::int64_t loaders = std::ssize(queue.loaders);
    Finding finding{
        severity_of_wait(facts, queue.longest, loaders), "",
        concat(counted(loaders, "session"), loaders == 1 ? " waits" : " wait", ", the first for ",
               describe(queue.longest), " on a lock of type ", queue.lock_type, ", behind ")};
    if (queue.is_direct) {
      get_past_root(finding, facts, *by_pid.at(pid), queue);
    } else {
      get_past_statements(finding, facts, *by_pid.at(pid), queue, by_pid);
    }
    // A parallel backup is several roots of one queue.
    if (std::ranges::count(findings, finding.object, &Finding::object) == 0)
      findings.push_back(finding);
  }
  return findings;
}

std::string cause_of_lock_waits(const Facts& facts) {
  for (const Findings& findings : {check_idle_blockers(facts), check_lock_waits(facts)}) {
    if (!findings.empty()) return findings.front().cause;
  }
  return "";
}

}  // namespace senzing_tune::core::diagnose
