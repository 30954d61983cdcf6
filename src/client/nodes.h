// The databases that a command works on.
#pragma once

#include <cstdint>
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
  bool uses_token = false;  // which the password file has
  std::optional<std::int64_t> free_bytes{};
};

// Such text is never shown, nor sent to a server as a name.
bool may_hold_password(std::string_view text);

struct Where {
  std::vector<std::string> conninfos{};
  std::optional<std::string> engine_config{};
  Parameters options{};  // -h, -p and -U
};

// From the connection strings, else the file, else the engine's variables, else libpq's defaults.
std::vector<Node> find_nodes(const Where& where);

// Each is a size for every node, or NODE=SIZE.
void give_free_space(std::vector<Node>& nodes, const std::vector<std::string>& sizes);

}  // namespace senzing_tune::client
