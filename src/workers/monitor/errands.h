// The sampler's process. The launcher is in no database and must not wait for a disk, so it leaves
// the readings of the datastores and the saving of the history to one that lives for a moment.
#pragma once

#include <optional>

#include "pg/process.h"

namespace senzing_tune::workers::monitor {

// Defines senzing_tune.debug_sampler. Off, the process never starts, so that a test meets neither
// its snapshot nor its use of a worker slot. No datastore is then read.
void define_settings();

// It does one errand of pg::monitor::Samples, and starts another process if more are waiting.
std::optional<pg::DynamicWorker> start_on_errands();

}  // namespace senzing_tune::workers::monitor
