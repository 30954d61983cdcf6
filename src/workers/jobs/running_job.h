#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "core/headroom/obstacle.h"
#include "core/jobs/job.h"
#include "pg/jobs/observe.h"

namespace senzing_tune::workers::jobs {

using Tables = std::vector<const core::schema::Relation*>;

// What every kind of work does in a job's worker, which is connected with the caller's rights.
class RunningJob {
 public:
  explicit RunningJob(const core::jobs::Job& job) : id_(job.id), request_(job.request) {}

  [[nodiscard]] const core::jobs::Request& request() const { return request_; }

  void update(const std::function<void(core::jobs::Job&)>& change) const;
  void report(core::jobs::Phase phase, const std::string& detail) const;
  // Throws if the job has been cancelled.
  void pause(core::Seconds time) const;
  void wait_out_vacuums(core::jobs::Phase phase, const Tables& tables,
                        pg::jobs::Vacuums which = pg::jobs::Vacuums::kUnyielding) const;

  // Warns once of each obstacle, and has guard_status show it.
  void note_holdup(const core::Message& message, const core::headroom::Obstacle& obstacle);

 private:
  std::int64_t id_;
  core::jobs::Request request_;
  std::set<core::headroom::Obstacle::Kind> warned_of_;
};

}  // namespace senzing_tune::workers::jobs
