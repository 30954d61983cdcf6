#include "workers/guard/task_log.h"

#include "core/text.h"
#include "pg/encoding.h"
#include "pg/guard/shared_state.h"

namespace senzing_tune::workers::guard {

using core::concat;
using core::guard::Outcome;

TaskLog::TaskLog(std::size_t slot, const core::guard::LaneTask& task)
    : slot_(slot), task_(task), started_(pg::now()) {}

void TaskLog::record(const std::string& relation, const core::guard::Result& result) {
  pg::guard::add_to_log({pg::wall_clock(), task_.database_name, pg::database_encoding(),
                         core::QualifiedName(relation), pg::guard::lane_of(slot_), result.outcome,
                         result.age_before, result.age_after, result.duration,
                         core::Detail(result.detail), task_.freeze_now_call, result.trouble,
                         result.xid});
  tally_.count(result.outcome);
  last_relation_ = relation;
  const bool is_trouble = result.outcome != Outcome::kFrozen &&
                          result.outcome != Outcome::kWouldFreeze &&
                          result.outcome != Outcome::kCleaned;
  if (is_trouble && first_trouble_.empty()) {
    first_trouble_ = concat(relation.empty() ? "The database" : "Relation " + relation, ": ",
                            result.detail, ".");
  }
}

void TaskLog::log_summary() const {
  const core::guard::Lane lane = pg::guard::lane_of(slot_);
  if (lane == core::guard::Lane::kCleanup && tally_.total() == 0) return;
  const bool is_visit = lane == core::guard::Lane::kSmall;
  pg::log({concat("senzing_tune ", is_visit ? "visit" : name_of(lane),
                  !is_visit && !last_relation_.empty() ? " of " + last_relation_ : "",
                  " in database \"", task_.database_name.str(),
                  "\": ", tally_.total() > 0 ? tally_.describe() : "nothing to freeze", " (",
                  core::describe(pg::now() - started_), ")"),
           first_trouble_});
}

}  // namespace senzing_tune::workers::guard
