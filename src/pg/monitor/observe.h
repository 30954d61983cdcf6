// The monitoring views that draw on the launcher's samples. These need a transaction.
#pragma once

#include <vector>

#include "core/monitor/rows.h"

namespace senzing_tune::pg::monitor {

// These two need a started guard. The waits are largest first, and the history oldest first.
std::vector<core::monitor::WaitRow> observe_recent_waits();
std::vector<core::monitor::HistoryPoint> observe_history();

// The recent period, and then the whole time since the statistics were reset.
std::vector<core::monitor::IoRow> observe_io_periods();

// One for each Senzing schema, as it is now, with its rates since the sampler's readings.
std::vector<core::monitor::LoadProgress> observe_load();

// Keeps a reading of this database. Only the sampler calls it, so no monitor changes the samples.
void sample_load();

// Empty until the guard has watched them for a while.
std::vector<core::monitor::Filling> observe_volumes();

}  // namespace senzing_tune::pg::monitor
