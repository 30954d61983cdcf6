// What the guard has put in shared memory, for a reader in any database. It must be started.
#pragma once

#include <vector>

#include "core/guard/rows.h"
#include "core/headroom/holdups.h"

namespace senzing_tune::pg::guard {

core::guard::Status observe_status();
// As they are now, with what the launcher last expected of them.
std::vector<core::guard::VacuumRow> observe_vacuums();
// Oldest first.
std::vector<core::guard::LogRow> observe_log();

// Nothing without a guard.
std::optional<core::headroom::Holdup> observe_holdup();

}  // namespace senzing_tune::pg::guard
