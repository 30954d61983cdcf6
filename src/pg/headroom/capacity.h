#pragma once

#include "core/headroom/capacity.h"

namespace senzing_tune::pg::headroom {

// Needs a transaction, but reads no catalog and waits for no lock. Fails during recovery.
core::headroom::Capacity observe_capacity();

// Has the WAL flushed now, so that the standbys get it.
void wake_wal_writer();

}  // namespace senzing_tune::pg::headroom
