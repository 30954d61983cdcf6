// A new server's settings, for a profile that is written before the server exists.
#pragma once

#include "core/settings/server_facts.h"

namespace senzing_tune::core::settings {

inline constexpr int kOldestMajor = 15;
inline constexpr int kNewestMajor = 19;

// Only those that the profile reads or gives, on a build with lz4.
ServerFacts stock_server(int major);

}  // namespace senzing_tune::core::settings
