// A node's server, once it is known to be one that the command can work with.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>

#include "client/connection.h"
#include "client/output.h"

namespace senzing_tune::client {

enum class GuardKind { kNone, kExtension, kCommand };

// Throws if the server is too old, or behind a transaction-mode pooler.
std::unique_ptr<Connection> open(const Node& node, core::Seconds patience = kUsualPatience);
// A guard must notice a hang within a few of its checks.
inline core::Seconds patience_at(core::Seconds naptime) {
  return std::clamp<core::Seconds>(3 * naptime, core::Seconds(15), kUsualPatience);
}
// Adds to a failed login what it means for a node that logs in with a token.
void with_token_hint(const Node& node, const std::function<void()>& log_in);
// A second connection to the same server.
std::unique_ptr<Connection> open_beside(const Parameters& parameters,
                                        core::Seconds patience = kUsualPatience);

bool has_extension(Connection& connection);
// These three need the last one to pass.
bool extension_guards(Connection& connection);
// Whether one shows that it works, other than this session and that one.
bool command_guards(Connection& connection, int ignored_pid = 0);
GuardKind find_guard(Connection& connection);
void require_monitor(Connection& connection);

}  // namespace senzing_tune::client
