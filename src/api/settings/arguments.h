#pragma once

#include "core/settings/request.h"
#include "pg/call.h"

namespace senzing_tune::api::settings {

// Those that recommend_settings(), apply_settings() and prepare_load() share.
inline core::settings::Arguments profile_arguments(
    const pg::Call& call, const std::optional<std::string>& usual_goal = {}) {
  return {.goal = usual_goal ? call.optional("goal").value_or(*usual_goal) : call.required("goal"),
          .memory = call.optional("memory"),
          .cpus = call.optional<std::int64_t>("cpus"),
          .storage = call.optional("storage"),
          .filesystem = call.optional("filesystem"),
          .connections = call.optional<std::int64_t>("connections"),
          .disk = call.optional("disk")};
}

}  // namespace senzing_tune::api::settings
