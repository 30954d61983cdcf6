// A request, a host and a stock PostgreSQL 18, for a test to alter and ask about.
#pragma once

#include <algorithm>

#include "core/parse.h"
#include "core/settings/profile.h"
#include "core/settings/quantity.h"
#include "host/tree.h"

namespace senzing_tune::core::settings {

struct ProfileCase {
  explicit ProfileCase(const std::string& tree) : host(host::Tree(tree).host()) {
    host.io_uring.works = true;
    server.installed_libraries = {"senzing_tune", "pg_stat_statements"};
    for (const std::string& pair :
         split("shared_buffers=128MB work_mem=4MB max_connections=100 max_worker_processes=8 "
               "max_wal_senders=10 autovacuum_max_workers=3 autovacuum_worker_slots=16 "
               "superuser_reserved_connections=3 max_files_per_process=1000 wal_segment_size=16MB "
               "wal_level=replica synchronous_commit=on full_page_writes=on wal_recycle=on "
               "wal_init_zero=on huge_pages=try huge_page_size=0 io_method=worker "
               "autovacuum_vacuum_cost_delay=2ms autovacuum_vacuum_cost_limit=-1 "
               "random_page_cost=4 shared_preload_libraries=",
               " ")) {
      set(pair.substr(0, pair.find('=')), pair.substr(pair.find('=') + 1));
    }
    server.settings["io_method"].choices = {"sync", "worker", "io_uring"};
  }

  void set(const std::string& name, const std::string& value) {
    server.settings[name].running = server.settings[name].configured = value;
  }

  [[nodiscard]] Profile profile() const {
    return make_profile(request, host, server, [&](const Changes&) { return shared_bytes; });
  }

  // All empty if there is none.
  [[nodiscard]] Recommendation row(std::string_view name) const {
    for (const Recommendation& each : profile().rows) {
      if (each.name == name) return each;
    }
    return {};
  }

  [[nodiscard]] std::string value(std::string_view name) const { return row(name).value; }

  Request request;
  host::Host host;
  ServerFacts server;
  std::optional<std::int64_t> shared_bytes = 358 * kGB - kMB;
};

}  // namespace senzing_tune::core::settings
