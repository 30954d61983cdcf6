// Holds one process to a pace, from the WAL that it has written. It runs in a signal handler, so it
// allocates nothing.
#pragma once

#include <algorithm>
#include <cstdint>

#include "core/disk.h"
#include "core/headroom/headroom.h"

namespace senzing_tune::core::headroom {

class Pacer {
 public:
  struct Turn {
    bool is_ahead = false;  // of its pace, so it must slow down
    Seconds length{};       // until it should be asked again
  };

  Turn turn(Instant now, std::int64_t newly_written, double pace) noexcept {
    const Seconds passed = std::clamp(now - last_, Seconds(0), kLongestPause);
    last_ = now;
    if (pace == kAnyPace) {
      credit_ = 0;
      return {false, kLongestRun};
    }
    // A vacuum that its own throttle cannot hold to the pace must not owe for ever.
    credit_ = std::clamp(credit_ + pace * passed.count() - static_cast<double>(newly_written),
                         -(pace + 4.0 * kMegabyte), pace * kSavedUp.count());
    if (pace == 0) return {true, kLongestPause};
    if (credit_ < 0)
      return {true, std::clamp(Seconds(-credit_ / pace), kLeastPause, kLongestPause)};
    return {false, std::clamp(Seconds(credit_ / kFastestWriter), kLeastRun, kLongestRun)};
  }

 private:
  static constexpr double kFastestWriter = 1e9;
  static constexpr Seconds kSavedUp{0.05};
  static constexpr Seconds kLeastRun{0.0002};
  static constexpr Seconds kLongestRun{0.02};
  static constexpr Seconds kLeastPause{0.005};
  static constexpr Seconds kLongestPause{1};

  Instant last_{};
  double credit_ = 0;
};

}  // namespace senzing_tune::core::headroom
