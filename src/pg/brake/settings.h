#pragma once

#include <cstdint>
#include <optional>

#include "core/brake/owed_wait.h"
#include "shim/guc.h"

namespace senzing_tune::pg::brake {

// Only while the library is being loaded. Returns the setting of the roles, which the hooks
// define, since they are told when it changes.
ShimSetting define_settings();

core::brake::BrakeSettings current_settings() noexcept;
// The age at which the brake engages, if it applies to any role.
std::optional<std::int64_t> engaging_age();
bool has_roles();

}  // namespace senzing_tune::pg::brake
