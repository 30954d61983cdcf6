#include "core/settings/sizing.h"

#include <algorithm>
#include <bit>

#include "core/error.h"
#include "core/guard/settings.h"
#include "core/settings/quantity.h"
#include "core/text.h"

namespace senzing_tune::core::settings {
namespace {

using Int = std::int64_t;

constexpr Int kProcessBytes = 2 * kMB;   // a backend's own, before any work_mem
constexpr Int kWorkerSlotsOfOthers = 3;  // for logical replication and other extensions
// Beside the engine's threads: the command's guard with all its lanes, an exporter, and a DBA.
constexpr Int kConnectionsOfOthers = 17;

Int whole(Int bytes, Int unit) { return bytes / unit * unit; }

// Round down to whole gigabytes when that loses little, since they are easier to read.
Int rounded(Int bytes) { return whole(bytes, bytes >= 32 * kGB ? kGB : kMB); }

Int given_or_found(std::string_view argument, std::optional<Int> given, std::optional<Int> found) {
  if (given) return *given;
  if (found > 0) return *found;
  throw Error(sqlstate::kObjectNotInPrerequisiteState,
              {.text = concat("could not detect the machine's ", argument),
               .hint = concat("Pass the argument \"", argument, "\".")});
}

Int wal_room(const Request& request, const host::Host& host, const ServerFacts& server) {
  const std::optional<host::Space>& space = host.wal.space;
  // max_wal_size is a soft limit, so it gets a tenth of the disk and half of what is free.
  std::optional<Int> found;
  if (space) {
    found = std::min(space->total_bytes / 10, (space->available_bytes + server.wal_bytes) / 2);
  }
  if (!request.disk_bytes) return found.value_or(kGB);
  const Int given = *request.disk_bytes / 10;
  const bool has_own_volume = host.wal.mount_point != host.data.mount_point;
  return has_own_volume ? std::min(given, found.value_or(given)) : given;
}

Int rescue_workers(const Request& request, const ServerFacts& server) {
  constexpr std::string_view kName = "senzing_tune.rescue_workers";
  const Int present = server.settings.contains(kName)
                          ? std::clamp<Int>(server.higher_number(kName), 0, 64)
                          : guard::GuardSettings{}.rescue_workers;
  // With standbys, max_worker_processes cannot grow to make room.
  return is_large_load(request) && !server.has_standbys() ? std::max<Int>(present, 2) : present;
}

Int connections_for(const Request& request, const Machine& machine, const ServerFacts& server) {
  if (!request.connections) {
    const Int useful =
        request.common_connections.value_or(useful_connections(machine.cpus, machine.memory_bytes));
    return std::max(useful, server.higher_number("max_connections"));
  }
  const Int wanted = *request.connections + kConnectionsOfOthers +
                     server.configured_number("superuser_reserved_connections") +
                     server.configured_number("reserved_connections");
  if (server.in_recovery && wanted < server.running_number("max_connections")) {
    throw Error(sqlstate::kInvalidParameterValue,
                {concat(counted(*request.connections, "connection"), " would be too few"),
                 "This server is a standby, and would not start with fewer than its primary has."});
  }
  return wanted;
}

void size_processes(Sizes& sizes, const Machine& machine, const ServerFacts& server) {
  const Int rescuers = sizes.rescue_workers;
  const Int ours = guard::guard_workers(rescuers) + 1;  // and an index job
  const Int cpus = std::min<Int>(machine.cpus, 1024);
  const Int present = server.higher_number("max_worker_processes");
  sizes.worker_processes = std::max({cpus * 3 / 2, cpus + ours + kWorkerSlotsOfOthers, present});
  // With standbys the present number stays, and parallel queries must not take a job's slot.
  const Int slots = server.has_standbys() ? present : sizes.worker_processes;
  sizes.parallel_workers = std::clamp<Int>(slots - ours - 1, 0, cpus);

  sizes.autovacuum_workers =
      std::max(std::clamp<Int>(2 + cpus / 2, 3, 6), server.higher_number("autovacuum_max_workers"));
  if (const Int most = server.configured_number("autovacuum_worker_slots"); most > 0) {
    sizes.autovacuum_workers = std::min(sizes.autovacuum_workers, most);
  }
  // The small lane, an index job, and one command of the user's.
  sizes.maintainers = sizes.autovacuum_workers + rescuers + 3;
}

// The connections come first, since their number is given. Then the cache, then maintenance.
void size_memory(Sizes& sizes, Int memory, std::optional<Int> fixed_cache,
                 const ServerFacts& server) {
  const Int budget = memory / 10 * 9;
  const Int sorters = sizes.connections + sizes.parallel_workers;
  const Int for_sorters =
      fixed_cache ? std::min(memory / 5 * 2, (budget - *fixed_cache) / 2) : memory / 5 * 2;
  const Int affordable = whole(for_sorters / std::max<Int>(sorters, 1) - kProcessBytes, kMB);
  sizes.work_memory = std::min(server.configured_number("work_mem"), std::max(affordable, kMB));
  sizes.wal_buffers = whole(std::clamp(memory / 1024, 4 * kMB, kGB), kMB);

  const Int wanted = std::min(memory < 64 * kGB ? memory / 4 : memory / 1024 * 350, 4096 * kGB);
  const Int cache_room = (budget - sizes.worst_case_memory()) / 4 * 3;
  sizes.shared_buffers =
      fixed_cache.value_or(std::max(rounded(std::min(wanted, cache_room)), 16 * kMB));
  sizes.effective_cache = rounded(std::min(memory / 1024 * 700, 8192 * kGB));

  const Int maintenance_room = std::min(budget - sizes.worst_case_memory(), memory / 4);
  sizes.maintenance_memory =
      whole(std::clamp(maintenance_room / sizes.maintainers, kMB, 2 * kGB), kMB);
  sizes.fits = sizes.worst_case_memory() <= budget;
}

void size_wal(Sizes& sizes, Goal goal, const Machine& machine, const ServerFacts& server) {
  const Int most = goal == Goal::kBulkLoad ? 32 * kGB : 64 * kGB;
  const Int room = std::min({most, machine.wal_room_bytes, 2 * machine.memory_bytes});
  // The server does not start with less.
  const Int least = std::max(2 * server.running_number("wal_segment_size"), 32 * kMB);
  // A power of two, so that the answer does not move with every change in free space.
  sizes.max_wal =
      static_cast<Int>(std::bit_floor(static_cast<std::uint64_t>(std::max(room, least))));
  sizes.min_wal =
      goal == Goal::kBulkLoad ? sizes.max_wal : std::max(std::min(sizes.max_wal / 8, kGB), least);
}

}  // namespace

bool is_large_load(const Request& request) {
  constexpr Int kXidsPerRecord = 10;  // as the guide measured
  return request.records.value_or(0) * kXidsPerRecord >= 1'500'000'000;
}

std::int64_t useful_connections(std::int64_t cpus, std::int64_t memory_bytes) {
  return std::min({Int{1000}, cpus * 1000 / 64, memory_bytes / (64 * kMB)});
}

Machine describe_machine(const Request& request, const host::Host& host,
                         const ServerFacts& server) {
  Machine machine{
      .memory_bytes = given_or_found("memory", request.memory_bytes, host.memory.usable_bytes()),
      .cpus = given_or_found("cpus", request.cpus, host.cpus),
      .storage = request.storage,
      .wal_room_bytes = wal_room(request, host, server)};
  if (!request.storage && host.data.rotational) {
    machine.storage = *host.data.rotational ? Storage::kHdd : Storage::kSsd;
  }
  if (request.filesystem) {
    machine.on_zfs = request.filesystem == Filesystem::kZfs;
    machine.wal_is_copy_on_write = request.filesystem != Filesystem::kOther;
  } else {
    machine.on_zfs = std::any_of(host.tablespaces.begin(), host.tablespaces.end(),
                                 [](const host::Volume& each) { return each.filesystem == "zfs"; });
    machine.wal_is_copy_on_write = host.wal.filesystem == "zfs" || host.wal.filesystem == "btrfs";
  }
  return machine;
}

std::int64_t Sizes::shared_memory_estimate() const {
  return shared_buffers + shared_buffers / 32 + wal_buffers + 16 * kMB +
         (connections + worker_processes) * 128 * kKB;
}

std::int64_t Sizes::worst_case_memory() const {
  return shared_memory_estimate() +
         (connections + parallel_workers) * (kProcessBytes + work_memory) +
         maintainers * (kProcessBytes + maintenance_memory);
}

Sizes size_for(const Request& request, const Machine& machine, const ServerFacts& server) {
  Sizes sizes{.connections = connections_for(request, machine, server),
              .rescue_workers = rescue_workers(request, server)};
  size_processes(sizes, machine, server);
  if (request.providers_cache_bytes >= machine.memory_bytes) {
    throw Error(sqlstate::kInvalidParameterValue,
                {concat("the server's own cache of ",
                        describe_bytes(request.providers_cache_bytes.value_or(0)),
                        " would not fit in ", describe_bytes(machine.memory_bytes), " of memory"),
                 "", "Give the memory of the instance that it runs on."});
  }
  size_memory(sizes, machine.memory_bytes, request.providers_cache_bytes, server);
  size_wal(sizes, request.goal, machine, server);
  if (!sizes.fits && request.connections) {
    throw Error(sqlstate::kInvalidParameterValue,
                {.text = concat(counted(*request.connections, "connection"), " would not fit in ",
                                describe_bytes(machine.memory_bytes), " of memory"),
                 .detail = concat("With the smallest buffers the server could still use ",
                                  describe_bytes(sizes.worst_case_memory()),
                                  ", and a tenth of the memory is left to the system."),
                 .hint = "Ask for fewer connections."});
  }
  return sizes;
}

}  // namespace senzing_tune::core::settings
