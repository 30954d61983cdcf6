// The profile for a server that the command reaches from outside, perhaps at a managed service.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "core/settings/profile.h"

namespace senzing_tune::core::settings {

enum class Provider { kRds, kAurora, kCloudSql, kAzure };
inline constexpr std::array<Word<Provider>, 4> kProviders{{{"rds", Provider::kRds},
                                                           {"aurora", Provider::kAurora},
                                                           {"cloud-sql", Provider::kCloudSql},
                                                           {"azure", Provider::kAzure}}};

struct RemoteProfile {
  std::vector<Recommendation> rows{};
  std::vector<std::string> left_out{};  // for the provider's sake
};

RemoteProfile make_remote_profile(Request request, ServerFacts server,
                                  std::optional<Provider> provider);

// Each instance's share of a host, by its cache misses. One whose misses are unknown gets an equal
// share, and a few misses count as a tenth of all.
std::vector<double> share_by_misses(const std::vector<std::optional<double>>& misses);

}  // namespace senzing_tune::core::settings
