#include "core/diagnose/diagnose.h"

#include "db/caller.h"
#include "pg/call.h"
#include "pg/diagnose/observe.h"
#include "pg/monitor/crashes.h"
#include "pg/session.h"

namespace senzing_tune::api::diagnose {

SQL_FUNCTION(diagnose)(const pg::Call& call) {
  const core::diagnose::Facts facts = pg::diagnose::observe();
  for (const core::diagnose::Finding& finding : core::diagnose::diagnose(facts)) {
    call.emit({{"severity", core::word_for(finding.severity, core::diagnose::kSeverities)},
               {"check_name", finding.check_name},
               {"object", core::null_if_empty(finding.object)},
               {"finding", finding.evidence},
               {"action", render(finding.action, facts.reader).text()}});
  }
}

SQL_FUNCTION(clear_crashes)(const pg::Call& call) {
  db::require_superuser(pg::session(), "clear the record of crashes");
  call.set_result(pg::monitor::clear_crashes());
}

}  // namespace senzing_tune::api::diagnose
