// The server profile: Senzing's guide, sized to a machine and a goal.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/host/host.h"
#include "core/settings/change.h"
#include "core/settings/request.h"
#include "core/settings/server_facts.h"

namespace senzing_tune::core::settings {

enum class Risk { kLow, kMedium, kHigh, kDataLoss };
inline constexpr std::array<Word<Risk>, 4> kRisks{{{"low", Risk::kLow},
                                                   {"medium", Risk::kMedium},
                                                   {"high", Risk::kHigh},
                                                   {"data_loss", Risk::kDataLoss}}};

enum class Handling {
  kWrite,
  kStandbysFirst,  // raising it here first would pause a standby
  kAdvice,         // for the user to weigh and carry out
};

struct Recommendation {
  std::string name{};
  std::optional<std::string> current_value{};  // the running one; advice may have none
  std::string value{};                         // as in a Change
  bool needs_restart = false;                  // to change it, on this version
  Risk risk = Risk::kLow;
  std::string reason{};
  Handling handling = Handling::kWrite;

  [[nodiscard]] bool can_lose_data() const { return risk == Risk::kDataLoss; }
  [[nodiscard]] bool should_write() const { return handling == Handling::kWrite; }
};

struct Profile {
  ServerFacts server{};
  // ZFS rules out torn pages, and nothing else replays this server's WAL.
  bool full_page_writes_off_is_safe = false;
  std::vector<Recommendation> rows{};  // also those that the server already has

  // Of the rows that should be written.
  [[nodiscard]] Changes changes() const;
};

// The exact size of shared memory after the changes, if it can be found.
using SharedMemorySizer = std::function<std::optional<std::int64_t>(const Changes&)>;

// Throws if the request cannot be met, or lacks a fact that the probes did not find.
Profile make_profile(const Request& request, const host::Host& host, const ServerFacts& server,
                     const SharedMemorySizer& shared_memory_bytes);

}  // namespace senzing_tune::core::settings
