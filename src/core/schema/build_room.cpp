#include "core/schema/build_room.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/text.h"

namespace senzing_tune::core::schema {
namespace {

// A first page or two, and the rows in the catalogs.
constexpr std::int64_t kEmptyIndexBytes = std::int64_t{16} * 1024;
// PostgreSQL's default for min_parallel_table_scan_size.
constexpr std::int64_t kSmallestParallelHeap = 8 * kMegabyte;

std::int64_t times(std::int64_t bytes, double factor) {
  return std::llround(std::min(static_cast<double>(bytes) * factor, 1e15));
}

// The shares are for rows of the usual width in a packed heap.
std::int64_t index_bytes(const IndexBuild& build, const Storage& storage) {
  return kEmptyIndexBytes +
         build.bytes.value_or(times(storage.bytes_of(build.leaf), build.is_key ? 0.8 : 0.55));
}

// An entry takes far more room in memory than on disk. Parallel workers always write files.
std::int64_t sort_bytes(const IndexBuild& build, const Storage& storage) {
  const std::int64_t bytes = index_bytes(build, storage);
  const bool is_parallel =
      storage.sorts_in_parallel && storage.bytes_of(build.leaf) >= kSmallestParallelHeap;
  return !is_parallel && 3 * bytes <= storage.sort_memory_bytes ? 0 : bytes;
}

// How much pg_wal grows while this much is written.
std::int64_t wal_growth(std::int64_t written, const Wal& wal) {
  const std::int64_t beyond = std::max<std::int64_t>(written - wal.recycled_bytes, 0);
  return (beyond + wal.segment_bytes - 1) / wal.segment_bytes * wal.segment_bytes;
}

// How much of it is in pg_wal at once.
std::int64_t wal_until_checkpoint(std::int64_t logged, const Wal& wal, double caution) {
  // Far beyond max_wal_size, something keeps WAL from being recycled, so that is no limit.
  if (wal.present_bytes - wal.recycled_bytes > 2 * wal.max_wal_size) return logged;
  const std::int64_t below_limit =
      std::max<std::int64_t>(times(wal.max_wal_size, caution) - wal.present_bytes, 0);
  return std::min(logged, wal.recycled_bytes + below_limit);
}

// What a round adds to one volume.
struct Need {
  std::string folder{};
  Disk disk{};
  bool takes_files = false;
  bool holds_wal = false;
  std::int64_t indexes = 0;
  std::int64_t sort = 0;
  std::int64_t wal = 0;
  std::int64_t wal_margin = 0;  // for what the server writes next
};

std::optional<Shortage> judge(const Need& need) {
  const std::int64_t bytes = need.indexes + need.sort + need.wal + need.wal_margin;
  if (bytes <= need.disk.bytes_over_reserve() || (bytes == 0 && !need.takes_files))
    return std::nullopt;
  std::vector<std::string> parts;
  if (need.indexes > 0) parts.push_back(describe_bytes(need.indexes) + " of indexes");
  if (need.sort > 0) parts.push_back(describe_bytes(need.sort) + " to sort");
  if (need.wal > 0) parts.push_back(describe_bytes(need.wal) + " of WAL");
  parts.push_back(describe_bytes(need.wal_margin + need.disk.reserve()) + " in reserve");
  return Shortage{need.folder, need.holds_wal,
                  concat("It would need about ", describe_bytes(bytes + need.disk.reserve()),
                         " on the volume of ", need.folder, " (", join(parts, ", "),
                         "), which has ", describe_bytes(need.disk.free_bytes), " free."),
                  bytes + need.disk.reserve()};
}

class Ledger {
 public:
  Ledger(const Storage& storage, double caution) : storage_(storage), caution_(caution) {}

  std::optional<Shortage> add(const Round& round) {
    std::int64_t logged = 0;
    std::int64_t largest_sort = 0;
    for (const IndexBuild& build : round) {
      const std::int64_t bytes = times(index_bytes(build, storage_), caution_);
      on(storage_.folders.at(build.sql_tablespace)).indexes += bytes;
      if (storage_.wal.logs_builds) logged += bytes;
      largest_sort = std::max(largest_sort, times(sort_bytes(build, storage_), caution_));
    }
    for (const std::string& folder : folders_written(round, storage_))
      on(folder).takes_files = true;
    // The whole sort can go to any one of them.
    for (const std::string& folder : storage_.temporary_folders) on(folder).sort = largest_sort;
    add_wal(logged);

    for (const auto& [device, need] : needs_) {
      if (std::optional<Shortage> shortage = judge(need)) return shortage;
    }
    for (const IndexBuild& build : round) {
      if (build.replaced == 0) continue;
      on(storage_.folders.at(build.sql_tablespace)).indexes -= storage_.bytes_of(build.replaced);
    }
    return std::nullopt;
  }

 private:
  Need& on(const std::string& folder) {
    auto [known, is_new] = disks_.try_emplace(folder);
    if (is_new) known->second = storage_.disk_at(folder);
    const std::optional<Disk>& disk = known->second;
    if (!disk) return unseen_;
    return needs_.try_emplace(disk->device, Need{folder, *disk}).first->second;
  }

  // A checkpoint between rounds frees the WAL of the earlier ones.
  void add_wal(std::int64_t logged) {
    const Wal& wal = storage_.wal;
    Need& need = on(std::string(kWalFolder));
    need.holds_wal = true;
    const std::int64_t written = wal_until_checkpoint(logged, wal, caution_);
    need.wal = wal_growth(written, wal);
    need.wal_margin = need.takes_files
                          ? std::max(wal.segment_bytes, need.disk.wal_reserve())
                          : wal_growth(written + need.disk.wal_reserve(), wal) - need.wal;
  }

  const Storage& storage_;
  double caution_;
  std::map<std::string, std::optional<Disk>> disks_;
  std::map<std::uint64_t, Need> needs_;
  Need unseen_;  // a volume that cannot be seen is not judged
};

}  // namespace

Wal wal_of(const headroom::Capacity& capacity, bool logs_builds) {
  return {logs_builds, capacity.segment_bytes, capacity.written_bytes + capacity.recycled_bytes,
          capacity.recycled_bytes, capacity.max_wal_size};
}

std::int64_t bytes_logged(const Round& round, const Storage& storage) {
  std::int64_t bytes = 0;
  for (const IndexBuild& build : round) bytes += index_bytes(build, storage);
  return storage.wal.logs_builds ? bytes : 0;
}

std::int64_t bytes_of_files(const Round& round, const Storage& storage) {
  std::int64_t indexes = 0;
  std::int64_t sort = 0;
  for (const IndexBuild& build : round) {
    indexes += index_bytes(build, storage);
    sort = std::max(sort, sort_bytes(build, storage));
  }
  return indexes + sort;
}

std::int64_t growth_of_pg_wal(std::int64_t logged, const Wal& wal) {
  return wal_growth(wal_until_checkpoint(logged, wal, 1), wal);
}

Error Shortage::refusal(const std::string& sql_table) const {
  return {sqlstate::kDiskFull,
          {"not enough disk space to build an index on table " + sql_table, detail,
           advice_on_shortage(holds_wal ? kWalFolder : folder)}};
}

std::optional<Shortage> find_shortage(const std::vector<Round>& rounds, const Storage& storage,
                                      double caution) {
  Ledger ledger(storage, caution);
  for (const Round& round : rounds) {
    if (round.empty()) continue;
    if (std::optional<Shortage> shortage = ledger.add(round)) return shortage;
  }
  return std::nullopt;
}

std::vector<std::string> folders_written(const Round& round, const Storage& storage) {
  std::set<std::string> folders{storage.folders.at("")};  // for the catalogs
  for (const IndexBuild& build : round) {
    folders.insert(storage.folders.at(build.sql_tablespace));
    if (sort_bytes(build, storage) == 0) continue;
    folders.insert(storage.temporary_folders.begin(), storage.temporary_folders.end());
  }
  return {folders.begin(), folders.end()};
}

double caution_after(int failed_builds) {
  return std::pow(1.5, std::clamp(failed_builds - 1, 0, 4));
}

}  // namespace senzing_tune::core::schema
