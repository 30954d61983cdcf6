// A helper's view of the vacuum that it serves, and its reading.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/guard/read_ahead.h"
#include "pg/guard/assist.h"

namespace senzing_tune::pg::guard {

// One vacuum of one relation. The same process's next one is another, even of the same relation.
class FollowedVacuum {
 public:
  explicit FollowedVacuum(const HelperTask& task);

  // Nothing once it is no longer scanning the heap. Cheap enough to call every millisecond.
  [[nodiscard]] std::optional<core::guard::Scan> scan() const;

  // Call these outside a transaction.
  [[nodiscard]] core::guard::VacuumStart observe_start() const;
  [[nodiscard]] std::vector<core::guard::PageState> read_map(std::uint32_t first,
                                                             std::uint32_t count) const;
  // Into shared buffers if it pins them, and otherwise only into the kernel's cache.
  void read(std::span<const std::uint32_t> pages, bool pins) const;

 private:
  HelperTask task_;
  std::uint32_t transaction_ = 0;
};

std::uint32_t read_ahead_ring_pages();
bool uses_direct_io();

}  // namespace senzing_tune::pg::guard
