// Finds out how much WAL the synchronous standbys take at once. An index build writes its WAL in
// one burst that nothing can slow, and no view shows the speed of a standby that is keeping up.
#pragma once

#include <cstdint>

#include "db/swap/host.h"

namespace senzing_tune::db::swap {

// Writes ever larger bursts, up to `wanted_bytes`, until one holds commits up for over half a
// second. Returns the largest that did not.
std::int64_t prove_burst(Host& host, Session& session, std::int64_t wanted_bytes);

}  // namespace senzing_tune::db::swap
