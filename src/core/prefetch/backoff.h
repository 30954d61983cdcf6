// When prefetching pays for one table in one session. A prefetch cannot see the kernel's cache, so
// only the time that a read then takes can tell.
#pragma once

#include <span>

#include "core/time.h"

namespace senzing_tune::core::prefetch {

// The pages that were asked for together: one level of an index, or the table's.
struct Round {
  int pages = 0;  // that shared buffers lacked; none under direct I/O
  Seconds longest_read{};
};

class Backoff {
 public:
  // Call it once for each scan that could be prefetched.
  bool should_try();
  void learn(int keys, std::span<const Round> rounds);

 private:
  // The waiting that recent tries have saved, less the CPU time that they took.
  Seconds gain_{};
  int scans_to_skip_ = 0;
  int next_pause_ = 0;
};

}  // namespace senzing_tune::core::prefetch
