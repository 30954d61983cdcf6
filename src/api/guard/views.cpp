// The functions behind the guard's views.
#include "db/guard/ages.h"
#include "pg/call.h"
#include "pg/guard/assist.h"
#include "pg/guard/cluster.h"
#include "pg/guard/holders.h"
#include "pg/guard/shared_state.h"
#include "pg/guard/status.h"
#include "pg/relation_files.h"
#include "pg/session.h"

namespace senzing_tune::api::guard {

SQL_FUNCTION(guard_status)(const pg::Call& call) {
  call.emit(pg::guard::observe_status().columns());
}

SQL_FUNCTION(guard_log)(const pg::Call& call) { call.emit_all(pg::guard::observe_log()); }

SQL_FUNCTION(vacuums)(const pg::Call& call) { call.emit_all(pg::guard::observe_vacuums()); }

// Without a guard nothing is assisted, and the view metrics must still answer.
SQL_FUNCTION(assists)(const pg::Call& call) {
  using core::guard::Outcome;
  const bool is_started = pg::guard::assist_state.exists();
  const auto vacuums =
      is_started ? pg::guard::observe_vacuums() : std::vector<core::guard::VacuumRow>();
  const auto steps = is_started
                         ? pg::guard::assist_state.read([](const pg::guard::AssistState& state) {
                             return state.steps_taken;
                           })
                         : core::guard::Tally();
  int assisted = 0;
  int late = 0;
  int helpers = 0;
  for (const core::guard::VacuumRow& row : vacuums) {
    assisted += row.assist.empty() ? 0 : 1;
    late += row.is_in_time.value_or(true) ? 0 : 1;
    helpers += row.helpers;
  }
  call.emit({{"vacuums_assisted", assisted},
             {"vacuums_late", late},
             {"read_ahead_helpers", helpers},
             {"throttles_lifted_total", steps.of(Outcome::kUnthrottled)},
             {"read_aheads_total", steps.of(Outcome::kReadAhead)},
             {"index_skips_total", steps.of(Outcome::kSkipsIndexes)}});
}

SQL_FUNCTION(holdup)(const pg::Call& call) {
  const std::optional<core::headroom::Holdup> holdup = pg::guard::observe_holdup();
  call.emit({{"held_back_by", core::null_if_empty(holdup ? holdup->obstacle.describe() : "")},
             {"advice", core::null_if_empty(holdup ? holdup->obstacle.advice() : "")}});
}

SQL_FUNCTION(member_space)(const pg::Call& call) {
  const std::optional<core::MemberSpace> members = pg::guard::observe_members();
  call.emit(
      {{"multixact_members", pg::guard::count_members()},
       {"multixact_members_pct", members ? core::rounded(members->percent(), 2) : std::nullopt}});
}

SQL_FUNCTION(database_ages)(const pg::Call& call) {
  call.emit_all(db::guard::observe_database_ages(pg::session()));
}

SQL_FUNCTION(relation_ages)(const pg::Call& call) {
  call.emit_all(db::guard::observe_relation_ages(pg::session()));
}

SQL_FUNCTION(xmin_holders)(const pg::Call& call) {
  for (const core::guard::Holder& holder : pg::guard::observe_all_holders())
    call.emit(columns_of(holder));
}

SQL_FUNCTION(heap_bytes)(const pg::Call& call) {
  call.set_result(pg::heap_bytes(call.required<core::Oid>("relation")));
}

}  // namespace senzing_tune::api::guard
