#include "core/guard/alarm.h"

#include <algorithm>
#include <utility>

#include "core/advice.h"
#include "core/text.h"

namespace senzing_tune::core::guard {

namespace {

// An age that hovers at a level warns once.
constexpr std::int64_t kHysteresis = kWraparoundAge / 100;
// A visit to another database may have to end first.
constexpr Seconds kLongestWaitForCause{45};

std::string ask_diagnose() {
  return mention(Operation::kDiagnose) + " in that database names the cause and the step to take.";
}

bool is_nearly(std::int64_t age, std::int64_t oldest) { return age >= oldest - oldest / 10; }

}  // namespace

std::vector<Oid> Alarm::begin_check(const Cluster& cluster, std::optional<Rates> rates) {
  std::vector<Oid> to_visit;
  if (cluster.is_standby || cluster.databases.empty()) return to_visit;
  for (Gauge& gauge : gauges_) {
    if (!watch_level(gauge, cluster, rates) || !gauge.unexplained) continue;
    for (const auto& [oid, name] : gauge.unexplained->unvisited) to_visit.push_back(oid);
  }
  if (watch_horizon(cluster)) to_visit.push_back(cluster.databases.front().oid);
  return to_visit;
}

Alarm::Crossing Alarm::crossing_of_ages(const Cluster& cluster, std::optional<Rates> rates) {
  const Ages oldest = cluster.oldest_ages();
  Crossing crossing{.level = level_of(oldest.greater()),
                    .database = cluster.databases.front().name,
                    .how_far = describe_wraparound(oldest),
                    .time_left = describe_time_left(oldest, rates),
                    .ages = oldest,
                    .at = cluster.now,
                    .is_guarded = cluster.is_guarded()};
  for (const Database& database : cluster.databases) {
    if (level_of(cluster.ages_of(database.frozen).greater()) == crossing.level)
      crossing.unvisited[database.oid] = database.name;
  }
  return crossing;
}

Alarm::Crossing Alarm::crossing_of_members(const Cluster& cluster, std::optional<Rates> rates) {
  const Ages oldest = cluster.oldest_ages();
  const MemberSpace members = cluster.members.value_or(MemberSpace{});
  Crossing crossing{.level = members.level(),
                    .database = cluster.oldest_in_multixacts().name,
                    .how_far = describe_use(members),
                    .time_left = describe_time_left(members, rates),
                    .ages = oldest,
                    .at = cluster.now,
                    .is_guarded = cluster.is_guarded(),
                    .held = cluster.ages_of(cluster.horizons.oldest())};
  for (const Database& database : cluster.databases) {
    if (is_nearly(cluster.ages_of(database.frozen).mxid, oldest.mxid))
      crossing.unvisited[database.oid] = database.name;
  }
  return crossing;
}

bool Alarm::watch_level(Gauge& gauge, const Cluster& cluster, std::optional<Rates> rates) {
  const std::int64_t age = gauge.is_of_members ? cluster.members.value_or(MemberSpace{}).as_age()
                                               : cluster.oldest_ages().greater();
  const Level level = level_of(age);
  const bool crossed = level > gauge.warned_level;
  gauge.warned_level = std::max(level, std::min(gauge.warned_level, level_of(age + kHysteresis)));
  if (crossed) {
    warn_of_crossing(gauge);
    gauge.unexplained = gauge.is_of_members ? crossing_of_members(cluster, rates)
                                            : crossing_of_ages(cluster, rates);
  }
  if (gauge.unexplained &&
      (!cluster.is_guarded() || cluster.now - gauge.unexplained->at >= kLongestWaitForCause)) {
    warn_of_crossing(gauge);
  }
  return crossed;
}

bool Alarm::watch_horizon(const Cluster& cluster) {
  const Ids horizon = cluster.horizons.oldest();
  const Ages held = cluster.ages_of(horizon);
  const Ages freeze = cluster.thresholds.freeze;
  const bool was_held = horizon_is_held_;
  horizon_is_held_ = cluster.is_guarded() && reached(held, freeze);
  // A holder that hovers at the threshold, such as a lagging slot, is named once.
  if (!cluster.is_guarded() || !reached(held, {freeze.xid / 2, freeze.mxid / 2}))
    warned_holder_.clear();
  if (!horizon_is_held_) {
    horizon_visits_ = {};
    second_look_ = SecondLook::kNotNeeded;
    return false;
  }
  // A horizon that has moved may have another holder. The back-off limits warnings if it moves
  // slowly.
  const Ids held_at{held.xid >= freeze.xid ? horizon.xid : 0,
                    held.mxid >= freeze.mxid ? horizon.mxid : 0};
  const bool wants_second_look = second_look_ == SecondLook::kWanted;
  if (was_held && held_at == visited_horizon_ && !wants_second_look) return false;
  if (!horizon_visits_.is_over(cluster.now, cluster.settings.naptime)) return false;
  if (wants_second_look) second_look_ = SecondLook::kAskedFor;
  visited_horizon_ = held_at;
  horizon_visits_.fail(cluster.now);
  return true;
}

void Alarm::learn(Oid database, const TaskReport& report) {
  if (horizon_is_held_ && report.horizon_holder) learn_of_holder(*report.horizon_holder);
  for (Gauge& gauge : gauges_) learn_of_crossing(gauge, database, report);
}

void Alarm::learn_of_holder(const AgeCause& holder) {
  const bool is_new = holder.description.str() != warned_holder_;
  if (is_new && !holder.is_identified && second_look_ != SecondLook::kAskedFor) {
    second_look_ = SecondLook::kWanted;
    return;
  }
  second_look_ = SecondLook::kNotNeeded;
  if (!is_new) return;
  warned_holder_ = holder.description.str();
  warnings_.push_back({concat("senzing_tune cannot freeze past ", warned_holder_),
                       concat("It holds the horizon at age ", holder.age,
                              ". Freezing resumes when it is released."),
                       holder.remedy.str()});
}

std::optional<AgeCause> Alarm::cause_of_ages(const Crossing& crossing, const TaskReport& report) {
  // Freezing the oldest relation is no use if the horizon keeps it nearly as old.
  const std::optional<AgeCause>& holder = report.horizon_holder;
  return holder && holder->age >= crossing.ages.greater() / 2 ? holder : report.oldest_relation;
}

std::optional<AgeCause> Alarm::cause_of_members(const Crossing& crossing,
                                                const TaskReport& report) {
  const std::int64_t oldest = crossing.ages.mxid;
  if (crossing.held.mxid > 0 && crossing.held.mxid >= oldest / 2 && report.horizon_holder)
    return report.horizon_holder;
  // A visit names the relation that is oldest on either counter.
  if (oldest > crossing.ages.xid) return report.oldest_relation;
  for (const LargeRelation& large : report.large_relations) {
    const std::int64_t age = ages(large.relation.frozen, report.listed_at).mxid;
    if (!is_nearly(age, oldest)) continue;
    return {{Detail(concat("the relation with OID ", large.relation.oid, " (",
                           describe_bytes(large.bytes), ")")),
             Detail(ask_diagnose()), age}};
  }
  return std::nullopt;
}

void Alarm::learn_of_crossing(Gauge& gauge, Oid database, const TaskReport& report) {
  if (!gauge.unexplained || !gauge.unexplained->unvisited.contains(database)) return;
  Crossing& crossing = *gauge.unexplained;
  const std::optional<AgeCause> cause =
      gauge.is_of_members ? cause_of_members(crossing, report) : cause_of_ages(crossing, report);
  const bool lasts = cause && !cause->is_frozen_now;
  if (lasts || !crossing.cause) {
    crossing.database = crossing.unvisited.at(database);
    crossing.cause = cause;
  }
  crossing.unvisited.erase(database);
  if (lasts || crossing.unvisited.empty()) warn_of_crossing(gauge);
}

void Alarm::warn_of_crossing(Gauge& gauge) {
  if (!gauge.unexplained) return;
  const Crossing crossing = *std::exchange(gauge.unexplained, std::nullopt);
  const std::optional<AgeCause>& cause = crossing.cause;
  Message warning{concat("senzing_tune: ", name_of(crossing.level), " level: database \"",
                         crossing.database, "\" is at ", crossing.how_far),
                  crossing.time_left};
  if (cause) {
    warning.detail +=
        concat(" The cause is ", cause->description.str(), ", at age ", cause->age, ".");
    warning.hint = cause->remedy.str();
  } else {
    warning.hint =
        concat(crossing.is_guarded ? "" : "Set senzing_tune.guard to on. ",
               gauge.is_of_members
                   ? ask_diagnose()
                   : concat("Find the cause in ", mention_views({"relation_ages", "xmin_holders"}),
                            " in that database."));
  }
  warnings_.push_back(std::move(warning));
}

std::vector<Message> Alarm::take_warnings() { return std::exchange(warnings_, {}); }

}  // namespace senzing_tune::core::guard
