// What must hold on any cluster. Each seed builds another one, and every run crosses the wrap.
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "core/forecast/world.h"

namespace senzing_tune::core::forecast {
namespace {

class Property : public testing::TestWithParam<int> {
 protected:
  Property() : random(GetParam()), world(0U - between(1, 200 * kMillion), GetParam()) {
    settings().naptime = Seconds(between(1, 60));
    settings().autovacuum_max_workers = 0;
    world.machine.xids_per_second = xids_per_check / settings().naptime.count();
    for (Oid database = between(1, 4); database > 0; --database) {
      for (const Scope scope : kScopes) world.add({database, {.scope = scope}});
      world.add({.database = database, .bytes = bytes_taking(between(1, 20))});
    }
  }

  std::uint32_t between(std::uint32_t least, std::uint32_t most) {
    return least + random() % (most - least + 1);
  }
  GuardSettings& settings() { return world.cluster.settings; }
  // The size of a heap whose vacuum takes that many naptimes.
  double bytes_taking(int naptimes) {
    return naptimes * settings().naptime.count() * world.machine.vacuum_speed;
  }
  void run(std::int64_t xids) {
    for (const std::int64_t end = world.xids_used + xids; world.xids_used < end;) {
      ASSERT_LT(world.age(), kStopAge);
      world.step();
    }
  }
  void hold(std::uint32_t xid) { world.cluster.horizons.xmins = {{0, xid, true}}; }
  [[nodiscard]] std::uint32_t next_xid() const { return world.cluster.horizons.next.xid; }
  [[nodiscard]] bool is_small(const Table& table) const {
    return table.bytes <= world.cluster.settings.small_relation_bytes;
  }

  std::mt19937 random;
  World world;
  const std::int64_t xids_per_check = between(kMillion, 3 * kMillion);
};

TEST_P(Property, ADueSmallRelationIsReachedWithinSixtyNaptimesOfItsRelease) {
  std::vector<std::int64_t> last_locked(world.tables.size(), -100);
  while (world.xids_used < 5000 * kMillion) {
    if (between(0, 20) == 0) world.tables[between(0, world.tables.size() - 1)].is_locked = true;
    for (Table& table : world.tables) table.is_locked = table.is_locked && between(0, 50) > 0;
    world.step();
    ASSERT_LT(world.age(), kStopAge);
    for (std::size_t index = 0; index < world.tables.size(); ++index) {
      const Table& table = world.tables[index];
      if (table.is_locked) last_locked[index] = world.checks;
      if (!is_small(table) || world.checks - last_locked[index] < 60) continue;
      ASSERT_LT(world.age_of(table), settings().freeze_age.xid) << "check " << world.checks;
    }
  }
}

TEST_P(Property, ALockedRelationIsRetriedEverMoreRarelyButEverySixtyNaptimes) {
  settings().rescue_workers = 4;  // so that no retry waits for a lane
  for (const std::size_t table : {0, 3}) world.tables[table].is_locked = true;
  run(1400 * kMillion);
  for (const std::size_t table : {0, 3}) {
    std::optional<Instant> last;
    double expected = 1;
    for (const Attempt& attempt : world.attempts) {
      if (attempt.table != table) continue;
      if (last) {
        ASSERT_EQ((attempt.at - *last) / settings().naptime, expected);
        expected = std::min(2 * expected, 60.0);
      }
      last = attempt.at;
    }
    EXPECT_EQ(expected, 60);
  }
}

TEST_P(Property, AHeldHorizonCostsOneWarningAndThenNoWork) {
  run(between(1, 300 * kMillion));
  hold(next_xid());
  run(500 * kMillion);
  const auto work = std::pair(world.visits, world.attempts.size());
  run(600 * kMillion);
  EXPECT_EQ(std::pair(world.visits, world.attempts.size()), work);
  EXPECT_TRUE(std::ranges::all_of(world.attempts, &Attempt::gained));
  EXPECT_EQ(world.warnings.size(), 1);

  world.cluster.horizons.xmins.clear();
  world.step();
  for (const Table& table : world.tables) EXPECT_TRUE(!is_small(table) || world.age_of(table) == 0);
}

TEST_P(Property, ACreepingHorizonCausesNoVisitAtEveryCheck) {
  std::uint32_t xmin = next_xid();
  while (world.xids_used < 1400 * kMillion) {
    hold(xmin += between(1, 1000));
    world.step();
  }
  EXPECT_LT(world.visits, world.checks / 10);
  EXPECT_EQ(world.warnings.size(), 1);
}

TEST_P(Property, NormalCyclesWarnOfNothing) {
  run(5000 * kMillion);
  EXPECT_TRUE(world.warnings.empty());
  EXPECT_TRUE(std::ranges::all_of(world.attempts, &Attempt::gained));
}

TEST_P(Property, EachCrossingWarnsOnce) {
  std::size_t crossings = 0;
  for (int cycle = 0; cycle < 3; ++cycle) {
    const bool panics = between(0, 1) == 1;
    world.tables[0].is_locked = true;
    run((panics ? kPanicAge : kAlertAge) + 1 - world.age_of(world.tables[0]));
    world.tables[0].is_locked = false;
    run(300 * kMillion);
    crossings += panics ? 2 : 1;
    ASSERT_EQ(world.warnings.size(), crossings);
  }
}

TEST_P(Property, OnlyAutovacuumIsTakenOver) {
  settings().autovacuum_max_workers = 3;
  settings().assists = false;
  settings().takeover_age = 300 * kMillion;
  settings().rescue_workers = 2;
  world.machine.autovacuum_budget = world.machine.vacuum_speed / 1000;
  world.add({.database = 1, .bytes = bytes_taking(10), .bytes_per_xid = 1e-9});
  const std::size_t manual = world.add({.database = 1, .bytes = bytes_taking(1)});
  world.tables[manual].index_stall = kForever;
  world.start_manual_vacuum(manual);
  while (world.checks < kStopAge / xids_per_check + 100) world.step();
  EXPECT_EQ(world.age(), kStopAge);
  EXPECT_GT(std::ranges::count(world.cancelled, Actor::kAutovacuum), 0);
  EXPECT_EQ(std::ranges::count(world.attempts, manual, &Attempt::table), 0);
  EXPECT_EQ(std::ranges::count(world.cancelled, Actor::kPerson), 0);
}

TEST_P(Property, AnAutovacuumAtFullSpeedIsNeverTakenOver) {
  settings().autovacuum_max_workers = 3;
  settings().takeover_age = 100 * kMillion;
  world.machine.vacuum_speed = 20e6;  // slower than the guard assumes until it has measured
  for (Table& table : world.tables) table.bytes = 8192;
  const int naptimes = between(700 * kMillion, 900 * kMillion) / xids_per_check;
  const std::size_t giant = world.add({.database = 1, .bytes_per_xid = 1e-9});
  world.tables[giant].index_bytes_per_byte = 0;
  run(10 * kMillion);
  world.tables[giant].bytes = bytes_taking(naptimes);
  run(4000 * kMillion);
  EXPECT_TRUE(world.cancelled.empty());
}

TEST_P(Property, AThrottledVacuumThatEndsInTimeIsNeverAssisted) {
  settings().autovacuum_max_workers = 3;
  settings().extra_workers = 2;
  world.machine.autovacuum_budget = world.machine.vacuum_speed;
  for (Table& table : world.tables) table.bytes = 8192;
  world.add({.database = 1, .bytes = bytes_taking(between(5, 30)), .bytes_per_xid = 1e-9});
  run(5000 * kMillion);
  EXPECT_TRUE(world.assists.empty());
}

TEST_P(Property, AssistKeepsAThrottledVacuumUnderTheTargetWithOnlyItsFirstStep) {
  settings().autovacuum_max_workers = 3;
  settings().rescue_workers = 0;
  settings().extra_workers = 2;
  world.machine.autovacuum_budget = world.machine.vacuum_speed / 1000;
  for (Table& table : world.tables) table.bytes = 8192;
  world.add({.database = 1, .bytes = bytes_taking(between(5, 15)), .bytes_per_xid = 1e-9});
  while (world.xids_used < 5000 * kMillion) {
    world.step();
    ASSERT_LT(world.age(), world.cluster.thresholds.target.xid);
  }
  EXPECT_GT(std::ranges::count(world.assists, Outcome::kUnthrottled, &LogEntry::outcome), 0);
  EXPECT_EQ(std::ranges::count(world.assists, Outcome::kSkipsIndexes, &LogEntry::outcome), 0);
  EXPECT_TRUE(world.cancelled.empty());
}

INSTANTIATE_TEST_SUITE_P(Seeds, Property, testing::Range(0, 10));

}  // namespace
}  // namespace senzing_tune::core::forecast
