// What the headroom and the load's cache allow an assist.
#include <algorithm>

#include "core/guard/assist.h"
#include "core/text.h"

namespace senzing_tune::core::guard {

namespace {

// From version 16 a fired failsafe reads the rest of the heap through the whole of shared_buffers.
constexpr std::int64_t kLittleHeap = 32 * kMegabyte;
// A pace bites in short turns.
constexpr Seconds kTimeSlowed{1.5};

std::int64_t heap_left(const RunningVacuum& vacuum) {
  return std::max<std::int64_t>(vacuum.total_bytes - vacuum.scanned_bytes, 0);
}

}  // namespace

bool Assist::pays_to_skip_indexes(const Watch& watch, const Cluster& cluster) {
  if (!watch.facts || watch.facts->index_bytes == 0) return false;
  const RunningVacuum& vacuum = watch.vacuum;
  // Early in the scan, the statistics know more of its dead rows than the vacuum does.
  RunningVacuum expected = vacuum;
  expected.dead_items = watch.facts->dead_rows;
  expected.scanned_bytes = vacuum.total_bytes;
  const bool is_early = vacuum.scanned_bytes < vacuum.total_bytes / 10;
  const bool has_pass_ahead =
      vacuum.is_scanning()
          ? !may_bypass_indexes(vacuum) || (is_early && !may_bypass_indexes(expected))
          : vacuum.phase == VacuumPhase::kVacuumingIndexes || heap_left(vacuum) > 0;
  const bool can_fire =
      cluster.ages_of(watch.facts->relation.frozen).xid > least_failsafe_age(cluster.settings);
  if (!has_pass_ahead || !can_fire) return false;

  const std::optional<Seconds> remaining = remaining_at(watch.step, watch);
  if (remaining && 2 * *remaining >= watch.time_to_stop) return true;
  // The cleanup that is left for later makes the same pass, and reads the pages with dead items
  // once more. That is too dear for a pass that is short beside it.
  const std::int64_t reread = std::min(vacuum.total_bytes, vacuum.dead_items * 8192);
  return 20 * watch.facts->index_bytes >= reread &&
         heap_left(vacuum) <= std::max(kLittleHeap, 3 * watch.bytes_between_looks);
}

// The profile turns autovacuum's throttle off, and a standby or a slot can come after it. From the
// failsafe ages stock PostgreSQL has no throttle either.
bool Assist::is_paced_unassisted(const Watch& watch, const Cluster& cluster) {
  const GuardSettings& settings = cluster.settings;
  const Database* database = cluster.find_database(watch.vacuum.database);
  if (!watch.vacuum.is_autovacuum || settings.throttles_autovacuum || database == nullptr ||
      !cluster.is_guarded() || settings.mode != Mode::kOn || !settings.reaches_autovacuum)
    return false;
  const Ids frozen = watch.facts ? watch.facts->relation.frozen : database->frozen;
  return watch.verdict.obstacle && !reached(cluster.ages_of(frozen), failsafe_ages(settings));
}

bool Assist::is_slowed(const Watch& watch, const Cluster& cluster) {
  return cluster.now - watch.slowed_at < kTimeSlowed;
}

void Assist::note_slowed(int pid, Instant now) {
  const auto found = watches_.find(pid);
  if (found != watches_.end()) found->second.slowed_at = now;
}

void Assist::ask_headroom(Watch& watch, const Cluster& cluster, Restraint& restraint, int sharers) {
  const RunningVacuum& vacuum = watch.vacuum;
  const Database* database = cluster.find_database(vacuum.database);
  const Relation relation =
      watch.facts
          ? watch.facts->relation
          : Relation{.frozen = database != nullptr ? database->frozen : cluster.horizons.next};
  watch.priority = restraint.priority_of(vacuum.database, relation, cluster);
  // Stock autovacuum is doing this work already.
  if (vacuum.is_autovacuum) watch.priority = std::max(watch.priority, headroom::Priority::kDue);
  const headroom::Headroom& room = restraint.headroom();
  watch.verdict = room.judge({headroom::Work::kAssist, watch.priority, heap_left(vacuum)}, sharers);
  watch.may_skip_indexes =
      pays_to_skip_indexes(watch, cluster) && room.fits(watch.priority, heap_left(vacuum));
}

// A lane's own holdups come with its claim.
void Assist::note_holdup(Watch& watch, const Cluster& cluster, Restraint& restraint) {
  const std::optional<headroom::Obstacle>& obstacle = watch.verdict.obstacle;
  const bool is_denied = watch.verdict.must_wait() && watch.facts &&
                         steps_for(watch, cluster).size() > 1 &&
                         (watch.step != AssistStep::kNone || is_late(watch, cluster));
  if (!obstacle || obstacle->kind == headroom::Obstacle::Kind::kUnmeasuredLoad ||
      watch.vacuum.lane || (!is_denied && !is_slowed(watch, cluster)))
    return;
  restraint.note({*obstacle, watch.priority, is_denied}, cluster.now);
  if (!watch.obstacles_logged.insert(obstacle->describe()).second) return;
  add_to_log(watch, cluster, Outcome::kHeldBack,
             concat(is_denied ? "is not sped up" : "is slowed", ": ", obstacle->as_detail()));
}

}  // namespace senzing_tune::core::guard
