// The rules' checks, by the file that holds them, and what they share.
#pragma once

#include "core/diagnose/diagnose.h"
#include "core/text.h"

namespace senzing_tune::core::diagnose {

using enum Severity;

inline constexpr std::string_view kReload = "SELECT pg_reload_conf();";
// Unlike start_guard(), this is there under every release's SQL.
inline constexpr std::string_view kStartGuard = "SET senzing_tune.start = on; LOAD 'senzing_tune';";
// With truncation a vacuum needs an XID, which it cannot get at the stop limit.
inline constexpr std::string_view kFreeze = "VACUUM (FREEZE, INDEX_CLEANUP off, TRUNCATE off)";
inline constexpr std::string_view kNotNow =
    "Leave this until the wraparound emergency is over, and then run diagnose() again.";

inline std::string percent(double pct) { return fixed(pct, 0) + "%"; }

inline double percent_of(std::int64_t part, std::int64_t whole) {
  return whole > 0 ? 100.0 * static_cast<double>(part) / static_cast<double>(whole) : 0;
}

// actions.cpp
bool writes_have_stopped(const Facts& facts);
bool is_this_database(const Facts& facts, std::string_view name);
// A restart lowers no age and ends the vacuums that would, so it has to wait in an emergency.
std::string with_restart(const Facts& facts, const std::string& action);
// ALTER SYSTEM and then `afterwards`, or the step in words where that would not change the setting.
std::string set_for_server(const Facts& facts, const std::string& name, std::string_view value,
                           std::string_view afterwards = kReload);
std::string run_in(const Facts& facts, const std::string& database, const std::string& sql);
std::string release(const Facts& facts, const guard::Holder& holder);

// failures.cpp
// What the guard has logged against the relation, or against an old one that cannot be seen from
// here. Nothing if its last attempt went well or is out of date.
const Attempt* find_failure(const Facts& facts, const OldRelation& relation);
const Attempt* find_failure(const Facts& facts, const guard::Database& database);
std::string quote_failure(const Facts& facts, const Attempt& failure);
std::string step_after(const Facts& facts, const Attempt& failure);

// wraparound.cpp
struct Cause {
  std::string object;
  std::string evidence;
  std::string action;
};
// What keeps the database at that age, given the holders and the oldest relation on its counter.
Cause find_cause(const Facts& facts, const guard::Database& database, std::int64_t age,
                 const std::vector<guard::Holder>& holders,
                 const std::optional<OldRelation>& relation);
std::optional<Severity> severity_of(Level level, Seconds left, bool are_vacuums_due);
Findings check_wraparound(const Facts& facts);

// member_space.cpp
Findings check_member_space(const Facts& facts);

// freezing.cpp
Findings check_guard(const Facts& facts);
Findings check_held_back(const Facts& facts);
Findings check_autovacuum_off(const Facts& facts);
Findings check_starvation(const Facts& facts);

// slow_vacuum.cpp
// The statement that speeds up that process's vacuum on this server, if the guard cannot by itself.
std::optional<std::string> cure_for_throttle(const Facts& facts, int pid, std::int64_t age);
Findings check_slow_vacuums(const Facts& facts);

// dead_rows.cpp
Findings check_horizon(const Facts& facts);
Findings check_bloat(const Facts& facts);
Findings check_visibility_map(const Facts& facts);

// tuning.cpp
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
Findings check_wal(const Facts& facts);
Findings check_proc_array(const Facts& facts);
Findings check_buffer_mapping(const Facts& facts);
Findings check_eviction(const Facts& facts);
Findings check_writers(const Facts& facts);

// stall.cpp
Findings check_idle_blockers(const Facts& facts);
Findings check_lock_waits(const Facts& facts);
Findings check_brake(const Facts& facts);
Findings check_stall(const Facts& facts);

// load.cpp
Findings check_forecast(const Facts& facts);
Findings check_crashes(const Facts& facts);
Findings check_redo_queue(const Facts& facts);
Findings check_disk(const Facts& facts);
Findings check_data_loss(const Facts& facts);

}  // namespace senzing_tune::core::diagnose
