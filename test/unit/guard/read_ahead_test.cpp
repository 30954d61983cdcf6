#include "core/guard/read_ahead.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace senzing_tune::core::guard {
namespace {

using enum PageState;
using Pages = std::vector<std::uint32_t>;

constexpr std::uint32_t kRing = 2048;

Reading reading_at(std::int64_t millions, VacuumStart start = {}) {
  start.least_age = millions * 1'000'000;
  start.table_age = 150'000'000;
  start.freeze_max_age = 200'000'000;
  return reading_for(start);
}

TEST(Reading, PinsOnlyForAVacuumThatIsCertainToBeAggressive) {
  constexpr Reading kOrdinary{kVisible, false};
  constexpr Reading kLikely{kFrozen, false};
  constexpr Reading kCertain{kFrozen, true};
  EXPECT_EQ(reading_at(149), kOrdinary);
  EXPECT_EQ(reading_at(189), kLikely);
  EXPECT_EQ(reading_at(190), kCertain);
  EXPECT_EQ(reading_at(0, {.is_ours = true}), kCertain);
  EXPECT_EQ(reading_at(0, {.says_freeze = true}), kCertain);
  EXPECT_EQ(reading_at(0, {.says_disable_page_skipping = true}), (Reading{kBeyondAll, true}));
  EXPECT_EQ(reading_at(150, {.is_autovacuum = true}), kCertain);
  EXPECT_EQ(reading_at(150, {.is_autovacuum = true, .has_reloaded = true}), kLikely);
  EXPECT_EQ(reading_at(1, {.is_autovacuum = true, .own_table_age = 0}), kCertain);
  EXPECT_EQ(reading_at(160, {.is_autovacuum = true, .own_table_age = 170'000'000}), kOrdinary);
  EXPECT_EQ(reading_at(1, {.own_table_age = 0}), kOrdinary) << "VACUUM ignores the option";
}

TEST(Reading, LeavesScatteredPagesToTheKernelIfThatCachesThem) {
  EXPECT_TRUE(should_pin({kFrozen, true}, Pages{7, 8, 10}, false));
  EXPECT_FALSE(should_pin({kFrozen, true}, Pages{7, 50, 99}, false));
  EXPECT_TRUE(should_pin({kFrozen, true}, Pages{7, 50, 99}, true));
  EXPECT_FALSE(should_pin({kFrozen, false}, Pages{7, 8, 9}, true));
}

// The loop of PostgreSQL's own heap scan.
Pages read_by_vacuum(const std::vector<PageState>& map, PageState skips_from) {
  Pages pages;
  for (std::uint32_t page = 0; page < map.size();) {
    std::uint32_t unskippable = page;
    while (unskippable + 1 < map.size() && map[unskippable] >= skips_from) ++unskippable;
    if (unskippable - page >= 32) page = unskippable;
    while (page <= unskippable) pages.push_back(page++);
  }
  return pages;
}

TEST(ReadAhead, HelpersShareExactlyTheVacuumsPagesAndStayWithinTheirRings) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    std::vector<PageState> map(20'000 + random() % 200, kFrozen);
    const auto one_in = 1 + random() % 100;
    for (PageState& state : map) {
      if (random() % one_in == 0) state = random() % 2 == 0 ? kChanged : kVisible;
    }
    const PageState skips_from = std::array{kVisible, kFrozen, kBeyondAll}.at(seed % 3);
    const int count = 1 + static_cast<int>(seed % 4);
    const auto slice = [&map](std::uint32_t first, std::uint32_t pages) {
      return std::vector(map.begin() + first, map.begin() + first + pages);
    };

    Pages read;
    for (int index = 0; index < count; ++index) {
      ReadAhead way(skips_from, kRing);
      Pages own;
      for (Scan scan{0, static_cast<std::uint32_t>(map.size())}; scan.position < scan.total;
           scan.position += 50) {
        while (const auto batch = way.next_batch(scan, {index, count}, slice))
          own.insert(own.end(), batch->begin(), batch->end());
        ASSERT_LT(own.end() - std::ranges::lower_bound(own, scan.position), kRing);
      }
      read.insert(read.end(), own.begin(), own.end());
    }
    std::ranges::sort(read);
    Pages needed = read_by_vacuum(map, skips_from);
    std::erase_if(needed, [](std::uint32_t page) { return page < kRing / 4 + 128; });
    EXPECT_EQ(read, needed);
  }
}

}  // namespace
}  // namespace senzing_tune::core::guard
