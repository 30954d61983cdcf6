// What a swap does when the server cannot absorb a build: it waits, with no lock, snapshot or
// half-built index.
#include <algorithm>
#include <cmath>
#include <utility>

#include "core/text.h"
#include "db/swap/burst.h"
#include "db/swap/runner.h"

namespace senzing_tune::db::swap {

namespace {

using core::headroom::HeldBack;
using core::headroom::Obstacle;
using core::jobs::Phase;

constexpr core::Seconds kRoomPollInterval{1};
constexpr core::Seconds kPauseAfterRunningShort{3};
// Each burst that a slow standby fails to take holds commits up for a moment.
constexpr core::Seconds kLongestPauseBetweenBursts{20};
constexpr int kMostDoublingsOfPause = 8;

bool is_slow_standby(const core::headroom::Verdict& verdict) {
  return verdict.must_wait() && verdict.obstacle &&
         verdict.obstacle->kind == Obstacle::Kind::kSynchronousStandby &&
         !verdict.obstacle->name.empty();
}

}  // namespace

void Runner::note_running_short(const core::Error& error) {
  bool was_building = false;
  host_.update([&was_building](core::jobs::Job& job) {
    was_building = std::exchange(job.share_building, 0) > 0;
    job.held_table.reset();
  });
  const auto* held = dynamic_cast<const HeldBack*>(&error);
  const Obstacle obstacle = held != nullptr ? held->obstacle() : Obstacle::volume("base");
  host_.note_holdup(error.message(), obstacle);
  ran_short_ = error.what();
  if (was_building) {
    ++(obstacle.kind == Obstacle::Kind::kVolume ? failures_for_room_ : builds_outrun_);
  } else {
    // There is no new index to drop first, so the next pass would fail again at once.
    pause_if_it_ran_short();
  }
}

// A build that has outrun a standby or the archiver may well do so again, and is wasted each time.
void Runner::pause_if_it_ran_short() {
  if (!ran_short_) return;
  report(Phase::kWaitingForRoom, *std::exchange(ran_short_, std::nullopt));
  host_.pause(kPauseAfterRunningShort *
              std::exp2(std::clamp(builds_outrun_ - 1, 0, kMostDoublingsOfPause)));
}

Build Runner::wait_for_room(const core::swap::ConcurrentStep& step) {
  const core::schema::Round round{step.build};
  const std::string purpose = core::concat("to build an index on ", step.leaf->sql_name, ". ");
  core::Seconds between_bursts = kRoomPollInterval;
  for (core::Seconds until_burst{0};; until_burst -= kRoomPollInterval) {
    std::optional<core::schema::Shortage> shortage;
    // A half-built index stays until the table's older readers have ended, and the load writes on.
    Build build{
        .demand = {.work = aim_ == core::swap::Aim::kRebuild ? core::headroom::Work::kRebuild
                                                             : core::headroom::Work::kSwap,
                   .can_be_paced = false},
        .writes = {.adds_files = true, .extra_reserve = step.heap_bytes / 50}};
    host_.transaction([&] {
      const core::schema::Storage storage = host_.observe_storage();
      shortage = find_shortage({round}, storage, core::schema::caution_after(failures_for_room_));
      build.writes.folders = folders_written(round, storage);
      build.demand.wal_bytes = bytes_logged(round, storage);
      build.wal_growth = growth_of_pg_wal(build.demand.wal_bytes, storage.wal);
      build.file_bytes = bytes_of_files(round, storage);
    });
    if (shortage) {
      host_.note_holdup(
          shortage->refusal(step.leaf->sql_name).message(),
          Obstacle::volume(shortage->holds_wal ? core::kWalFolder : shortage->folder));
      report(Phase::kWaitingForRoom, purpose + shortage->detail);
      host_.pause(kRoomPollInterval);
      continue;
    }

    core::headroom::Verdict verdict = host_.ask(build.demand);
    // The verdict names the standby only if every other limit has room for the bursts too.
    if (is_slow_standby(verdict) && until_burst <= core::Seconds(0)) {
      build.demand.proven_burst_bytes = prove_burst(
          host_, session_, std::min(build.demand.wal_bytes, core::headroom::kLargestBurstToProve));
      verdict = host_.ask(build.demand);
      until_burst = between_bursts = std::min(2 * between_bursts, kLongestPauseBetweenBursts);
    }
    if (!verdict.must_wait() || !verdict.obstacle) return build;
    const HeldBack held(*verdict.obstacle);
    if (verdict.obstacle->kind != Obstacle::Kind::kUnmeasuredLoad)
      host_.note_holdup(held.message(), held.obstacle());
    report(Phase::kWaitingForRoom,
           core::concat(purpose, "It is held back by ", verdict.obstacle->describe(), "."));
    host_.pause(kRoomPollInterval);
  }
}

}  // namespace senzing_tune::db::swap
