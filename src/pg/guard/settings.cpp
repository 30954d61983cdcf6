#include "pg/guard/settings.h"

#include <algorithm>
#include <limits>
#include <thread>

#include "pg/guc.h"
#include "pg/process.h"

namespace senzing_tune::pg::guard {

using namespace core::guard;

namespace {

constexpr GuardSettings kDefaults;

// PostgreSQL writes these.
int mode = static_cast<int>(kDefaults.mode);
int naptime_ms = static_cast<int>(kDefaults.naptime.count() * 1000);
int freeze_age = kDefaults.freeze_age.xid;
int multixact_freeze_age = kDefaults.freeze_age.mxid;
int small_relation_kb = kDefaults.small_relation_bytes / 1024;
int rescue_workers = kDefaults.rescue_workers;
int rescue_age = kDefaults.rescue_age;
double rescue_cost_delay_ms = kDefaults.rescue_cost_delay.count() * 1000;
int takeover_age = kDefaults.takeover_age;
bool assists = kDefaults.assists;
int target_age = kDefaults.target_age;
int extra_workers = -1;
int index_cleanup = static_cast<int>(kDefaults.index_cleanup);

void define(const ShimSetting& setting, int* variable, int least, int greatest) {
  check(shim_define_integer(&setting, variable, least, greatest));
}

int server_setting(const char* name) { return read_setting<int>(name).value_or(0); }

// A negative delay leaves it to vacuum_cost_delay, which our workers override, so it counts as one.
bool throttles_autovacuum() {
  return read_setting<double>("autovacuum_vacuum_cost_delay").value_or(1) != 0;
}

}  // namespace

void define_settings() {
  const ShimSetting guard{
      "senzing_tune.guard",
      "Whether the guard freezes, only logs what it would freeze, or does neither.", SHIM_UNIT_NONE,
      SHIM_SET_BY_RELOAD};
  check(shim_define_switch(&guard, &mode, "on", "observe"));
  define({"senzing_tune.naptime", "Time between the guard's checks.", SHIM_UNIT_MS,
          SHIM_SET_BY_RELOAD},
         &naptime_ms, 100, 3'600'000);
  define({"senzing_tune.freeze_age", "Transaction ID age at which a small relation is frozen.",
          SHIM_UNIT_NONE, SHIM_SET_BY_RELOAD},
         &freeze_age, kLeastFreezeAge, core::kGreatestAgeSetting);
  define({"senzing_tune.multixact_freeze_age", "Multixact age at which a small relation is frozen.",
          SHIM_UNIT_NONE, SHIM_SET_BY_RELOAD},
         &multixact_freeze_age, kLeastFreezeAge, core::kGreatestAgeSetting);
  define({"senzing_tune.small_relation_size", "Largest heap that the small lane freezes.",
          SHIM_UNIT_KB, SHIM_SET_BY_RELOAD},
         &small_relation_kb, 0, std::numeric_limits<int>::max());
  define({"senzing_tune.rescue_workers",
          "Number of large relations that can be rescued at once; 0 turns the rescue lane off.",
          SHIM_UNIT_NONE, SHIM_SET_BY_RESTART},
         &rescue_workers, 0, kMostRescueWorkers);
  define({"senzing_tune.rescue_age",
          "Transaction ID age at which a large relation is rescued; 0 leaves it to the guard.",
          SHIM_UNIT_NONE, SHIM_SET_BY_RELOAD},
         &rescue_age, 0, core::kGreatestAgeSetting);
  const ShimSetting delay{"senzing_tune.rescue_cost_delay", "Vacuum cost delay of the rescue lane.",
                          SHIM_UNIT_MS, SHIM_SET_BY_RELOAD};
  check(shim_define_real(&delay, &rescue_cost_delay_ms, 0, 100));
  define({"senzing_tune.takeover_age",
          "Age above which an autovacuum too slow to finish in time is cancelled; 0 means never.",
          SHIM_UNIT_NONE, SHIM_SET_BY_RELOAD},
         &takeover_age, 0, core::kGreatestAgeSetting);
  const ShimSetting assist{"senzing_tune.assist",
                           "Whether the guard speeds up a vacuum that would end too late.",
                           SHIM_UNIT_NONE, SHIM_SET_BY_RELOAD};
  check(shim_define_boolean(&assist, &assists));
  define({"senzing_tune.target_age",
          "Age that the guard plans to stay under; 0 follows autovacuum_freeze_max_age.",
          SHIM_UNIT_NONE, SHIM_SET_BY_RELOAD},
         &target_age, 0, core::kGreatestAgeSetting);
  define({"senzing_tune.extra_workers",
          "Workers that the guard may start to read ahead and to rescue; -1 goes by the CPUs.",
          SHIM_UNIT_NONE, SHIM_SET_BY_RELOAD},
         &extra_workers, -1, kMostExtraWorkers);
  const ShimSetting cleanup{"senzing_tune.index_cleanup",
                            "Which skipped index cleanup the guard makes up for.", SHIM_UNIT_NONE,
                            SHIM_SET_BY_RELOAD};
  check(shim_define_switch(&cleanup, &index_cleanup, "skipped", "senzing"));
}

GuardSettings current_settings() {
  static const auto cpus = static_cast<int>(std::thread::hardware_concurrency());
  return {
      .mode = static_cast<Mode>(mode),
      .naptime = std::chrono::milliseconds(naptime_ms),
      .freeze_age = {freeze_age, multixact_freeze_age},
      .small_relation_bytes = std::int64_t{small_relation_kb} * 1024,
      .rescue_workers = rescue_workers,
      .rescue_age = rescue_age,
      .rescue_cost_delay = core::Seconds(rescue_cost_delay_ms / 1000),
      .takeover_age = takeover_age,
      .autovacuum_freeze_max_age = {server_setting("autovacuum_freeze_max_age"),
                                    server_setting("autovacuum_multixact_freeze_max_age")},
      .autovacuum_naptime = core::Seconds(server_setting("autovacuum_naptime")),
      // From version 18 the setting can ask for more workers than there are slots.
      .autovacuum_max_workers = std::min(
          server_setting("autovacuum_max_workers"),
          read_setting<int>("autovacuum_worker_slots").value_or(std::numeric_limits<int>::max())),
      .assists = assists,
      .target_age = target_age,
      .extra_workers = extra_workers_for(extra_workers, cpus,
                                         server_setting("max_worker_processes"), rescue_workers),
      .vacuum_failsafe_age = server_setting("vacuum_failsafe_age"),
      .vacuum_freeze_table_age = server_setting("vacuum_freeze_table_age"),
      .reaches_autovacuum = is_preloaded(),
      .index_cleanup = static_cast<IndexCleanupMode>(index_cleanup),
      .vacuum_multixact_failsafe_age = server_setting("vacuum_multixact_failsafe_age"),
      .throttles_autovacuum = throttles_autovacuum()};
}

}  // namespace senzing_tune::pg::guard
