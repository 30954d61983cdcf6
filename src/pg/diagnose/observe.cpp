#include "pg/diagnose/observe.h"
#include "db/diagnose/durability.h"

#include <sys/statfs.h>

#include <algorithm>
#include <set>
#include <utility>

#include "db/diagnose/server.h"
#include "db/diagnose/stores.h"
#include "db/load/prepared.h"
#include "db/monitor/tables.h"
#include "db/settings/server.h"
#include "pg/brake/settings.h"
#include "pg/encoding.h"
#include "pg/forecast/observe.h"
#include "pg/guard/cluster.h"
#include "pg/guard/holders.h"
#include "pg/guard/shared_state.h"
#include "pg/guard/status.h"
#include "pg/guc.h"
#include "pg/headroom/capacity.h"
#include "pg/host/probe.h"
#include "pg/jobs/unfinished.h"
#include "pg/monitor/crashes.h"
#include "pg/monitor/observe.h"
#include "pg/monitor/samples.h"
#include "pg/session.h"
#include "pg/settings/config_files.h"

namespace senzing_tune::pg::diagnose {

namespace {

using core::diagnose::Facts;

core::diagnose::Guard observe_guard(const core::guard::Cluster& cluster) {
  const core::guard::Status status = guard::observe_status();
  const core::Timestamp heard =
      status.last_check ? *status.last_check : db::diagnose::server_start_time(session());
  return {.silent_for = wall_clock() - heard,
          .lacks_lane = !cluster.is_standby && status.last_check &&
                        status.mode == core::guard::Mode::kOn && !status.is_running,
          .rates = status.rates,
          .vacuums = guard::observe_vacuums()};
}

void add_attempts(Facts& facts) {
  std::vector<core::guard::LogRow> log = guard::observe_log();
  std::erase_if(log, [](const core::guard::LogRow& row) {
    return row.lane == core::guard::Lane::kAssist || row.outcome == core::guard::Outcome::kHeldBack;
  });
  std::set<std::pair<std::string, std::string>> seen;
  for (const core::guard::LogRow& row : std::vector(log.rbegin(), log.rend())) {
    if (freezes(row.lane) && seen.emplace(row.database, row.sql_relation).second)
      facts.attempts.push_back(row);
  }
  const core::guard::Database* here = facts.cluster.find_database(facts.database);
  std::erase_if(log,
                [here](const auto& row) { return here == nullptr || row.database != here->name; });
  facts.failed_vacuums = db::diagnose::observe_failed_vacuums(session(), log);
}

// What only the launcher and the sampler can see.
void add_samples(Facts& facts) {
  const auto [stores, is_asynchronous] = monitor::samples.read([](const monitor::Samples& all) {
    return std::pair(all.counts.stores, all.commits_asynchronously);
  });
  for (const core::guard::Database& database : facts.cluster.databases) {
    if (std::ranges::count(stores, database.oid, &core::monitor::StoreCount::database) > 0)
      facts.other_datastores.push_back(database.name);
  }
  if (is_asynchronous && std::exchange(facts.hides_synchronous_commit, false) && *is_asynchronous)
    facts.unsafe_settings.push_back({"synchronous_commit", "SYSTEM"});
  facts.volumes = monitor::observe_volumes();
}

// As the server profile has it: records of a page or more, and no WAL replayed on other storage.
bool is_on_zfs() {
  // The full probe forks, so it is not for every call on every server.
  constexpr long kZfsMagic = 0x2FC12FC1;
  struct statfs base {};
  if (statfs("base", &base) != 0 || base.f_type != kZfsMagic) return false;
  if (db::diagnose::wal_leaves_server(session())) return false;
  const std::int64_t page_bytes = read_setting<std::int64_t>("block_size").value_or(0);
  const std::vector<core::host::Volume> volumes = host::probe().tablespaces;
  return !volumes.empty() && std::ranges::all_of(volumes, [page_bytes](const auto& volume) {
    return volume.writes_whole(page_bytes);
  });
}

void mark_chosen(std::vector<core::diagnose::ScopedSetting>& unsafe) {
  if (unsafe.empty()) return;
  const core::settings::SavedSettings saved = settings::ConfigFiles::read_saved();
  for (core::diagnose::ScopedSetting& setting : unsafe)
    setting.is_chosen = setting.sql_target == "SYSTEM" && saved.has_applied(setting.name, "off");
}

void add_load(Facts& facts) {
  const auto tables = db::monitor::observe_table_health(session());
  const auto loads = monitor::observe_load();
  db::diagnose::add_stores(session(), facts, tables, loads);
  const core::forecast::Facts ahead = forecast::observe(loads);
  facts.forecast = core::forecast::forecast(ahead);
  const std::optional<core::load::Prepared> prepared = db::load::recall(session());
  // An hour at the default naptime. A load that stands still with its sessions there is not over.
  const bool has_been_idle =
      ahead.load && ahead.load->reading.rows > 0 && facts.loaders.connected == 0 &&
      now() - ahead.load->reading.rows_changed_at > 360 * facts.cluster.settings.naptime;
  facts.is_load_over = (prepared && prepared->is_finished) || has_been_idle ||
                       facts.forecast.verdict == core::forecast::Verdict::kFinished;
}

}  // namespace

void define_settings() {
  static char* ignored_checks = nullptr;
  const ShimSetting setting{"senzing_tune.ignored_checks",
                            "Checks that diagnose() reports as info only; never wraparound.",
                            SHIM_UNIT_NONE, SHIM_SET_BY_RELOAD};
  check(shim_define_words(&setting, &ignored_checks));
}

Facts observe() {
  db::diagnose::refresh_statistics(session());
  Facts facts{.cluster = guard::observe_cluster()};
  for (core::guard::Database& database : facts.cluster.databases)
    database.name = readable(database.name);
  facts.database = current_database();
  facts.has_brake_roles = brake::has_roles();
  if (brake::engaging_age())
    facts.brake_per_xid = price_of_xid(facts.cluster.oldest_ages().xid, brake::current_settings());
  const auto part = [&facts](const char* what, const std::function<void()>& observer) {
    db::diagnose::observe_part(session(), facts, what, observer);
  };
  if (guard::shared_state.exists()) {
    facts.guard.emplace();
    part("the guard", [&] {
      facts.guard = observe_guard(facts.cluster);
      facts.holdup = guard::observe_holdup();
      add_attempts(facts);
      db::diagnose::add_activity(facts, monitor::observe_recent_waits(),
                                 monitor::observe_io_periods().front().io);
    });
  }
  // What a standby's sessions hold is for the primary to report, as that standby's feedback.
  if (!facts.cluster.is_standby) {
    part("the holders of the horizon", [&] {
      facts.holders = guard::observe_all_holders();
      facts.multixact_holders = guard::observe_multixact_holders();
    });
  }
  db::diagnose::add_server_facts(session(), facts);
  part("prefetching", [&] { db::diagnose::add_prefetching(session(), facts, is_preloaded()); });
  if (facts.guard) add_samples(facts);
  if (!facts.cluster.is_standby) {
    part("what keeps WAL", [&] { facts.capacity = headroom::observe_capacity(); });
    part("the unfinished jobs", [&] {
      facts.unfinished_jobs = jobs::list_unfinished();
      std::erase_if(facts.unfinished_jobs,
                    [&facts](const auto& job) { return job.database != facts.database; });
    });
  }
  part("the standby's settings",
       [&] { facts.standby_settings = db::settings::observe_standby_settings(session()); });
  part("the record of crashes", [&] {
    facts.crashes = monitor::list_crashes();
    facts.is_on_zfs =
        (read_setting("full_page_writes") == "off" || !facts.crashes.empty()) && is_on_zfs();
  });
  part("senzing_tune.saved_settings", [&] { mark_chosen(facts.unsafe_settings); });
  part("the Senzing tables", [&] { add_load(facts); });
  facts.now = wall_clock();
  return facts;
}

}  // namespace senzing_tune::pg::diagnose
