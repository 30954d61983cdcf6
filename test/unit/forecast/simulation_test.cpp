// The guard's policy over a simulated load of a billion records. No real load has checked the model
// at this scale, so its figures compare policies and predict nothing.
#include <gtest/gtest.h>

#include <algorithm>

#include "core/forecast/world.h"

namespace senzing_tune::core::forecast {
namespace {

constexpr std::int64_t kLoadXids = 10'000 * kMillion;
constexpr Oid kSenzing = 1;
constexpr Oid kTemplate0 = 2;
// What a cost delay of 2 ms and a cost limit of 200 let through when each page is read and dirtied.
constexpr double kDefaultThrottle = 37e6;
// The least that the benchmark guard_freeze has measured.
constexpr double kReadAheadGain = 1.4;

constexpr AutovacuumOptions kGuidesOptions{
    .insert_threshold = 50e6, .insert_scale_factor = 0, .freeze_min_age = 0};

struct Load {
  const char* name;
  bool has_guard = false;
  bool follows_guide = false;  // its thresholds and table options
  int workers = 3;
  bool is_throttled = true;
  std::int64_t failsafe_age = 1'600 * kMillion;
  std::int64_t takeover_age = 0;
  double speed = 100e6;
  // These two begin halfway through the load.
  double hours_held = 0;
  bool has_endless_index_pass = false;
};

constexpr Load kStock{"stock"};
constexpr Load kGuide{"the guide", false, true, 6, false};
constexpr Load kExpert{"the expert", false, true, 16, false, 600 * kMillion};
constexpr Load kDefaults{"the guard, stock settings", true};
constexpr Load kProfile{"the guard, the profile", true, true, 6, false};

struct Result {
  bool finished = false;
  std::int64_t peak_age = 0;
  std::int64_t target_age = 0;
  std::size_t takeovers = 0;
  std::size_t warnings = 0;
};

World world_for(const Load& load) {
  World world(4'000'000'000, 1);
  world.machine = {.vacuum_speed = load.speed,
                   .autovacuum_budget = load.is_throttled ? kDefaultThrottle : 0,
                   .disk_speed = 6 * load.speed,
                   .read_ahead_gain = kReadAheadGain};
  world.cluster.settings = {
      .mode = load.has_guard ? Mode::kOn : Mode::kOff,
      .naptime = Seconds(60),
      .takeover_age = load.takeover_age,
      .autovacuum_freeze_max_age = {(load.follows_guide ? 400 : 200) * kMillion, 400 * kMillion},
      .autovacuum_max_workers = load.workers,
      .extra_workers = extra_workers_for(-1, 64, load.follows_guide ? 96 : 8, 1),
      .vacuum_failsafe_age = load.failsafe_age};
  const auto add = [&](double terabytes, bool is_updated, bool guide_skips_cleanup = false) {
    world.add({.database = kSenzing,
               .bytes_per_xid = terabytes * 1e12 / kLoadXids,
               .reread_share = is_updated ? 0.5 : 0,
               .has_dead_rows = is_updated,
               .cleans_indexes = !(load.follows_guide && guide_skips_cleanup),
               .options = load.follows_guide ? kGuidesOptions : AutovacuumOptions{},
               .per_xid = {.inserted = 2}});
  };
  world.add({.database = kSenzing, .relation = {.scope = Scope::kCatalog}});
  add(2.5, false);  // lib_feat
  for (const double terabytes : {1.5, 1.5, 0.1, 0.15}) add(terabytes, true);
  add(2.5, true, true);  // res_feat_ekey
  add(1.0, true, true);  // res_feat_stat
  for (const double terabytes : {0.4, 0.1}) add(terabytes, true);
  world.add({.database = kSenzing, .relation = {.scope = Scope::kCatalog}, .bytes = 2e6});
  world.add({.database = kTemplate0, .relation = {.scope = Scope::kCatalog}});
  return world;
}

Result run(const Load& load) {
  World world = world_for(load);
  Result result;
  Instant halfway = kNever;
  while (world.xids_used < kLoadXids && result.peak_age < kStopAge) {
    Horizons& horizons = world.cluster.horizons;
    if (halfway == kNever && world.xids_used >= kLoadXids / 2) {
      halfway = world.cluster.now;
      horizons.xmins = {{0, horizons.next.xid, true}};
      if (load.has_endless_index_pass) world.tables[4].index_stall = kForever;
    }
    if (world.cluster.now - halfway >= Seconds(load.hours_held * 3600)) horizons.xmins.clear();
    world.step();
    result.peak_age = std::max(result.peak_age, world.age());
  }
  result.finished = world.xids_used >= kLoadXids;
  result.target_age = world.cluster.thresholds.target.xid;
  result.takeovers = world.cancelled.size();
  result.warnings = world.warnings.size();
  return result;
}

TEST(Simulation, PostgresqlFinishesByItselfOnceItIsUnthrottled) {
  for (const Load& load : {Load{.name = "stock", .is_throttled = false}, kGuide, kExpert})
    EXPECT_TRUE(run(load).finished) << load.name;
  EXPECT_GT(run(kStock).peak_age, kStock.failsafe_age);
}

TEST(Simulation, TheDefaultsStayUnderTheExpertsPeakAndNearTheTarget) {
  const std::int64_t experts_peak = run(kExpert).peak_age;
  for (const int workers : {3, 6}) {
    for (const bool is_throttled : {true, false}) {
      Load load = kDefaults;
      load.workers = workers;
      load.is_throttled = is_throttled;
      const Result result = run(load);
      EXPECT_TRUE(result.finished);
      EXPECT_LT(result.peak_age, experts_peak);
      // Two vacuums of the largest table, at full speed, take about as long as the target allows.
      EXPECT_LT(result.peak_age, result.target_age * 4 / 3);
      EXPECT_EQ(result.takeovers + result.warnings, 0);
    }
  }
}

TEST(Simulation, TheProfileStaysUnderItsTarget) {
  const Result result = run(kProfile);
  EXPECT_TRUE(result.finished);
  EXPECT_LT(result.peak_age, result.target_age);
}

TEST(Simulation, AnIndexPassThatNeverEndsNeedsTakeover) {
  Load load = kProfile;
  load.name = "an endless index pass";
  load.has_endless_index_pass = true;
  EXPECT_FALSE(run(load).finished);
  load.name = "the same, with takeover";
  load.takeover_age = 600 * kMillion;
  EXPECT_TRUE(run(load).finished);
}

TEST(Simulation, NothingSavesALoadFromDisksThatAreTooSlow) {
  Load load = kProfile;
  load.speed = 10e6;
  const Result result = run(load);
  EXPECT_FALSE(result.finished);
  EXPECT_GE(result.warnings, 2);
}

TEST(Simulation, NothingSavesAHorizonHeldTooLong) {
  Load load = kProfile;
  load.name = "a horizon held for 12 h";
  load.hours_held = 12;
  EXPECT_TRUE(run(load).finished);
  load.name = "a horizon held for 30 h";
  load.hours_held = 30;
  EXPECT_FALSE(run(load).finished);
}

}  // namespace
}  // namespace senzing_tune::core::forecast
