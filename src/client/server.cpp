#include "client/server.h"
#include "core/settings/stock_server.h"
#include "core/text.h"
#include "db/turn.h"

namespace senzing_tune::client {

namespace {

using core::settings::kNewestMajor;
using core::settings::kOldestMajor;

int backend_pid(Connection& connection) {
  return connection.run("SELECT pg_catalog.pg_backend_pid() AS pid").at(0).get<int>("pid");
}

// A pooler announces a process ID of its own making. In transaction mode it lends our session to
// the next client, or gives us another.
bool shares_sessions(Connection& connection) {
  const int pid = backend_pid(connection);
  if (pid == connection.announced_pid()) return false;
  Connection other(connection.parameters());
  bool shares = false;
  for (int attempt = 0; attempt < 3 && !shares; ++attempt)
    other.transaction(
        [&] { shares = backend_pid(other) == pid || backend_pid(connection) != pid; });
  return shares;
}

}  // namespace

void with_token_hint(const Node& node, const std::function<void()>& log_in) {
  try {
    log_in();
  } catch (const core::Error& error) {
    if (!node.uses_token || is_interrupted()) throw;
    const bool has_none = error.sqlstate() == kNoPassword;
    throw core::Error(
        error.sqlstate(),
        {has_none ? "the password file has no IAM token for this node" : error.what(),
         has_none ? error.what() : "This node logs in with an IAM token, which lasts 15 minutes.",
         "Keep a fresh token in the password file, with mode 0600, and leave PGPASSWORD unset."});
  }
}

std::unique_ptr<Connection> open(const Node& node, core::Seconds patience) {
  std::unique_ptr<Connection> connection;
  with_token_hint(node, [&] { connection = std::make_unique<Connection>(node.parameters); });
  connection->patience = patience;
  const std::string version = core::concat("PostgreSQL ", connection->major());
  if (connection->major() < kOldestMajor) {
    throw core::Error(core::sqlstate::kFeatureNotSupported,
                      {version + " is not supported",
                       core::concat("The oldest that is supported is ", kOldestMajor, ".")});
  }
  if (connection->major() > kNewestMajor)
    say(node, "warning", {version + " is newer than any that this release was tested with"});
  if (shares_sessions(*connection)) {
    throw core::Error(core::sqlstate::kFeatureNotSupported,
                      {"cannot work behind a transaction-mode pooler",
                       "The command keeps settings and advisory locks in its session, which the "
                       "pooler would lend to other clients.",
                       "Connect to the server directly, or through a session-mode pool."});
  }
  connection->set_up();
  return connection;
}

std::unique_ptr<Connection> open_beside(const Parameters& parameters, core::Seconds patience) {
  auto connection = std::make_unique<Connection>(parameters);
  connection->patience = patience;
  connection->set_up();
  return connection;
}

bool has_extension(Connection& connection) {
  return !connection.query("SELECT FROM pg_extension WHERE extname = 'senzing_tune'").empty();
}

bool extension_guards(Connection& connection) {
  return !connection
              .query(R"(
      SELECT FROM pg_stat_activity WHERE backend_type = 'senzing_tune launcher'
        AND coalesce(current_setting('senzing_tune.guard', true), '') !~* '^(off|observe|false|no|0)$')")
              .empty();
}

bool command_guards(Connection& connection, int ignored_pid) {
  return !connection
              .query(core::concat("SELECT FROM (", db::kGuardsAtWork,
                                  ") AS guards WHERE datname = current_database() AND pid NOT IN "
                                  "(pg_backend_pid(), $1::integer)"),
                     ignored_pid)
              .empty();
}

GuardKind find_guard(Connection& connection) {
  if (extension_guards(connection)) return GuardKind::kExtension;
  return command_guards(connection) ? GuardKind::kCommand : GuardKind::kNone;
}

void require_monitor(Connection& connection) {
  for (const db::Row& row : connection.query("SELECT quote_ident(current_user) AS role WHERE NOT "
                                             "pg_has_role('pg_monitor', 'USAGE')")) {
    throw core::Error(
        core::sqlstate::kInsufficientPrivilege,
        {"this command needs the rights of pg_monitor",
         "Without them, other sessions and their vacuums cannot be seen.",
         core::concat("As an administrator, run: GRANT pg_monitor TO ", row.get("role"), ";")});
  }
}

}  // namespace senzing_tune::client
