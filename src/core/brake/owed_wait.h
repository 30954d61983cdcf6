// What a braked backend owes for the transaction IDs that it has used.
#pragma once

#include <chrono>
#include <cstdint>

#include "core/time.h"

namespace senzing_tune::core::brake {

struct BrakeSettings {
  std::int64_t start_age = 1'200'000'000;
  std::int64_t full_age = 1'500'000'000;
};

inline constexpr Seconds kFullPrice{1};
inline constexpr Seconds kLongestOwedWait{10};
// Nothing signals a drop in age, so a waiting backend looks this often.
inline constexpr std::chrono::milliseconds kLongestNap{100};

// The wait owed for one XID. If full_age is not above start_age, the ramp is a step at start_age.
Seconds price_of_xid(std::int64_t age, BrakeSettings settings);

// Runs after the commit record is written, so nothing here allocates or throws.
class OwedWait {
 public:
  void charge(std::uint64_t xids, Seconds price) noexcept;
  // A shorter wait per XID shrinks the owed wait in proportion. A longer one applies only to later
  // XIDs.
  void reprice(Seconds price) noexcept;
  // A wait that runs over does not reduce later waits.
  void pay(Seconds waited) noexcept;
  void forgive() noexcept { owed_ = Seconds::zero(); }

  [[nodiscard]] Seconds owed() const noexcept { return owed_; }
  // Zero for less than a millisecond, which the server cannot wait for and which stays owed.
  [[nodiscard]] std::chrono::milliseconds next_nap() const noexcept;

 private:
  Seconds owed_{0};
  Seconds price_{0};
};

}  // namespace senzing_tune::core::brake
