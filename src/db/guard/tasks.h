// The lanes' three tasks, in the host's database. Each fills its report as it goes, so that an
// error late in it loses nothing.
#pragma once

#include "db/guard/host.h"

namespace senzing_tune::db::guard {

// Lists the relations, freezes what is small and due, and advances the database's age.
void visit(const core::guard::LaneTask& task, Host& host, core::guard::TaskReport& report);
// Freezes one large relation, leaving its indexes alone, and advances the database's age.
void rescue(const core::guard::LaneTask& task, Host& host, core::guard::TaskReport& report);
// Vacuums one relation with its indexes, if that pays.
void clean_up(const core::guard::LaneTask& task, Host& host, core::guard::TaskReport& report);

inline void run_task(core::guard::Lane lane, const core::guard::LaneTask& task, Host& host,
                     core::guard::TaskReport& report) {
  using core::guard::Lane;
  (lane == Lane::kSmall ? visit : lane == Lane::kRescue ? rescue : clean_up)(task, host, report);
}

// Why a vacuum that raised no error left a relation as it was. Needs a transaction.
inline core::guard::Result explain_no_change(Host& host, core::Oid relation) {
  using core::guard::Outcome;
  if (!host.is_vacuum_lock_free(relation))
    return {Outcome::kSkipped, "locked by another process", core::guard::Trouble::kSessionInTheWay};
  return {Outcome::kNoProgress, "VACUUM did not advance its frozen IDs"};
}

}  // namespace senzing_tune::db::guard
