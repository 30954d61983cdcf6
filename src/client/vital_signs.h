// Whether a long statement is still alive, as a second connection sees it. Its own connection is
// silent all the while, and so is one whose backend or proxy has hung.
#pragma once

#include <string>

#include "client/connection.h"

namespace senzing_tune::client {

class VitalSigns {
 public:
  // Call it every second or more often.
  bool is_alive(Connection& watcher, int pid);

 private:
  std::string last_;
  core::Instant changed_at_ = now();
  core::Instant next_look_{};
};

}  // namespace senzing_tune::client
