#include "core/brake/owed_wait.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "core/age.h"

namespace senzing_tune::core::brake {
namespace {

using namespace std::chrono_literals;

constexpr unsigned kSeeds = 200;

std::int64_t between(std::mt19937& random, std::int64_t least, std::int64_t greatest) {
  return std::uniform_int_distribution<std::int64_t>(least, greatest)(random);
}

Seconds any_price(std::mt19937& random) {
  return price_of_xid(between(random, 1'100'000'000, 1'600'000'000), {});
}

Seconds pay_in_full(OwedWait& owed_wait) {
  Seconds waited{0};
  for (auto nap = owed_wait.next_nap(); nap > 0ms; nap = owed_wait.next_nap()) {
    EXPECT_LE(nap, kLongestNap);
    owed_wait.pay(nap);
    waited += nap;
  }
  return waited;
}

TEST(BrakePrice, RisesFromNothingToOneSecond) {
  EXPECT_EQ(price_of_xid(-1, {}), 0s);
  EXPECT_EQ(price_of_xid(1'200'000'000, {}), 0s);
  EXPECT_EQ(price_of_xid(1'275'000'000, {}), 250ms);
  EXPECT_EQ(price_of_xid(1'500'000'000, {}), 1s);
  EXPECT_EQ(price_of_xid(kStopAge, {}), 1s);
}

TEST(BrakePrice, IsAStepAtTheStartAgeWhenTheAgesAreOutOfOrder) {
  for (const BrakeSettings settings : {BrakeSettings{1000, 1000}, BrakeSettings{1000, 10}}) {
    EXPECT_EQ(price_of_xid(1000, settings), 0s);
    EXPECT_EQ(price_of_xid(1001, settings), 1s);
  }
}

TEST(BrakePrice, IsBoundedAndNeverFallsWithAgeUnderAnySettings) {
  for (unsigned seed = 0; seed < kSeeds; ++seed) {
    std::mt19937 random(seed);
    const BrakeSettings settings{between(random, 0, kStopAge), between(random, 0, kStopAge)};
    Seconds previous{0};
    for (std::int64_t age = 0; age < kStopAge; age += between(random, 1, 20'000'000)) {
      const Seconds price = price_of_xid(age, settings);
      ASSERT_GE(price, previous) << "seed " << seed;
      ASSERT_LE(price, 1s) << "seed " << seed;
      previous = price;
    }
  }
}

TEST(BrakeOwedWait, IsTheSumOfThePricesUpToTenSeconds) {
  for (unsigned seed = 0; seed < kSeeds; ++seed) {
    std::mt19937 random(seed);
    OwedWait owed_wait;
    Seconds sum{0};
    std::int64_t age = 1'190'000'000;
    for (auto left = between(random, 1, 40); left > 0; --left) {
      age += between(random, 0, 20'000'000);
      const auto xids = between(random, 0, 3);
      owed_wait.charge(xids, price_of_xid(age, {}));
      sum += price_of_xid(age, {}) * xids;
    }
    ASSERT_NEAR(pay_in_full(owed_wait).count(), std::min(sum.count(), 10.0), 0.001)
        << "seed " << seed;
  }
}

TEST(BrakeOwedWait, StaysInBoundsAndGrowsOnlyByACharge) {
  for (unsigned seed = 0; seed < kSeeds; ++seed) {
    std::mt19937 random(seed);
    OwedWait owed_wait;
    for (int step = 0; step < 200; ++step) {
      owed_wait.charge(std::uint64_t{1} << between(random, 0, step % 8 == 0 ? 63 : 1),
                       any_price(random));
      const Seconds charged = owed_wait.owed();
      ASSERT_LE(charged, 10s) << "seed " << seed;
      owed_wait.reprice(any_price(random));
      owed_wait.pay(std::chrono::milliseconds(between(random, 0, 2000)));
      ASSERT_LE(owed_wait.owed(), charged) << "seed " << seed;
      ASSERT_GE(owed_wait.owed(), 0s) << "seed " << seed;
    }
  }
}

TEST(BrakeOwedWait, ShrinksWithThePriceAndDoesNotGrowBack) {
  OwedWait owed_wait;
  owed_wait.charge(8, 1s);
  owed_wait.reprice(250ms);
  EXPECT_EQ(owed_wait.owed(), 2s);
  owed_wait.reprice(1s);
  EXPECT_EQ(owed_wait.owed(), 2s);
  owed_wait.reprice(0s);
  EXPECT_EQ(owed_wait.owed(), 0s);
}

TEST(BrakeOwedWait, CarriesFractionsOfAMillisecond) {
  OwedWait owed_wait;
  owed_wait.charge(1, 600us);
  EXPECT_EQ(owed_wait.next_nap(), 0ms);
  owed_wait.charge(1, 600us);
  EXPECT_EQ(owed_wait.next_nap(), 1ms);
}

TEST(BrakeOwedWait, GivesNoCreditForOversleeping) {
  OwedWait owed_wait;
  owed_wait.charge(1, 1s);
  owed_wait.pay(5s);
  owed_wait.charge(1, 1s);
  EXPECT_EQ(owed_wait.owed(), 1s);
}

}  // namespace
}  // namespace senzing_tune::core::brake
