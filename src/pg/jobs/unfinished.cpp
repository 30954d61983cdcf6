#include "pg/jobs/unfinished.h"

#include <filesystem>

#include "core/text.h"
#include "pg/error.h"
#include "pg/guard/cluster.h"
#include "pg/guard/lifetime.h"
#include "pg/jobs/table.h"
#include "pg/state_file.h"

namespace senzing_tune::pg::jobs {

using core::jobs::Unfinished;

void note_unfinished(const Unfinished& job) {
  if (const auto failure = write_state_file(job.file_name(), job.text()))
    warning({"senzing_tune could not prepare to report an interrupted job", *failure + "."});
}

void forget_unfinished(const Unfinished& job) {
  std::error_code is_harmless;
  std::filesystem::remove(job.file_name(), is_harmless);
}

std::vector<Unfinished> list_unfinished() {
  // A job removes its file before it ends, so one that ends meanwhile is not listed either.
  const auto running = [] {
    const auto job = guard::is_started() ? active_job() : std::nullopt;
    return job ? Unfinished::of(job->request).file_name() : "";
  };
  const std::string running_before = running();
  std::vector<Unfinished> jobs;
  for (const std::string& name : list_state_files(core::jobs::kUnfinishedPrefix)) {
    const auto job = Unfinished::parse(name, read_state_file(name).value_or(""));
    if (job && name != running_before && name != running()) jobs.push_back(*job);
  }
  return jobs;
}

void warn_of_unfinished() {
  for (const Unfinished& job : list_unfinished()) {
    const core::guard::Cluster cluster = guard::observe_cluster();
    const core::guard::Database* database = cluster.find_database(job.database);
    if (database == nullptr) forget_unfinished(job);
    if (database == nullptr || cluster.is_standby) continue;
    warning({core::concat("a job of ", mention(job.resumption().operation), " in database \"",
                          database->name, "\" has not finished"),
             "", "Call it again there, to continue from what is already done."});
  }
}

}  // namespace senzing_tune::pg::jobs
