// What must hold on any server. Each seed builds another one.
#include <gtest/gtest.h>

#include <random>

#include "core/forecast/world.h"
#include "wal_server.h"

namespace senzing_tune::core::headroom {
namespace {

using forecast::kMillion;

class HeadroomProperty : public testing::TestWithParam<int> {
 protected:
  std::int64_t between(std::int64_t least, std::int64_t most) {
    return least + static_cast<std::int64_t>(random() % (most - least + 1));
  }
  double megabytes(std::int64_t least, std::int64_t most) {
    return static_cast<double>(between(least, most) * kMegabyte);
  }
  Reader slow_or_stopped() { return {between(0, 2) == 0 ? 0 : megabytes(2, 30)}; }

  // A writer as fast as its pace allows. The launcher is sometimes late, up to an order's life.
  void write_greedily(Priority priority) {
    const Headroom headroom = server.look();
    const Seconds until_next_look{between(0, 30) == 0 ? 1 : 0.1};
    const double pace = std::min(headroom.judge({.priority = priority}).pace, 800e6);
    server.pass(until_next_look, pace * until_next_look.count());
    if (headroom.is_short_of_room(priority) && headroom.would_gain_by_checkpoint(priority))
      server.checkpoint();
  }

  // One naptime of a second, in which the guard's work is all that adds to the load's WAL.
  void step(forecast::World& world) {
    const double before = world.wal_of_lanes;
    world.headroom = server.look();
    world.step();
    server.pass(Seconds(1), world.wal_of_lanes - before);
  }

  forecast::World make_world(double table_bytes) {
    forecast::World world(0U - between(1, 200 * kMillion), GetParam());
    world.cluster.settings.naptime = Seconds(1);
    world.cluster.settings.autovacuum_max_workers = 0;
    world.machine.xids_per_second = static_cast<double>(between(kMillion / 2, 2 * kMillion));
    for (int table = 0; table < 3; ++table) world.add({.database = 1, .bytes = table_bytes / 3});
    return world;
  }

  std::mt19937 random{static_cast<std::uint32_t>(GetParam())};
  WalServer server;
};

TEST_P(HeadroomProperty, NoPrioritySpendsTheReserve) {
  server.volume_bytes = between(100, 2000) * kMegabyte;
  server.max_wal_size = between(64, 4000) * kMegabyte;
  if (between(0, 1) == 0) server.archiver = slow_or_stopped();
  if (between(0, 1) == 0) server.slot = slow_or_stopped();
  const auto priority = static_cast<Priority>(between(0, 2));
  for (int look = 0; look < 2000; ++look) {
    write_greedily(priority);
    ASSERT_FALSE(server.has_touched_reserve()) << "look " << look;
  }
  EXPECT_GT(server.own_bytes, kSegment);
}

TEST_P(HeadroomProperty, ALoadThatFitsByItselfStillFits) {
  server.max_wal_size = between(64, 256) * kMegabyte;
  server.volume_bytes = server.max_wal_size + between(100, 1000) * kMegabyte;
  server.load = megabytes(1, 8);
  server.archiver = Reader{server.load + megabytes(1, 20)};
  for (int look = 0; look < 3000; ++look) {
    write_greedily(Priority::kDue);
    ASSERT_FALSE(server.has_touched_reserve()) << "look " << look;
  }
  EXPECT_GT(server.own_bytes, kSegment);
}

TEST_P(HeadroomProperty, ASlowReplicaKeepsItsSlotAndItsLinkStaysBusy) {
  server.slot = Reader{megabytes(4, 100)};
  server.slot_limit = between(64, 1024) * kMegabyte;
  server.is_slot_synchronous = between(0, 1) == 0;
  server.load = server.slot->speed * static_cast<double>(between(0, 3)) / 10;
  for (int look = 0; look < 1500; ++look) {
    write_greedily(Priority::kDue);
    ASSERT_FALSE(server.has_lost_slot);
    if (server.is_slot_synchronous) {
      ASSERT_LT(server.commit_wait(), Seconds(2));
    }
  }
  EXPECT_GT(static_cast<double>(server.slot->position),
            0.7 * server.slot->speed * server.now.time_since_epoch().count());
}

TEST_P(HeadroomProperty, AHigherPriorityNeverGetsLess) {
  server.volume_bytes = between(100, 20'000) * kMegabyte;
  server.load = megabytes(0, 3);
  server.archiver = server.slot = slow_or_stopped();
  server.slot_limit = between(64, 1024) * kMegabyte;
  for (int look = 0; look < 300; ++look) {
    write_greedily(Priority::kDue);
    const Headroom headroom = server.look();
    const double due = headroom.judge({.priority = Priority::kDue}).pace;
    ASSERT_LE(headroom.judge({}).pace, due);
    ASSERT_LE(due, headroom.judge({.priority = Priority::kOverriding}).pace);
  }
}

TEST_P(HeadroomProperty, ADeadReplicaNeverCostsAClusterThatHasRoomToFreeze) {
  forecast::World world = make_world(megabytes(1000, 10'000));
  // Sometimes only the forecast of the stop limit can save it.
  world.cluster.settings.vacuum_failsafe_age =
      between(0, 1) == 0 ? 1600 * kMillion : 2140 * kMillion;
  server.slot = Reader{};
  server.slot_limit = between(64, 512) * kMegabyte;
  server.is_slot_synchronous = between(0, 1) == 0;
  while (world.xids_used < 5000 * kMillion) {
    const bool had_slot = !server.has_lost_slot;
    step(world);
    ASSERT_LT(world.age(), kStopAge);
    if (!had_slot || !server.has_lost_slot) continue;
    EXPECT_GT(world.age(), 1300 * kMillion);
    EXPECT_TRUE(std::ranges::any_of(world.warnings, [](const Message& warning) {
      return warning.text.starts_with("senzing_tune no longer yields");
    }));
  }
  EXPECT_TRUE(server.has_lost_slot);
}

TEST_P(HeadroomProperty, AFailedArchiverCostsAClusterOnlyIfThereIsNoRoomToFreeze) {
  const double table_bytes = megabytes(1000, 5000);
  const bool has_room = between(0, 1) == 0;
  forecast::World world = make_world(table_bytes);
  for (forecast::Table& table : world.tables) {
    table.reread_share = 0;
    table.has_dead_rows = false;
  }
  server.archiver = Reader{};
  server.volume_bytes = static_cast<std::int64_t>(table_bytes * (has_room ? 1.2 : 0.8));
  while (world.xids_used < 3000 * kMillion && world.age() < kStopAge) {
    step(world);
    ASSERT_FALSE(server.has_touched_reserve());
  }
  EXPECT_EQ(world.age() < kStopAge, has_room);
}

INSTANTIATE_TEST_SUITE_P(Seeds, HeadroomProperty, testing::Range(0, 20));

}  // namespace
}  // namespace senzing_tune::core::headroom
