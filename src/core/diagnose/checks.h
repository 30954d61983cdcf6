// The rules' checks, by the file that holds them, and what they share.
#pragma once

#include "core/diagnose/diagnose.h"
#include "core/text.h"

namespace senzing_tune::core::diagnose {

using enum Severity;

inline constexpr std::string_view kReload = "SELECT pg_reload_conf();";
// With truncation a vacuum needs an XID, which it cannot get at the stop limit.
inline constexpr std::string_view kFreeze = "VACUUM (FREEZE, INDEX_CLEANUP off, TRUNCATE off)";
inline constexpr const char* kStandbyCause = "the synchronous standby";
inline constexpr const char* kSettingsCause = "the server's settings";

inline Advice run(Advice::Step step, Runner runner = Runner::superuser()) {
  return {.steps = {std::move(step)}, .runner = std::move(runner)};
}

// What a Finding's `cause` is for each kind of thing.
inline std::string cause_key(int pid) { return concat("process ", pid); }
inline std::string cause_key(const headroom::Obstacle& obstacle) {
  return obstacle.kind == headroom::Obstacle::Kind::kSynchronousStandby ? kStandbyCause
                                                                        : obstacle.describe();
}
std::string cause_key(const guard::Holder& holder);
std::string cause_key(const monitor::Filling& volume);
std::string cause_key(const Facts& facts, const Attempt& failure);

inline std::string percent(double pct) { return fixed(pct, 0) + "%"; }

inline double percent_of(std::int64_t part, std::int64_t whole) {
  return whole > 0 ? 100.0 * static_cast<double>(part) / static_cast<double>(whole) : 0;
}

// actions.cpp
bool writes_have_stopped(const Facts& facts);
bool is_this_database(const Facts& facts, std::string_view name);
Advice later(std::string_view condition);
Advice after_the_emergency();
// A restart lowers no age and ends the vacuums that would, so it has to wait in an emergency.
Advice with_restart(const Facts& facts, const Advice& action);
// ALTER SYSTEM and then `afterwards`, or the step in words where that would not change the setting.
Advice set_for_server(const Facts& facts, const std::string& name, std::string_view value,
                      std::string_view afterwards = kReload);
Advice run_in(const Facts& facts, const std::string& database, Advice action);
// Of that table, or else of them all.
Runner owner_of(const Store& store, std::string_view table = {});
Runner who_may_signal(const Facts& facts, const std::vector<int>& pids);
// Calls of the tuning, with what their jobs need.
Advice on_tables(const Facts& facts, const Store& store, std::vector<Advice::Step> steps);
Advice release(const Facts& facts, const guard::Holder& holder);

// failures.cpp
// What the guard has logged against the relation, or against an old one that cannot be seen from
// here. Nothing if its last attempt went well or is out of date.
const Attempt* find_failure(const Facts& facts, const OldRelation& relation);
const Attempt* find_failure(const Facts& facts, const guard::Database& database);
std::string quote_failure(const Facts& facts, const Attempt& failure);
Advice step_after(const Facts& facts, const Attempt& failure);
// Each function named cause_of_* gives a Finding's `cause`, or nothing if there is no such fault.
std::string cause_of_failure_on(const Facts& facts, const Store& store, std::string_view table);
Findings check_failed_vacuums(const Facts& facts);

// wraparound.cpp
struct Cause {
  std::string object;
  std::string evidence;
  Advice action;
  std::string key;
};
// What keeps the database at that age, given the holders and the oldest relation on its counter.
Cause find_cause(const Facts& facts, const guard::Database& database, std::int64_t age,
                 const std::vector<guard::Holder>& holders,
                 const std::optional<OldRelation>& relation);
std::optional<Severity> severity_of(Level level, Seconds left, bool are_vacuums_due);
std::string cause_of_age(const Facts& facts);
Findings check_wraparound(const Facts& facts);

// member_space.cpp
Findings check_member_space(const Facts& facts);

// freezing.cpp
Findings check_guard(const Facts& facts);
Findings check_held_back(const Facts& facts);
Findings check_autovacuum_off(const Facts& facts);
Findings check_starvation(const Facts& facts);

// slow_vacuum.cpp
Advice hurry(const Facts& facts, const OldRelation& relation, int vacuum_pid);
Findings check_slow_vacuums(const Facts& facts);

// dead_rows.cpp
Findings check_horizon(const Facts& facts);
Findings check_bloat(const Facts& facts);
Findings check_visibility_map(const Facts& facts);

// tuning.cpp
std::string cause_of_small_cache(const Facts& facts);
Findings check_untuned_server(const Facts& facts);
Findings check_drift(const Facts& facts);
Findings check_tuning_missing(const Facts& facts);
Findings check_invalid_indexes(const Facts& facts);
Findings check_sparse_indexes(const Facts& facts);
Findings check_fillfactors(const Facts& facts);
Findings check_feature_store(const Facts& facts);

// bottleneck.cpp
Findings check_application(const Facts& facts);
Findings check_reads(const Facts& facts);
Findings check_prefetch(const Facts& facts);
Findings check_wal(const Facts& facts);
Findings check_proc_array(const Facts& facts);
Findings check_buffer_mapping(const Facts& facts);
Findings check_eviction(const Facts& facts);
Findings check_writers(const Facts& facts);
Findings check_other_waits(const Facts& facts);
// A finding that still lacks its action, or none.
Findings share_of_slow_commits(const Facts& facts);

// other_waits.cpp
struct WaitMeaning {
  const char* awaited;
  const char* advice;
};
// Of "type:event" in lowercase.
std::optional<WaitMeaning> meaning_of(std::string_view wait);

// locks.cpp
Findings check_idle_blockers(const Facts& facts);
Findings check_lock_waits(const Facts& facts);
std::string cause_of_lock_waits(const Facts& facts);

// stall.cpp
Findings check_synchronous_standby(const Facts& facts);
Findings check_sequential_scans(const Facts& facts);
Findings check_brake(const Facts& facts);
Findings check_stall(const Facts& facts);
std::string cause_of_slow_commits(const Facts& facts);
std::string cause_of_scans(const Facts& facts);
std::string cause_of_braking(const Facts& facts);

// disk.cpp
bool is_disk_nearly_full(const Facts& facts);
Findings check_disk(const Facts& facts);
Findings check_wal_keepers(const Facts& facts);

// durability.cpp
Advice turn_on(const Facts& facts, const ScopedSetting& setting);
Findings check_crashes(const Facts& facts);
Findings check_data_loss(const Facts& facts);
Findings check_unlogged(const Facts& facts);

// load.cpp
Findings check_datastore(const Facts& facts);
Findings check_forecast(const Facts& facts);
Findings check_jobs(const Facts& facts);
Findings check_redo_queue(const Facts& facts);

}  // namespace senzing_tune::core::diagnose
