// The command cannot speed up an autovacuum, so it says which one will be late, and what would
// help.
#pragma once

#include <set>
#include <utility>
#include <vector>

#include "client/connection.h"
#include "core/guard/assist.h"

namespace senzing_tune::client::guard {

class LateVacuums {
 public:
  // Returns a warning for each that is new.
  std::vector<core::Message> update(Connection& connection, const core::guard::Cluster& cluster,
                                    const std::vector<core::guard::Outlook>& outlooks);
  [[nodiscard]] bool any() const { return any_; }

 private:
  std::set<std::pair<int, core::Oid>> named_;
  bool any_ = false;
};

}  // namespace senzing_tune::client::guard
