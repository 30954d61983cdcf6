#include <gtest/gtest.h>

#include "core/headroom/holdups.h"
#include "core/headroom/pacer.h"
#include "wal_server.h"

namespace senzing_tune::core::headroom {
namespace {

using enum Priority;
using Kind = Obstacle::Kind;

constexpr std::int64_t kGigabyte = 1024 * kMegabyte;

Headroom after_watching(WalServer& server) {
  for (int look = 0; look < 100; ++look, server.pass(Seconds(0.1), 0)) server.look();
  return server.look();
}

Demand build_of(std::int64_t bytes) { return {Work::kSwap, kCanWait, bytes, false}; }

TEST(Headroom, AnIdleSlotWithTerabytesFreeSlowsNothing) {
  WalServer server{.load = 20.0 * kMegabyte, .slot = Reader{}};
  server.pass(Seconds(1000), 0);
  const Headroom headroom = after_watching(server);
  EXPECT_EQ(headroom.judge({}).pace, kAnyPace);
  EXPECT_FALSE(headroom.judge(build_of(100 * kGigabyte)).must_wait());
}

TEST(Headroom, WorkThatCanWaitLeavesAFillingVolumeToTheLoad) {
  WalServer server{.volume_bytes = 20 * kGigabyte, .load = 10.0 * kMegabyte, .archiver = Reader{}};
  const Headroom headroom = after_watching(server);
  const Verdict verdict = headroom.judge({});
  EXPECT_TRUE(verdict.must_wait());
  EXPECT_EQ(verdict.obstacle, Obstacle{Kind::kArchiver});
  EXPECT_FALSE(headroom.judge({.priority = kDue}).must_wait());
}

TEST(Headroom, OverridingWorkIgnoresASlotAndSaysSo) {
  WalServer server{.slot = Reader{}, .slot_limit = 256 * kMegabyte};
  server.pass(Seconds(1), 200.0 * kMegabyte);
  const Headroom headroom = after_watching(server);
  EXPECT_TRUE(headroom.judge({.priority = kDue}).must_wait());
  const Verdict verdict = headroom.judge({.priority = kOverriding});
  EXPECT_EQ(verdict.pace, kAnyPace);
  EXPECT_EQ(verdict.overridden, (Obstacle{Kind::kSlot, Name("s")}));
}

TEST(Headroom, NoCheckpointIsAskedForThatWouldInvalidateASlot) {
  WalServer server{.max_wal_size = kGigabyte, .slot = Reader{}, .slot_limit = 64 * kMegabyte};
  server.pass(Seconds(1), 200.0 * kMegabyte);
  EXPECT_FALSE(after_watching(server).would_gain_by_checkpoint(kDue));
  server.slot->position = server.position;
  EXPECT_TRUE(server.look().would_gain_by_checkpoint(kDue));
}

TEST(Headroom, WithUnknownSpaceOnlyWorkThatIsDueMakesPgWalGrow) {
  WalServer server{.max_wal_size = kGigabyte, .shows_free_space = false};
  for (int look = 0; look < 1000; ++look)
    server.pass(Seconds(0.1), server.look().judge({}).pace / 10);
  EXPECT_GT(server.own_bytes, kSegment / 2);
  EXPECT_LE(server.segments, 2);
  EXPECT_EQ(server.look().judge({}).obstacle, Obstacle{Kind::kUnknownSpace});
  EXPECT_EQ(server.look().judge({.priority = kDue}).pace, kAnyPace);
}

TEST(Headroom, StorageThatGrowsByItselfNeedsNoPositionInTheWal) {
  const Demand large{.wal_bytes = kGigabyte};
  EXPECT_EQ(Meter().look({.storage_grows = true}, 0, false).judge(large).pace, kAnyPace);
  EXPECT_TRUE(Meter().look({}, 0, false).judge(large).must_wait());
}

TEST(Headroom, ABuildStartsBehindAStoppedKeeperOnlyIfAllOfItFits) {
  WalServer server{.slot = Reader{}, .slot_limit = kGigabyte};
  const Headroom headroom = after_watching(server);
  EXPECT_FALSE(headroom.judge(build_of(400 * kMegabyte)).must_wait());
  EXPECT_TRUE(headroom.judge(build_of(600 * kMegabyte)).must_wait());
}

TEST(Headroom, ABuildNeedsASynchronousStandbyToHaveTakenABurst) {
  WalServer server{.slot = Reader{1e9}, .is_slot_synchronous = true};
  const Headroom headroom = after_watching(server);
  Demand build = build_of(kGigabyte);
  EXPECT_TRUE(headroom.judge(build).must_wait());
  build.proven_burst_bytes = kLargestBurstToProve;
  EXPECT_FALSE(headroom.judge(build).must_wait());
  EXPECT_FALSE(headroom.allows_workers(kGigabyte));
}

// The pace at which a client's vacuum ends up, if it logs that share of each page.
double pace_after_a_minute(WalServer& server, double share, Seconds& longest_commit) {
  constexpr Seconds kStep{0.1};
  double pace = after_watching(server).judge({}).pace;
  for (int step = 1; step <= 600; ++step) {
    server.pass(kStep, pace * share * kStep.count());
    longest_commit = std::max(longest_commit, server.commit_wait());
    const double allowed = std::min(server.look().judge({.fixed_pace = pace}).pace, 1e9);
    if (allowed < pace / 2 || (allowed > 1.3 * pace && step % 10 == 0)) pace = allowed;
  }
  return pace;
}

TEST(Headroom, AClientsVacuumSpeedsUpToItsStandbyThoughItsPagesCompress) {
  for (const double share : {0.4, 1.0}) {
    WalServer server{.slot = Reader{50e6}, .is_slot_synchronous = true};
    Seconds longest_commit{0};
    EXPECT_GT(pace_after_a_minute(server, share, longest_commit), 25e6) << share;
    EXPECT_LT(longest_commit, Seconds(1)) << share;
  }
}

TEST(Headroom, AClientsVacuumKeepsItsPaceUntilAStandbyFallsBehind) {
  WalServer server{.slot = Reader{4e6}, .is_slot_synchronous = true};
  const Demand vacuum{.fixed_pace = 8e6};
  EXPECT_DOUBLE_EQ(after_watching(server).judge(vacuum).pace, vacuum.fixed_pace);
  server.pass(Seconds(0.8), 0.8 * vacuum.fixed_pace);
  EXPECT_LT(server.look().judge(vacuum).pace, vacuum.fixed_pace / 2);
}

TEST(Headroom, AQuorumGoesByTheStandbyThatCompletesIt) {
  Capacity capacity{.standbys_awaited = 2, .synchronous_standbys = {{"a", 1}, {"b", 9}, {"c", 5}}};
  EXPECT_EQ(awaited_standby(capacity).value_or(SynchronousStandby{}).name, "c");
  capacity.standbys_awaited = 4;
  EXPECT_FALSE(awaited_standby(capacity));
}

TEST(Headroom, AStandbyWithoutASlotIsKeptWithinWhatTheServerRetains) {
  const Capacity capacity{.wal_position = kGigabyte,
                          .storage_grows = true,
                          .written_bytes = kGigabyte,
                          .keepers = {{Keeper::Kind::kStandbyWithoutSlot, "r", 800 * kMegabyte}}};
  EXPECT_TRUE(Headroom(capacity, {}).judge({}).must_wait());
}

TEST(Headroom, ABuildDoesNotStartWhereALateCancelWouldLoseASlot) {
  WalServer server{.slot = Reader{1e9}, .slot_limit = 64 * kMegabyte};
  EXPECT_TRUE(after_watching(server).judge(build_of(kGigabyte)).must_wait());
  EXPECT_FALSE(server.look().judge(build_of(20 * kMegabyte)).must_wait());
  server.slot_limit = 256 * kMegabyte;
  EXPECT_FALSE(server.look().judge(build_of(kGigabyte)).must_wait());
}

TEST(Headroom, AKeeperThatStopsForAMomentCancelsNoBuild) {
  WalServer server{
      .volume_bytes = 10 * kGigabyte, .load = 50.0 * kMegabyte, .archiver = Reader{1e9}};
  after_watching(server);
  Demand build = build_of(kGigabyte);
  build.has_started = true;
  server.archiver->speed = 0;
  server.pass(Seconds(1), 0);
  EXPECT_FALSE(server.look().judge(build).must_wait());
  for (int look = 0; look < 4; ++look) after_watching(server);
  EXPECT_TRUE(server.look().judge(build).must_wait());
}

TEST(Headroom, WorkThatASteadyLagStopsNeverEnds) {
  const Capacity capacity{.wal_position = 1200 * kMegabyte,
                          .storage_grows = true,
                          .max_slot_wal_keep_size = 2 * kGigabyte,
                          .keepers = {{Keeper::Kind::kSlot, "s", 0}}};
  const Headroom headroom(capacity, {.load = 50e6, .lasting_load = 50e6, .drains = {50e6}});
  EXPECT_EQ(headroom.time_to_write(kDue, kGigabyte), kForever);
}

TEST(Holdups, EachObstacleIsWarnedOfOnceAndShownWhileItLasts) {
  Holdups holdups;
  const Instant start{Seconds(1000)};
  for (int second = 0; second < 100; ++second)
    holdups.note({{Kind::kArchiver}, kCanWait, true}, start + Seconds(second));
  EXPECT_EQ(holdups.take_warnings().size(), 1U);
  EXPECT_TRUE(holdups.current(start + Seconds(100), Seconds(3)));
  EXPECT_FALSE(holdups.current(start + Seconds(110), Seconds(3)));
}

TEST(Pacer, HoldsAFastWriterToItsPace) {
  for (const double pace : {1e6, 16e6, 200e6}) {
    Pacer pacer;
    Instant now{Seconds(1000)};
    double total = 0;
    double written = 0;
    while (now < Instant(Seconds(1020))) {
      const Pacer::Turn turn = pacer.turn(now, static_cast<std::int64_t>(written), pace);
      total += written = turn.is_ahead ? 0 : 500e6 * turn.length.count();
      now += turn.length;
    }
    EXPECT_NEAR(total / 20, pace, pace / 20);
  }
}

}  // namespace
}  // namespace senzing_tune::core::headroom
