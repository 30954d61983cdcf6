// How a running command shows other processes what holds it back. It holds an advisory lock whose
// key names the obstacle, which takes no XID and goes away with its session.
#pragma once

#include <optional>
#include <string>

#include "client/connection.h"
#include "core/headroom/obstacle.h"

namespace senzing_tune::client::headroom {

class Beacon {
 public:
  explicit Beacon(Connection& connection) : connection_(connection) {}

  void show(const std::optional<core::headroom::Obstacle>& obstacle);

 private:
  Connection& connection_;
  std::optional<int> key_;
};

// What a command in any database of this server shows.
std::optional<core::headroom::Obstacle> read_beacons(Connection& connection);

}  // namespace senzing_tune::client::headroom
