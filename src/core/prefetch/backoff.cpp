#include "core/prefetch/backoff.h"

#include <algorithm>

namespace senzing_tune::core::prefetch {

namespace {

// A copy from the kernel's cache takes under 10 microseconds, and the fastest disk about 50.
constexpr Seconds kShortestDiskRead{40e-6};
// What a try costs in CPU time.
constexpr Seconds kCostOfScan{10e-6};
constexpr Seconds kCostOfKey{1e-6};
constexpr Seconds kCostOfPage{2e-6};
// A read that only lost the CPU looks slow too, and must not pay for many tries.
constexpr Seconds kGreatestGain{500e-6};

// In scans.
constexpr int kShortestPause = 2;
constexpr int kLongestPause = 256;

}  // namespace

bool Backoff::should_try() {
  if (scans_to_skip_ == 0) return true;
  --scans_to_skip_;
  return false;
}

void Backoff::learn(int keys, std::span<const Round> rounds) {
  Seconds balance = -kCostOfScan - keys * kCostOfKey;
  // A round's own reads may have ended while its other pages were still being asked for.
  Seconds read{};
  for (const Round& round : rounds) read = std::max(read, round.longest_read);
  for (const Round& round : rounds) {
    balance -= round.pages * kCostOfPage;
    if (read >= kShortestDiskRead) balance += std::max(round.pages - 1, 0) * read;
  }
  gain_ = std::min(gain_ + balance, kGreatestGain);
  if (balance.count() > 0) next_pause_ /= 2;
  if (gain_.count() > 0) return;
  gain_ = {};
  next_pause_ = std::clamp(2 * next_pause_, kShortestPause, kLongestPause);
  scans_to_skip_ = next_pause_;
}

}  // namespace senzing_tune::core::prefetch
