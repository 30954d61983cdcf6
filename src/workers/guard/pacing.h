// The launcher's side of the headroom: it looks at the server, and gives the orders that
// pg/headroom/orders.h describes.
#pragma once

#include <cstdint>
#include <vector>

#include "core/guard/policy.h"
#include "core/headroom/meter.h"
#include "pg/headroom/orders.h"

namespace senzing_tune::workers::guard {

class Pacing {
 public:
  explicit Pacing(core::guard::GuardPolicy& policy) : policy_(policy) {}

  // Whether a lane or a job has work under the headroom, or something to report.
  [[nodiscard]] static bool has_claims();

  // Needs a transaction, but no catalog, so a lock cannot keep the orders from being renewed.
  void look_and_judge(const core::guard::Cluster& cluster);
  void order_autovacuum(const std::vector<core::guard::Outlook>& outlooks);

 private:
  struct Answer {
    std::size_t place;
    int pid;
    pg::headroom::Claim claim;
    bool is_first;
    bool is_slowed;
    core::headroom::Verdict verdict{};
    bool may_use_workers = false;
  };

  void judge(Answer& answer, const core::guard::Cluster& cluster, int sharers);
  void give(const Answer& answer, const core::guard::Cluster& cluster);

  core::guard::GuardPolicy& policy_;
  core::headroom::Meter meter_;
  bool has_uncounted_work_ = false;
};

}  // namespace senzing_tune::workers::guard
