#include <libpq-fe.h>
#include <poll.h>
#include <algorithm>
#include <array>
#include <cstdlib>

#include "client/connection.h"
#include "core/parse.h"
#include "core/schema/lock_wait.h"
#include "core/text.h"

namespace senzing_tune::client {

namespace {

using core::concat;
using core::quote_literal;
using ResultHandle = std::unique_ptr<PGresult, void (*)(PGresult*)>;

constexpr std::string_view kCannotConnect = "08001";
constexpr std::string_view kConnectionLost = "08006";
constexpr const char* kPinnedPath = "pg_catalog, pg_temp";

PGconn* connect_to(const Parameters& given) {
  // A server that has failed over may never answer again.
  Parameters all{{"fallback_application_name", "senzing-tune"},
                 {"keepalives_idle", "30"},
                 {"keepalives_interval", "10"},
                 {"keepalives_count", "3"},
                 {"tcp_user_timeout", "60000"}};
  if (std::getenv("PGCONNECT_TIMEOUT") == nullptr) all["connect_timeout"] = "10";
  for (const auto& [keyword, value] : given) all[keyword] = value;
  std::vector<const char*> keywords;
  std::vector<const char*> values;
  for (const auto& [keyword, value] : all) {
    keywords.push_back(keyword.c_str());
    values.push_back(value.c_str());
  }
  keywords.push_back(nullptr);
  return PQconnectdbParams(keywords.data(), values.data(), /*expand_dbname=*/0);
}

std::string field(const PGresult* result, int code) {
  const char* text = PQresultErrorField(result, code);
  return text != nullptr ? text : "";
}

core::Message message_of(const PGresult* result) {
  return {field(result, PG_DIAG_MESSAGE_PRIMARY), field(result, PG_DIAG_MESSAGE_DETAIL),
          field(result, PG_DIAG_MESSAGE_HINT)};
}

core::Error failure_of(const PGconn* handle, std::string_view sqlstate) {
  return {sqlstate, {core::join(core::split(PQerrorMessage(handle), "\n\t"), " ")}};
}

std::vector<db::Row> rows_of(const PGresult* result) {
  auto names = std::make_shared<std::vector<std::string>>();
  for (int column = 0; column < PQnfields(result); ++column)
    names->emplace_back(PQfname(result, column));
  std::vector<db::Row> rows;
  for (int row = 0; row < PQntuples(result); ++row) {
    std::vector<core::Cell> cells(names->size());
    for (int column = 0; column < PQnfields(result); ++column) {
      if (PQgetisnull(result, row, column) == 0) cells[column] = PQgetvalue(result, row, column);
    }
    rows.emplace_back(names, std::move(cells));
  }
  return rows;
}

std::string setting(std::string_view name, const std::string& value, bool is_local) {
  return concat("SELECT pg_catalog.set_config(", quote_literal(name), ", ", quote_literal(value),
                is_local ? ", true);" : ", false);");
}

// At least 1, since 0 would mean no limit.
std::string milliseconds(core::Seconds time) {
  return core::fixed(std::clamp(time.count() * 1000, 1.0, 1e9), 0);
}

std::string idle_limit() {
  return setting("idle_in_transaction_session_timeout",
                 milliseconds(core::schema::kLongestExclusiveHold), true);
}

}  // namespace

Connection::Connection(const Parameters& parameters)
    : given_(parameters), handle_(connect_to(parameters), PQfinish) {
  if (is_lost()) throw failure_of(handle_.get(), kCannotConnect);
  const auto receive = [](void* self, const PGresult* notice) {
    const auto& listener = static_cast<Connection*>(self)->on_notice;
    if (listener)
      listener(message_of(notice), field(notice, PG_DIAG_SEVERITY_NONLOCALIZED) == "WARNING");
  };
  PQsetNoticeReceiver(handle_.get(), receive, this);
}

void Connection::set_up() {
  // Such a server has no encoding to convert from.
  const char* encoding = PQparameterStatus(handle_.get(), "server_encoding");
  const bool has_bytes = encoding != nullptr && std::string_view(encoding) == "SQL_ASCII";
  run(setting("client_encoding", has_bytes ? "SQL_ASCII" : "UTF8", false));
  users_path_ = run("SHOW search_path").at(0).get("search_path");
  const std::string schemas =
      run("SELECT pg_catalog.current_schemas(false) AS names").at(0).get("names");
  run(setting("search_path", kPinnedPath, false));
  for (const db::Row& row : query(R"(
      SELECT oid FROM unnest($1::name[]) WITH ORDINALITY AS path (nspname, place)
      JOIN pg_namespace USING (nspname) ORDER BY place)",
                                  schemas))
    users_schemas_.push_back(row.get<core::Oid>("oid"));
  query(R"(
      SELECT set_config(name, wanted, false)
      FROM (VALUES ('statement_timeout', '0'), ('transaction_timeout', '0'), ('idle_session_timeout', '0'),
                   ('default_transaction_isolation', 'read committed'), ('row_security', 'off'),
                   ('jit', 'off'), ('client_connection_check_interval', '1s'),
                   -- So that a session whose client is gone or stalled gives up its locks.
                   ('idle_in_transaction_session_timeout', '60s'), ('tcp_keepalives_idle', '30'),
                   ('tcp_keepalives_interval', '10'), ('tcp_keepalives_count', '3'), ('tcp_user_timeout', '60000'))
           AS given (name, wanted)
      JOIN pg_settings USING (name))");
  // A commit keeps its locks while it waits for a synchronous standby, even after its client has
  // gone. A session that would not wait is left as it is, so that diagnose can see where "off" was
  // set.
  query(R"(
      SELECT set_config('synchronous_commit', 'local', false)
      WHERE current_setting('synchronous_commit') <> 'off')");
}

void Connection::set(const std::string& name, const std::string& value) {
  run(setting(name, value, false));
}

std::vector<db::Row> Connection::run(const std::string& sql) {
  if (must_cancel()) throw interruption();
  return collect(PQsendQuery(handle_.get(), sql.c_str()) == 1, true);
}

std::vector<db::Row> Connection::run_as_typed(const std::string& sql) {
  const std::string pin = setting("search_path", kPinnedPath, false);
  set("search_path", users_path_);
  std::vector<db::Row> rows;
  try {
    rows = run(sql);
  } catch (const core::Error&) {
    // A rollback brings it back by itself.
    if (!is_in_transaction()) undo(pin.c_str());
    throw;
  }
  undo(pin.c_str());
  return rows;
}

std::vector<db::Row> Connection::execute(const std::string& sql,
                                         const std::vector<core::Cell>& parameters) {
  if (must_cancel()) throw interruption();
  std::vector<const char*> values(parameters.size());
  std::ranges::transform(parameters, values.begin(),
                         [](const core::Cell& cell) { return cell ? cell->c_str() : nullptr; });
  constexpr ::Oid kText = 25;
  const std::vector<::Oid> types(values.size(), kText);
  return collect(PQsendQueryParams(handle_.get(), sql.c_str(), static_cast<int>(values.size()),
                                   types.data(), values.data(), nullptr, nullptr, 0) == 1,
                 true);
}

std::vector<db::Row> Connection::collect(bool was_sent, bool is_cancellable) {
  PGconn* handle = handle_.get();
  std::vector<db::Row> rows;
  std::optional<core::Error> error;
  core::Instant next_cancel{};
  while (was_sent) {
    while (PQisBusy(handle) == 1) {
      pollfd socket{PQsocket(handle), POLLIN, 0};
      poll(&socket, 1, 100);
      if (PQconsumeInput(handle) == 0) break;
      if (PQisBusy(handle) == 0 || !is_cancellable || now() < next_cancel || !must_cancel())
        continue;
      cancel();
      next_cancel = now() + core::Seconds(1);
    }
    const ResultHandle result(PQgetResult(handle), PQclear);
    if (!result) break;
    if (PQresultStatus(result.get()) == PGRES_TUPLES_OK) rows = rows_of(result.get());
    const std::string sqlstate = field(result.get(), PG_DIAG_SQLSTATE);
    if (PQresultStatus(result.get()) == PGRES_FATAL_ERROR && !error)
      error = sqlstate.empty() ? failure_of(handle, kConnectionLost)
                               : core::Error(sqlstate, message_of(result.get()));
  }
  if (error) throw core::Error(*error);
  if (!was_sent || is_lost()) throw failure_of(handle, kConnectionLost);
  return rows;
}

void Connection::cancel() {
  const std::unique_ptr<PGcancel, void (*)(PGcancel*)> request(PQgetCancel(handle_.get()),
                                                               PQfreeCancel);
  std::array<char, 256> ignored{};
  if (request) PQcancel(request.get(), ignored.data(), ignored.size());
}

// A lost connection has undone everything, and the error that is under way says why.
void Connection::undo(const char* sql) {
  try {
    if (!is_lost()) collect(PQsendQuery(handle_.get(), sql) == 1, false);
  } catch (const core::Error&) {
    if (!is_lost()) throw;
  }
}

void Connection::transaction(const std::function<void()>& body) {
  try {
    run("BEGIN");
    body();
    run("COMMIT");
  } catch (...) {
    if (is_in_transaction()) undo("ROLLBACK");
    throw;
  }
}

void Connection::subtransaction(const std::function<void()>& body) {
  if (!is_in_transaction()) return transaction(body);
  run("SAVEPOINT part");
  try {
    body();
  } catch (...) {
    undo("ROLLBACK TO part; RELEASE part");
    throw;
  }
  undo("RELEASE part");
}

void Connection::limit_idle_time() { run(idle_limit()); }

bool Connection::run_ddl(const std::string& sql, core::Seconds lock_timeout,
                         std::optional<core::Seconds> limit) {
  // In one message, since writers may be waiting.
  try {
    run(concat(limit ? idle_limit() : "", setting("search_path", users_path_, true),
               setting("lock_timeout", milliseconds(lock_timeout), true),
               setting("statement_timeout", limit ? milliseconds(*limit) : "0", true), sql, ";",
               setting("statement_timeout", "0", true), setting("search_path", kPinnedPath, true)));
    return true;
  } catch (const core::Error& error) {
    if (!limit || error.sqlstate() != core::sqlstate::kQueryCanceled || must_cancel()) throw;
    return false;
  }
}

std::optional<std::int64_t> Connection::relation_bytes(core::Oid relation) {
  if (before_each_query) before_each_query();
  const bool is_nested = is_in_transaction();
  const std::string size =
      concat("SET LOCAL lock_timeout = 20; SELECT pg_relation_size(", relation, "::oid) AS bytes");
  try {
    return run(is_nested ? concat("SAVEPOINT size; ", size, "; ROLLBACK TO size; RELEASE size")
                         : size)
        .at(0)
        .nullable<std::int64_t>("bytes");
  } catch (const core::Error& error) {
    if (error.sqlstate() != core::sqlstate::kLockNotAvailable) throw;
    if (is_nested) undo("ROLLBACK TO size; RELEASE size");
  }
  return query(
             "SELECT max(relpages) * current_setting('block_size')::bigint AS bytes FROM pg_class "
             "WHERE oid = $1::oid",
             relation)
      .at(0)
      .nullable<std::int64_t>("bytes");
}

Parameters Connection::parameters() const {
  Parameters same = given_;
  same["host"] = host();
  same["hostaddr"] = PQhostaddr(handle_.get());
  same["port"] = PQport(handle_.get());
  same["dbname"] = PQdb(handle_.get());
  return same;
}

std::string Connection::host() const { return PQhost(handle_.get()); }
int Connection::major() const { return PQserverVersion(handle_.get()) / 10000; }
int Connection::announced_pid() const { return PQbackendPID(handle_.get()); }
bool Connection::is_lost() const { return PQstatus(handle_.get()) != CONNECTION_OK; }

bool Connection::is_in_transaction() const {
  const PGTransactionStatusType status = PQtransactionStatus(handle_.get());
  return status == PQTRANS_INTRANS || status == PQTRANS_INERROR;
}

}  // namespace senzing_tune::client
