// Whether the server is fit for a load. Nothing here is worse than a warning.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/preflight/boot.h"
#include "core/schema/tuned.h"
#include "core/settings/standby.h"

namespace senzing_tune::core::preflight {

struct Fitness {
  bool guard_is_loaded = false;
  // As they are written for the next start; nothing for the default.
  std::optional<std::string> guard_mode{};
  std::optional<std::string> rescue_workers{};

  std::vector<schema::Tuning> schemas{};
  bool has_checksums = false;
  std::int64_t wal_bytes = 0;  // in pg_wal now
  std::optional<settings::StandbySettings> standby_settings{};
};

std::vector<Check> judge_fitness(const Fitness& fitness, const Boot& boot, const host::Host& host);

}  // namespace senzing_tune::core::preflight
