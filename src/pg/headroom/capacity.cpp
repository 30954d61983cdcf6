#include "pg/headroom/capacity.h"

#include <algorithm>

#include "pg/disk.h"
#include "pg/guc.h"
#include "pg/process.h"
#include "pg/shim_list.h"
#include "shim/disk.h"
#include "shim/keepers.h"

namespace senzing_tune::pg::headroom {

using core::headroom::Capacity;
using core::headroom::Keeper;

namespace {

// How many of 1, 2, 3 and so on up to `most` pass a test that only an unbroken run from 1 passes.
// Listing pg_wal instead would be slow just when a keeper has left it with 100,000 files.
template <typename Test>
std::int64_t length_of_run(std::int64_t most, const Test& passes) {
  std::int64_t known = 0;
  std::int64_t step = 1;
  for (; known + step <= most && passes(known + step); step *= 2) known += step;
  for (step /= 2; step > 0; step /= 2) {
    if (known + step <= most && passes(known + step)) known += step;
  }
  return known;
}

std::int64_t megabytes_of(const char* setting) {
  return read_setting<std::int64_t>(setting).value_or(0) * core::kMegabyte;
}

void add_readers(Capacity& capacity, bool is_archiving) {
  const std::span<const ShimSlot> slots = shim_list(shim_list_slots);
  for (const ShimSlot& slot : slots) {
    capacity.keepers.push_back({Keeper::Kind::kSlot, slot.name,
                                static_cast<std::int64_t>(slot.position), slot.reader_pid == 0});
  }
  const std::span<const ShimSender> senders = shim_list(shim_list_senders);
  for (const ShimSender& sender : senders) {
    if (sender.released_position != 0) {
      capacity.synchronous_standbys.push_back(
          {sender.name, static_cast<std::int64_t>(sender.released_position)});
    }
    if (sender.is_base_backup) {
      // A backup that streams its WAL does so over a second connection, and an archive has it too.
      const bool streams = std::ranges::any_of(senders, [&sender](const ShimSender& other) {
        return !other.is_base_backup && std::string_view(other.name) == sender.name;
      });
      if (sender.is_copying && !streams && !is_archiving)
        capacity.keepers.push_back(
            {Keeper::Kind::kBaseBackup, std::to_string(sender.pid), {}, true});
    } else if (std::ranges::count(slots, sender.pid, &ShimSlot::reader_pid) == 0) {
      capacity.keepers.push_back({Keeper::Kind::kStandbyWithoutSlot, sender.name,
                                  static_cast<std::int64_t>(sender.received_position)});
    }
  }
}

}  // namespace

Capacity observe_capacity() {
  ShimWal wal{};
  check(shim_read_wal(&wal));
  ShimKeepers keepers{};
  check(shim_read_keepers(&keepers));
  const auto position = static_cast<std::int64_t>(wal.position);
  const std::int64_t slot_limit = megabytes_of("max_slot_wal_keep_size");
  Capacity capacity{
      .at = now(),
      .wal_position = position,
      .segment_bytes = wal.segment_bytes,
      .max_wal_size = megabytes_of("max_wal_size"),
      .wal_keep_size = megabytes_of("wal_keep_size"),
      .max_slot_wal_keep_size = slot_limit >= 0 ? std::optional(slot_limit) : std::nullopt,
      .checkpoint_timeout = core::Seconds(read_setting<int>("checkpoint_timeout").value_or(0)),
      .keepers = {{Keeper::Kind::kCheckpoint, "",
                   static_cast<std::int64_t>(keepers.checkpoint_position)}},
      .standbys_awaited = keepers.standbys_awaited};

  std::vector<std::string> folders = all_tablespace_folders();
  folders.emplace_back(core::kWalFolder);
  for (const std::string& folder : folders) {
    if (const std::optional<core::Disk> disk = disk_at(folder.c_str()))
      capacity.volumes[folder] = *disk;
  }
  // A file system that reports no size, as some in containers do, sets no limit that we could keep.
  capacity.storage_grows = !capacity.volumes.contains(core::kWalFolder);

  // The newest WAL may still be in memory alone, so its segments may have no files yet.
  const std::int64_t current = position / wal.segment_bytes;
  std::int64_t newest = current;
  while (newest > 0 && (current - newest) * wal.segment_bytes <= wal.buffer_bytes &&
         !shim_wal_segment_exists(wal.timeline, newest))
    --newest;
  const std::int64_t ahead = length_of_run(std::int64_t{1} << 32, [&](std::int64_t distance) {
    return shim_wal_segment_exists(wal.timeline, newest + distance);
  });
  const std::int64_t behind = length_of_run(newest, [&](std::int64_t distance) {
    return shim_wal_segment_exists(wal.timeline, newest - distance);
  });
  capacity.recycled_bytes = (newest + ahead + 1) * wal.segment_bytes - position;
  capacity.written_bytes = position - (newest - behind) * wal.segment_bytes;

  if (keepers.is_archiving) {
    // The segments that have not been written out in full are not marked yet.
    const std::int64_t unmarked = wal.buffer_bytes / wal.segment_bytes + 1;
    std::int64_t oldest = current;
    for (std::int64_t last = current - 1; last >= std::max<std::int64_t>(current - 1 - unmarked, 0);
         --last) {
      if (!shim_segment_awaits_archiving(wal.timeline, last)) continue;
      oldest = last - length_of_run(last, [&](std::int64_t distance) {
                 return shim_segment_awaits_archiving(wal.timeline, last - distance);
               });
      break;
    }
    capacity.keepers.push_back({Keeper::Kind::kArchiver, "", oldest * wal.segment_bytes,
                                keepers.archiver_is_failing && oldest < current});
  }
  add_readers(capacity, keepers.is_archiving);
  return capacity;
}

void wake_wal_writer() { check(shim_wake_wal_writer()); }

}  // namespace senzing_tune::pg::headroom
