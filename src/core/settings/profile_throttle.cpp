// The rows that decide how fast autovacuum writes WAL. A setting cannot give way to a standby that
// falls behind, so where anything else needs the WAL, the profile leaves the speed to the guard.
#include "core/settings/profile_draft.h"
#include "core/text.h"

namespace senzing_tune::core::settings {
namespace {

struct Speedup {
  const char* name;
  const char* fast;
  const char* stock;
};

constexpr Speedup kCostLimit{"autovacuum_vacuum_cost_limit", "10000", "-1"};
constexpr Speedup kCostDelay{"autovacuum_vacuum_cost_delay", "0", "2ms"};
constexpr Speedup kFailsafe{"vacuum_failsafe_age", "600000000", "1600000000"};

// The end of a sentence, or nothing if a fast vacuum can outrun nobody.
std::optional<std::string> why_speed_can_harm(const ServerFacts& server, bool is_wal_cramped) {
  std::vector<std::string> readers = server.wal_readers();
  // A synchronous standby that is away for now will be back, and commits then wait for it.
  if (readers.empty() && !server.setting("synchronous_standby_names").configured.empty())
    readers.emplace_back("a name in synchronous_standby_names");
  // It is set for a standby that has no slot, and so leaves no other trace while it is away.
  if (const std::string& kept = server.setting("wal_keep_size").configured;
      readers.empty() && !kept.empty() && kept != "0")
    readers.emplace_back("wal_keep_size set");
  // The command sees neither the disk nor a provider's replicas and backups.
  const bool may_need_slowing = is_wal_cramped || server.is_seen_from_outside;
  const bool can_be_slowed =
      server.setting("shared_preload_libraries").running.find("senzing_tune") != std::string::npos;
  if (readers.empty() && (!may_need_slowing || can_be_slowed)) return std::nullopt;
  return concat(readers.empty() ? "only the preloaded extension could slow it again"
                                : "this server has " + join(readers, " and "),
                ". A vacuum at full speed can write WAL faster than it is carried away, which can "
                "stall commits, lose a slot or fill the disk.");
}

// The server's own value, unless that is the one that an earlier profile gave it.
std::string without_speedup(const Speedup& speedup, const ServerFacts& server) {
  const ServerSetting& setting = server.setting(speedup.name);
  for (const std::string& value : {setting.configured, setting.earlier.value_or("")}) {
    if (!value.empty() && value != speedup.fast && value != speedup.fast + setting.unit)
      return value;
  }
  return speedup.stock;
}

}  // namespace

void add_throttle(ProfileDraft& draft) {
  const bool is_wal_cramped = draft.sizes.max_wal > draft.machine.wal_room_bytes;
  if (const std::optional<std::string> harm = why_speed_can_harm(draft.server, is_wal_cramped)) {
    draft.add(kCostLimit.name, without_speedup(kCostLimit, draft.server), Risk::kLow,
              "Not raised for speed, since that would lift the throttle as surely as a cost delay "
              "of 0.");
    draft.add(kCostDelay.name, without_speedup(kCostDelay, draft.server), Risk::kMedium,
              concat("The profile does not lift autovacuum's throttle, as ", *harm,
                     " A throttled autovacuum can fall behind a load, so keep the guard running."));
    return;
  }
  draft.add(kCostLimit.name, kCostLimit.fast, Risk::kLow,
            "Keeps vacuum fast on tables that have their own cost delay.");
  draft.add(kCostDelay.name, kCostDelay.fast, Risk::kMedium,
            "A throttled autovacuum can fall behind a load that uses transaction IDs fast. "
            "Unthrottled, it competes with queries for the disks. Once there is a standby, a slot "
            "or an archive, apply the profile again: it then gives the throttle back.");
}

// Release 1.1's command advised this value, and users keep it in their parameter groups.
std::optional<Recommendation> failsafe_row(const ServerFacts& server) {
  const std::string& now = server.setting(kFailsafe.name).running;
  const std::optional<std::string> harm = why_speed_can_harm(server, false);
  if (!harm || now != kFailsafe.fast) return std::nullopt;
  return {{kFailsafe.name, now, kFailsafe.stock, false, Risk::kLow,
           concat("From this age a vacuum drops its throttle for good. It goes back to the "
                  "default, as ",
                  *harm)}};
}

}  // namespace senzing_tune::core::settings
