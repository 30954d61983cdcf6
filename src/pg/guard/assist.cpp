#include "pg/guard/assist.h"

#include <algorithm>
#include <set>

#include "pg/process.h"
#include "shim/guard/autovacuum.h"

namespace senzing_tune::pg::guard {

constinit SharedArea<AssistState> assist_state("senzing_tune assist");

namespace {

using core::guard::Outlook;

static_assert(std::atomic<std::uint64_t>::is_always_lock_free);

// The relation, then the pid, which Linux keeps below 2^22, and two flags.
constexpr std::uint64_t kLiftsThrottle = 1;
constexpr std::uint64_t kSkipsIndexes = 2;

std::uint64_t address(int pid, core::Oid relation) noexcept {
  return std::uint64_t{relation} << 32 | static_cast<std::uint64_t>(pid) << 2;
}

int pid_in(std::uint64_t order) { return static_cast<int>(static_cast<std::uint32_t>(order) >> 2); }

ShimOrders orders_for(int pid, std::uint32_t relation) noexcept {
  for (const std::atomic<std::uint64_t>& entry : assist_state.unlocked()->orders) {
    const std::uint64_t order = entry.load();
    if ((order & ~(kLiftsThrottle | kSkipsIndexes)) == address(pid, relation))
      return {(order & kLiftsThrottle) != 0, (order & kSkipsIndexes) != 0};
  }
  return {};
}

}  // namespace

void install_assist() {
  assist_state.request();
  if (is_preloaded()) check(shim_install_autovacuum_hook(orders_for));
}

void publish_outlooks(const std::vector<Outlook>& outlooks) {
  std::vector<std::uint64_t> orders;
  for (const Outlook& outlook : outlooks) {
    if (outlook.lifts_throttle)
      orders.push_back(address(outlook.pid, outlook.relation) | kLiftsThrottle |
                       (outlook.skips_indexes ? kSkipsIndexes : 0));
  }
  orders.resize(AssistState::kMostVacuums);
  // Those that lose their orders, and each time all that have some, since a reload can undo them.
  std::set<int> to_tell;
  assist_state.update([&](AssistState& state) {
    for (std::size_t at = 0; at < orders.size(); ++at)
      to_tell.insert({pid_in(state.orders.at(at).exchange(orders[at])), pid_in(orders[at])});
    state.outlooks.clear();
    for (const Outlook& outlook : outlooks) state.outlooks.add(outlook);
    state.published_at = wall_clock();
  });
  to_tell.erase(0);
  for (const int pid : to_tell) shim_signal_autovacuum(pid);
}

}  // namespace senzing_tune::pg::guard
