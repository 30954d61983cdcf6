// What the server has been doing lately: its waits and its I/O over the last few checks.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/fixed.h"
#include "core/time.h"

namespace senzing_tune::core::monitor {

enum class WaitClass : std::uint8_t { kCpu, kIo, kLock, kLwLock, kClient, kOther };
inline constexpr std::size_t kWaitClasses = 6;

struct WaitCount {
  std::uint32_t event = 0;  // PostgreSQL's number for it; 0 on the CPU
  WaitClass wait_class = WaitClass::kCpu;
  std::int64_t backends = 0;
};

// One entry for each event, largest first.
std::vector<WaitCount> sum_by_event(const std::vector<WaitCount>& waits);

struct IoCounters {
  double blocks_hit = 0;
  double blocks_read = 0;
  double read_ms = 0;
  double wal_position = 0;  // written, or on a standby replayed
  double wal_bytes = 0;
  double full_page_bytes = 0;  // before version 19, as if each image were a whole page
  double checkpointer_writes = 0;
  double bgwriter_writes = 0;
  double backend_writes = 0;
  // The seconds for which each has run on a CPU or waited for one.
  double checkpointer_busy = 0;
  double bgwriter_busy = 0;
  std::optional<double> pages_prefetched{};

  IoCounters& operator+=(const IoCounters& more);
  // Nothing if one has gone back, as when the statistics are reset or a database is dropped.
  [[nodiscard]] std::optional<IoCounters> since(const IoCounters& earlier) const;
};

// What the counters cannot tell is empty.
struct IoFigures {
  std::optional<double> hit_pct{};
  std::optional<double> reads_per_second{};
  std::optional<double> ms_per_read{};
  std::optional<double> wal_bytes_per_second{};
  std::optional<double> full_page_image_pct{};
  std::optional<double> checkpointer_write_pct{};
  std::optional<double> bgwriter_write_pct{};
  std::optional<double> backend_write_pct{};
  std::optional<double> checkpointer_busy_pct{};
  std::optional<double> bgwriter_busy_pct{};
  std::optional<double> prefetched_per_second{};
};

// A span of 0 is an unknown one.
IoFigures figures_of(const IoCounters& counters, Seconds span, bool reads_are_timed);

// Nothing unless the whole is positive.
std::optional<double> ratio(double part, double whole);

struct ActivitySample {
  Instant at{};
  Seconds span{};  // that the I/O covers; 0 if it is unknown
  IoCounters io{};
  FixedList<WaitCount, 48> waits{};  // the largest
};

using ActivitySamples = Ring<ActivitySample, 128>;

struct Activity {
  int samples = 0;
  std::vector<WaitCount> waits{};  // summed over the samples, largest first
  Seconds span{};
  IoCounters io{};
};

// Over the last 30 naptimes, and 10 s at least.
Activity recent_activity(const std::vector<ActivitySample>& samples, Instant now, Seconds naptime);

}  // namespace senzing_tune::core::monitor
