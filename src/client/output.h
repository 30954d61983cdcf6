// What a command gives back. Results go to standard output, and everything else to standard error.
#pragma once

#include <functional>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "client/nodes.h"
#include "core/error.h"

namespace senzing_tune::client {

using Json = nlohmann::ordered_json;

// The monitoring convention's exit codes.
enum class Status { kOk, kWarning, kCritical, kUnknown };

struct Result {
  Status status = Status::kOk;
  Json data = Json::object();
  std::vector<std::string> lines{};
  std::optional<core::Message> error{};
};

template <typename Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

// One message, whole, from any thread. `level` is "error", "warning" or "notice".
void say(const Node& node, std::string_view level, const core::Message& message);
// A log has the time on each line.
void stamp_messages();

// Runs the work for all nodes at once. An error is said, and becomes that node's result.
std::vector<Result> for_each_node(const std::vector<Node>& nodes,
                                  const std::function<Result(const Node&)>& work);

Status worst_of(const std::vector<Result>& results);
void print(const std::vector<Node>& nodes, const std::vector<Result>& results, bool as_json);
// For a failure that comes before any node is known.
void print_failure(const core::Message& failure, bool as_json);
// In columns, under the first row.
std::vector<std::string> as_table(const std::vector<std::vector<std::string>>& rows);

}  // namespace senzing_tune::client
