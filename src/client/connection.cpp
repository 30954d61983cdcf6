#include <libpq-fe.h>
#include <poll.h>
#include <sys/socket.h>
#include <algorithm>

#include "client/connection.h"
#include "client/vital_signs.h"
#include "core/parse.h"
#include "core/schema/lock_wait.h"
#include "core/text.h"
#include "core/utf8.h"

namespace senzing_tune::client {

namespace {

using core::concat;
using core::quote_literal;
using ResultHandle = std::unique_ptr<PGresult, void (*)(PGresult*)>;

constexpr std::string_view kConnectionLost = "08006";
constexpr const char* kPinnedPath = "pg_catalog, pg_temp";

// A server that has been asked to cancel a statement answers at once, unless it hangs.
constexpr core::Seconds kLongestWaitAfterSignal{5};

// These are only niceties, so a server may refuse any, as one on Windows does the first. With them
// a session whose client is gone or stalled gives up its locks.
constexpr const char* kNiceties[][2] = {{"client_connection_check_interval", "1s"},
                                        {"idle_in_transaction_session_timeout", "60s"},
                                        {"tcp_keepalives_idle", "30"},
                                        {"tcp_keepalives_interval", "10"},
                                        {"tcp_keepalives_count", "3"},
                                        {"tcp_user_timeout", "60000"},
                                        {"jit", "off"}};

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

std::vector<db::Row> rows_of(const PGresult* result, const Encoding& encoding) {
  auto names = std::make_shared<std::vector<std::string>>();
  for (int column = 0; column < PQnfields(result); ++column)
    names->emplace_back(PQfname(result, column));
  std::vector<db::Row> rows;
  for (int row = 0; row < PQntuples(result); ++row) {
    std::vector<core::Cell> cells(names->size());
    for (int column = 0; column < PQnfields(result); ++column) {
      if (PQgetisnull(result, row, column) == 0)
        cells[column] = encoding.to_utf8(PQgetvalue(result, row, column));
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
    : given_(parameters), handle_(connect_to(parameters)) {
  if (is_lost())
    throw failure_of(handle_.get(),
                     PQconnectionNeedsPassword(handle_.get()) == 1 ? kNoPassword : kCannotConnect);
  const auto receive = [](void* self, const PGresult* notice) {
    const Connection& connection = *static_cast<Connection*>(self);
    if (connection.on_notice)
      connection.on_notice(connection.converted(message_of(notice)),
                           field(notice, PG_DIAG_SEVERITY_NONLOCALIZED) == "WARNING");
  };
  PQsetNoticeReceiver(handle_.get(), receive, this);
}

void Connection::set_up() {
  const char* name = PQparameterStatus(handle_.get(), "server_encoding");
  const std::string encoding = name != nullptr ? name : "UTF8";
  // First and in the plainest words, since these decide how any other statement is read.
  run("SET statement_timeout = 0; SET standard_conforming_strings = on; SET client_encoding = " +
      quote_literal(encoding));
  encoding_ = Encoding(encoding);
  run("SET array_nulls = on; SET transform_null_equals = off; SET quote_all_identifiers = off");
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
      FROM (VALUES ('transaction_timeout', '0'), ('idle_session_timeout', '0'),
                   ('default_transaction_isolation', 'read committed'), ('row_security', 'off'),
                   ('lock_timeout', '0'), ('exit_on_error', 'off'), ('client_min_messages', 'notice'),
                   ('DateStyle', 'ISO, MDY'), ('IntervalStyle', 'postgres'), ('TimeZone', 'UTC'),
                   ('extra_float_digits', '1'), ('max_parallel_workers_per_gather', '0'))
           AS given (name, wanted)
      JOIN pg_settings USING (name))");
  std::string all;
  for (const auto& [nicety, value] : kNiceties) all += setting(nicety, value, false);
  const auto succeeds = [this](const std::string& sql) {
    try {
      run(sql);
      return true;
    } catch (const core::Error&) {
      if (is_lost() || is_interrupted()) throw;
      return false;
    }
  };
  if (!succeeds(all)) {
    for (const auto& [nicety, value] : kNiceties) succeeds(setting(nicety, value, false));
  }
  commit_locally();
}

void Connection::commit_locally() {
  query(
      "SELECT set_config('synchronous_commit', 'local', false) WHERE "
      "current_setting('synchronous_commit') <> 'off'");
}

core::Message Connection::converted(const core::Message& message) const {
  return {encoding_.to_utf8(message.text), encoding_.to_utf8(message.detail),
          encoding_.to_utf8(message.hint)};
}

// A name that was written in another database is most likely in UTF-8 already.
std::string Connection::readable(const std::string& text) {
  const std::string stored = encoding_.from_utf8(text);
  return core::as_one_line(stored) == stored ? stored : text;
}

void Connection::set(const std::string& name, const std::string& value) {
  run(setting(name, value, false));
}

std::vector<db::Row> Connection::run(const std::string& sql) {
  if (must_cancel()) throw interruption();
  return collect(PQsendQuery(handle_.get(), as_stored(sql).c_str()) == 1, true);
}

std::vector<db::Row> Connection::run_long(const std::string& sql,
                                          const std::function<bool()>& is_alive) {
  is_alive_ = is_alive;
  try {
    std::vector<db::Row> rows = run(sql);
    is_alive_ = nullptr;
    return rows;
  } catch (...) {
    is_alive_ = nullptr;
    throw;
  }
}

std::vector<db::Row> Connection::run_as_typed(const std::string& sql) {
  const std::string pin = setting("search_path", kPinnedPath, false);
  set("search_path", users_path_);
  const int pid = run("SELECT pg_catalog.pg_backend_pid() AS pid").at(0).get<int>("pid");
  const core::Instant started = now();
  std::optional<Connection> watcher;
  VitalSigns signs;
  const auto is_alive = [&] {
    try {
      if (now() - started < patience / 2) return true;
      if (!watcher) watcher.emplace(parameters()).set_up();
      return signs.is_alive(*watcher, pid);
    } catch (const core::Error&) {
      return is_interrupted();
    }
  };
  std::vector<db::Row> rows;
  try {
    rows = run_long(sql, is_alive);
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
  std::vector<core::Cell> stored = parameters;
  for (core::Cell& cell : stored) cell = cell ? core::Cell(as_stored(*cell)) : cell;
  std::vector<const char*> values(stored.size());
  std::ranges::transform(stored, values.begin(),
                         [](const core::Cell& cell) { return cell ? cell->c_str() : nullptr; });
  constexpr ::Oid kText = 25;
  const std::vector<::Oid> types(values.size(), kText);
  return collect(
      PQsendQueryParams(handle_.get(), as_stored(sql).c_str(), static_cast<int>(values.size()),
                        types.data(), values.data(), nullptr, nullptr, 0) == 1,
      true);
}

void Connection::await_answer(bool is_cancellable) {
  PGconn* handle = handle_.get();
  core::Instant alive_at = now();
  core::Instant signalled_at = core::kNever;
  core::Instant next_cancel{};
  while (PQisBusy(handle) == 1) {
    pollfd socket{PQsocket(handle), POLLIN, 0};
    if (poll(&socket, 1, 100) > 0) alive_at = now();
    if (PQconsumeInput(handle) == 0 || PQisBusy(handle) == 0) return;
    const bool cancels = is_cancellable && must_cancel();
    if (is_interrupted()) signalled_at = std::min(signalled_at, now());
    bool hangs = now() - signalled_at > kLongestWaitAfterSignal;
    if (is_alive_ && !cancels) {
      alive_at = now();
      hangs = hangs || !is_alive_();
    }
    if (cancels && now() >= next_cancel) {
      hangs = hangs || !send_cancel(handle);
      next_cancel = now() + core::Seconds(1);
    }
    if (!hangs && now() - alive_at < patience) continue;
    // Whatever still runs on the server learns of it as of any lost client.
    shutdown(PQsocket(handle), SHUT_RDWR);
    is_given_up_ = true;
    throw core::Error(kConnectionLost, {"the server has stopped answering"});
  }
}

std::vector<db::Row> Connection::collect(bool was_sent, bool is_cancellable) {
  PGconn* handle = handle_.get();
  std::vector<db::Row> rows;
  std::optional<core::Error> error;
  while (was_sent) {
    await_answer(is_cancellable);
    const ResultHandle result(PQgetResult(handle), PQclear);
    if (!result) break;
    if (PQresultStatus(result.get()) == PGRES_TUPLES_OK) rows = rows_of(result.get(), encoding_);
    const std::string sqlstate = field(result.get(), PG_DIAG_SQLSTATE);
    if (PQresultStatus(result.get()) == PGRES_FATAL_ERROR && !error)
      error = sqlstate.empty() ? failure_of(handle, kConnectionLost)
                               : core::Error(sqlstate, converted(message_of(result.get())));
  }
  if (error) throw core::Error(*error);
  if (!was_sent || is_lost()) throw failure_of(handle, kConnectionLost);
  return rows;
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
bool Connection::is_lost() const {
  return is_given_up_ || PQstatus(handle_.get()) != CONNECTION_OK;
}

bool Connection::is_in_transaction() const {
  const PGTransactionStatusType status = PQtransactionStatus(handle_.get());
  return status == PQTRANS_INTRANS || status == PQTRANS_INERROR;
}

}  // namespace senzing_tune::client
