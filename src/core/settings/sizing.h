// The profile's arithmetic. At 1 TB and 64 CPUs each formula gives the guide's value.
#pragma once

#include <cstdint>
#include <optional>

#include "core/host/host.h"
#include "core/settings/request.h"
#include "core/settings/server_facts.h"

namespace senzing_tune::core::settings {

// The request, with the probes' findings where it is silent.
struct Machine {
  std::int64_t memory_bytes = 0;
  std::int64_t cpus = 0;
  std::optional<Storage> storage{};
  bool on_zfs = false;
  bool wal_is_copy_on_write = false;
  std::int64_t wal_room_bytes = 0;  // what max_wal_size may take of the disk
};

// One that uses enough XIDs to take a table to the alert level.
bool is_large_load(const Request& request);

// The max_connections that such a machine can use.
std::int64_t useful_connections(std::int64_t cpus, std::int64_t memory_bytes);

Machine describe_machine(const Request& request, const host::Host& host, const ServerFacts& server);

struct Sizes {
  std::int64_t connections = 0;
  std::int64_t rescue_workers = 0;
  std::int64_t worker_processes = 0;
  std::int64_t parallel_workers = 0;
  std::int64_t autovacuum_workers = 0;
  std::int64_t maintainers = 0;  // the processes that may use maintenance memory at once

  // In bytes.
  std::int64_t shared_buffers = 0;
  std::int64_t effective_cache = 0;
  std::int64_t wal_buffers = 0;
  std::int64_t work_memory = 0;
  std::int64_t maintenance_memory = 0;
  std::int64_t min_wal = 0;
  std::int64_t max_wal = 0;

  // False only if the server already allows more connections than the memory can carry.
  bool fits = true;

  // A little above the exact figure.
  [[nodiscard]] std::int64_t shared_memory_estimate() const;
  // With every connection sorting and every maintainer at its limit.
  [[nodiscard]] std::int64_t worst_case_memory() const;
};

Sizes size_for(const Request& request, const Machine& machine, const ServerFacts& server);

}  // namespace senzing_tune::core::settings
