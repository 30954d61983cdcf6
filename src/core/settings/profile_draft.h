// A profile in the making, and the topics that add their rows to it.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/settings/profile.h"
#include "core/settings/sizing.h"

namespace senzing_tune::core::settings {

struct ProfileDraft {
  const Request& request;
  const host::Host& host;
  const ServerFacts& server;
  Machine machine;
  Sizes sizes;
  Profile profile;

  [[nodiscard]] bool bulk_load() const { return request.goal == Goal::kBulkLoad; }
  // Leaves out a setting, or a choice, that this server lacks.
  void add(std::string_view name, std::string value, Risk risk, std::string reason,
           Handling handling = Handling::kWrite);
  // For a count that every standby must match.
  void add_shared_limit(std::string_view name, std::int64_t value, Risk risk, std::string reason);
  // What the server would start with after the rows so far are applied.
  [[nodiscard]] std::int64_t number_after_apply(std::string_view name) const;
};

void add_durability(ProfileDraft& draft);
void add_wal(ProfileDraft& draft);
void add_throttle(ProfileDraft& draft);
void add_preload_libraries(ProfileDraft& draft);
// These two depend on the other rows, so they come after them.
void add_io_method(ProfileDraft& draft);
void add_huge_pages(ProfileDraft& draft, const SharedMemorySizer& shared_memory_bytes);
void add_zfs_advice(ProfileDraft& draft);

// The command's row for vacuum_failsafe_age, if it has one for this server.
std::optional<Recommendation> failsafe_row(const ServerFacts& server);

}  // namespace senzing_tune::core::settings
