// An SQL function's arguments and result.
#pragma once

#include <string_view>
#include <vector>

#include "db/row.h"
#include "pg/error.h"
#include "shim/call.h"

namespace senzing_tune::pg {

class Call {
 public:
  explicit Call(const ShimCall* call);

  // An argument for which NULL has a meaning.
  template <typename Value = std::string>
  [[nodiscard]] std::optional<Value> optional(std::string_view name) const {
    return arguments_.nullable<Value>(name);
  }

  template <typename Value = std::string>
  [[nodiscard]] Value required(std::string_view name) const {
    if (!arguments_.nullable(name)) throw null_argument(name);
    return arguments_.get<Value>(name);
  }

  // For an argument that an earlier release's SQL lacks.
  [[nodiscard]] bool flag_if_declared(std::string_view name) const {
    return arguments_.has(name) && required<bool>(name);
  }

  // Adds a row to a set-returning function's result. It takes the columns that the SQL declares, so
  // an earlier release's function goes on working when the library gains one.
  void emit(const core::Columns& columns) const;

  template <typename Rows>
  void emit_all(const Rows& rows) const {
    for (const auto& row : rows) emit(row.columns());
  }

  // For any other function.
  template <typename Value>
  void set_result(const Value& value) const {
    set_cell(core::to_cell(value));
  }

  // For a procedure.
  [[nodiscard]] bool can_commit() const { return call_->can_commit; }
  // A procedure's first commit. The caller may have written in that transaction, so it is as
  // durable as the caller asked.
  static void commit_callers_work();
  // Any later one. It does not wait for a synchronous standby, since it would keep its locks.
  static void commit() { check(shim_call_commit(/*awaits_standbys=*/false)); }

  // For a function that has taken locks in its caller's transaction.
  static void warn_if_commit_will_wait();

 private:
  static core::Error null_argument(std::string_view name);
  void set_cell(const core::Cell& cell) const;

  const ShimCall* call_;
  db::Row arguments_;
};

}  // namespace senzing_tune::pg

// Opens the definition of an SQL function: SQL_FUNCTION(name)(const pg::Call& call) { ... }
// The shim's EXPORT_SQL_FUNCTION(name) makes it callable.
#define SQL_FUNCTION(name)                                                                    \
  static void run_##name(const senzing_tune::pg::Call&);                                      \
  extern "C" const ShimError* sql_function_##name(const ShimCall* raw) noexcept {             \
    return senzing_tune::pg::entry_point([raw] { run_##name(senzing_tune::pg::Call(raw)); }); \
  }                                                                                           \
  static void run_##name
