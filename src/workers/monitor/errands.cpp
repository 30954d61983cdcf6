#include "workers/monitor/errands.h"

#include "pg/guc.h"
#include "pg/monitor/history_file.h"
#include "pg/monitor/observe.h"
#include "pg/monitor/samples.h"
#include "pg/transaction.h"

namespace senzing_tune::workers::monitor {

namespace {

using pg::monitor::Errand;
using pg::monitor::Samples;

bool is_enabled = true;

std::optional<Errand> take_errand() {
  return pg::monitor::samples.update([](Samples& all) -> std::optional<Errand> {
    if (all.errands.size() == 0) return std::nullopt;
    const Errand first = *all.errands.begin();
    all.errands.erase_if([&first](const Errand& each) { return each.database == first.database; });
    return first;
  });
}

void run_errand() {
  const std::optional<Errand> errand = take_errand();
  if (!errand) return;
  if (errand->database == 0) {
    pg::monitor::save_history("new");
  } else {
    pg::connect(errand->database, errand->owner);
    pg::transaction(pg::monitor::sample_load);
  }
  if (pg::monitor::samples.read([](const Samples& all) { return all.errands.size() > 0; }))
    start_on_errands();
}

}  // namespace

void define_settings() {
  const ShimSetting setting{"senzing_tune.debug_sampler",
                            "Whether the sampler's process runs; for tests only.", SHIM_UNIT_NONE,
                            SHIM_SET_BY_RELOAD};
  pg::check(shim_define_hidden_boolean(&setting, &is_enabled));
}

std::optional<pg::DynamicWorker> start_on_errands() {
  if (!is_enabled) return std::nullopt;
  return pg::DynamicWorker::start(
      {"senzing_tune sampler", "senzing_tune_sampler", 0, pg::kNeverRestart, true});
}

extern "C" const ShimError* run_sampler(int /*argument*/) noexcept {
  return pg::entry_point(run_errand);
}

}  // namespace senzing_tune::workers::monitor
