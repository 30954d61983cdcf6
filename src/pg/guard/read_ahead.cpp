#include "pg/guard/read_ahead.h"

#include <algorithm>

#include "core/text.h"
#include "db/guard/ages.h"
#include "pg/guard/relations.h"
#include "pg/guc.h"
#include "pg/process.h"
#include "pg/session.h"
#include "pg/transaction.h"
#include "shim/guard/read_ahead.h"

namespace senzing_tune::pg::guard {

using core::guard::PageState;

namespace {

ShimScan read_scan(const HelperTask& task) {
  ShimScan scan{};
  check(shim_read_scan(task.vacuum_pid, task.relation, &scan));
  return scan;
}

// A statement that track_activity_query_size has cut off may not parse, and then says nothing.
ShimVacuumOptions read_options(int pid) {
  ShimVacuumOptions options{};
  try {
    transaction([&] { check(shim_read_vacuum_options(pid, &options)); });
  } catch (const core::Error&) {
    check_for_interrupts();
    return {};
  }
  return options;
}

}  // namespace

FollowedVacuum::FollowedVacuum(const HelperTask& task)
    : task_(task), transaction_(read_scan(task).transaction) {}

std::optional<core::guard::Scan> FollowedVacuum::scan() const {
  const ShimScan now = read_scan(task_);
  if (!now.is_running || now.transaction != transaction_) return std::nullopt;
  return {{now.position, now.total}};
}

core::guard::VacuumStart FollowedVacuum::observe_start() const {
  if (task_.is_ours) return {.is_ours = true};
  const ShimScan now = read_scan(task_);
  const ShimVacuumOptions options =
      now.is_client ? read_options(task_.vacuum_pid) : ShimVacuumOptions{};
  const auto setting = [](const char* name) {
    return read_setting<std::int64_t>(name).value_or(core::kGreatestAgeSetting);
  };
  core::guard::VacuumStart start{
      .is_autovacuum = now.is_autovacuum,
      .says_freeze = options.freezes,
      .says_disable_page_skipping = options.disables_page_skipping,
      .table_age = std::max(setting("vacuum_freeze_table_age"), task_.freeze_table_age),
      .has_reloaded = now.has_reloaded,
      .freeze_max_age = setting("autovacuum_freeze_max_age")};
  transaction([&] {
    // The vacuum took its snapshot before it judged the age, and relfrozenxid moves only at its
    // end.
    if (const auto named = read_relation(task_.relation); named && now.xmin != 0)
      start.least_age = core::age(named->relation.frozen.xid, now.xmin);
    if (now.is_autovacuum)
      start.own_table_age = db::guard::read_own_freeze_table_age(session(), task_.relation);
  });
  return start;
}

std::vector<PageState> FollowedVacuum::read_map(std::uint32_t first, std::uint32_t count) const {
  std::vector<ShimPageState> read(count);
  bool has_read = false;
  check(shim_read_map(task_.relation, first, count, read.data(), &has_read));
  std::vector<PageState> states(has_read ? count : 0);
  std::ranges::transform(std::span(read).first(states.size()), states.begin(),
                         [](ShimPageState page) {
                           if (page.is_frozen) return PageState::kFrozen;
                           return page.is_visible ? PageState::kVisible : PageState::kChanged;
                         });
  return states;
}

void FollowedVacuum::read(std::span<const std::uint32_t> pages, bool pins) const {
  if (!pages.empty()) check(shim_read_pages(task_.relation, pages.data(), pages.size(), pins));
}

std::uint32_t read_ahead_ring_pages() { return shim_read_ahead_ring_pages(); }

bool uses_direct_io() {
  return core::lowercase(read_setting("debug_io_direct").value_or("")).find("data") !=
         std::string::npos;
}

}  // namespace senzing_tune::pg::guard
