#include "pg/preflight/run.h"

#include "core/preflight/fitness.h"
#include "db/caller.h"
#include "db/settings/server.h"
#include "pg/guard/lifetime.h"
#include "pg/guc.h"
#include "pg/host/probe.h"
#include "pg/preflight/boot_checks.h"
#include "pg/preflight/probes.h"
#include "pg/schema/server.h"
#include "pg/session.h"

namespace senzing_tune::pg::preflight {

namespace {

core::preflight::Fitness observe_fitness(const NextConfiguration& next) {
  // If not, the check of the data directory says so.
  const bool can_list_wal = !real_probes().inspect(next.data_directory / "pg_wal").obstacle(true);
  return {.guard_is_loaded = guard::is_started(),
          .guard_mode = next.text_of("senzing_tune.guard"),
          .rescue_workers = next.text_of("senzing_tune.rescue_workers"),
          .schemas = schema::observe_tuning(),
          .has_checksums = read_setting("data_checksums") == "on",
          .wal_bytes = can_list_wal ? db::settings::wal_bytes(session()) : 0,
          .standby_settings = db::settings::observe_standby_settings(session())};
}

}  // namespace

std::vector<core::settings::Check> run() {
  // It runs the server's program and quotes from its files.
  db::require_superuser(session(), "run preflight()");
  const NextConfiguration next(core::settings::Changes{});
  const core::preflight::Boot boot = observe_boot(next);
  const core::host::Host host = host::probe();
  std::vector<core::settings::Check> checks = judge_boot(boot, host, real_probes());
  for (const auto& check : judge_fitness(observe_fitness(next), boot, host))
    checks.push_back(check);
  return made_readable(checks);
}

}  // namespace senzing_tune::pg::preflight
