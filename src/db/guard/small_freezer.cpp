#include "db/guard/small_freezer.h"

#include <algorithm>
#include <utility>

#include "core/guard/restraint.h"
#include "core/text.h"
#include "db/guard/tasks.h"

namespace senzing_tune::db::guard {

using namespace core::guard;

namespace {

constexpr core::Seconds kLongestVisit{30};

}  // namespace

SmallFreezer::SmallFreezer(const LaneTask& task, const Horizons& horizons, Host& host,
                           TaskReport& report)
    : task_(task),
      horizons_(horizons),
      host_(host),
      report_(report),
      started_(host.now()),
      folders_(host.all_folders()) {}

bool SmallFreezer::must_stop() const {
  return host_.reason_to_leave() ||
         (task_.freeze_now_call == 0 && host_.now() - started_ > kLongestVisit);
}

void SmallFreezer::freeze(std::vector<SmallRelation> queue) {
  work_through(queue, !host_.abilities().vacuums_lists);
  std::vector<SmallRelation> alone = std::exchange(to_try_alone_, {});
  work_through(alone, true);

  for (const auto* unreached : {&queue, &alone}) {
    for (const SmallRelation& small : *unreached) {
      report_.out_of_time = true;
      if (small.backoff.failures > 0) report_.retries.add(small.as_retry());
    }
  }
}

void SmallFreezer::work_through(std::vector<SmallRelation>& queue, bool one_at_a_time) {
  std::span<const SmallRelation> rest = queue;
  while (!rest.empty() && !must_stop()) {
    rest = rest.subspan(vacuum(rest.first(one_at_a_time ? 1 : batch_size(rest))));
    if (!just_held_) continue;
    queue = std::vector(rest.begin(), rest.end());
    leave_for_later(queue, *just_held_);
    just_held_.reset();
    rest = queue;
  }
  queue = std::vector(rest.begin(), rest.end());
}

core::headroom::Priority SmallFreezer::priority_of(const SmallRelation& small) const {
  return priority_at(core::ages(small.relation.frozen, horizons_.next), task_.thresholds.forced,
                     task_.overriding_ages);
}

// A relation that has failed goes alone, and a young one must not ride on an old one's priority.
std::span<const SmallRelation> SmallFreezer::alike(std::span<const SmallRelation> batch) const {
  if (batch.front().backoff.failures > 0) return batch.first(1);
  const auto other = std::ranges::find_if(batch, [&](const SmallRelation& small) {
    return small.backoff.failures > 0 || priority_of(small) != priority_of(batch.front());
  });
  return batch.first(other - batch.begin());
}

std::size_t SmallFreezer::vacuum(std::span<const SmallRelation> batch) {
  batch = alike(batch);
  const SmallRelation& first = batch.front();
  std::vector<core::Oid> oids;
  oids.reserve(batch.size());
  std::int64_t bytes = 0;
  for (const SmallRelation& small : batch) {
    oids.push_back(small.relation.oid);
    bytes += small.bytes;
  }

  // Its indexes may be why a relation failed, and freezing does not need them.
  const bool skips_indexes =
      first.backoff.failures > 0 || task_.visit.skips_indexes || a_tablespace_is_full_;
  const Freezing how{skips_indexes ? Extent::kHeapOnly : Extent::kWithIndexes,
                     freeze_min_age(Lane::kSmall, first.relation.frozen,
                                    horizons_.of(task_.database, first.relation.scope),
                                    task_.thresholds.watch, first.met_a_pin),
                     core::Seconds(0),
                     {folders_},
                     {.work = task_.freeze_now_call != 0 ? core::headroom::Work::kFreezeNow
                                                         : core::headroom::Work::kVisit,
                      .wal_bytes = bytes},
                     first.relation};
  const core::Instant started = host_.now();
  const std::optional<Failure> failure = host_.vacuum(oids, how);
  Attempt attempt{batch, std::nullopt, std::nullopt, skips_indexes};
  if (batch.size() == 1) attempt.duration = host_.now() - started;
  if (failure) {
    if (failure->held_back_by) just_held_ = {*failure->held_back_by, how.demand, first.relation};
    const auto failed =
        batch.size() == 1 ? oids.begin() : std::ranges::find(oids, failure->relation);
    if (just_held_) {
      attempt.relations =
          batch.first(failed != oids.end() ? failed - oids.begin() : advanced_so_far(batch));
    } else if (failed != oids.end()) {
      attempt.relations = batch.first(failed - oids.begin() + 1);
      attempt.failure = failure;
    }
  }
  settle(attempt);
  return attempt.relations.size();
}

std::size_t SmallFreezer::advanced_so_far(std::span<const SmallRelation> batch) const {
  std::size_t count = 0;
  host_.uncancellable_transaction([&] {
    for (std::size_t position = 0; position < batch.size(); ++position) {
      const std::optional<NamedRelation> now = host_.read_relation(batch[position].relation.oid);
      if (now && now->relation.frozen != batch[position].relation.frozen) count = position + 1;
    }
  });
  return count;
}

void SmallFreezer::leave_for_later(std::vector<SmallRelation>& queue, HeldWork held) {
  const std::string folder = held.obstacle.name.str();
  const bool is_tablespace =
      held.obstacle.kind == core::headroom::Obstacle::Kind::kVolume && folder != core::kWalFolder;
  a_tablespace_is_full_ = a_tablespace_is_full_ || is_tablespace;
  if (is_tablespace) std::erase(folders_, folder);
  const core::headroom::Priority stopped = priority_of({held.relation.value_or(Relation{})});
  // Without a position in the WAL, the headroom goes by each relation's size.
  const bool is_by_size = held.obstacle.kind == core::headroom::Obstacle::Kind::kUnknownWal;
  const auto is_stopped = [&](const SmallRelation& small) {
    if (is_tablespace) return host_.folder_of(small.relation.oid) == folder;
    return priority_of(small) <= stopped && (!is_by_size || small.bytes >= held.demand.wal_bytes);
  };
  std::vector<SmallRelation> left;
  std::vector<SmallRelation> rest;
  std::optional<NamedRelation> oldest;
  host_.uncancellable_transaction([&] {
    left = rest = {};
    for (const SmallRelation& small : queue) (is_stopped(small) ? left : rest).push_back(small);
    if (!left.empty()) oldest = host_.read_relation(left.front().relation.oid);
  });
  queue = std::move(rest);
  if (left.empty()) return;
  held.relation = left.front().relation;
  report_.held_work.add(held);
  // Log one row for all of them, or they would push everything else out of the log.
  host_.record(
      oldest ? oldest->name : "",
      {Outcome::kSkipped,
       core::concat(held.obstacle.as_detail(), "; ", core::counted(std::ssize(left), "relation"),
                    " waiting"),
       trouble_of(held.obstacle), core::age(left.front().relation.frozen.xid, horizons_.next.xid)});
}

void SmallFreezer::settle(const Attempt& attempt) {
  std::size_t settled = 0;
  host_.uncancellable_transaction([&] {
    const core::Ids next = host_.next_ids();
    for (; settled < attempt.relations.size(); ++settled)
      settle_one(attempt.relations[settled], attempt, next);
    if (attempt.relations.size() > 1) host_.forget_relations();
  });
}

void SmallFreezer::settle_one(const SmallRelation& small, const Attempt& attempt, core::Ids next) {
  const Relation& before = small.relation;
  const std::optional<NamedRelation> after = host_.read_relation(before.oid);
  if (!after) return;
  if (before.is_unmeasured && !after->relation.is_unmeasured) host_.forget_small_size(before.oid);

  const core::Ages threshold = task_.thresholds.freeze;
  const core::Ages ages = core::ages(before.frozen, horizons_.next);
  Result result{Outcome::kFrozen};
  if (has_advanced(before.frozen, after->relation.frozen, horizons_.next, threshold)) {
    if (ages.xid < threshold.xid) result.detail = core::concat("at multixact age ", ages.mxid);
    if (attempt.skipped_indexes) result.trouble = Trouble::kIndexesLeft;
    frozen_.insert(before.oid);
    report_.oldest_left.add_young(after->relation);
  } else {
    const bool has_failed = attempt.failure && &small == &attempt.relations.back();
    result = has_failed ? attempt.failure->result : explain_no_change(host_, before.oid);
    if (result.outcome == Outcome::kNoProgress && !attempt.duration) {
      to_try_alone_.push_back(small);
      return;
    }
    Retry retry = small.as_retry();
    retry.backoff.fail(host_.now());
    if (has_failed && attempt.failure->interrupted_by == Interruption::Cause::kPin)
      retry.met_a_pin = true;
    report_.retries.add(retry);
  }
  result.is_repeat = small.backoff.failures > 0;
  result.age_before = ages.xid;
  result.age_after = core::age(after->relation.frozen.xid, next.xid);
  result.duration = attempt.duration;
  host_.record(after->name, result);
}

}  // namespace senzing_tune::db::guard
