// The databases that a command works on.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace senzing_tune::client {

// By libpq's keywords. What is left out comes from its variables and files.
using Parameters = std::map<std::string, std::string>;

struct Node {
  std::string name{};
  Parameters parameters{};
  std::optional<std::string> schema{};
};

// Such text is never shown, nor sent to a server as a name.
bool may_hold_password(std::string_view text);

// From the connection strings, else the file, else the engine's variable, else libpq's defaults.
std::vector<Node> find_nodes(const std::vector<std::string>& conninfos,
                             const std::optional<std::string>& engine_config);

}  // namespace senzing_tune::client
