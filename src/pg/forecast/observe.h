#pragma once

#include <vector>

#include "core/forecast/forecast.h"

namespace senzing_tune::pg::forecast {

// For the schema that prepare_load() was last given, or else the largest. Without `records`, the
// target is that call's, until finish_load().
core::forecast::Facts observe(const std::vector<core::monitor::LoadProgress>& loads,
                              std::optional<std::int64_t> records = std::nullopt);

}  // namespace senzing_tune::pg::forecast
