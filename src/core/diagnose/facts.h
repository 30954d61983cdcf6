// What diagnose() observes. Members named sql_* are quoted for statements, percentages run from 0
// to 100, and what could not be measured is unset.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/advice.h"
#include "core/forecast/forecast.h"
#include "core/guard/cluster.h"
#include "core/guard/holders.h"
#include "core/guard/log_entry.h"
#include "core/guard/rows.h"
#include "core/headroom/holdups.h"
#include "core/jobs/unfinished.h"
#include "core/monitor/index_health.h"
#include "core/monitor/rows.h"
#include "core/monitor/unsafe_run.h"
#include "core/schema/saved.h"
#include "core/schema/tuned.h"
#include "core/settings/standby.h"

namespace senzing_tune::core::diagnose {

struct Guard {
  Seconds silent_for{};  // since its last check, or else since the server started
  bool lacks_lane = false;
  std::optional<Rates> rates{};
  std::vector<guard::VacuumRow> vacuums{};
};

struct OldRelation {
  std::string sql_name{};
  std::string sql_toast_parent{};
  std::int64_t age = 0;  // the XID age or the multixact age, whichever is greater
  std::int64_t bytes = 0;
  std::optional<int> vacuum_pid{};
  std::optional<Timestamp> last_vacuum{};
  std::string owner{};  // empty where only a superuser is sure to reach it
};

using Attempt = guard::LogRow;

// An error of the guard's vacuum, which no later attempt of its own has got past.
struct FailedVacuum {
  Attempt attempt{};
  Timestamp last_attempt{};
  std::string owner{};  // as in an OldRelation
  bool is_catalog = false;
};

// From the log, oldest first.
std::vector<FailedVacuum> list_failed_vacuums(const std::vector<Attempt>& log);

struct Autovacuum {
  bool is_on = true;
  bool counts_rows = true;
  bool is_throttled = false;
  double threshold = 50;
  double scale_factor = 0.2;
  double max_threshold = -1;          // negative for none, as before PostgreSQL 18
  std::optional<int> worker_slots{};  // only where the number of workers can change without restart
  int workers = 0;
  Seconds youngest_worker{};
  std::vector<std::string> busy_with{};
  bool reload_reaches_workers = false;
  bool wal_leaves_server = false;  // for a standby, a slot or an archive
  std::set<int> own_throttles{};   // the workers on a table, in this database, with cost options
};

// A row of table_health, with the other facts that the rules need.
struct TableHealth {
  std::string name{};
  std::string sql_name{};
  std::int64_t heap_bytes = 0;
  int fillfactor = 100;
  bool skips_index_cleanup = false;
  // These are 0 on a standby.
  std::int64_t live_rows = 0;
  std::int64_t dead_rows = 0;
  std::int64_t inserts = 0;
  std::int64_t updates = 0;
  std::int64_t deletes = 0;
  std::int64_t inserts_since_vacuum = 0;

  std::optional<double> hot_pct{};
  std::optional<double> newpage_pct{};
  std::optional<double> all_visible_pct{};
  std::optional<double> cache_miss_pct{};
  std::optional<Timestamp> last_vacuum{};
  std::optional<int> vacuum_pid{};
};

struct Store {
  schema::Datastore datastore{};
  schema::Tuning tuning{};
  schema::SavedState saved{};
  std::vector<TableHealth> tables{};
  monitor::LoadProgress load{};
  // From the planner's statistics, which show only to those who may read the column.
  std::optional<double> features_null_pct{};
  bool may_read_features = false;
  std::vector<monitor::IndexHealth> indexes{};
};

// An invalid index that nobody is building or dropping.
struct InvalidIndex {
  std::string name{};
  std::string sql_name{};
  std::string sql_table{};
  std::int64_t bytes = 0;
  bool is_partitioned = false;
  bool is_half_dropped = false;
  std::string owner{};  // as in an OldRelation
};

struct Wait {
  std::string type{};
  std::string event{};
  double backends = 0;  // on average
};

struct Io {
  std::optional<double> hit_pct{};
  std::optional<double> ms_per_read{};
  std::optional<double> wal_bytes_per_second{};
  std::optional<double> full_page_image_pct{};
  std::optional<double> backend_write_pct{};
  std::optional<double> checkpointer_busy_pct{};
  std::optional<double> bgwriter_busy_pct{};
};

// An idle session whose advisory locks others are waiting for.
struct IdleBlocker {
  int pid = 0;
  std::string description{};
  Seconds idle_for{};
  Seconds longest_wait{};
  std::int64_t waiters = 0;
};

// A process of this database that waits for a lock, or that one waits for. 0 stands for a prepared
// transaction.
struct Contender {
  int pid = 0;
  std::string description{};
  bool runs_lone_statement = false;  // so a cancel releases its transaction's locks
  bool is_loader = false;            // a client that is not running maintenance
  Seconds waiting_for{};
  std::string lock_type{};
  std::vector<int> blocked_by{};
  bool awaits_standby = false;
};

// The clients whose last statement was on a Senzing table, or one that goes with such.
struct Loaders {
  std::int64_t connected = 0;
  std::int64_t at_work =
      0;  // those that wait for no lock, and have just begun or ended a statement
  std::string commonest_wait{};  // empty if most are idle
};

// Something that could not be observed, or a rule that failed.
struct Mishap {
  std::string what{};
  std::string error{};
};

// A setting that is off.
struct ScopedSetting {
  std::string name{};
  std::string sql_target{};  // what follows ALTER: SYSTEM, or a role or database
  bool is_chosen = false;    // by the goal bulk_load
  std::string owner{};       // the role that may change it, if one may

  [[nodiscard]] std::string scope() const {
    return sql_target == "SYSTEM" ? "" : " for " + sql_target;
  }
};

struct Standby {
  std::string name{};
  std::int64_t lag_bytes = 0;
  std::optional<Seconds> lag{};
};

// Those that wait for a synchronous standby now.
struct Commits {
  std::int64_t waiting = 0;
  Seconds longest_wait{};
  std::string standby_names{};
  std::vector<Standby> standbys{};  // that can release them, the one furthest behind first
};

struct Facts {
  Timestamp now{};
  guard::Cluster cluster{};
  Oid database = 0;
  std::optional<Guard> guard{};  // unset unless it is started
  std::optional<headroom::Holdup> holdup{};
  std::vector<guard::Holder> holders{};  // oldest first
  std::vector<int> index_builders{};
  std::optional<OldRelation> oldest_relation{};  // of this database
  std::vector<Attempt> attempts{};               // the last on each relation, newest first
  bool has_pg_surgery = false;                   // in this database
  Autovacuum autovacuum{};
  std::vector<Store> stores{};
  std::vector<InvalidIndex> invalid_indexes{};
  std::vector<Wait> waits{};
  std::int64_t wait_samples = 0;  // of all waits together
  Io io{};
  std::vector<IdleBlocker> idle_blockers{};
  std::vector<ScopedSetting>
      unsafe_settings{};  // of fsync, full_page_writes and synchronous_commit
  bool hides_synchronous_commit = false;
  std::vector<ScopedSetting> index_scans_off{};
  std::vector<ScopedSetting> prefetch_off{};
  bool sessions_lack_library = false;  // though this one has it
  std::map<std::string, std::string, std::less<>> settings{};
  std::vector<std::string> awaiting_restart{};
  bool has_initdbs_cache = false;
  std::set<std::string> command_line_settings{};
  bool is_on_zfs = false;
  // The ages of these two are multixact ages.
  std::vector<guard::Holder> multixact_holders{};
  std::optional<OldRelation> oldest_in_multixacts{};
  std::optional<settings::StandbySettings> standby_settings{};
  bool has_brake_roles = false;
  Seconds brake_per_xid{};
  std::vector<Contender> contenders{};
  Loaders loaders{};
  std::vector<monitor::Crash> crashes{};
  forecast::Forecast forecast{};
  bool is_load_over = false;
  bool has_no_store = false;
  std::vector<std::string> other_datastores{};  // the databases in which the guard has seen one
  std::vector<FailedVacuum> failed_vacuums{};   // in this database
  std::vector<jobs::Unfinished> unfinished_jobs{};
  headroom::Capacity capacity{};
  std::vector<monitor::Filling> volumes{};
  Commits commits{};
  Reader reader{};
  std::map<int, std::string> session_roles{};  // of the clients that are no superusers
  bool has_other_guard = false;                // than this process's own
  std::vector<Mishap> mishaps{};
  std::optional<Rates> sampled_rates{};  // by the command

  [[nodiscard]] std::optional<Rates> rates() const { return guard ? guard->rates : sampled_rates; }
  // Empty for one that this server lacks.
  [[nodiscard]] std::string setting(std::string_view name) const {
    const auto found = settings.find(name);
    return found != settings.end() ? found->second : "";
  }
};

}  // namespace senzing_tune::core::diagnose
