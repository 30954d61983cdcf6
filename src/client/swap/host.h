#pragma once

#include <memory>
#include <set>

#include "client/connection.h"
#include "client/headroom/beacon.h"
#include "client/headroom/lookout.h"
#include "client/swap/progress.h"
#include "core/guard/burn_rate.h"
#include "db/swap/host.h"

namespace senzing_tune::client::swap {

// Runs an online swap over one connection, and watches it over a second.
class ConnectionHost : public db::swap::Host {
 public:
  ConnectionHost(Connection& connection, const Node& node, std::optional<std::int64_t> free_bytes);
  ConnectionHost(const ConnectionHost&) = delete;
  ConnectionHost& operator=(const ConnectionHost&) = delete;
  ~ConnectionHost() override { connection_.must_cancel = is_interrupted; }

  void transaction(const Body& body) override { connection_.transaction(body); }
  void aborting_on_error(const Body& body) override { body(); }
  void run_top_level(const std::string& statement) override;
  core::headroom::Capacity observe_capacity() override { return lookout_.observe(*watcher_); }
  core::headroom::Verdict ask(const core::headroom::Demand& demand) override;
  void under_headroom(const db::swap::Build& build, const Body& body) override;
  void watching_disks(const Body& body) override { body(); }
  void limit_lock_waits() override;
  db::swap::Situation observe(core::swap::Aim aim) override;
  core::schema::Storage observe_storage() override;
  void require_xids(const core::swap::Plan& plan) override;
  std::optional<core::Ids> frozen_ids(core::Oid table) override;
  void update(const std::function<void(core::jobs::Job&)>& change) override;
  void pause(core::Seconds time) override;
  void wait_out_vacuums(core::jobs::Phase phase, const db::swap::Tables& tables) override;
  void note_holdup(const core::Message& message, const core::headroom::Obstacle& obstacle) override;

  std::optional<std::string> danger;  // for which it cancelled the work

 private:
  struct WatchedBuild {
    db::swap::Build build;
    headroom::Lookout::Growth growth_before;
    std::int64_t index_bytes = 0;
    std::optional<core::headroom::HeldBack> held_back{};
  };

  void look_at_step();
  void look_at_headroom(WatchedBuild& watched);
  [[nodiscard]] bool still_fits(const WatchedBuild& watched) const;

  Connection& connection_;
  const Node& node_;
  std::unique_ptr<Connection> watcher_;
  int pid_;
  headroom::Lookout lookout_;
  headroom::Beacon beacon_{*watcher_};
  std::optional<WatchedBuild> watched_;
  std::set<std::string> holdups_said_;
  core::Instant short_since_ = core::kNever;
  core::guard::BurnRate burn_rate_;
  core::jobs::Job job_;
  ProgressBar bar_;
  core::Instant next_look_{};
};

}  // namespace senzing_tune::client::swap
