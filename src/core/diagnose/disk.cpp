// What fills the volumes, and what keeps WAL.
#include <algorithm>

#include "core/diagnose/checks.h"

namespace senzing_tune::core::diagnose {
namespace {

using headroom::Keeper;
using headroom::Obstacle;

constexpr Seconds kShortestGrowth{60};
constexpr Seconds kSoonFull = std::chrono::hours(6);
constexpr Seconds kNearlyFull = std::chrono::hours(1);

std::vector<monitor::Filling> fillings(const Facts& facts) {
  std::vector<monitor::Filling> volumes = facts.volumes;
  for (const Store& store : facts.stores) {
    if (store.load.disk && store.load.rates.span >= kShortestGrowth)
      volumes =
          with_growth(volumes, *store.load.disk, store.load.rates.bytes_per_second.value_or(0));
  }
  return volumes;
}

std::string per_second(double bytes) {
  return describe_bytes(static_cast<std::int64_t>(bytes)) + " a second";
}

Advice free_the_wal(const Facts& facts, const Obstacle& keeper) {
  const bool is_unused =
      keeper.kind == Obstacle::Kind::kSlot &&
      std::ranges::any_of(facts.capacity.keepers, [&keeper](const Keeper& each) {
        return each.is_stuck && monitor::as_obstacle(each) == keeper && !each.name.empty();
      });
  if (!is_unused) return {keeper.advice()};
  return {.words = "Start its reader again. Never delete files in pg_wal.",
          .steps = {concat("SELECT pg_drop_replication_slot(", quote_literal(keeper.name.str()),
                           "); CHECKPOINT;")},
          .purpose = "if nobody needs the slot"};
}

}  // namespace

bool is_disk_nearly_full(const Facts& facts) {
  const auto first = first_to_fill(fillings(facts));
  return first && (first->time_to_full() < kNearlyFull || first->disk.bytes_over_reserve() < 0);
}

std::string cause_key(const monitor::Filling& volume) {
  return volume.keeper.value_or(Obstacle::volume(volume.folder.str())).describe();
}

Findings check_disk(const Facts& facts) {
  Findings findings;
  for (const monitor::Filling& volume : fillings(facts)) {
    const Seconds left = volume.time_to_full();
    const bool is_full = volume.disk.bytes_over_reserve() < 0;
    if (left >= kSoonFull && !is_full) continue;
    const bool wal_grows = volume.taken_after(left) > volume.files * left.count();
    std::string evidence = concat("The volume of ", volume.folder.str(), " has ",
                                  describe_bytes(volume.disk.free_bytes), " free");
    evidence += left < kSoonFull
                    ? concat(", and at its present rate is full in ", describe(left), ".")
                    : ", which is less than the guard's reserve.";
    if (volume.files > 0) evidence += concat(" Files take ", per_second(volume.files), ".");
    if (wal_grows) {
      evidence +=
          concat(" WAL takes ", per_second(volume.wal), ", kept by ",
                 volume.keeper ? volume.keeper->describe() : "max_wal_size and wal_keep_size",
                 ". A full pg_wal stops the server.");
    }
    findings.push_back({left < kNearlyFull || is_full ? kCritical : kWarning, volume.folder.str(),
                        evidence,
                        volume.keeper ? free_the_wal(facts, *volume.keeper)
                                      : Advice{"Enlarge the volume, or pause the load. Never "
                                               "delete files in pg_wal."},
                        cause_key(volume)});
  }
  return findings;
}

Findings check_wal_keepers(const Facts& facts) {
  const headroom::Capacity& capacity = facts.capacity;
  Findings findings;
  for (const Keeper& keeper : capacity.keepers) {
    const bool is_slot = keeper.kind == Keeper::Kind::kSlot;
    if ((!is_slot && keeper.kind != Keeper::Kind::kArchiver) || !keeper.position) continue;
    const std::int64_t kept = capacity.wal_position.value_or(0) - *keeper.position;
    // A slot that is polled has no reader most of the time, and so is no fault by that alone.
    const bool is_failing = keeper.is_stuck && !is_slot;
    if (!is_failing && kept <= std::max(capacity.max_wal_size, 4 * capacity.segment_bytes))
      continue;
    const Obstacle obstacle = monitor::as_obstacle(keeper);
    findings.push_back({kWarning, obstacle.describe(),
                        concat("pg_wal keeps ", describe_bytes(kept), " for ", obstacle.describe(),
                               is_failing        ? ", whose last attempt failed."
                               : keeper.is_stuck ? ", which has no reader."
                                                 : ", which is more than max_wal_size."),
                        free_the_wal(facts, obstacle), obstacle.describe()});
  }
  return findings;
}

}  // namespace senzing_tune::core::diagnose
