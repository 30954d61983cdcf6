// How fast each volume really fills, whatever fills it, from successive looks at the server.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/headroom/capacity.h"
#include "core/headroom/obstacle.h"

namespace senzing_tune::core::monitor {

// One volume. It passes through shared memory. Rates are in bytes a second.
struct Filling {
  Name folder{};
  Disk disk{};
  Seconds measured_over{};
  double files = 0;  // all that is not WAL
  double wal = 0;
  // The WAL first goes into recycled segments, and then pg_wal grows by this much at most.
  double recycled_bytes = 0;
  double most_wal_growth = 0;
  std::optional<headroom::Obstacle> keeper{};  // that makes pg_wal grow

  [[nodiscard]] double taken_after(Seconds time) const;
  [[nodiscard]] Seconds time_to_full() const;
};

// A datastore's own growth is certain before the volume shows a trend.
std::vector<Filling> with_growth(std::vector<Filling> volumes, const Disk& under_tables,
                                 double bytes_per_second);
std::optional<Filling> first_to_fill(const std::vector<Filling>& volumes);

headroom::Obstacle as_obstacle(const headroom::Keeper& keeper);

class VolumeTrends {
 public:
  void add(headroom::Capacity look);
  [[nodiscard]] std::vector<Filling> fillings() const;

 private:
  std::vector<headroom::Capacity> looks_;
};

}  // namespace senzing_tune::core::monitor
