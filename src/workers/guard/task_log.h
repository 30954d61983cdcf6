// What a lane tells of one task: a row of guard_log for each relation, and one line in the server
// log.
#pragma once

#include <optional>
#include <string>

#include "core/guard/freezing.h"

namespace senzing_tune::workers::guard {

class TaskLog {
 public:
  TaskLog(std::size_t slot, const core::guard::LaneTask& task);

  // An empty name stands for the whole database.
  void record(const std::string& relation, const core::guard::Result& result);
  void log_summary() const;

 private:
  std::size_t slot_;
  const core::guard::LaneTask& task_;
  core::Instant started_;
  core::guard::Tally tally_;
  std::string first_trouble_;
  std::string last_relation_;
};

}  // namespace senzing_tune::workers::guard
