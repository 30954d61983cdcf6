// How much of a disk our own work may use. A full WAL volume is a PANIC that recovery cannot pass,
// so work stops while there is still room for a checkpoint and for other sessions.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/time.h"

namespace senzing_tune::core {

inline constexpr std::int64_t kMegabyte = std::int64_t{1} << 20;

// A volume is named by a folder of the data directory: this one, "base", "global" or
// "pg_tblspc/<oid>".
inline constexpr std::string_view kWalFolder = "pg_wal";

struct Disk {
  std::uint64_t device = 0;
  std::int64_t free_bytes = 0;
  std::int64_t total_bytes = 0;

  // Small on a small disk, so that work that fits can run there.
  [[nodiscard]] std::int64_t reserve() const {
    return std::clamp(total_bytes / 100, 4 * kMegabyte, 64 * kMegabyte);
  }
  // Negative once the reserve has been touched.
  [[nodiscard]] std::int64_t bytes_over_reserve() const { return free_bytes - reserve(); }
  // The WAL that the server must still be able to write, into new or recycled segments.
  [[nodiscard]] std::int64_t wal_reserve() const { return std::max(reserve(), 8 * kMegabyte); }
};

// What a piece of work writes, beside WAL.
struct Writes {
  std::vector<std::string> folders{};
  // An index build does, and so competes with the next WAL segment. A vacuum only rewrites pages.
  bool adds_files = false;
  // Parallel workers write WAL whose position the watching process cannot see.
  bool has_wal_of_workers = false;
  std::int64_t extra_reserve = 0;
  // Each check cuts a throttled vacuum's sleep short, so check such vacuums less often.
  Seconds interval{0.001};
};

// "too little room on the volume of pg_wal"
std::string describe_shortage(std::string_view folder);
// What a DBA can do about it.
std::string advice_on_shortage(std::string_view folder);

}  // namespace senzing_tune::core
