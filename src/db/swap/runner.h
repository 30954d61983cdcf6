#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "db/swap/host.h"

namespace senzing_tune::db::swap {

// The steps of an online swap or rebuild.
class Runner {
 public:
  // `share` is this work's part of its job's progress.
  Runner(Host& host, Session& session, core::swap::Aim aim, double share = 1)
      : host_(host), session_(session), aim_(aim), share_(share) {}

  // Throws when it fails or is cancelled.
  void run();

  // After run() has thrown: tries briefly to drop a half-built index, which writes would go on
  // maintaining. Returns what the user should know of what is left, or nothing.
  std::string clean_up();

 private:
  void report(core::jobs::Phase phase, const std::string& detail) const;
  void work_through(const Situation& now);
  void record(std::set<std::string>& steps, const std::string& step);
  [[nodiscard]] bool is_ready_for(core::jobs::Phase phase,
                                  const core::swap::ConcurrentStep& step) const;
  void run_concurrently(core::jobs::Phase phase, const std::string& detail,
                        const core::swap::ConcurrentStep& step) const;
  void retry_until_locked(core::jobs::Phase phase, const Tables& tables,
                          const std::function<void()>& body) const;
  void drop(const core::swap::ConcurrentStep& leftover);
  void build(const core::swap::Change& change, const core::swap::ConcurrentStep& step);
  void replace(const core::swap::Change& change);

  void note_running_short(const core::Error& error);
  void pause_if_it_ran_short();
  // Returns what the build will write, once that would fit.
  Build wait_for_room(const core::swap::ConcurrentStep& step);

  Host& host_;
  Session& session_;
  core::swap::Aim aim_;
  double share_;
  bool has_begun_ = false;
  std::int64_t steps_taken_ = 0;
  core::schema::Schema schema_{};
  std::int64_t total_bytes_ = 1;     // of heap, over all builds
  std::set<std::string> done_{};     // statements run
  std::set<std::string> dropped_{};  // since the last build

  int failures_for_room_ = 0;  // since the last step that succeeded
  int builds_outrun_ = 0;      // likewise, of those that a keeper of WAL could not keep up with
  std::optional<std::string> ran_short_{};  // the shortage, kept until the job has paused for it
};

}  // namespace senzing_tune::db::swap
