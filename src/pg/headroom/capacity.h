#pragma once

#include "core/headroom/capacity.h"

namespace senzing_tune::pg::headroom {

// Needs a transaction, but reads no catalog and waits for no lock. Fails during recovery.
core::headroom::Capacity observe_capacity();

}  // namespace senzing_tune::pg::headroom
