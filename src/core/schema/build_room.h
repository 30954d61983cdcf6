// Whether the disks have room for index builds: the indexes, their sorts and their WAL.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/disk.h"
#include "core/headroom/capacity.h"
#include "core/schema/step.h"

namespace senzing_tune::core::schema {

// Builds whose old indexes go only when all of them are complete.
using Round = std::vector<IndexBuild>;

struct Wal {
  bool logs_builds = true;
  std::int64_t segment_bytes = 16 * kMegabyte;
  std::int64_t present_bytes = 0;
  std::int64_t recycled_bytes = 0;  // of those
  std::int64_t max_wal_size = 0;
};

Wal wal_of(const headroom::Capacity& capacity, bool logs_builds);

struct Storage {
  // By quoted tablespace name. The empty name is the database's.
  std::map<std::string, std::string> folders{};
  std::vector<std::string> temporary_folders{};
  std::function<std::optional<Disk>(const std::string&)> disk_at{};
  std::function<std::int64_t(Oid)> bytes_of{};  // a table or an index
  std::int64_t sort_memory_bytes = 0;
  bool sorts_in_parallel = false;
  Wal wal{};
};

struct Shortage {
  std::string folder{};
  bool holds_wal = false;  // that volume
  std::string detail{};
  std::int64_t needed_bytes = 0;  // free, with the reserve

  [[nodiscard]] Error refusal(const std::string& sql_table) const;
};

// The first volume that is too small for the rounds, in this order. Each estimate is multiplied by
// `caution`.
std::optional<Shortage> find_shortage(const std::vector<Round>& rounds, const Storage& storage,
                                      double caution = 1);

// The WAL that the round writes, and the room that it needs for its indexes and its sort.
std::int64_t bytes_logged(const Round& round, const Storage& storage);
std::int64_t bytes_of_files(const Round& round, const Storage& storage);
std::int64_t growth_of_pg_wal(std::int64_t logged, const Wal& wal);

// The folders that the round writes to, other than pg_wal.
std::vector<std::string> folders_written(const Round& round, const Storage& storage);

// An estimate that has failed once may have lost its room to others. One that fails again is too
// low, and raising it each time ends the rebuilds.
double caution_after(int failed_builds);

}  // namespace senzing_tune::core::schema
