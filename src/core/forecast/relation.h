// What the forecast knows of one table, partition or TOAST table.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>

namespace senzing_tune::core::forecast {

// Its storage options, or else the server's settings. The defaults are PostgreSQL's.
struct AutovacuumOptions {
  static constexpr double kNoLimit = std::numeric_limits<double>::infinity();

  bool is_enabled = true;
  double insert_threshold = 1000;
  double insert_scale_factor = 0.2;
  double threshold = 50;
  double scale_factor = 0.2;
  double max_threshold = kNoLimit;
  std::int64_t freeze_min_age = 50'000'000;
  std::int64_t freeze_table_age = 150'000'000;
  std::optional<std::int64_t> own_freeze_max_age{};
  // The bytes a second that cost options of its own let through, where 0 is no throttle.
  std::optional<double> own_budget{};
};

// Counts of rows. An update that is not HOT leaves a dead one.
struct Rows {
  double inserted = 0;
  double dead = 0;
};

struct Observed {
  bool is_senzing_table = true;
  double heap_bytes = 0;
  double index_bytes = 0;
  std::int64_t xid_age = 0;
  double live_rows = 0;
  Rows per_record{};
  Rows since_vacuum{};
  bool was_vacuumed = false;
  bool cleans_indexes = true;
  AutovacuumOptions options{};
  std::optional<double> vacuum_share_done{};  // of the one that is running
};

}  // namespace senzing_tune::core::forecast
