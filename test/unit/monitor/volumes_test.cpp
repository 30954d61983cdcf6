#include "core/monitor/volumes.h"

#include <gtest/gtest.h>

#include <functional>

namespace senzing_tune::core::monitor {
namespace {

using headroom::Capacity;
using headroom::Keeper;

// Ten seconds apart, with 1 MB of WAL a second that pg_wal takes without growing.
Filling after_looks(int count, const std::function<void(Capacity&, std::int64_t)>& change) {
  VolumeTrends trends;
  for (std::int64_t second = 0; second < 10 * count; second += 10) {
    Capacity look{.at = Instant(Seconds(second)),
                  .wal_position = second * kMegabyte,
                  .max_wal_size = 0,
                  .volumes = {{"pg_wal", {1, 10'000 * kMegabyte}}}};
    change(look, second);
    trends.add(look);
  }
  return trends.fillings().at(0);
}

TEST(Volumes, AnyFilesThatKeepGrowingFillOneButABurstDoesNot) {
  const auto take = [](Capacity& look, std::int64_t megabytes) {
    look.volumes.at("pg_wal").free_bytes -= megabytes * kMegabyte;
  };
  EXPECT_NEAR(after_looks(11, [&](Capacity& look, auto second) { take(look, 10 * second); })
                  .time_to_full()
                  .count(),
              900, 1);
  EXPECT_EQ(
      after_looks(11, [&](Capacity& look, auto second) { take(look, second > 80 ? 5000 : 0); })
          .time_to_full(),
      kForever);
}

TEST(Volumes, AKeeperFillsOneOnlyIfItFallsBehindWithoutALimit) {
  const auto with = [](Keeper::Kind kind, double speed, std::optional<std::int64_t> limit = {}) {
    return after_looks(30,
                       [=](Capacity& look, std::int64_t second) {
                         const auto position = static_cast<std::int64_t>(
                             speed * static_cast<double>(second * kMegabyte));
                         look.keepers = {{kind, "", position, speed == 0}};
                         look.max_slot_wal_keep_size = limit;
                       })
        .time_to_full()
        .count();
  };
  EXPECT_NEAR(with(Keeper::Kind::kArchiver, 0), 10'000, 1);
  EXPECT_NEAR(with(Keeper::Kind::kSlot, 0.5), 20'000, 1);
  EXPECT_EQ(with(Keeper::Kind::kSlot, 1), kForever.count());
  EXPECT_EQ(with(Keeper::Kind::kSlot, 0, 1000 * kMegabyte), kForever.count());
}

}  // namespace
}  // namespace senzing_tune::core::monitor
