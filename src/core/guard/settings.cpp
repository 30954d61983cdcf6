#include "core/guard/settings.h"

#include <algorithm>

namespace senzing_tune::core::guard {

std::string_view name_of(Mode mode) {
  if (mode == Mode::kOff) return "off";
  return mode == Mode::kOn ? "on" : "observe";
}

int extra_workers_for(int setting, int cpus, int max_worker_processes, int rescue_workers) {
  if (setting >= 0) return setting;
  const auto free_slots =
      static_cast<int>(max_worker_processes - guard_workers(rescue_workers) - 2);
  return std::clamp(std::min(2 * cpus, free_slots), 0, kMostExtraWorkers);
}

Thresholds thresholds_for(const GuardSettings& settings, std::int64_t mxid_freeze_max_age,
                          std::int64_t least_mxid_age) {
  Thresholds at{settings.freeze_age, settings.autovacuum_freeze_max_age, {}};
  if (mxid_freeze_max_age < at.forced.mxid) {
    at.forced.mxid = std::min(std::max(mxid_freeze_max_age, least_mxid_age), at.forced.mxid);
    at.freeze.mxid = std::min(at.freeze.mxid, at.forced.mxid);
  }
  at.watch = {std::min(at.freeze.xid, at.forced.xid), std::min(at.freeze.mxid, at.forced.mxid)};
  for (const std::int64_t age :
       {settings.rescue_age, settings.takeover_age, settings.target_age / 2}) {
    if (age > 0)
      at.watch.xid = std::min(at.watch.xid, std::max<std::int64_t>(age, kLeastFreezeAge));
  }
  // The margin is about five hours of a load at full speed.
  const auto target_above = [&settings](std::int64_t forced) {
    return settings.target_age > 0 ? settings.target_age
                                   : std::min<std::int64_t>(forced + 350'000'000, 1'400'000'000);
  };
  at.target = {target_above(settings.autovacuum_freeze_max_age.xid),
               target_above(settings.autovacuum_freeze_max_age.mxid)};
  return at;
}

}  // namespace senzing_tune::core::guard
