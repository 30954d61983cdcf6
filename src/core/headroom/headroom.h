// The one answer to "can the server absorb this work?": go, go at this pace, or wait.
//
// Protocol. Whoever wants to write WAL in bulk states a Demand, and asks before it starts and
// several times a second while it works. In the server the launcher looks and judges for every
// process (pg/headroom/orders.h). The command does both over its own connection.
//
// Each thing that can be harmed sets a Limit, with an allowance: the WAL that our work may still
// write, once the load's needs have been set aside. The pace spends the smallest allowance within
// about a second, so it falls as a limit comes near and settles at the rate at which that limit
// drains. A large allowance gives a pace that nothing reaches.
//
// Invariants.
// - No allowance includes a volume's reserve, whatever the priority.
// - A higher priority never has a smaller allowance.
// - Overriding work yields to nothing but that reserve, so it waits only if there is no room.
// - Work that cannot be paced starts only if it fits or can be cancelled in time.
// - An unknown fact is not taken to be fine. Work that can wait then stays small.
// - A Headroom is a value. It reads no clock and no server, and remembers nothing.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>
#include <vector>

#include "core/headroom/capacity.h"
#include "core/headroom/obstacle.h"
#include "core/headroom/work.h"

namespace senzing_tune::core::headroom {

inline constexpr double kAnyPace = std::numeric_limits<double>::infinity();
// A standby's allowance is a share of a second's WAL, and is renewed as fast.
inline constexpr Seconds kTimeToSpendAtStandby{0.4};
// A burst of this size shows that a synchronous standby leaves the time to cancel an index build.
inline constexpr std::int64_t kLargestBurstToProve = 32 * kMegabyte;

// In bytes a second, as the Meter has measured them.
struct Flows {
  std::optional<double> load{};  // the WAL that is not ours
  double lasting_load = 0;       // the same, unless it has just stopped
  double files = 0;              // what else fills the volume of pg_wal
  std::vector<double> drains{};  // for each keeper
  double standby_drain = 0;
  std::optional<std::int64_t> standby_gone_at{};  // a position
};

struct Verdict {
  double pace = kAnyPace;              // bytes of WAL a second; 0 means wait
  std::optional<Obstacle> obstacle{};  // that sets the pace
  // What work of this priority does not yield to, although other work would have to.
  std::optional<Obstacle> overridden{};

  [[nodiscard]] bool must_wait() const { return pace == 0; }
};

// The standby whose answer releases a commit. Nothing if too few are connected, or none is needed.
std::optional<SynchronousStandby> awaited_standby(const Capacity& capacity);

class Headroom {
 public:
  // Of a server that can absorb anything.
  Headroom() { capacity_.storage_grows = true; }
  Headroom(Capacity capacity, Flows flows);

  // `sharers` is the number of processes that are working under the headroom.
  [[nodiscard]] Verdict judge(const Demand& demand, int sharers = 1) const;
  // Whether all of it could be written at once. A step that cannot be undone needs this.
  [[nodiscard]] bool fits(Priority priority, std::int64_t wal_bytes) const;
  // Whether a vacuum may have parallel workers, which no pace reaches.
  [[nodiscard]] bool allows_workers(std::int64_t wal_bytes) const;
  // The least time in which that much can be written, if each limit drains as it does now.
  [[nodiscard]] Seconds time_to_write(Priority priority, std::int64_t wal_bytes) const;
  // Whether a volume that was down to its reserve has room for work to resume.
  [[nodiscard]] bool has_room(std::string_view folder) const;
  // Whether such work may write less than another segment on the volume of pg_wal.
  [[nodiscard]] bool is_short_of_room(Priority priority) const;
  // Whether a checkpoint would free a segment, and cut nobody off whom such work yields to.
  [[nodiscard]] bool would_gain_by_checkpoint(Priority priority) const;
  // Whether the load writes so little that a checkpoint's full-page images cost it nothing.
  [[nodiscard]] bool is_quiet() const;

  [[nodiscard]] const Capacity& capacity() const { return capacity_; }

 private:
  struct Limit {
    enum class Harm : std::uint8_t { kFullVolume, kCutOff, kSlowCommits };

    Harm harm;
    Obstacle obstacle;
    double allowance;
    double drain;  // what it frees each second beyond the load's WAL
  };

  [[nodiscard]] std::vector<Limit> limits(const Demand& demand) const;
  void add_volume_limits(const Demand& demand, std::vector<Limit>& limits) const;
  void add_unknown_volume_limit(const Demand& demand, std::vector<Limit>& limits) const;
  void add_cut_off_limits(const Demand& demand, std::vector<Limit>& limits) const;
  void add_standby_limit(const Demand& demand, std::vector<Limit>& limits) const;
  [[nodiscard]] static double pace_under(const Limit& limit, const Demand& demand);

  [[nodiscard]] double backlog_of(const Keeper& keeper) const;
  [[nodiscard]] std::optional<double> most_kept_for(const Keeper& keeper) const;
  [[nodiscard]] bool is_behind(const Keeper& keeper) const;
  [[nodiscard]] double drain_beyond_load(std::size_t keeper) const;
  [[nodiscard]] std::optional<double> room_for_wal() const;

  Capacity capacity_;
  Flows flows_;
};

}  // namespace senzing_tune::core::headroom
