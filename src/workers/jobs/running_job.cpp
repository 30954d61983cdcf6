#include "workers/jobs/running_job.h"

#include "core/text.h"
#include "pg/error.h"
#include "pg/headroom/governor.h"
#include "pg/jobs/table.h"
#include "pg/process.h"
#include "pg/transaction.h"

namespace senzing_tune::workers::jobs {

using core::jobs::Job;

void RunningJob::update(const std::function<void(Job&)>& change) const {
  pg::jobs::update_job(id_, change);
}

void RunningJob::report(core::jobs::Phase phase, const std::string& detail) const {
  update([&](Job& job) {
    job.phase = phase;
    job.detail = core::Detail(detail);
  });
}

void RunningJob::pause(core::Seconds time) const {
  const core::Instant until = pg::now() + time;
  do {
    // The abort after a failed lock attempt can swallow the signal.
    const std::optional<Job> job = pg::jobs::find_job(id_);
    if (!job || !job->cancel_reason.empty())
      throw core::Error(core::sqlstate::kQueryCanceled, {"job was cancelled"});
    pg::wait(until - pg::now());
  } while (pg::now() < until);
}

// Check all the tables at once: a vacuum can start on one during the wait for another.
void RunningJob::wait_out_vacuums(core::jobs::Phase phase, const Tables& tables,
                                  pg::jobs::Vacuums which) const {
  for (pause(core::Seconds(0));; pause(core::Seconds(0.5))) {
    std::optional<std::string> vacuum;
    pg::transaction([&] { vacuum = pg::jobs::find_vacuum(which, tables); });
    if (!vacuum) return;
    report(phase, "waiting, without queueing for a lock, for " + *vacuum);
  }
}

void RunningJob::note_holdup(const core::Message& message,
                             const core::headroom::Obstacle& obstacle) {
  pg::headroom::report_holdup(obstacle);
  if (!warned_of_.insert(obstacle.kind).second) return;
  pg::warning({core::concat("senzing_tune job ", id_, " waits for room: ", message.text),
               message.detail, message.hint});
}

}  // namespace senzing_tune::workers::jobs
