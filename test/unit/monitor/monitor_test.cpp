#include <gmock/gmock.h>

#include <memory>

#include "core/error.h"
#include "core/monitor/history.h"
#include "core/monitor/load.h"
#include "core/monitor/saved_history.h"

namespace senzing_tune::core::monitor {
namespace {

using namespace std::chrono_literals;

Instant at(double seconds) { return Instant(Seconds(seconds)); }

TEST(History, CoversAWeekWithoutGapOrOverlapAndKeepsItsPeaks) {
  for (const auto naptime : {700ms, 10'000ms, 3'600'000ms}) {
    const auto history = std::make_unique<History>();
    const std::int64_t count = 24h * 10 / naptime;
    for (std::int64_t sample = 1; sample <= count; ++sample) {
      history->add({.ended_at = Timestamp(sample * naptime),
                    .span = naptime,
                    .ages = {sample == count / 2 ? 999 : 1, 0},
                    .xids = 5});
    }

    const std::vector<HistoryPoint> points = history->oldest_first();
    EXPECT_GE(points.back().ended_at - points.front().ended_at, 24h * 7);
    EXPECT_EQ(points.back().samples, 1);
    EXPECT_EQ(points.back().first, count - 1);
    for (std::size_t next = 1; next < points.size(); ++next) {
      ASSERT_EQ(points[next].first, points[next - 1].first + points[next - 1].samples);
      ASSERT_EQ(points[next].xids, 5 * points[next].samples);
    }
    EXPECT_EQ(std::ranges::count(points, Ages{999, 0}, &HistoryPoint::ages), 1);
  }
}

TEST(Io, WhatWasNotMeasuredIsEmptyAndNotZero) {
  const IoFigures idle = figures_of({}, Seconds(0), true);
  EXPECT_FALSE(idle.hit_pct || idle.reads_per_second || idle.ms_per_read ||
               idle.full_page_image_pct || idle.backend_write_pct);

  const IoCounters busy{.blocks_hit = 75, .blocks_read = 25, .read_ms = 50};
  EXPECT_EQ(figures_of(busy, 5s, true).hit_pct, 75);
  EXPECT_EQ(figures_of(busy, 5s, true).ms_per_read, 2);
  EXPECT_EQ(figures_of(busy, 5s, false).ms_per_read, std::nullopt);
  EXPECT_FALSE(IoCounters{}.since(busy));
}

TEST(Activity, ForgetsSamplesOutsideTheWindow) {
  std::vector<ActivitySample> samples{{.at = at(0)}, {.at = at(400)}, {.at = at(410)}};
  for (ActivitySample& sample : samples) sample.waits.add({7, WaitClass::kIo, 2});

  const Activity activity = recent_activity(samples, at(410), 10s);

  EXPECT_EQ(activity.samples, 2);
  EXPECT_EQ(activity.waits.at(0).backends, 4);
}

TEST(Load, ComparesWithFiveMinutesAgoInTheSameDatastoreAndNotAcrossAReset) {
  LoadReadings readings;
  const auto read = [&readings](double seconds, Oid schema, std::int64_t records) {
    const Series series =
        readings.add({.schema = schema, .at = at(seconds), .records = records}, 10s);
    const std::optional<Seconds> span = rates_over(series, 5min).span;
    return span ? at(seconds) - *span : kNever;
  };

  EXPECT_EQ(read(0, 1, 10), kNever);
  EXPECT_EQ(read(60, 2, 10), kNever);
  EXPECT_EQ(read(100, 1, 20), at(0));
  EXPECT_EQ(read(200, 1, 30), at(0));
  EXPECT_EQ(read(450, 1, 40), at(100));
  EXPECT_EQ(read(460, 1, 5), kNever);
}

TEST(Load, RatesHoldAcrossTheXidWrap) {
  const LoadRates rates =
      rates_between({.at = at(0), .next_xid = 0xFFFFFF00, .records = 0, .bytes = 0},
                    {.at = at(10), .next_xid = 744, .records = 100, .bytes = 5000});

  EXPECT_EQ(rates.records_per_second, 10);
  EXPECT_EQ(rates.xids_per_record, 10);
  EXPECT_EQ(rates.bytes_per_record, 50);
}

TEST(Load, ARecordsReadTimeIsItsShareOfTheDatabases) {
  const RecordCosts costs = RecordCosts::of(10, {100, 1000, 50}, {400, 1600, 350});
  EXPECT_EQ(costs.misses_per_record(), 30);
  EXPECT_EQ(costs.read_ms_per_record(), 15);
  EXPECT_EQ(RecordCosts::of(10, {}, {400, 1600, 0}).read_ms_per_record(), std::nullopt);
  EXPECT_EQ(RecordCosts::of(10, {500}, {400}).misses_per_record(), std::nullopt);
}

TEST(Load, AStandstillDoesNotBecomeTheUsualPace) {
  LoadReadings readings;
  std::optional<Pace> pace;
  for (std::int64_t second = 0; second < 20 * 3600; second += 10) {
    const std::int64_t rows = 1000 * std::min<std::int64_t>(second, 600);
    pace = pace_of(readings.add({.at = at(static_cast<double>(second)), .rows = rows}, 10s), 10s);
    if (second == 600) {
      EXPECT_FALSE(pace.value_or(Pace{0, 1}).has_slowed());
    }
  }
  EXPECT_TRUE(pace.value_or(Pace{}).has_stopped());
}

TEST(Load, TheCountOutlastsAResetButNotATruncation) {
  StoreCounts counts;
  EXPECT_EQ(counts.update({.records = 500, .bytes = 1000}, std::nullopt), 500);
  EXPECT_EQ(counts.update({.records = 20, .bytes = 1100}, std::nullopt), 520);
  EXPECT_EQ(counts.update({.records = 0, .bytes = 10}, std::nullopt), 0);
}

TEST(SavedHistory, ReadsWhatItWroteAndRefusesEveryPartOfIt) {
  SavedHistory saved{.log = {{.relation = QualifiedName("a b\nend 1\n"), .age_after = -3}},
                     .stores = {{1, 2, 3, 4, 5}}};
  saved.history.at(2) = {{.ended_at = Timestamp(1000h), .span = 1.5s, .xids = 0.25}};
  const std::string text = saved.text();

  const SavedHistory read = SavedHistory::parse(text);
  EXPECT_EQ(read.text(), text);
  EXPECT_EQ(read.log.at(0).relation.str(), "a b\nend 1\n");
  for (std::size_t length = 0; length < text.size(); ++length)
    EXPECT_THROW(SavedHistory::parse(text.substr(0, length)), Error);
}

}  // namespace
}  // namespace senzing_tune::core::monitor
