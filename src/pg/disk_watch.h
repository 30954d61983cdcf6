// The backstop behind the headroom: it keeps this process's own writes from filling a volume.
//
// The check runs from the governor's timer in the process that writes. Another process could be
// kept off the CPU for longer than the reserve lasts, and a vacuum or an index build offers no
// hook.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>

#include "core/disk.h"
#include "core/time.h"
#include "shim/disk.h"

namespace senzing_tune::pg {

// Whether that many bytes fit beside the reserve. A volume that cannot be seen has room.
bool has_room(const std::string& folder, std::int64_t bytes = 0);

class DiskWatch {
 public:
  explicit DiskWatch(const core::Writes& writes);

  // Says whether a volume is down to its reserve, or has been. It runs in a signal handler, so it
  // allocates nothing and takes no lock.
  bool look() noexcept;
  void throw_if_short() const;

 private:
  void note(const char* folder, const core::Disk& disk, bool fits) noexcept;

  const core::Writes& writes_;
  ShimWal wal_;
  std::atomic<const char*> short_folder_ = nullptr;
  std::int64_t free_bytes_ = 0;
  std::int64_t least_over_reserve_ = 0;
  core::Instant next_look_{};
};

}  // namespace senzing_tune::pg
