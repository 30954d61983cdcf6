// A db::Session over libpq. Outside transaction(), each statement commits by itself.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "client/connect.h"
#include "client/encoding.h"
#include "client/interrupt.h"
#include "client/nodes.h"
#include "db/session.h"

namespace senzing_tune::client {

inline constexpr std::string_view kCannotConnect = "08001";
inline constexpr std::string_view kNoPassword = "28000";
inline constexpr core::Seconds kUsualPatience{120};

class Connection : public db::Session {
 public:
  // Sends nothing yet, so that it leaves no trace in a pooler's sessions.
  explicit Connection(const Parameters& parameters);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  // Pins the search_path, and undoes whatever a role's settings would change in a result or end
  // long work with.
  void set_up();
  // A commit keeps its locks while it waits for a synchronous standby, even after its client has
  // gone.
  void commit_locally();
  void set(const std::string& name, const std::string& value);

  // One or more statements. Returns the last rows.
  std::vector<db::Row> run(const std::string& sql);
  // One that may take any time, for as long as `is_alive` says so.
  std::vector<db::Row> run_long(const std::string& sql, const std::function<bool()>& is_alive);
  // The same under the user's own search_path, and watched over a second connection.
  std::vector<db::Row> run_as_typed(const std::string& sql);
  void transaction(const std::function<void()>& body);
  // For a transaction that holds writers up: the server ends it if this process stalls. run_ddl()
  // with a limit does the same.
  void limit_idle_time();

  // These lead to the same server, of all that the connection string names.
  [[nodiscard]] Parameters parameters() const;
  [[nodiscard]] std::string host() const;
  [[nodiscard]] int major() const;
  [[nodiscard]] int announced_pid() const;
  [[nodiscard]] bool is_lost() const;
  [[nodiscard]] const std::vector<core::Oid>& users_path() const { return users_schemas_; }

  bool run_ddl(const std::string& sql, core::Seconds lock_timeout,
               std::optional<core::Seconds> limit) override;
  void subtransaction(const std::function<void()>& body) override;
  std::optional<std::int64_t> relation_bytes(core::Oid relation) override;
  std::string readable(const std::string& text) override;
  // As the server has it, which is how a database's name is given for a connection.
  [[nodiscard]] std::string as_stored(const std::string& text) const {
    return encoding_.from_utf8(text);
  }

  // Asked before each statement, and ten times a second while one runs. It must not throw.
  std::function<bool()> must_cancel = is_interrupted;
  std::function<void(const core::Message&, bool is_warning)> on_notice;
  // How long any other statement may go without an answer. The connection is then given up.
  core::Seconds patience = kUsualPatience;

 private:
  std::vector<db::Row> execute(const std::string& sql,
                               const std::vector<core::Cell>& parameters) override;
  std::vector<db::Row> collect(bool was_sent, bool is_cancellable);
  void undo(const char* sql);
  void await_answer(bool is_cancellable);
  [[nodiscard]] core::Message converted(const core::Message& message) const;
  [[nodiscard]] bool is_in_transaction() const;

  Parameters given_;
  Handle handle_;
  Encoding encoding_;
  std::function<bool()> is_alive_;
  bool is_given_up_ = false;
  std::string users_path_;
  std::vector<core::Oid> users_schemas_;
};

}  // namespace senzing_tune::client
