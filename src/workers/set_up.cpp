// What the library sets up when it is loaded, into the postmaster or into one process.
#include "pg/brake/backend.h"
#include "pg/diagnose/observe.h"
#include "pg/error.h"
#include "pg/guard/assist.h"
#include "pg/guard/lifetime.h"
#include "pg/guard/shared_state.h"
#include "pg/headroom/governor.h"
#include "pg/jobs/table.h"
#include "pg/monitor/samples.h"
#include "pg/prefetch/session.h"
#include "workers/monitor/errands.h"

namespace senzing_tune::workers {

extern "C" const ShimError* set_up_library() noexcept {
  return pg::entry_point([] {
    pg::guard::define_settings();
    pg::guard::shared_state.request();
    pg::guard::assist_state.request();
    pg::headroom::install();
    pg::brake::install();
    pg::prefetch::install();
    pg::diagnose::define_settings();
    pg::jobs::request_job_memory();
    pg::monitor::samples.request();
    monitor::define_settings();
    if (!pg::is_preloaded()) return;
    for (const pg::Worker& worker : pg::guard::standing_workers()) pg::register_worker(worker);
  });
}

}  // namespace senzing_tune::workers
