// Remembers what has held our work back, so that it is said once and shown for as long as it lasts.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/headroom/headroom.h"

namespace senzing_tune::core::headroom {

struct Holdup {
  Obstacle obstacle{};
  Priority priority = Priority::kCanWait;
  bool has_stopped_work = false;  // otherwise it only slows it
  bool is_of_job = false;         // which gives its own warning
};

class Holdups {
 public:
  // Some work has just been slowed or stopped.
  void note(const Holdup& holdup, Instant now);
  // Of one that has been noted, and that would otherwise pass as routine.
  void warn_of(const Holdup& holdup);
  // Call it before the work is told to go.
  void note_overriding(const Obstacle& obstacle, Instant now);

  // The one that holds back the most urgent work, among those noted within that time.
  [[nodiscard]] std::optional<Holdup> current(Instant now, Seconds within) const;
  std::vector<Message> take_warnings();

 private:
  struct Noted {
    Holdup holdup;
    Instant at;
    bool has_warned = false;
  };

  std::map<std::string, Noted> noted_;
  std::map<std::string, Instant> overridden_;
  std::vector<Message> warnings_;
};

// The warning about a holdup, which diagnose() repeats.
Message explain(const Holdup& holdup);

}  // namespace senzing_tune::core::headroom
