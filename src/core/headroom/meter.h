// Turns successive looks at a server into the rates that the headroom needs.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "core/headroom/headroom.h"

namespace senzing_tune::core::headroom {

class Meter {
 public:
  // `own_wal_bytes` counts the WAL that our work is known to have written so far, and the rest is
  // the load's. While some of ours goes uncounted, as that of parallel workers and of the command
  // does, the load is taken to go on as it did before.
  Headroom look(Capacity capacity, std::int64_t own_wal_bytes, bool has_uncounted_work);

 private:
  using KeeperId = std::pair<Keeper::Kind, std::string>;

  struct Sample {
    Instant at;
    std::int64_t wal_position = 0;
    std::int64_t own_bytes = 0;
    std::int64_t load_bytes = 0;
    // It grows by what files other than WAL take from the volume of pg_wal.
    std::optional<std::int64_t> file_bytes{};
    std::optional<std::int64_t> released_position{};
    std::map<KeeperId, std::int64_t> keepers{};
  };

  void place_base_backups(Capacity& capacity) const;
  void clear_false_alarms(Capacity& capacity, const Sample& now) const;
  void add(Sample sample);
  [[nodiscard]] Flows flows(const Capacity& capacity, const Sample& now) const;

  std::deque<Sample> samples_;
  std::optional<Sample> last_;
  std::optional<std::int64_t> standby_gone_at_;
  double load_ = 0;
};

}  // namespace senzing_tune::core::headroom
