#include <gmock/gmock.h>

#include "core/prefetch/backoff.h"
#include "core/prefetch/keys.h"

namespace senzing_tune::core::prefetch {
namespace {

using enum Condition::Kind;

std::pair<int, bool> chosen(const std::vector<Condition>& conditions, int unique_columns) {
  const Keys keys = choose_keys(conditions, unique_columns);
  return {keys.leading, keys.has_many_pages};
}

TEST(PrefetchKeys, AreTheLeadingEqualitiesWithOneListAtMost) {
  EXPECT_EQ(chosen({{1, kInList}}, 1), std::pair(1, true));
  EXPECT_EQ(chosen({{1, kEquals}, {2, kInList}, {3, kEquals}}, 3), std::pair(3, true));
  EXPECT_EQ(chosen({{1, kInList}, {2, kInList}}, 0), std::pair(1, true));
  EXPECT_EQ(chosen({{1, kInList}, {3, kEquals}}, 0), std::pair(1, true));
  EXPECT_EQ(chosen({{1, kEquals}, {2, kOther}}, 2), std::pair(1, true));
}

TEST(PrefetchKeys, AreNoneWhereNothingCanOverlap) {
  EXPECT_EQ(chosen({{1, kEquals}, {2, kEquals}}, 2), std::pair(2, false));
  EXPECT_EQ(chosen({{2, kInList}}, 0), std::pair(0, false));
  EXPECT_EQ(chosen({{1, kInList}, {1, kOther}}, 0), std::pair(0, false));
  EXPECT_EQ(chosen({}, 0), std::pair(0, false));
}

TEST(PrefetchKeys, ASenzingTableHasItsNameAndItsColumns) {
  EXPECT_TRUE(is_senzing_table("lib_feat", [](auto) { return true; }));
  EXPECT_FALSE(is_senzing_table("lib_feat", [](auto column) { return column != "feat_hash"; }));
  EXPECT_FALSE(is_senzing_table("lib_feats", [](auto) { return true; }));
}

int tries_in(Backoff& backoff, int scans, const std::function<Round(int)>& round_of) {
  int tries = 0;
  for (int scan = 0; scan < scans; ++scan) {
    if (backoff.should_try()) backoff.learn(30, std::array{round_of(tries++)});
  }
  return tries;
}

constexpr Round kFromDisk{20, Seconds(250e-6)};
constexpr Round kFromKernel{20, Seconds(5e-6)};

TEST(PrefetchBackoff, RestsWhereThePagesAreCachedButTriesAgain) {
  for (const Round round : {Round{}, kFromKernel}) {
    Backoff backoff;
    EXPECT_THAT(tries_in(backoff, 10'000, [=](int) { return round; }),
                testing::AllOf(testing::Gt(20), testing::Lt(100)));
    tries_in(backoff, 300, [](int) { return kFromDisk; });
    EXPECT_EQ(tries_in(backoff, 1000, [](int) { return kFromDisk; }), 1000);
  }
}

TEST(PrefetchBackoff, GoesOnWhereOnlySomeScansWait) {
  Backoff backoff;
  EXPECT_EQ(tries_in(backoff, 1000, [](int at) { return at % 5 == 0 ? kFromDisk : Round{}; }),
            1000);
}

TEST(PrefetchBackoff, ARareSlowReadDoesNotKeepItGoing) {
  Backoff backoff;
  const auto round_of = [](int at) { return at % 50 == 0 ? Round{20, Seconds(1)} : kFromKernel; };
  EXPECT_LT(tries_in(backoff, 10'000, round_of), 200);
}

}  // namespace
}  // namespace senzing_tune::core::prefetch
