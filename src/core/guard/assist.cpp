#include "core/guard/assist.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "core/guard/rescue_speed.h"
#include "core/text.h"

namespace senzing_tune::core::guard {

namespace {

using enum AssistStep;

// Forecasts are rough. The gap between the two keeps a step from being taken and undone in turns.
constexpr double kMarginToStepUp = 1.25;
constexpr double kMarginToStepDown = 2.5;
// For a step that was passed over, against the slowest one that was measured.
constexpr double kAssumedSlowdown = 10;
constexpr std::int64_t kUsualFreezeMinAge = 50'000'000;
// Starting a helper takes longer than reading this.
constexpr std::int64_t kLeastBytesToReadAhead = std::int64_t{4} << 20;
// Unlike a lane, an autovacuum is never cancelled for the headroom's sake, so it has to end.
constexpr double kSlowestAutovacuum = 512 * 1024;

bool is_same_vacuum(const RunningVacuum& before, const RunningVacuum& now) {
  return before.database == now.database && before.relation == now.relation &&
         before.scanned_bytes <= now.scanned_bytes;
}

// Skipping frozen pages makes a scan jump, which says nothing of its next look.
std::int64_t bytes_between_looks(const RunningVacuum& before, const RunningVacuum& now,
                                 Seconds time) {
  constexpr double kFastestScan = 1e9;
  return std::min<std::int64_t>(now.scanned_bytes - before.scanned_bytes,
                                std::llround(kFastestScan * std::min(time.count(), 1e6)));
}

std::string describe_runner(const RunningVacuum& vacuum) {
  return concat(vacuum.is_autovacuum ? "autovacuum"
                : vacuum.lane        ? "the rescue in"
                                     : "the VACUUM of",
                " process ", vacuum.pid);
}

}  // namespace

void Assist::learn(Oid database, const VacuumedRelation& facts) {
  const auto found = watches_.find(facts.vacuum_pid);
  if (found == watches_.end()) return;
  const RunningVacuum& vacuum = found->second.vacuum;
  if (vacuum.database == database && vacuum.relation == facts.relation.oid)
    found->second.facts = facts;
}

void Assist::watch(const Cluster& cluster) {
  std::map<int, Watch> running;
  for (const RunningVacuum& vacuum : cluster.vacuums) {
    const auto earlier = watches_.find(vacuum.pid);
    const bool goes_on =
        earlier != watches_.end() && is_same_vacuum(earlier->second.vacuum, vacuum);
    Watch& watch = running[vacuum.pid] =
        goes_on ? std::move(earlier->second)
                : Watch{.vacuum = vacuum, .first_seen = cluster.now, .step_since = cluster.now};
    watch.bytes_between_looks = bytes_between_looks(watch.vacuum, vacuum, cluster.now - looked_at_);
    watch.vacuum = vacuum;
    watch.pace.add(vacuum, cluster.now, cluster.settings.naptime);
    if (const std::optional<double> speed = watch.pace.speed())
      watch.speeds[std::min(watch.step, kReadAhead)] = *speed;
  }
  watches_ = std::move(running);
  looked_at_ = cluster.now;
}

// A vacuum leaves its relation as old as it took, and the next one has to end in time too.
Seconds Assist::time_before_next(const Watch& watch, const Cluster& cluster,
                                 const Urgency& urgency) {
  double fastest = kAssumedDiskSpeed;
  for (const auto& [step, speed] : watch.speeds) fastest = std::max(fastest, speed);
  const Seconds next_vacuum{static_cast<double>(watch.vacuum.total_bytes) / fastest};
  const std::int64_t left_unfrozen =
      watch.vacuum.lane ? 0 : std::min(kUsualFreezeMinAge, cluster.thresholds.target.xid / 2);
  return urgency.time_to_target({left_unfrozen, 0}) - (cluster.now - watch.first_seen) -
         next_vacuum * kMarginToStepUp;
}

void Assist::set_deadlines(const Cluster& cluster, const Urgency& urgency,
                           const std::vector<Seconds>& latest_starts) {
  std::vector<Watch*> autovacuums;
  for (auto& [pid, watch] : watches_) {
    const Database* database = cluster.find_database(watch.vacuum.database);
    if (database == nullptr) continue;
    const Relation relation =
        watch.facts ? watch.facts->relation : Relation{.frozen = database->frozen};
    // Behind a held horizon, speed would buy nothing.
    watch.time_left = would_gain(database->oid, relation, cluster)
                          ? urgency.time_to_target(cluster.ages_of(relation.frozen))
                          : kForever;
    watch.time_to_stop = kForever;
    if (watch.time_left < kForever) {
      watch.time_to_stop =
          time_until(kStopAge, cluster.ages_of(relation.frozen), urgency.planned_rates());
      // Never 0, which stands for a relation that is past the target and takes every step at once.
      watch.time_left =
          std::min(watch.time_left,
                   std::max(time_before_next(watch, cluster, urgency), cluster.settings.naptime));
    }
    if (watch.vacuum.is_autovacuum) autovacuums.push_back(&watch);
  }
  // The worker that is nearest to its end serves the relation that can wait least.
  std::ranges::sort(autovacuums, {}, [](const Watch* watch) {
    return watch->vacuum.total_bytes - watch->vacuum.scanned_bytes;
  });
  for (std::size_t at = 0; at < std::min(autovacuums.size(), latest_starts.size()); ++at) {
    autovacuums[at]->time_left =
        std::min(autovacuums[at]->time_left, std::max(latest_starts[at], cluster.settings.naptime));
  }
}

std::vector<AssistStep> Assist::steps_for(const Watch& watch, const Cluster& cluster) {
  const GuardSettings& settings = cluster.settings;
  if (!cluster.is_guarded() || settings.mode != Mode::kOn || !settings.assists) return {kNone};
  const bool is_meant_to_be_slow = watch.vacuum.lane && settings.rescue_cost_delay > Seconds(0);
  const bool takes_orders = watch.vacuum.is_autovacuum && settings.reaches_autovacuum;
  std::vector steps{kNone};
  if (takes_orders) steps.push_back(kUnthrottle);
  if (settings.extra_workers > 0 && !is_meant_to_be_slow &&
      watch.vacuum.lane.value_or(Lane::kRescue) == Lane::kRescue &&
      watch.vacuum.total_bytes >= kLeastBytesToReadAhead)
    steps.push_back(kReadAhead);
  if (takes_orders && (watch.may_skip_indexes || watch.step == kSkipIndexes))
    steps.push_back(kSkipIndexes);
  return steps;
}

std::optional<Seconds> Assist::remaining_at(AssistStep step, const Watch& watch) {
  const AssistStep for_speed = std::min(step, kReadAhead);
  std::optional<double> speed;
  // A faster step that has not been measured yet is at least as fast as the last one.
  if (const auto above = watch.speeds.upper_bound(for_speed); above != watch.speeds.begin()) {
    speed = std::prev(above)->second;
  } else if (above != watch.speeds.end()) {
    speed = above->second / kAssumedSlowdown;
  }
  const bool skips = step == kSkipIndexes;
  if (const auto timed = watch.pace.remaining_in_cycles(); timed && !skips) return timed;
  return watch.pace.remaining(speed, watch.facts && !skips ? watch.facts->index_bytes : 0);
}

bool Assist::is_late(const Watch& watch, const Cluster& cluster) {
  const std::optional<Seconds> remaining = remaining_at(watch.step, watch);
  // Seeing that a step was too little takes two naptimes.
  return watch.time_left == Seconds(0) ||
         (remaining &&
          *remaining * kMarginToStepUp + 2 * cluster.settings.naptime > watch.time_left);
}

void Assist::decide(Watch& watch, const Cluster& cluster) {
  const std::vector<AssistStep> steps = steps_for(watch, cluster);
  const auto current = std::prev(std::ranges::upper_bound(steps, watch.step));
  const bool is_measured = cluster.now - watch.step_since >= 2 * cluster.settings.naptime &&
                           (watch.pace.speed() || !watch.vacuum.is_scanning());
  AssistStep step = *current;
  if (watch.time_left == Seconds(0)) {
    step = steps.back();
  } else if (is_measured && is_late(watch, cluster)) {
    if (step != steps.back()) step = *std::next(current);
  } else if (is_measured && step != kNone && step != kSkipIndexes) {
    const std::optional<Seconds> slower = remaining_at(*std::prev(current), watch);
    if (slower && (*slower + 2 * cluster.settings.naptime) * kMarginToStepDown < watch.time_left)
      step = *std::prev(current);
  }
  // More speed is of no use to a vacuum that may not write faster.
  const bool is_held =
      watch.verdict.must_wait() || (is_slowed(watch, cluster) && step == kReadAhead);
  if (step > *current && is_held) step = *current;
  if (step != watch.step) move_to(step, watch, cluster);
  watch.exhausted_since =
      step == steps.back() || is_held ? std::min(watch.exhausted_since, cluster.now) : kNever;
}

void Assist::add_to_log(const Watch& watch, const Cluster& cluster, Outcome outcome,
                        const std::string& detail) {
  const Database* database = cluster.find_database(watch.vacuum.database);
  LogEntry& entry = log_.emplace_back(
      LogEntry{.database = Name(database != nullptr ? database->name : ""),
               .lane = Lane::kAssist,
               .outcome = outcome,
               .detail = Detail(concat(describe_runner(watch.vacuum), " ", detail))});
  if (!watch.facts) return;
  entry.encoding = watch.facts->encoding;
  entry.relation = watch.facts->name;
  entry.age_before = cluster.ages_of(watch.facts->relation.frozen).xid;
}

void Assist::move_to(AssistStep step, Watch& watch, const Cluster& cluster) {
  static constexpr std::array kStepOutcomes{Outcome::kEased, Outcome::kUnthrottled,
                                            Outcome::kReadAhead, Outcome::kSkipsIndexes};
  static constexpr std::array kEasedTo{"runs at its own pace again", "needs no reading ahead"};
  const std::string need =
      watch.time_left == Seconds(0)
          ? "has no time left"
          : concat("needed ", describe(remaining_at(watch.step, watch).value_or(Seconds(0))),
                   " more with ", describe(watch.time_left), " left");
  if (step < watch.step) {
    add_to_log(watch, cluster, Outcome::kEased,
               watch.step == kSkipIndexes
                   ? "is no longer assisted, but stays unthrottled if its failsafe has fired"
                   : kEasedTo.at(static_cast<std::size_t>(step)));
  }
  for (const AssistStep taken : steps_for(watch, cluster)) {
    if (taken > watch.step && taken <= step)
      add_to_log(watch, cluster, kStepOutcomes.at(static_cast<std::size_t>(taken)), need);
  }
  if (watch.step < kReadAhead)
    watch.helpers = HelperCount(step == kReadAhead ? watch.pace.speed() : std::nullopt);
  watch.step = step;
  watch.step_since = cluster.now;
  watch.pace.start_over();
}

Outlook Assist::outlook_of(const Watch& watch, const Cluster& cluster) {
  const RunningVacuum& vacuum = watch.vacuum;
  Outlook outlook{vacuum.pid,  vacuum.database,    vacuum.relation,
                  watch.facts, watch.pace.speed(), remaining_at(watch.step, watch)};
  outlook.has_timed_index_passes =
      watch.step != kSkipIndexes && watch.pace.remaining_in_cycles().has_value();
  outlook.stalled_for = watch.pace.stalled_for();
  const bool is_in_time = outlook.remaining && *outlook.remaining < watch.time_left;
  // Without the facts, the deadline is only the earliest that it could be.
  if (is_in_time || (watch.facts && (outlook.remaining || watch.time_left == Seconds(0))))
    outlook.is_in_time = is_in_time;
  const auto has_taken = [&watch, steps = steps_for(watch, cluster)](AssistStep step) {
    return watch.step >= step && std::ranges::count(steps, step) > 0;
  };
  const bool must_wait = watch.verdict.must_wait();
  outlook.skips_indexes = has_taken(kSkipIndexes);
  outlook.lifts_throttle = has_taken(kUnthrottle) && (!must_wait || outlook.skips_indexes);
  outlook.reads_ahead = has_taken(kReadAhead) && !must_wait;
  if (outlook.lifts_throttle || is_paced_unassisted(watch, cluster))
    outlook.pace = std::max(watch.verdict.pace, kSlowestAutovacuum);
  return outlook;
}

std::set<Oid> Assist::update(const Cluster& cluster, const Urgency& urgency, Restraint& restraint,
                             const std::vector<Seconds>& latest_starts, int free_workers) {
  watch(cluster);
  set_deadlines(cluster, urgency, latest_starts);
  std::vector<Watch*> by_urgency;
  for (auto& [pid, watch] : watches_) by_urgency.push_back(&watch);
  std::ranges::stable_sort(by_urgency, {}, [](const Watch* watch) {
    return std::pair(watch->time_left, watch->vacuum.scanned_bytes - watch->vacuum.total_bytes);
  });

  std::set<Oid> to_visit;
  const auto sharers =
      static_cast<int>(std::ranges::count_if(outlooks_, &Outlook::has_orders) +
                       std::ranges::count_if(cluster.vacuums, [](const auto& each) {
                         return each.lane.has_value();
                       }));
  outlooks_.clear();
  for (Watch* watch : by_urgency) {
    ask_headroom(*watch, cluster, restraint, sharers);
    const bool has_asked_lately =
        watch->asked_at != kNever && cluster.now - watch->asked_at < 30 * cluster.settings.naptime;
    if (watch->facts) {
      decide(*watch, cluster);
    } else if (!watch->vacuum.lane && !has_asked_lately && is_late(*watch, cluster)) {
      to_visit.insert(watch->vacuum.database);
      watch->asked_at = cluster.now;
    }
    Outlook& outlook = outlooks_.emplace_back(outlook_of(*watch, cluster));
    if (outlook.lifts_throttle && watch->verdict.overridden)
      restraint.note_overriding(*watch->verdict.overridden, cluster.now);
    note_holdup(*watch, cluster, restraint);
    const RunningVacuum& vacuum = watch->vacuum;
    if (outlook.reads_ahead && !is_slowed(*watch, cluster) && vacuum.is_scanning() &&
        vacuum.total_bytes - vacuum.scanned_bytes >= kLeastBytesToReadAhead)
      outlook.helpers = watch->helpers.update(vacuum.scanned_bytes, cluster.now,
                                              cluster.settings.naptime, std::max(free_workers, 0));
    free_workers -= outlook.helpers;
  }
  return to_visit;
}

bool Assist::is_active() const {
  return std::ranges::any_of(watches_,
                             [](const auto& entry) { return entry.second.step != kNone; });
}

bool Assist::has_orders() const { return std::ranges::any_of(outlooks_, &Outlook::has_orders); }

Instant Assist::exhausted_since(int pid) const {
  const auto found = watches_.find(pid);
  return found != watches_.end() ? found->second.exhausted_since : kNever;
}

std::vector<LogEntry> Assist::take_log() { return std::exchange(log_, {}); }

}  // namespace senzing_tune::core::guard
