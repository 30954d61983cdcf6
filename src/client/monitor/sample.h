// A few seconds of watching, in place of the extension's running samples.
#pragma once

#include <vector>

#include "client/connection.h"
#include "core/guard/cluster.h"
#include "core/monitor/rows.h"

namespace senzing_tune::client::monitor {

struct Sample {
  core::guard::Cluster cluster{};  // at its end
  std::optional<core::Rates> rates{};
  std::vector<core::monitor::WaitRow> waits{};
  core::monitor::IoFigures io{};
  std::vector<core::monitor::TableHealth> tables{};
  std::vector<core::monitor::LoadProgress> loads{};
};

Sample take_sample(
    Connection& connection, core::Seconds time, const std::function<void()>& each_second = [] {});

}  // namespace senzing_tune::client::monitor
