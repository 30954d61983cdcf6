// What the server profile needs to know about the server.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace senzing_tune::core::settings {

struct ServerSetting {
  std::string running{};     // server-wide, whatever the caller's role or session has set
  std::string configured{};  // what the next start would have
  // What it had before postgresql.auto.conf was given its present value, if that is known.
  std::optional<std::string> earlier{};
  std::string unit{};
  std::vector<std::string> choices{};  // of an enum, in this build
  bool needs_restart = false;
  bool on_command_line = false;
};

struct ServerFacts {
  std::map<std::string, ServerSetting, std::less<>> settings{};
  // The names in shared_preload_libraries.
  std::vector<std::string> running_libraries{};
  std::vector<std::string> configured_libraries{};
  std::set<std::string> installed_libraries{};  // of those that the profile may add

  std::int64_t standbys = 0;  // streaming now
  std::int64_t physical_slots = 0;
  std::int64_t logical_slots = 0;
  bool archiving = false;             // now, or after a restart
  bool is_seen_from_outside = false;  // by the command
  bool in_recovery = false;
  bool checksums = false;
  std::int64_t wal_bytes = 0;  // in pg_wal now

  // A physical slot stands for a standby that is not connected.
  [[nodiscard]] bool has_standbys() const { return standbys > 0 || physical_slots > 0; }
  // What needs this server's WAL, for a sentence: "1 standby", "2 replication slots", "archiving".
  [[nodiscard]] std::vector<std::string> wal_readers() const;

  // Of a setting that this server lacks, every field is empty.
  [[nodiscard]] const ServerSetting& setting(std::string_view name) const;
  [[nodiscard]] bool offers(std::string_view name, std::string_view choice) const;
  // Counts, or sizes in bytes; 0 for a setting that this server lacks.
  [[nodiscard]] std::int64_t running_number(std::string_view name) const;
  [[nodiscard]] std::int64_t configured_number(std::string_view name) const;
  [[nodiscard]] std::int64_t higher_number(std::string_view name) const;
};

}  // namespace senzing_tune::core::settings
