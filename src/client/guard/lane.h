// One task of the guard's policy, done through plain VACUUM on a connection and a thread of its
// own.
#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>

#include "client/guard/cluster.h"
#include "client/vital_signs.h"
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

  using Body = std::function<void(RunningLane&, Connection&)>;

  // Without a body it does the task.
  RunningLane(core::guard::Lane lane, const core::guard::LaneTask& task,
              const core::guard::GuardSettings& settings, const Parameters& server, const Log& log,
              const Body& body = nullptr);
  RunningLane(const RunningLane&) = delete;
  RunningLane& operator=(const RunningLane&) = delete;
  // Ends the task first.
  ~RunningLane();

  [[nodiscard]] bool is_done() const { return is_done_; }
  // Only once it is done.
  [[nodiscard]] const core::guard::TaskReport& report() const { return report_; }
  [[nodiscard]] bool was_refused() const { return was_refused_; }
  [[nodiscard]] int pid() const { return pid_; }

  // Cancels the vacuum under way.
  void interrupt(const core::guard::Interruption& interruption);
  // Gives up its connection if its backend shows no sign of life. Returns whether it just has.
  bool give_up_if_hung(Connection& watcher);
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

  void work(Parameters server, const Body& body);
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
  VitalSigns signs_;
  std::atomic<bool> is_hung_ = false;
  bool was_refused_ = false;
  std::atomic<bool> is_done_ = false;
  core::guard::TaskReport report_;
  std::thread thread_;
};

}  // namespace senzing_tune::client::guard
