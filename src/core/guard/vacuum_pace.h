// How fast a running vacuum is going now, and when it would end at a given speed.
//
// An assist changes the speed and must see that within a few checks. A takeover throws work away,
// and so goes by VacuumProgress, which watches for much longer.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>

#include "core/guard/cluster.h"

namespace senzing_tune::core::guard {

// PostgreSQL skips the indexes when under 2% of the pages have dead items.
bool may_bypass_indexes(const RunningVacuum& vacuum);

class VacuumPace {
 public:
  void add(const RunningVacuum& vacuum, Instant now, Seconds naptime);
  // The speed is about to change.
  void start_over();

  // Bytes of heap a second. Nothing until the scan has been watched for two naptimes.
  [[nodiscard]] std::optional<double> speed() const;
  // `index_bytes` is 0 if the index passes that have not begun will be skipped. Nothing during the
  // scan without a speed.
  [[nodiscard]] std::optional<Seconds> remaining(std::optional<double> speed,
                                                 std::int64_t index_bytes) const;
  // A vacuum that is short of memory goes in cycles: some heap, and then every index. Nothing until
  // a whole one has been timed.
  [[nodiscard]] std::optional<Seconds> remaining_in_cycles() const;
  // For how long it has not been seen scanning the heap, or ending an index pass.
  [[nodiscard]] Seconds stalled_for() const;

 private:
  struct PassEnd {
    Instant at;
    std::int64_t passes;
  };

  struct Sample {
    Instant at;
    std::int64_t scanned_bytes;
  };

  RunningVacuum vacuum_;
  std::deque<Sample> samples_;
  std::deque<PassEnd> pass_ends_;
  std::optional<double> bytes_per_cycle_;
  Seconds naptime_{};
  Instant now_{};
  Instant left_the_scan_ = kNever;
};

}  // namespace senzing_tune::core::guard
