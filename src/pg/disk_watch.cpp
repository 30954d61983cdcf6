#include "pg/disk_watch.h"

#include <algorithm>
#include <cmath>

#include "core/headroom/obstacle.h"
#include "pg/disk.h"
#include "pg/error.h"
#include "pg/process.h"

namespace senzing_tune::pg {

namespace {

// Faster than any one process writes. It lets us skip most checks of a roomy volume.
constexpr double kMostBytesASecond = 4e9;
// Another program can take a volume's room in an instant, so even a roomy one is checked often,
// unless checking it is slow.
constexpr core::Seconds kLongestLookAway{0.005};
constexpr int kLookAwayPerLook = 50;

ShimWal read_wal() {
  ShimWal wal{};
  check(shim_read_wal(&wal));
  return wal;
}

// Recycled segments take no new space, so WAL can fit on a volume that looks full.
bool wal_fits(const ShimWal& wal, const core::Disk& disk, std::int64_t bytes) noexcept {
  const auto position = static_cast<std::int64_t>(std::max(wal.position, shim_own_wal_position()));
  const std::int64_t creatable =
      std::max<std::int64_t>(disk.bytes_over_reserve(), 0) / wal.segment_bytes;
  const std::int64_t must_exist =
      (position + bytes + disk.wal_reserve()) / wal.segment_bytes - creatable;
  if (must_exist * wal.segment_bytes < position - wal.buffer_bytes) return true;
  // Segments are made in order, so if a later one exists, the earlier ones do too.
  for (std::int64_t segment = std::max(must_exist, position / wal.segment_bytes);
       segment >= must_exist; --segment) {
    if (shim_wal_segment_exists(wal.timeline, segment)) return true;
  }
  return false;
}

}  // namespace

DiskWatch::DiskWatch(const core::Writes& writes) : writes_(writes), wal_(read_wal()) {}

bool DiskWatch::look() noexcept {
  if (short_folder_ != nullptr) return true;
  const core::Instant started = now();
  if (started < next_look_) return false;
  least_over_reserve_ = std::llround(kMostBytesASecond);
  const std::optional<core::Disk> wal_disk = disk_at(core::kWalFolder.data());
  if (wal_disk) {
    note(core::kWalFolder.data(), *wal_disk,
         writes_.has_wal_of_workers ? wal_disk->bytes_over_reserve() >= 2 * wal_.segment_bytes
                                    : wal_fits(wal_, *wal_disk, 0));
  }
  for (const std::string& folder : writes_.folders) {
    const std::optional<core::Disk> disk = disk_at(folder.c_str());
    if (!disk) continue;
    const bool competes = writes_.adds_files && wal_disk && wal_disk->device == disk->device;
    note(folder.c_str(), *disk,
         disk->bytes_over_reserve() >= writes_.extra_reserve + (competes ? wal_.segment_bytes : 0));
  }
  // Counted from the end of this look, or a slow one would be repeated without a pause.
  const core::Seconds until_short{static_cast<double>(least_over_reserve_) / kMostBytesASecond};
  const core::Seconds longest =
      std::max<core::Seconds>(kLongestLookAway, kLookAwayPerLook * (now() - started));
  next_look_ = now() + std::max(std::min(until_short, longest), writes_.interval / 2);
  return short_folder_ != nullptr;
}

void DiskWatch::throw_if_short() const {
  if (short_folder_ != nullptr) throw core::headroom::HeldBack(short_folder_.load(), free_bytes_);
}

void DiskWatch::note(const char* folder, const core::Disk& disk, bool fits) noexcept {
  least_over_reserve_ =
      std::min(least_over_reserve_,
               disk.bytes_over_reserve() - writes_.extra_reserve - 2 * wal_.segment_bytes);
  if (fits || short_folder_ != nullptr) return;
  free_bytes_ = disk.free_bytes;
  short_folder_ = folder;
}

bool has_room(const std::string& folder, std::int64_t bytes) {
  const std::optional<core::Disk> disk = disk_at(folder.c_str());
  if (!disk) return true;
  return folder == core::kWalFolder ? wal_fits(read_wal(), *disk, bytes)
                                    : disk->bytes_over_reserve() >= bytes;
}

}  // namespace senzing_tune::pg
