#include "core/brake/owed_wait.h"

#include <algorithm>

namespace senzing_tune::core::brake {

Seconds price_of_xid(std::int64_t age, BrakeSettings settings) {
  if (age <= settings.start_age) return Seconds::zero();
  if (age >= settings.full_age) return kFullPrice;
  return kFullPrice * static_cast<double>(age - settings.start_age) /
         static_cast<double>(settings.full_age - settings.start_age);
}

void OwedWait::charge(std::uint64_t xids, Seconds price) noexcept {
  reprice(price);
  owed_ = std::min(owed_ + price * static_cast<double>(xids), kLongestOwedWait);
}

void OwedWait::reprice(Seconds price) noexcept {
  if (price < price_) owed_ *= price / price_;
  price_ = price;
}

void OwedWait::pay(Seconds waited) noexcept { owed_ = std::max(owed_ - waited, Seconds::zero()); }

std::chrono::milliseconds OwedWait::next_nap() const noexcept {
  return std::min(std::chrono::floor<std::chrono::milliseconds>(owed_), kLongestNap);
}

}  // namespace senzing_tune::core::brake
