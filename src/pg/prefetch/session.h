// What one session knows about prefetching: which tables it covers, and where it pays.
#pragma once

#include <cstdint>
#include <optional>

namespace senzing_tune::pg::prefetch {

// Only while the library is being loaded.
void install();

// By all sessions, since the server started. Only the preload can count them.
std::optional<std::int64_t> pages_prefetched();

}  // namespace senzing_tune::pg::prefetch
