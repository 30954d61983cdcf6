// One task of the guard's policy, done through plain VACUUM on a connection and a thread of its
// own.
#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>

#include "client/guard/cluster.h"
#include "core/guard/freezing.h"
#include "core/headroom/headroom.h"

namespace senzing_tune::client::guard {

using Log = std::function<void(std::string_view level, const core::Message&)>;

class RunningLane {
 public:
  // The vacuum that a lane wants to run, or is running.
  struct Claim {
    std::uint64_t number = 0;
    core::headroom::Demand demand{};
    std::optional<core::guard::Relation> relation{};
    bool is_slowed = false;
    bool is_running = false;
  };

  RunningLane(core::guard::Lane lane, const core::guard::LaneTask& task,
              const core::guard::GuardSettings& settings, const Parameters& server, const Log& log);
  RunningLane(const RunningLane&) = delete;
  RunningLane& operator=(const RunningLane&) = delete;
  // Ends the task first.
  ~RunningLane();

  [[nodiscard]] bool is_done() const { return is_done_; }
  // Only once it is done.
  [[nodiscard]] const core::guard::TaskReport& report() const { return report_; }
  [[nodiscard]] int pid() const { return pid_; }

  // Cancels the vacuum under way.
  void interrupt(const core::guard::Interruption& interruption);
  [[nodiscard]] std::optional<Claim> claim();
  void answer(const Claim& claim, const core::headroom::Verdict& verdict);

  // For the task's own thread.
  std::optional<core::guard::Failure> vacuum(Connection& connection, const Relation& relation,
                                             const core::guard::Freezing& how);
  std::optional<core::guard::Interruption> reason_to_leave();
  // The body's queries run even if the lane has been told to leave.
  void without_cancel(const std::function<void()>& body);

  const core::guard::Lane lane;
  const core::guard::LaneTask task;
  const core::guard::GuardSettings settings;
  const Log& log;
  core::guard::Watchdog watchdog;

 private:
  // One VACUUM statement, whose pace is set before it starts.
  struct Run {
    double pace = 0;
    core::Instant may_speed_up_at{};
    bool has_wrong_pace = false;
  };

  void work(Parameters server);
  bool must_cancel();
  // Throws HeldBack when it has waited for too long.
  double await_pace(core::Seconds patience);

  std::mutex mutex_;
  std::optional<core::guard::Interruption> interruption_;
  std::optional<Claim> claim_;
  std::uint64_t claims_ = 0;
  std::optional<core::headroom::Verdict> verdict_;
  core::Instant verdict_at_{};
  std::optional<Run> run_;
  bool is_uncancellable_ = false;
  std::atomic<int> pid_ = 0;
  std::atomic<bool> is_done_ = false;
  core::guard::TaskReport report_;
  std::thread thread_;
};

}  // namespace senzing_tune::client::guard
