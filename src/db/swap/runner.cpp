// Planning reads every partition, so the job plans once for each pass and not for each step. A step
// checks only its own tables, and is left to the next pass if they have changed.
#include "db/swap/runner.h"

#include <algorithm>
#include <utility>

#include "core/text.h"
#include "db/schema/locks.h"
#include "db/swap/exclusive.h"

namespace senzing_tune::db::swap {

namespace {

using core::concat;
using core::jobs::Job;
using core::jobs::Phase;
using core::swap::Change;
using core::swap::ConcurrentStep;

constexpr core::Seconds kPollInterval{0.5};
constexpr core::Seconds kPauseAfterLockAttempt{3};
// Each overrun blocks writers for the longest time allowed, so allow only a few.
constexpr int kMostOverruns = 3;

std::string name_of(const core::schema::IndexTarget& target) {
  return target.primary ? "primary key" : "secondary index";
}

// DROP INDEX CONCURRENTLY refuses to run once an event trigger has written something.
bool runs_unless_refused(Host& host, const std::function<void()>& concurrent_drop) {
  try {
    host.aborting_on_error(concurrent_drop);
    return true;
  } catch (const core::Error& error) {
    if (error.sqlstate() != core::sqlstate::kFeatureNotSupported) throw;
    return false;
  }
}

}  // namespace

void Runner::report(Phase phase, const std::string& detail) const {
  host_.update([&](Job& job) {
    job.phase = phase;
    job.detail = core::Detail(detail);
  });
}

void Runner::run() {
  has_begun_ = true;
  for (;;) {
    host_.pause(core::Seconds(0));
    Situation now;
    host_.transaction([&] { now = host_.observe(aim_); });
    // The load may have thinned an index out again already.
    std::erase_if(now.plan.changes, [this](const Change& change) {
      return change.statements.empty() && done_.contains(change.builds.at(0).statement);
    });
    if (now.plan.is_done()) return;

    schema_ = now.datastore->schema;
    total_bytes_ = std::max(total_bytes_, now.plan.heap_bytes_to_index());
    const std::int64_t steps_before = steps_taken_;
    try {
      host_.aborting_on_error([&] { work_through(now); });
    } catch (const core::Error& error) {
      if (error.sqlstate() != core::sqlstate::kDiskFull) throw;
      // The next pass finds the half-built index as a leftover, and drops it before all else.
      note_running_short(error);
      continue;
    }
    if (steps_taken_ == steps_before) host_.pause(kPollInterval);
  }
}

// One pass: the leftovers, or else the changes of one target.
void Runner::work_through(const Situation& now) {
  const core::swap::Plan& plan = now.plan;
  for (const ConcurrentStep& leftover : plan.leftovers) drop(leftover);
  if (!plan.leftovers.empty()) return;

  pause_if_it_ran_short();
  for (const Change& change : plan.changes) {
    if (change.target.primary != plan.changes.front().target.primary) return;
    for (const ConcurrentStep& step : change.builds) build(change, step);
    if (!change.statements.empty()) replace(change);
  }
}

// A step that succeeds and is planned again has been undone, as by an event trigger.
void Runner::record(std::set<std::string>& steps, const std::string& step) {
  ++steps_taken_;
  if (steps.insert(step).second) return;
  throw core::Error(core::sqlstate::kObjectNotInPrerequisiteState,
                    {"step did not take effect: " + step});
}

bool Runner::is_ready_for(Phase phase, const ConcurrentStep& step) const {
  host_.wait_out_vacuums(phase, {step.leaf});
  bool is_ready = false;
  host_.transaction([&] { is_ready = is_unchanged(session_, schema_, *step.leaf); });
  return is_ready;
}

// A drop, like a build, waits for other transactions without limit while it keeps vacuums off the
// table, so the guard must know of both.
void Runner::run_concurrently(Phase phase, const std::string& detail,
                              const ConcurrentStep& step) const {
  std::optional<core::Ids> frozen;
  host_.transaction([&] { frozen = host_.frozen_ids(step.leaf->oid); });
  report(phase, detail);
  host_.update([&](Job& job) { job.held_table = frozen; });
  host_.run_top_level(step.statement);
  host_.update([](Job& job) {
    job.share_done += std::exchange(job.share_building, 0);
    job.held_table.reset();
  });
}

// Runs the body, which holds writers up, in a transaction.
void Runner::retry_until_locked(Phase phase, const Tables& tables,
                                const std::function<void()>& body) const {
  for (int overruns = 0;; host_.pause(kPauseAfterLockAttempt)) {
    host_.wait_out_vacuums(phase, tables);
    try {
      host_.transaction(body);
      return;
    } catch (const schema::Overrun& error) {
      if (++overruns == kMostOverruns) throw;
      report(phase, concat("will try again: ", error.what()));
    } catch (const core::Error& error) {
      if (error.sqlstate() != core::sqlstate::kLockNotAvailable) throw;
      report(phase, concat("will try again: ", error.what(), ". ", error.message().detail));
    }
  }
}

void Runner::drop(const ConcurrentStep& leftover) {
  if (!is_ready_for(Phase::kCleaning, leftover)) return;
  const std::string detail = concat(
      ran_short_ ? "dropping a half-built index on " : "dropping what an earlier job left on ",
      leftover.leaf->sql_name);
  if (!runs_unless_refused(host_, [&] { run_concurrently(Phase::kCleaning, detail, leftover); })) {
    host_.update([](Job& job) { job.held_table.reset(); });
    retry_until_locked(Phase::kCleaning, {leftover.leaf},
                       [&] { drop_under_lock(session_, leftover); });
  }
  record(dropped_, leftover.sql_index);
}

void Runner::build(const Change& change, const ConcurrentStep& step) {
  // Hours may have passed since the caller checked the disks and the XIDs.
  const Build fitting = wait_for_room(step);
  if (!is_ready_for(Phase::kBuilding, step)) return;
  host_.transaction([&] {
    host_.require_xids({.changes = {{change.target, change.match, {step}}}});
  });
  dropped_.clear();  // this one may have to be dropped again
  host_.update([&](Job& job) {
    job.share_building =
        share_ * static_cast<double>(step.heap_bytes) / static_cast<double>(total_bytes_);
  });
  const std::string detail = change.statements.empty() ? "index " + step.sql_index
                                                       : concat("new ", name_of(change.target),
                                                                " of ", step.leaf->sql_name);
  host_.under_headroom(fitting, [&] { run_concurrently(Phase::kBuilding, detail, step); });
  failures_for_room_ = builds_outrun_ = 0;
  record(done_, step.statement);
}

void Runner::replace(const Change& change) {
  const std::string script = core::join(change.statements, "; ");
  report(Phase::kSwapping, concat(name_of(change.target), " of ", change.match.relation->sql_name));
  bool replaced = false;
  retry_until_locked(Phase::kSwapping, change.locked, [&] {
    host_.watching_disks([&] {
      replaced = replace_indexes(session_, schema_, change, aim_ == core::swap::Aim::kRevert);
    });
  });
  if (!replaced) return;
  failures_for_room_ = 0;
  record(done_, script);
}

std::string Runner::clean_up() {
  if (!has_begun_) return "";
  host_.update([](Job& job) { job.held_table.reset(); });
  host_.limit_lock_waits();
  try {
    Situation now;
    host_.transaction([&] { now = host_.observe(aim_); });
    for (const ConcurrentStep& leftover : now.plan.leftovers) {
      if (runs_unless_refused(host_, [&] { host_.run_top_level(leftover.statement); })) continue;
      host_.transaction([&] { drop_under_lock(session_, leftover); });
    }
    return "";
  } catch (const core::Error&) {
    return "; a half-built index may remain, which the next call drops";
  }
}

}  // namespace senzing_tune::db::swap
