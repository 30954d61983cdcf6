// What keeps the guard or a job from working at full speed.
#include "core/diagnose/checks.h"

namespace senzing_tune::core::diagnose {

Findings check_held_back(const Facts& facts) {
  if (!facts.holdup) return {};
  const headroom::Holdup& holdup = *facts.holdup;
  // Slowing work that can wait is routine.
  const bool matters = holdup.has_stopped_work || holdup.priority != headroom::Priority::kCanWait;
  const Message message = explain(holdup);
  return {{matters ? kWarning : kInfo,
           holdup.obstacle.describe(),
           concat(message.text, ". ", message.detail),
           {message.hint},
           cause_key(holdup.obstacle)}};
}

}  // namespace senzing_tune::core::diagnose
