// The command settings.
#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "client/commands.h"
#include "client/server.h"
#include "core/load/disk_need.h"
#include "core/settings/quantity.h"
#include "core/settings/sizing.h"
#include "core/settings/stock_server.h"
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
};

std::string machine_of(const std::string& host) {
  const bool is_local = host.empty() || host.starts_with('/') || host == "localhost" ||
                        host == "127.0.0.1" || host == "::1";
  return is_local ? "" : core::lowercase(host);
}

void look_at(const Node& node, std::optional<int> version, Seen& seen) {
  const auto given = node.parameters.find("host");
  seen = {machine_of(given != node.parameters.end() ? given->second : ""), node.name};
  if (version) {
    seen.instance =
        concat(seen.host, ":", node.parameters.contains("port") ? node.parameters.at("port") : "",
               given != node.parameters.end() ? given->second : "");
    seen.misses = 0;
    seen.server = core::settings::stock_server(*version);
    return;
  }
  const auto connection = open(node);
  require_monitor(*connection);
  const db::Row row = connection
                          ->query(R"(
      SELECT concat(pg_postmaster_start_time(), current_setting('port')) AS instance, sum(blks_read) AS misses
      FROM pg_stat_database)")
                          .at(0);
  seen = {machine_of(connection->host()), row.get("instance"), row.get<double>("misses"),
          db::settings::observe_server(*connection, db::settings::Sight::kRunningValues)};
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

// Every engine thread connects to every node, so a host's instances do not share its connections.
std::int64_t common_connections(const core::settings::Request& host, const std::vector<Seen>& all) {
  std::int64_t useful = std::numeric_limits<std::int64_t>::max();
  std::int64_t present = 0;
  for (const Seen& node : all) {
    const double memory = static_cast<double>(host.memory_bytes.value_or(0)) * share_of(node, all);
    useful = std::min(
        useful, core::settings::useful_connections(host.cpus.value_or(0), std::llround(memory)));
    present = std::max(present, node.server.higher_number("max_connections"));
  }
  return std::max(useful, present);
}

void add_disk_need(Result& result, const SettingsOptions& options, const std::vector<Seen>& all) {
  const std::optional<std::int64_t> records = options.host.records;
  if (!records) return;
  const std::int64_t least = *records * core::load::kLeastBytesPerRecord;
  const std::int64_t most = *records * core::load::kMostBytesPerRecord;
  result.data.update({{"datastore_bytes_least", least},
                      {"datastore_bytes_most", most},
                      {"disk_warning", nullptr}});
  result.lines.insert(result.lines.begin(),
                      concat("# The whole datastore will take ", core::describe_bytes(least),
                             " to ", core::describe_bytes(most), "."));
  // Aurora's storage grows by itself.
  if (!options.host.disk_bytes || options.provider == core::settings::Provider::kAurora) return;
  std::set<std::string> hosts;
  for (const Seen& node : all) hosts.insert(node.host);
  const auto warning =
      core::load::judge_disk(*records, *options.host.disk_bytes * std::ssize(hosts));
  if (!warning) return;
  result.status = Status::kWarning;
  result.data["disk_warning"] = warning->text;
  result.lines.insert(result.lines.begin() + 1,
                      concat("# Warning: ", warning->text, ". ", warning->hint));
}

Result profile_for(const Seen& node, core::settings::Request request, double share,
                   std::optional<core::settings::Provider> provider) {
  if (!request.disk_bytes)
    request.disk_bytes = request.records.value_or(0) * core::load::kMostBytesPerRecord;
  for (auto* part : {&request.memory_bytes, &request.cpus, &request.disk_bytes})
    *part = std::max<std::int64_t>(std::llround(static_cast<double>(part->value_or(0)) * share), 1);
  const auto profile = make_remote_profile(request, node.server, provider);

  Result result{.data = {{"memory_bytes", or_null(request.memory_bytes)},
                         {"cpus", or_null(request.cpus)},
                         {"settings", Json::array()},
                         {"left_out", profile.left_out}}};
  result.lines.push_back(concat(
      "# For ", core::describe_bytes(request.memory_bytes.value_or(0)), " of memory and ",
      core::counted(request.cpus.value_or(0), "CPU"),
      share < 1 ? concat(": ", core::fixed(100 * share, 0), "% of the host, by the cache misses")
                : "",
      "."));
  if (!profile.left_out.empty())
    result.lines.push_back(
        concat("# Left to the provider: ", core::join(profile.left_out, ", "), "."));
  for (const core::settings::Recommendation& row : profile.rows) {
    result.data["settings"].push_back(
        {{"name", row.name},
         {"value", row.value},
         {"current_value", or_null(core::null_if_empty(row.current_value.value_or("")))},
         {"needs_restart", row.needs_restart},
         {"risk", word_for(row.risk, core::settings::kRisks)},
         {"reason", row.reason}});
    result.lines.insert(result.lines.end(),
                        {"",
                         concat("# ", row.can_lose_data() ? "CAN LOSE DATA. " : "", row.reason,
                                row.needs_restart ? " Needs a restart." : ""),
                         concat(row.should_write() ? "" : "# ", row.name, " = ", row.value)});
  }
  return result;
}

}  // namespace

std::vector<Result> run(const std::vector<Node>& nodes, const SettingsOptions& options) {
  std::vector<Seen> seen(nodes.size());
  const auto place_of = [&nodes](const Node& node) { return &node - nodes.data(); };
  const std::vector<Result> looks = for_each_node(nodes, [&](const Node& node) {
    look_at(node, options.server_version, seen.at(place_of(node)));
    return Result{};
  });
  core::settings::Request host = options.host;
  host.common_connections = common_connections(host, seen);
  return for_each_node(nodes, [&](const Node& node) {
    const Seen& own = seen.at(place_of(node));
    if (!own.misses) return looks.at(place_of(node));
    Result result = profile_for(own, host, share_of(own, seen), options.provider);
    add_disk_need(result, options, seen);
    return result;
  });
}

}  // namespace senzing_tune::client::settings
