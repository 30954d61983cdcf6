// Whether a load of so many records fits on a disk, before there is a rate to go by.
#pragma once

#include <cstdint>
#include <optional>

#include "core/error.h"

namespace senzing_tune::core::load {

// What Senzing has published: its runs on Aurora, and its guide's server at 653 million records.
inline constexpr std::int64_t kLeastBytesPerRecord = 10'000;
inline constexpr std::int64_t kMostBytesPerRecord = 21'400;

// Nothing if they fit at the higher figure.
std::optional<Message> judge_disk(std::int64_t records, std::int64_t free_bytes);

}  // namespace senzing_tune::core::load
