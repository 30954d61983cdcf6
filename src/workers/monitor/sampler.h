#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/guard/assist.h"
#include "core/monitor/activity.h"
#include "core/monitor/schedule.h"
#include "pg/monitor/samples.h"

namespace senzing_tune::workers::monitor {

// The launcher's sampling for the monitoring views, and what it keeps across a restart.
class Sampler {
 public:
  // Outside a transaction, before all else. Only the first call does anything.
  void begin();
  // Once per check, in a transaction.
  void sample(const core::guard::Cluster& cluster,
              const std::vector<core::guard::Outlook>& outlooks);
  void save_soon() { must_save_ = true; }
  // As the launcher exits.
  static void end();

 private:
  struct Totals {
    core::Instant at;
    core::Ids next;
    core::monitor::IoCounters io;
    std::int64_t relations_frozen;
    std::int64_t records;
  };

  void send_on_errands(const core::guard::Cluster& cluster);

  std::optional<Totals> last_;
  bool is_after_restart_ = false;
  bool must_save_ = false;
  pg::monitor::CrashWatch crashes_;
  core::monitor::VolumeTrends volumes_;
  core::monitor::ReadingSchedule readings_;
  std::optional<pg::DynamicWorker> on_errands_;
  core::Instant saved_at_ = pg::now();
};

}  // namespace senzing_tune::workers::monitor
