#include "core/forecast/forecast.h"

#include <gmock/gmock.h>

namespace senzing_tune::core::forecast {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

constexpr std::int64_t kTerabyte = std::int64_t{1} << 40;

// A fifth of the way through a billion records, at the guide's rates.
Facts a_fifth_done() {
  Facts facts{.target = 1'000'000'000, .has_guard = true, .vacuum_speed = 400e6};
  facts.cluster.thresholds = guard::thresholds_for(facts.cluster.settings, 400'000'000);
  facts.load = {.reading = {.records = 200'000'000, .bytes = 2 * kTerabyte},
                .disk = Disk{1, 20 * kTerabyte},
                .records_loaded = 200'000'000,
                .trend = {1h, 2000, 10, kTerabyte / 1e8}};
  facts.relations.assign(4, {.heap_bytes = kTerabyte / 4.0,
                             .index_bytes = kTerabyte / 4.0,
                             .live_rows = 2e9,
                             .per_record = {10, 1}});
  facts.vacuum_memory = 1 << 30;
  return facts;
}

TEST(Forecast, ExtendsTheRates) {
  const Forecast found = forecast(a_fifth_done());
  EXPECT_EQ(found.verdict, Verdict::kOk);
  EXPECT_EQ(found.finish_at, Timestamp(400'000s));
  EXPECT_EQ(found.bytes_at_finish, 10 * kTerabyte);
  EXPECT_GT(found.peak_xid_age, 50'000'000);
}

TEST(Forecast, AStoppedLoadLosesItsFinishButNotItsWarning) {
  Facts facts = a_fifth_done();
  monitor::LoadProgress load = facts.load.value_or(monitor::LoadProgress{});
  load.pace = {.now = 0, .usual = 2000};
  load.disk = Disk{1, kTerabyte};
  facts.load = load;
  const Forecast found = forecast(facts);
  EXPECT_EQ(found.verdict, Verdict::kDiskFull);
  EXPECT_EQ(found.finish_at, std::nullopt);
  EXPECT_THAT(found.advice, AllOf(HasSubstr("has stopped"), HasSubstr("Add at least")));
}

TEST(Forecast, NamesTheChangeThatHelpsMost) {
  Facts facts = a_fifth_done();
  facts.cluster.settings.mode = guard::Mode::kOff;
  facts.autovacuum_budget = 37e6;
  EXPECT_GE(forecast(facts).verdict, Verdict::kAtRisk);
  EXPECT_THAT(forecast(facts).advice, HasSubstr("which brings the peak to"));
}

TEST(Forecast, GoesByTheTablesOwnOptions) {
  Facts facts = a_fifth_done();
  facts.vacuum_speed = 400e9;
  const auto stock = forecast(facts).peak_xid_age;
  for (Observed& table : facts.relations)
    table.options = {.insert_threshold = 20e6, .insert_scale_factor = 0, .freeze_min_age = 0};
  EXPECT_GT(stock, 150'000'000);
  EXPECT_LT(forecast(facts).peak_xid_age, 100'000'000);
}

TEST(Forecast, GoesByWhatTheHeadroomAllows) {
  Facts facts = a_fifth_done();
  facts.autovacuum_budget = 37e6;
  EXPECT_EQ(forecast(facts).verdict, Verdict::kOk);
  facts.holdup = {.obstacle = {headroom::Obstacle::Kind::kSlot, Name("far")}};
  facts.paced_speed = 4e6;
  EXPECT_GE(forecast(facts).verdict, Verdict::kAtRisk);
  EXPECT_THAT(forecast(facts).advice, HasSubstr("slot \"far\""));
}

TEST(Forecast, ARelationThatCannotBeFrozenStopsWrites) {
  Facts facts = a_fifth_done();
  facts.failing_age = 100'000'000;
  EXPECT_EQ(forecast(facts).verdict, Verdict::kWraparound);
  EXPECT_THAT(forecast(facts).advice, HasSubstr("Writes stop in 28"));
}

TEST(Forecast, IsNeverOkWithoutKnowingTheDisk) {
  Facts facts = a_fifth_done();
  facts.load.value().disk.reset();
  EXPECT_EQ(forecast(facts).verdict, Verdict::kUnknown);
}

TEST(Forecast, SaysWhenOnlyFasterStorageHelps) {
  Facts facts = a_fifth_done();
  facts.vacuum_speed = 5e6;
  EXPECT_EQ(forecast(facts).verdict, Verdict::kWraparound);
  EXPECT_THAT(forecast(facts).advice, HasSubstr("faster storage"));
}

}  // namespace
}  // namespace senzing_tune::core::forecast
