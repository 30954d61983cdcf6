// The lanes at work, and what their launcher owes them: the headroom's answers, and a watch.
#pragma once

#include <list>

#include "client/guard/lane.h"
#include "client/headroom/lookout.h"
#include "core/guard/policy.h"

namespace senzing_tune::client::guard {

class Crew {
 public:
  Crew(const Node& node, core::guard::GuardPolicy& policy);

  // The last look is good for a moment, unless one is due.
  void look_at_headroom(Connection& connection, bool is_due);
  // Answers their claims, and keeps the watch for one interval. Returns false if the role was not
  // allowed to cancel an autovacuum.
  bool supervise(Connection& connection, const core::guard::Cluster& cluster,
                 bool has_room_for_cleanup);
  // Returns once all are done.
  void call_off();

  const Log log;
  std::list<RunningLane> lanes;

 private:
  void answer_claims(const core::guard::Cluster& cluster);

  core::guard::GuardPolicy& policy_;
  headroom::Lookout lookout_;
  core::Instant next_look_{};
  bool has_worked_ = false;  // since the last look
};

}  // namespace senzing_tune::client::guard
