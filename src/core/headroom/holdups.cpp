#include "core/headroom/holdups.h"

#include <utility>

#include "core/text.h"

namespace senzing_tune::core::headroom {

namespace {

// A small WAL volume fills and is freed many times during one freeze, which is one warning.
constexpr Seconds kTimeToForget{600};

// Whatever keeps its WAL, a short volume is one matter.
std::string matter_of(const Obstacle& obstacle) {
  return (obstacle.fills_volume ? Obstacle::volume(kWalFolder) : obstacle).describe();
}

bool can_be_overridden(const Obstacle& obstacle) {
  using enum Obstacle::Kind;
  return obstacle.kind != kVolume && !obstacle.is_ignorance() && obstacle.kind != kSilentLauncher;
}

}  // namespace

Message explain(const Holdup& holdup) {
  const Obstacle& obstacle = holdup.obstacle;
  return {concat("senzing_tune ", holdup.has_stopped_work ? "has paused" : "holds back",
                 " its work because of ", obstacle.describe(),
                 obstacle.fills_volume ? ", with too little room on the volume of pg_wal" : ""),
          concat(obstacle.danger(),
                 obstacle.is_ignorance() ? " Work that stock autovacuum would be doing goes ahead."
                                         : " The work speeds up again by itself.",
                 can_be_overridden(obstacle)
                     ? " Freezing stops giving way at vacuum_failsafe_age, or sooner if writes "
                       "would otherwise stop."
                     : ""),
          obstacle.advice()};
}

void Holdups::note(const Holdup& holdup, Instant now) {
  if (holdup.obstacle.kind == Obstacle::Kind::kUnmeasuredLoad) return;
  std::erase_if(noted_, [now](const auto& entry) {
    return now - entry.second.at >= kTimeToForget && !entry.second.holdup.obstacle.is_ignorance();
  });
  Noted& noted = noted_[matter_of(holdup.obstacle)];
  if (noted.at != now || holdup.priority >= noted.holdup.priority) noted.holdup = holdup;
  noted.at = now;
  // Slowing work that can wait is routine.
  if (holdup.has_stopped_work || holdup.priority != Priority::kCanWait) warn_of(holdup);
}

void Holdups::warn_of(const Holdup& holdup) {
  if (!holdup.is_of_job && !std::exchange(noted_[matter_of(holdup.obstacle)].has_warned, true))
    warnings_.push_back(explain(holdup));
}

void Holdups::note_overriding(const Obstacle& obstacle, Instant now) {
  std::erase_if(overridden_,
                [now](const auto& entry) { return now - entry.second >= kTimeToForget; });
  if (!overridden_.insert_or_assign(obstacle.describe(), now).second) return;
  warnings_.push_back({"senzing_tune no longer yields to " + obstacle.describe(),
                       "A relation has passed vacuum_failsafe_age, or would otherwise miss the "
                       "stop limit, so it is frozen at full speed. " +
                           obstacle.danger(),
                       obstacle.advice()});
}

std::optional<Holdup> Holdups::current(Instant now, Seconds within) const {
  const Noted* worst = nullptr;
  const auto rank = [](const Noted& noted) { return std::pair(noted.holdup.priority, noted.at); };
  for (const auto& [name, noted] : noted_) {
    if (now - noted.at <= within && (worst == nullptr || rank(noted) > rank(*worst)))
      worst = &noted;
  }
  return worst != nullptr ? std::optional(worst->holdup) : std::nullopt;
}

std::vector<Message> Holdups::take_warnings() { return std::exchange(warnings_, {}); }

}  // namespace senzing_tune::core::headroom
