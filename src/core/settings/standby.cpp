#include "core/settings/standby.h"

#include "core/settings/quantity.h"
#include "core/text.h"

namespace senzing_tune::core::settings {

Advice tune_the_server() {
  if (is_command()) {
    return {concat("Give it the values of ", mention(Operation::kSettings),
                   ", and restart it when that is convenient.")};
  }
  return {"Give it the profile, and restart it when that is convenient.",
          {Call{Operation::kPrepareLoad}}};
}

std::optional<std::string> describe_untuned(const StandbySettings& server) {
  std::vector<std::string> faults;
  if (server.shared_buffers <= 128 * kMB && !server.has_chosen_cache)
    faults.push_back(concat("its cache has ", describe_bytes(server.shared_buffers)));
  if (server.is_throttled) faults.emplace_back("its autovacuum is throttled");
  if (faults.empty()) return std::nullopt;
  return concat("The schema is tuned and this server is not: ", join(faults, " and "), ". ",
                server.is_standby ? "After a failover it could not carry the load."
                                  : "Settings do not pass from a primary to its standby.");
}

}  // namespace senzing_tune::core::settings
