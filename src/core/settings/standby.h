// A standby gets the tables' tuning through the WAL, but keeps the settings that it was cloned
// with.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/advice.h"

namespace senzing_tune::core::settings {

// A standby, or a server that has been promoted.
struct StandbySettings {
  bool is_standby = false;
  std::int64_t shared_buffers = 0;
  bool has_chosen_cache = false;  // with ALTER SYSTEM or apply_settings(), in force or not
  bool is_throttled = false;
};

Advice tune_the_server();

// For a server whose schema is tuned. Nothing if its settings are too.
std::optional<std::string> describe_untuned(const StandbySettings& server);

}  // namespace senzing_tune::core::settings
