#include "pg/call.h"

#include <algorithm>
#include <span>

#include "core/text.h"
#include "pg/query.h"

namespace senzing_tune::pg {

Call::Call(const ShimCall* call)
    : call_(call),
      arguments_(
          row_from(names_from(call->argument_names, call->argument_count), call->arguments)) {}

core::Error Call::null_argument(std::string_view name) {
  return {core::sqlstate::kNullValueNotAllowed,
          {core::concat("argument \"", name, "\" must not be null")}};
}

void Call::emit(const core::Columns& columns) const {
  std::vector<const char*> cells;
  for (const std::string_view name : std::span(call_->column_names, call_->column_count)) {
    const auto column = std::ranges::find(columns, name, &core::Column::name);
    if (column == columns.end()) {
      throw core::Error(
          core::sqlstate::kUndefinedColumn,
          {core::concat("the senzing_tune library returns no column \"", name, "\"")});
    }
    cells.push_back(column->cell ? column->cell->c_str() : nullptr);
  }
  check(shim_call_add_row(call_, cells.data()));
}

void Call::set_cell(const core::Cell& cell) const {
  check(shim_call_set_result(call_, cell ? cell->c_str() : nullptr));
}

void Call::commit_callers_work() {
  warn_if_commit_will_wait();
  check(shim_call_commit(/*awaits_standbys=*/true));
}

void Call::warn_if_commit_will_wait() {
  bool lacks_standby = false;
  check(shim_call_lacks_standby(&lacks_standby));
  if (!lacks_standby) return;
  warning({"this transaction's commit will wait for a synchronous standby that is not connected",
           "It keeps its locks meanwhile, and whoever needs them waits too.",
           "Cancelling that wait leaves the work committed on this server. To avoid the wait, run "
           "SET synchronous_commit = local before the commit."});
}

}  // namespace senzing_tune::pg
