#include "core/swap/room.h"

#include "core/advice.h"
#include "core/error.h"
#include "core/text.h"

namespace senzing_tune::core::swap {

namespace {

// Two passes over the heap and a sort, on disks that are busy with a load.
constexpr double kHeapBytesASecond = 25e6;

Error no_headroom(const std::string& detail) {
  return {sqlstate::kObjectNotInPrerequisiteState,
          {"too few transaction IDs are left for an index build that holds the horizon", detail,
           concat("Freeze the table or slow the load first. See ",
                  mention_views({"guard_status", "relation_ages"}), ".")}};
}

}  // namespace

std::optional<schema::Shortage> find_disk_shortage(const Plan& plan,
                                                   const schema::Storage& storage) {
  std::vector<schema::Round> rounds;
  for (const Change& change : plan.changes) {
    schema::Round& round = rounds.emplace_back();
    for (const ConcurrentStep& step : change.builds) round.push_back(step.build);
  }
  return find_shortage(rounds, storage);
}

void require_disk_space(const Plan& plan, const schema::Storage& storage) {
  const std::optional<schema::Shortage> shortage = find_disk_shortage(plan, storage);
  if (!shortage) return;
  const Change& first = plan.changes.front();
  throw shortage->refusal(first.statements.empty() ? first.builds.at(0).leaf->sql_name
                                                   : std::string(schema::kCoveredTable));
}

void require_xid_headroom(const Plan& plan, Ages cluster_ages, Rates rates,
                          const std::function<Ages(Oid)>& ages_of) {
  for (const Change& change : plan.changes) {
    for (const ConcurrentStep& build : change.builds) {
      if (level_of(cluster_ages.greater()) != Level::kOk) {
        throw no_headroom(concat("The cluster is at ",
                                 fixed(percent_of_wraparound(cluster_ages.greater()), 0),
                                 "% of wraparound."));
      }
      const Seconds needed{static_cast<double>(build.heap_bytes) / kHeapBytesASecond};
      const Seconds left = time_until(kAlertAge, ages_of(build.leaf->oid), rates);
      if (needed <= left) continue;
      throw no_headroom(concat("Building on table ", build.leaf->sql_name, " should take ",
                               core::describe(needed),
                               ". At the current burn rate the table reaches the alert level in ",
                               core::describe(left), "."));
    }
  }
}

std::optional<std::string> danger_of_holding(Ages table_ages) {
  if (level_of(table_ages.greater()) == Level::kOk) return std::nullopt;
  return concat("cancelled by the guard: the job keeps vacuums off its table, which has reached ",
                fixed(percent_of_wraparound(table_ages.greater()), 0), "% of wraparound");
}

}  // namespace senzing_tune::core::swap
