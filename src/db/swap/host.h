// What an online swap needs of the process that runs it: a job's worker, or the command.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/headroom/headroom.h"
#include "core/jobs/job.h"
#include "core/schema/build_room.h"
#include "db/swap/observe.h"

namespace senzing_tune::db::swap {

using Tables = std::vector<const core::schema::Relation*>;

// What one index build will write.
struct Build {
  core::headroom::Demand demand{};
  core::Writes writes{};
  std::int64_t file_bytes = 0;  // the index and its sort
  std::int64_t wal_growth = 0;  // of pg_wal
};

class Host {
 public:
  using Body = std::function<void()>;

  virtual ~Host() = default;

  virtual void transaction(const Body& body) = 0;
  // Runs a body that starts and ends transactions itself, and leaves none open if it throws.
  virtual void aborting_on_error(const Body& body) = 0;
  // Outside any transaction.
  virtual void run_top_level(const std::string& statement) = 0;
  virtual core::headroom::Capacity observe_capacity() = 0;
  virtual core::headroom::Verdict ask(const core::headroom::Demand& demand) = 0;
  // Throws HeldBack in place of starting the build, or after cancelling it, if it does not fit.
  virtual void under_headroom(const Build& build, const Body& body) = 0;
  // For a short step that holds writers up. Throws HeldBack if it was about to fill a volume.
  virtual void watching_disks(const Body& body) = 0;
  virtual void limit_lock_waits() = 0;

  // These need a transaction.
  virtual Situation observe(core::swap::Aim aim) = 0;
  virtual core::schema::Storage observe_storage() = 0;
  virtual void require_xids(const core::swap::Plan& plan) = 0;
  virtual std::optional<core::Ids> frozen_ids(core::Oid table) = 0;

  virtual void update(const std::function<void(core::jobs::Job&)>& change) = 0;
  // These two throw if the job has been cancelled.
  virtual void pause(core::Seconds time) = 0;
  virtual void wait_out_vacuums(core::jobs::Phase phase, const Tables& tables) = 0;
  virtual void note_holdup(const core::Message& message,
                           const core::headroom::Obstacle& obstacle) = 0;
};

}  // namespace senzing_tune::db::swap
