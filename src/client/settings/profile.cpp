// The command settings.
#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "client/commands.h"
#include "client/server.h"
#include "core/settings/quantity.h"
#include "core/text.h"
#include "db/settings/server.h"

namespace senzing_tune::client::settings {

namespace {

using core::concat;

struct Seen {
  std::string host{};
  std::string instance{};  // the same for all databases of one server
  std::optional<double> misses{};
  core::settings::ServerFacts server{};
  bool has_assist = false;
};

std::string machine_of(const std::string& host) {
  const bool is_local = host.empty() || host.starts_with('/') || host == "localhost" ||
                        host == "127.0.0.1" || host == "::1";
  return is_local ? "" : core::lowercase(host);
}

void look_at(const Node& node, Seen& seen) {
  const auto given = node.parameters.find("host");
  seen = {machine_of(given != node.parameters.end() ? given->second : ""), node.name};
  const auto connection = open(node);
  require_monitor(*connection);
  const db::Row row = connection
                          ->query(R"(
      SELECT concat(pg_postmaster_start_time(), current_setting('port')) AS instance, sum(blks_read) AS misses
      FROM pg_stat_database)")
                          .at(0);
  seen = {machine_of(connection->host()), row.get("instance"), row.get<double>("misses"),
          db::settings::observe_server(*connection, db::settings::Sight::kRunningValues),
          find_guard(*connection) == GuardKind::kExtension};
}

double share_of(const Seen& node, const std::vector<Seen>& all) {
  std::vector<std::string> instances;
  std::vector<std::optional<double>> misses;
  for (const Seen& other : all) {
    if (other.host != node.host || std::ranges::count(instances, other.instance) > 0) continue;
    instances.push_back(other.instance);
    misses.push_back(other.misses);
  }
  return core::settings::share_by_misses(misses).at(std::ranges::find(instances, node.instance) -
                                                    instances.begin());
}

Result profile_for(const Seen& node, core::settings::Request request, double share,
                   std::optional<core::settings::Provider> provider) {
  for (auto* part : {&request.memory_bytes, &request.cpus, &request.disk_bytes})
    *part = std::max<std::int64_t>(std::llround(static_cast<double>(part->value_or(0)) * share), 1);
  const auto profile = make_remote_profile(request, node.server, provider, node.has_assist);

  Result result{.data = {{"memory_bytes", or_null(request.memory_bytes)},
                         {"cpus", or_null(request.cpus)},
                         {"settings", Json::array()},
                         {"left_out", profile.left_out}}};
  result.text = concat(
      "# For ", core::describe_bytes(request.memory_bytes.value_or(0)), " of memory and ",
      core::counted(request.cpus.value_or(0), "CPU"),
      share < 1 ? concat(": ", core::fixed(100 * share, 0), "% of the host, by the cache misses")
                : "",
      ".\n");
  if (!profile.left_out.empty())
    result.text += concat("# Left to the provider: ", core::join(profile.left_out, ", "), ".\n");
  for (const core::settings::Recommendation& row : profile.rows) {
    result.data["settings"].push_back({{"name", row.name},
                                       {"value", row.value},
                                       {"current_value", or_null(row.current_value)},
                                       {"needs_restart", row.needs_restart},
                                       {"risk", word_for(row.risk, core::settings::kRisks)},
                                       {"reason", row.reason}});
    result.text += concat("\n# ", row.can_lose_data() ? "CAN LOSE DATA. " : "", row.reason,
                          row.needs_restart ? " Needs a restart." : "", "\n",
                          row.should_write() ? "" : "# ", row.name, " = ", row.value, "\n");
  }
  return result;
}

}  // namespace

std::vector<Result> run(const std::vector<Node>& nodes, const core::settings::Request& host,
                        std::optional<core::settings::Provider> provider) {
  std::vector<Seen> seen(nodes.size());
  const auto place_of = [&nodes](const Node& node) { return &node - nodes.data(); };
  const std::vector<Result> looks = for_each_node(nodes, [&](const Node& node) {
    look_at(node, seen.at(place_of(node)));
    return Result{};
  });
  return for_each_node(nodes, [&](const Node& node) {
    const Seen& own = seen.at(place_of(node));
    return own.misses ? profile_for(own, host, share_of(own, seen), provider)
                      : looks.at(place_of(node));
  });
}

}  // namespace senzing_tune::client::settings
