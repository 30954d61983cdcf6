// How fast a load is going, from readings of one datastore.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/fixed.h"
#include "core/oid.h"
#include "core/time.h"

namespace senzing_tune::core::monitor {

struct SequentialScans {
  std::int64_t count = 0;
  std::int64_t rows = 0;
};

// In the order of schema::v4_tables().
using ScansByTable = std::array<SequentialScans, 10>;

// Reads that missed shared buffers, whoever made them. Only a whole database's are timed.
struct ReadCounts {
  std::int64_t misses = 0;  // of the datastore's tables and indexes
  std::int64_t database_misses = 0;
  double database_ms = 0;
};

// Sums over the spans in which each could be measured.
struct RecordCosts {
  double records = 0;
  double misses = 0;
  double timed_records = 0;
  double read_ms = 0;

  static RecordCosts of(std::int64_t records, const ReadCounts& earlier, const ReadCounts& later);
  RecordCosts& operator+=(const RecordCosts& more);
  [[nodiscard]] std::optional<double> misses_per_record() const;
  [[nodiscard]] std::optional<double> read_ms_per_record() const;
};

// Its counts are those of the statistics, which a crash resets.
struct LoadReading {
  Oid database = 0;
  Oid schema = 0;
  Instant at{};
  std::uint32_t next_xid = 0;
  std::optional<std::int64_t> records{};
  std::int64_t bytes = 0;
  std::optional<std::int64_t> redo_rows{};
  std::int64_t rows = 0;  // inserted into any of its tables, so every HYBRID node has them
  Instant rows_changed_at{};
  ScansByTable scans{};
  ReadCounts reads{};
};

using Series = std::vector<LoadReading>;  // oldest first

// Recent readings of all datastores.
class LoadReadings {
 public:
  // Keeps a reading, if the last is `interval` old. Returns it after those that compare with it.
  Series add(LoadReading reading, Seconds interval);

 private:
  Ring<LoadReading, 512> readings_;
};

// The last that is known of a datastore. It outlasts a reset of the statistics, and a restart.
struct StoreCount {
  Oid database = 0;
  Oid schema = 0;
  std::int64_t counted = 0;  // by the statistics
  std::int64_t records = 0;
  std::int64_t bytes = 0;
  std::optional<ReadCounts> reads{};  // these do not outlast a restart
};

class StoreCounts {
 public:
  // Returns the records loaded, given what the table itself suggests.
  std::optional<std::int64_t> update(const LoadReading& reading,
                                     std::optional<std::int64_t> estimate);
  void keep_only(const std::vector<Oid>& databases);
  void forget_other_schemas(Oid database, const std::vector<Oid>& schemas);

  FixedList<StoreCount, 64> stores;
  std::int64_t records_added = 0;  // since the guard started
  RecordCosts new_costs;           // that the history has yet to take
};

struct LoadRates {
  std::optional<Seconds> span{};
  std::optional<double> records_per_second{};
  std::optional<double> xids_per_record{};
  std::optional<double> bytes_per_record{};
  std::optional<double> redo_rows_per_second{};
  std::optional<double> bytes_per_second{};
  std::optional<double> rows_per_second{};
  ScansByTable scans{};  // within the span
  RecordCosts costs{};
};

LoadRates rates_between(const LoadReading& earlier, const LoadReading& later);
// Over at least the wanted span, or as much as there is. Nothing is measured in under a second.
LoadRates rates_over(const Series& series, Seconds wanted);
// Over the last hour, but not the time before the load began.
LoadRates trend_of(const Series& series);

// Rows inserted a second.
struct Pace {
  double now = 0;
  double usual = 0;  // while it ran, in the 60 windows before its last row
  Seconds window{};

  [[nodiscard]] bool has_stopped() const { return now < usual / 50; }
  [[nodiscard]] bool has_slowed() const { return now < usual / 4; }
};

// Backends report their statistics once a second at most.
Seconds reading_interval(Seconds naptime);
Seconds pace_window(Seconds naptime);
// Nothing until the load has run for a window.
std::optional<Pace> pace_of(const Series& series, Seconds naptime);

}  // namespace senzing_tune::core::monitor
