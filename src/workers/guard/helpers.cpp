#include "workers/guard/helpers.h"

#include <algorithm>

#include "pg/guard/assist.h"

namespace senzing_tune::workers::guard {

using namespace core::guard;
using pg::guard::assist_state;
using pg::guard::AssistState;

namespace {

void dismiss(std::size_t slot) {
  assist_state.update([slot](AssistState& state) { state.helpers.at(slot) = {}; });
}

}  // namespace

void Helpers::dismiss_all() {
  assist_state.update([](AssistState& state) { state.helpers = {}; });
}

int Helpers::running() const {
  return static_cast<int>(
      std::ranges::count_if(helpers_, [](const auto& helper) { return helper.has_value(); }));
}

std::vector<std::size_t> Helpers::slots_serving(const Outlook& outlook) const {
  std::vector<std::size_t> slots;
  for (std::size_t slot = 0; slot < helpers_.size(); ++slot) {
    const std::optional<Helper>& helper = helpers_.at(slot);
    if (helper && !helper->is_dismissed && helper->vacuum_pid == outlook.pid &&
        helper->relation == outlook.relation)
      slots.push_back(slot);
  }
  return slots;
}

void Helpers::reap(const std::vector<Outlook>& outlooks, core::Instant now) {
  std::vector<std::size_t> wanted;
  for (const Outlook& outlook : outlooks) {
    std::vector<std::size_t> slots = slots_serving(outlook);
    slots.resize(std::min<std::size_t>(slots.size(), outlook.helpers));
    wanted.insert(wanted.end(), slots.begin(), slots.end());
  }
  for (std::size_t slot = 0; slot < helpers_.size(); ++slot) {
    std::optional<Helper>& helper = helpers_.at(slot);
    if (!helper) continue;
    helper->is_dismissed = std::ranges::count(wanted, slot) == 0;
    const bool has_stopped = helper->worker.has_stopped();
    if (helper->is_dismissed || has_stopped) dismiss(slot);
    if (!has_stopped) continue;
    // One that cannot connect must not be started again ten times a second.
    if (helper->is_dismissed) {
      after_failure_ = {};
    } else {
      after_failure_.fail(now);
    }
    helper.reset();
  }
}

bool Helpers::start(const Outlook& outlook, const Cluster& cluster) {
  const auto free = std::ranges::find_if(helpers_, [](const auto& helper) { return !helper; });
  const Database* database = cluster.find_database(outlook.database);
  if (free == helpers_.end() || database == nullptr) return false;
  const auto slot = static_cast<std::size_t>(free - helpers_.begin());
  const auto vacuum = std::ranges::find(cluster.vacuums, outlook.pid, &RunningVacuum::pid);
  assist_state.update([&](AssistState& state) {
    state.helpers.at(slot) = {.id = ++state.last_helper_id,
                              .database = database->oid,
                              .database_owner = database->owner,
                              .relation = outlook.relation,
                              .vacuum_pid = outlook.pid,
                              .is_ours = vacuum != cluster.vacuums.end() && vacuum->lane,
                              .freeze_table_age = cluster.settings.vacuum_freeze_table_age};
  });
  std::optional<pg::DynamicWorker> worker =
      pg::DynamicWorker::start({"senzing_tune helper", "senzing_tune_helper",
                                static_cast<int>(slot), pg::kNeverRestart, false});
  if (!worker) {
    dismiss(slot);
    return false;
  }
  *free = Helper{*std::move(worker), outlook.pid, outlook.relation};
  return true;
}

void Helpers::share_out(const Outlook& outlook) {
  const std::vector<std::size_t> slots = slots_serving(outlook);
  assist_state.update([&slots](AssistState& state) {
    for (std::size_t index = 0; index < slots.size(); ++index) {
      state.helpers.at(slots[index]).index = static_cast<int>(index);
      state.helpers.at(slots[index]).count = static_cast<int>(slots.size());
    }
  });
}

void Helpers::follow(const std::vector<Outlook>& outlooks, const Cluster& cluster) {
  reap(outlooks, cluster.now);
  bool can_start = after_failure_.is_over(cluster.now, core::Seconds(1));
  for (const Outlook& outlook : outlooks) {
    if (outlook.helpers == 0) continue;
    while (can_start && std::ssize(slots_serving(outlook)) < outlook.helpers)
      can_start = running() < cluster.settings.extra_workers && start(outlook, cluster);
    share_out(outlook);
  }
}

}  // namespace senzing_tune::workers::guard
