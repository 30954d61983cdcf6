// A server's WAL with a fake clock: a volume, checkpoints, a load, and those who keep the WAL.
#pragma once

#include <algorithm>
#include <optional>

#include "core/headroom/meter.h"

namespace senzing_tune::core::headroom {

inline constexpr std::int64_t kSegment = 16 * kMegabyte;

struct Reader {
  double speed = 0;  // bytes a second; 0 for one that has stopped
  std::int64_t position = 0;
};

struct WalServer {
  std::int64_t volume_bytes = std::int64_t{4} << 40;
  std::int64_t max_wal_size = 256 * kMegabyte;
  double load = 0;
  std::optional<Reader> archiver{};
  std::optional<Reader> slot{};
  std::optional<std::int64_t> slot_limit{};
  bool is_slot_synchronous = false;
  bool shows_free_space = true;

  Instant now{};
  std::int64_t position = 0;
  std::int64_t own_bytes = 0;
  std::int64_t checkpoint_position = 0;
  std::int64_t oldest_segment = 0;
  std::int64_t segments = 1;  // in pg_wal, which recycles and never removes them
  bool has_lost_slot = false;
  Meter meter{};

  [[nodiscard]] Disk volume() const {
    return {1, volume_bytes - segments * kSegment, volume_bytes};
  }
  [[nodiscard]] bool has_touched_reserve() const { return volume().bytes_over_reserve() < 0; }
  [[nodiscard]] Seconds commit_wait() const {
    return Seconds(static_cast<double>(position - slot->position) / slot->speed);
  }

  void checkpoint() {
    checkpoint_position = position;
    has_lost_slot = has_lost_slot || (slot_limit && position - slot->position > *slot_limit);
    std::int64_t needed = position;
    if (archiver) needed = std::min(needed, archiver->position);
    if (slot && !has_lost_slot) needed = std::min(needed, slot->position);
    oldest_segment = needed / kSegment;
  }

  void pass(Seconds time, double own_wal) {
    now += time;
    own_bytes += static_cast<std::int64_t>(own_wal);
    position += static_cast<std::int64_t>(own_wal + load * time.count());
    segments = std::max(segments, position / kSegment - oldest_segment + 1);
    for (std::optional<Reader>* reader : {&archiver, &slot}) {
      if (!*reader) continue;
      const auto read = static_cast<std::int64_t>((*reader)->speed * time.count());
      (*reader)->position = std::min((*reader)->position + read, position);
    }
    if (position - checkpoint_position >= max_wal_size / 2) checkpoint();
  }

  Headroom look() {
    Capacity capacity{.at = now,
                      .wal_position = position,
                      .max_wal_size = max_wal_size,
                      .max_slot_wal_keep_size = slot_limit,
                      .recycled_bytes = (oldest_segment + segments) * kSegment - position,
                      .written_bytes = position - oldest_segment * kSegment,
                      .keepers = {{Keeper::Kind::kCheckpoint, "", checkpoint_position}}};
    if (shows_free_space) capacity.volumes[std::string(kWalFolder)] = volume();
    if (archiver) {
      capacity.keepers.push_back(
          {Keeper::Kind::kArchiver, "", archiver->position, archiver->speed == 0});
    }
    if (slot && !has_lost_slot)
      capacity.keepers.push_back({Keeper::Kind::kSlot, "s", slot->position, slot->speed == 0});
    capacity.standbys_awaited = is_slot_synchronous ? 1 : 0;
    if (is_slot_synchronous && slot->speed > 0)
      capacity.synchronous_standbys = {{"replica", slot->position}};
    return meter.look(std::move(capacity), own_bytes, false);
  }
};

}  // namespace senzing_tune::core::headroom
