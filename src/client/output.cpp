#include <algorithm>
#include <array>
#include <future>
#include <iostream>
#include <mutex>

#include "client/output.h"
#include "core/cell.h"
#include "core/text.h"
#include "core/utf8.h"

namespace senzing_tune::client {

namespace {

using core::concat;

bool stamps = false;

Json json_of(const core::Message& error) {
  return {{"message", error.text}, {"detail", error.detail}, {"hint", error.hint}};
}

// In ASCII, so that no name can command a terminal.
void print_json(const Json& all) {
  std::cout << all.dump(2, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace) << '\n';
}

std::string name_of(Status status) {
  static constexpr std::array kNames{"ok", "warning", "critical", "unknown"};
  return kNames.at(static_cast<std::size_t>(status));
}

Result attempt(const Node& node, const std::function<Result(const Node&)>& work) {
  core::Message failure;
  try {
    return work(node);
  } catch (const core::Error& error) {
    failure = error.message();
  } catch (const std::exception& error) {
    failure = {error.what()};
  }
  say(node, "error", failure);
  return {.status = Status::kUnknown, .error = failure};
}

}  // namespace

void stamp_messages() { stamps = true; }

void say(const Node& node, std::string_view level, const core::Message& message) {
  static std::mutex turn;
  const std::string time =
      core::to_cell(std::chrono::system_clock::now()).value_or("").substr(0, 19);
  const std::string lead = concat(stamps ? time + " UTC" : "senzing-tune:", " ", node.name,
                                  node.name.empty() ? "" : ": ");
  std::string text;
  const auto add = [&](std::string_view label, std::string part) {
    std::ranges::replace(part, '\n', ' ');
    if (!part.empty()) text += core::as_one_line(concat(lead, label, ": ", part)) + '\n';
  };
  add(level, message.text);
  add("detail", message.detail);
  add("hint", message.hint);
  const std::lock_guard lock(turn);
  std::cerr << text << std::flush;
}

std::vector<Result> for_each_node(const std::vector<Node>& nodes,
                                  const std::function<Result(const Node&)>& work) {
  std::vector<std::future<Result>> running;
  running.reserve(nodes.size());
  for (const Node& node : nodes)
    running.push_back(
        std::async(std::launch::async, [&work, &node] { return attempt(node, work); }));
  std::vector<Result> results;
  results.reserve(nodes.size());
  for (std::future<Result>& each : running) results.push_back(each.get());
  return results;
}

Status worst_of(const std::vector<Result>& results) {
  // A node that is down must not hide another's emergency.
  for (const Status status : {Status::kCritical, Status::kUnknown, Status::kWarning}) {
    if (std::ranges::count(results, status, &Result::status) > 0) return status;
  }
  return Status::kOk;
}

void print(const std::vector<Node>& nodes, const std::vector<Result>& results, bool as_json) {
  Json all{{"format", 1}, {"status", name_of(worst_of(results))}, {"nodes", Json::array()}};
  for (std::size_t at = 0; at < nodes.size(); ++at) {
    const Result& result = results.at(at);
    Json node{{"name", nodes[at].name}, {"status", name_of(result.status)}, {"error", nullptr}};
    if (result.error) node["error"] = json_of(*result.error);
    node.update(result.data);
    all["nodes"].push_back(node);
    if (as_json) continue;
    if (nodes.size() > 1)
      std::cout << concat(at > 0 ? "\n# " : "# ", core::as_one_line(nodes[at].name), ": ",
                          name_of(result.status), "\n");
    for (const std::string& line : result.lines) std::cout << core::as_one_line(line) << '\n';
  }
  if (as_json) print_json(all);
}

void print_failure(const core::Message& failure, bool as_json) {
  say({}, "error", failure);
  if (as_json) {
    print_json({{"format", 1},
                {"status", name_of(Status::kUnknown)},
                {"nodes", Json::array()},
                {"error", json_of(failure)}});
  }
}

std::vector<std::string> as_table(const std::vector<std::vector<std::string>>& rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const auto& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], row[column].size());
  }
  std::vector<std::string> lines;
  for (const auto& row : rows) {
    std::string& text = lines.emplace_back();
    for (std::size_t column = 0; column < row.size(); ++column)
      text += row[column] + std::string(widths[column] - row[column].size() + 2, ' ');
    text.erase(text.find_last_not_of(' ') + 1);
  }
  return lines;
}

}  // namespace senzing_tune::client
