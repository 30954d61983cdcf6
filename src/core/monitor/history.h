// The launcher's samples in a fixed space: the newest as they were taken, then by the minute for a
// day, then by the quarter of an hour for eight days.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/age.h"
#include "core/fixed.h"
#include "core/monitor/activity.h"
#include "core/monitor/load.h"

namespace senzing_tune::core::monitor {

// One sample, or several in a row. Ages are the greatest, so that no peak is averaged away.
struct HistoryPoint {
  Timestamp ended_at{};
  Seconds span{};
  Ages ages{};
  int autovacuum_workers_max = 0;
  std::optional<std::int64_t> size_bytes{};  // of the Senzing tables of all databases
  bool is_after_restart = false;

  // Sums.
  std::int64_t samples = 1;
  double xids = 0;
  double wal_bytes = 0;
  std::int64_t relations_frozen = 0;
  double autovacuum_workers = 0;
  std::array<double, kWaitClasses> backends{};
  double records = 0;
  double vacuums = 0;
  double vacuums_assisted = 0;
  RecordCosts costs{};

  // The number of its first sample, set by History.
  std::int64_t first = 0;

  // Of one of the sums, for each sample.
  [[nodiscard]] double average(double sum) const { return sum / static_cast<double>(samples); }
  void append(const HistoryPoint& later);
};

class History {
 public:
  void add(HistoryPoint sample);
  // Each moment once, at the finest resolution still kept.
  [[nodiscard]] std::vector<HistoryPoint> oldest_first() const;

  // For keeping it in a file: the three resolutions, and the two points that are still open.
  using Levels = std::array<std::vector<HistoryPoint>, 5>;
  [[nodiscard]] Levels levels() const;
  void restore(const Levels& levels);

 private:
  Ring<HistoryPoint, 1024> samples_;
  Ring<HistoryPoint, 24 * 60> minutes_;
  Ring<HistoryPoint, 8 * 24 * 4> quarters_;
  std::optional<HistoryPoint> open_minute_;
  std::optional<HistoryPoint> open_quarter_;
  std::int64_t added_ = 0;
};

}  // namespace senzing_tune::core::monitor
