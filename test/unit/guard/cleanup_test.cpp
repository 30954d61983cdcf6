#include "core/guard/cleanup.h"

#include <gtest/gtest.h>

namespace senzing_tune::core::guard {
namespace {

using namespace std::chrono_literals;

constexpr std::int64_t kGigabyte = std::int64_t{1} << 30;
constexpr Uncleaned kWorthIt{7, {}, 100 * kGigabyte, 40 * kGigabyte, 100 * kGigabyte};

struct Circumstances {
  int days = 1;
  Seconds time_taken{};
  Seconds cost_delay{};
};

// A day of checks, in which every cleanup of the one relation ends the same way.
int attempts_in_a_day(IndexCleanupMode repayment, const Uncleaned& relation, Outcome outcome,
                      Circumstances given = {}) {
  Cluster cluster{.databases = {{5}}};
  cluster.settings.rescue_cost_delay = given.cost_delay;
  cluster.settings.index_cleanup = repayment;
  cluster.thresholds = thresholds_for(cluster.settings, 400'000'000);
  CleanupSchedule schedule;
  schedule.owe({5, relation.relation});
  int attempts = 0;
  for (; cluster.now < Instant(given.days * 24h); cluster.now += 10s) {
    schedule.begin_check(cluster, {5});
    const auto task = schedule.next(cluster, {20'000, 0}, [](Oid) { return true; });
    if (!task) continue;
    const CleanupChoice choice = choose_cleanup(*task, {relation});
    TaskReport report{.completed = true, .cleanup = choice.result};
    report.cleanup.held_bytes_after = relation.held_bytes;
    if (choice.relation) report.outcome = outcome;
    attempts += choice.relation ? 1 : 0;
    if (choice.relation) cluster.now += given.time_taken;
    schedule.record(*task, report, cluster.now);
  }
  return attempts;
}

TEST(Cleanup, AnOwedCleanupRunsOnceIfThatPaysAndThereIsTime) {
  const auto attempts = [](const Uncleaned& relation) {
    return attempts_in_a_day(IndexCleanupMode::kSkipped, relation, Outcome::kCleaned);
  };
  EXPECT_EQ(attempts(kWorthIt), 1);
  Uncleaned few_pages = kWorthIt;
  few_pages.held_bytes = 8 * kGigabyte;
  EXPECT_EQ(attempts(few_pages), 0);
  Uncleaned old = kWorthIt;
  old.ages.xid = 520'000'000;
  EXPECT_EQ(attempts(old), 0);
  EXPECT_EQ(attempts_in_a_day(IndexCleanupMode::kSkipped, kWorthIt, Outcome::kCleaned,
                              {.cost_delay = 20ms}),
            0);
  EXPECT_EQ(attempts_in_a_day(IndexCleanupMode::kOff, kWorthIt, Outcome::kCleaned), 0);
}

TEST(Cleanup, AnOptionIsOverriddenOnlyOnTheSenzingTablesAndOnlyWhenAsked) {
  Uncleaned relation = kWorthIt;
  relation.has_cleanup_off = true;
  EXPECT_EQ(attempts_in_a_day(IndexCleanupMode::kSenzing, relation, Outcome::kCleaned), 0);
  relation.is_senzing_table = true;
  EXPECT_EQ(attempts_in_a_day(IndexCleanupMode::kSkipped, relation, Outcome::kCleaned), 0);
  EXPECT_GT(attempts_in_a_day(IndexCleanupMode::kSenzing, relation, Outcome::kCleaned), 1);
}

TEST(Cleanup, ItDoesNotLoopOnWhatItCannotImprove) {
  Uncleaned relation = kWorthIt;
  relation.is_senzing_table = true;
  EXPECT_EQ(attempts_in_a_day(IndexCleanupMode::kSenzing, relation, Outcome::kNoProgress), 1);
  EXPECT_LT(attempts_in_a_day(IndexCleanupMode::kSenzing, relation, Outcome::kFailed), 10);
  EXPECT_LT(attempts_in_a_day(IndexCleanupMode::kSenzing, relation, Outcome::kYielded,
                              {.time_taken = 10min}),
            7);
  EXPECT_EQ(
      attempts_in_a_day(IndexCleanupMode::kSenzing, relation, Outcome::kNoProgress, {.days = 2}),
      2);
}

TEST(Cleanup, ANewLauncherKnowsHowLongAnEarlierOnesTaskTook) {
  Cluster cluster{.now = Instant(1000h), .databases = {{5}}};
  cluster.settings.index_cleanup = IndexCleanupMode::kSenzing;
  const auto next_of = [&cluster](CleanupSchedule& schedule) {
    schedule.begin_check(cluster, {5});
    return schedule.next(cluster, {}, [](Oid) { return true; });
  };
  CleanupSchedule earlier;
  CleanupSchedule later;
  later.record(next_of(earlier).value(), {.completed = true}, cluster.now + 1min);
  cluster.now += 1h;
  EXPECT_TRUE(next_of(later));
}

}  // namespace
}  // namespace senzing_tune::core::guard
