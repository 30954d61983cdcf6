// The launcher's forecasts for the running vacuums and its tasks for the helpers, in shared memory.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/guard/assist.h"
#include "pg/shared_area.h"

namespace senzing_tune::pg::guard {

// What one helper reads. Of a vacuum's `count` helpers, it takes every `count`th stripe.
struct HelperTask {
  std::uint64_t id = 0;  // 0 tells the helper to go
  core::Oid database = 0;
  core::Oid database_owner = 0;
  core::Oid relation = 0;
  int vacuum_pid = 0;
  bool is_ours = false;               // the vacuum is a lane's
  std::int64_t freeze_table_age = 0;  // the server's, which the helper's database may hide
  int index = 0;
  int count = 1;
};

struct AssistState {
  // Past this many, the least urgent vacuums get no forecast.
  static constexpr std::size_t kMostVacuums = 128;

  std::array<HelperTask, core::guard::kMostExtraWorkers> helpers{};
  std::uint64_t last_helper_id = 0;

  core::FixedList<core::guard::Outlook, kMostVacuums> outlooks;
  core::Timestamp published_at{};
  core::guard::Tally steps_taken;
};

extern SharedArea<AssistState> assist_state;

// For the view vacuums.
void publish_outlooks(const std::vector<core::guard::Outlook>& outlooks);

}  // namespace senzing_tune::pg::guard
