// The headroom, as far as SQL shows it to a member of pg_monitor.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "client/connection.h"
#include "core/headroom/meter.h"

namespace senzing_tune::client::headroom {

inline std::optional<core::Disk> volume_with(std::optional<std::int64_t> free_bytes) {
  return free_bytes ? std::optional(core::Disk{0, *free_bytes, *free_bytes}) : std::nullopt;
}

class Lookout {
 public:
  // `volume` has the free space as the user gave it, which is counted down as the server grows. All
  // of the server is taken to be on that one volume.
  explicit Lookout(std::optional<core::Disk> volume) : given_(volume) {}

  // Outside a transaction, since a server may refuse some of its questions.
  core::headroom::Capacity observe(Connection& connection);
  // `has_worked` says whether work of ours has run since the last look.
  core::headroom::Headroom look(Connection& connection, bool has_worked);

  struct Growth {
    std::int64_t wal = 0;
    std::int64_t databases = 0;
    std::int64_t temporary_files = 0;
  };
  // Since the first look.
  [[nodiscard]] Growth growth() const { return growth_; }
  // As counted down, which may be below zero.
  [[nodiscard]] std::optional<core::Disk> volume() const;

 private:
  std::vector<db::Row> query_unless_refused(Connection& connection, const char* sql);
  void add_wal(Connection& connection, core::headroom::Capacity& capacity);
  void count_down(Connection& connection, const core::headroom::Capacity& capacity);

  std::optional<core::Disk> given_;
  core::headroom::Meter meter_;
  std::map<std::string_view, core::Instant> refused_until_;
  std::optional<Growth> first_sizes_;
  Growth growth_;
  core::Instant next_sizing_{};
};

}  // namespace senzing_tune::client::headroom
