// What a server can absorb, as one look shows it. The extension and the command fill in the same
// facts, and leave empty those that they cannot know.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/disk.h"
#include "core/time.h"

namespace senzing_tune::core::headroom {

// Something that needs the WAL from a position onwards.
struct Keeper {
  enum class Kind : std::uint8_t {
    kCheckpoint,
    kArchiver,
    kSlot,
    kWalKeepSize,
    kStandbyWithoutSlot,
    kBaseBackup
  };

  Kind kind = Kind::kCheckpoint;
  std::string name{};
  // Nothing for a base backup, whose start the meter has to notice.
  std::optional<std::int64_t> position{};
  bool is_stuck = false;  // a slot that nobody reads, or an archiver whose last attempt failed
};

struct SynchronousStandby {
  std::string name{};
  std::int64_t position = 0;  // up to which commits have been released
};

struct Capacity {
  Instant at{};
  std::optional<std::int64_t> wal_position{};
  bool storage_grows = false;  // by itself, as Aurora's does

  std::int64_t segment_bytes = 16 * kMegabyte;
  std::int64_t max_wal_size = 1024 * kMegabyte;
  std::int64_t wal_keep_size = 0;
  std::optional<std::int64_t> max_slot_wal_keep_size{};
  Seconds checkpoint_timeout{300};

  // By folder, with kWalFolder among them. Empty if the free space is unknown.
  std::map<std::string, Disk, std::less<>> volumes{};
  // The part of pg_wal that lies ahead of the position, and so takes new WAL at no cost.
  std::int64_t recycled_bytes = 0;
  // The part that lies behind it.
  std::int64_t written_bytes = 0;

  std::vector<Keeper> keepers{};
  // A commit waits for this many of the connected candidates.
  int standbys_awaited = 0;
  std::vector<SynchronousStandby> synchronous_standbys{};
};

}  // namespace senzing_tune::core::headroom
