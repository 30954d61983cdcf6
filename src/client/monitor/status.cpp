// The command status.
#include <array>
#include <cmath>

#include "client/commands.h"
#include "client/headroom/beacon.h"
#include "client/monitor/sample.h"
#include "client/monitor/status.h"
#include "client/server.h"
#include "core/text.h"

namespace senzing_tune::client::monitor {

using core::concat;

namespace {

struct HeldBack {
  std::string by;
  std::string advice;
};

// The extension's SQL may be of a release without that function.
std::optional<HeldBack> read_held_back(Connection& connection) {
  if (const auto obstacle = headroom::read_beacons(connection))
    return {{obstacle->describe(), obstacle->advice()}};
  const char* has_function = R"(
      SELECT FROM pg_proc JOIN pg_namespace n ON n.oid = pronamespace
      WHERE nspname = 'senzing_tune' AND proname = 'read_holdup' AND has_function_privilege(pg_proc.oid, 'EXECUTE'))";
  if (!has_extension(connection) || connection.query(has_function).empty()) return std::nullopt;
  for (const db::Row& row :
       connection.query("SELECT * FROM senzing_tune.read_holdup() WHERE held_back_by IS NOT NULL"))
    return {{row.get("held_back_by"), row.get("advice")}};
  return std::nullopt;
}

}  // namespace

Result describe_ages(const core::guard::Cluster& cluster, std::optional<core::Rates> rates) {
  const core::Ages ages = cluster.oldest_ages();
  const core::Level level = cluster.level();
  const core::Seconds left = cluster.time_to_stop(rates.value_or(core::Rates{}));
  const std::string& oldest = cluster.databases.at(0).name;
  return {level == core::Level::kOk      ? Status::kOk
          : level == core::Level::kAlert ? Status::kWarning
                                         : Status::kCritical,
          {{"level", name_of(level)},
           {"oldest_database", oldest},
           {"xid_age", ages.xid},
           {"multixact_age", ages.mxid},
           {"xids_per_second", rates ? Json(std::round(rates->xid)) : Json()},
           {"seconds_to_stop", left < core::kForever ? Json(std::round(left.count())) : Json()}},
          {concat("Level ", name_of(level), ": database \"", oldest, "\" is at age ",
                  ages.greater(), ", ", describe_wraparound(ages), ".",
                  rates ? " " + describe_time_left(ages, rates) : "")}};
}

Result status(const Node& node, core::Seconds sample_time) {
  static constexpr std::array kGuards{"none", "extension", "command"};
  const auto connection = open(node);
  require_monitor(*connection);
  const Sample sample = take_sample(*connection, sample_time);
  const core::guard::Cluster& cluster = sample.cluster;
  const char* guard = kGuards.at(static_cast<std::size_t>(find_guard(*connection)));

  const std::optional<HeldBack> held_back = read_held_back(*connection);

  Result result = describe_ages(cluster, sample.rates);
  result.data.update({{"standby", cluster.is_standby},
                      {"guard", guard},
                      {"autovacuum_workers_busy", cluster.autovacuum_workers},
                      {"autovacuum_workers_max", cluster.settings.autovacuum_max_workers},
                      {"schemas", Json::array()},
                      {"held_back_by", held_back ? Json(held_back->by) : Json()}});
  result.lines.push_back(concat("Guard: ", guard, ". Autovacuum: ", cluster.autovacuum_workers,
                                " of ", cluster.settings.autovacuum_max_workers, " workers busy.",
                                cluster.is_standby ? " This is a standby." : ""));
  if (held_back)
    result.lines.push_back(concat("Held back by ", held_back->by, ". ", held_back->advice));
  for (const core::monitor::LoadProgress& load : sample.loads) {
    const core::monitor::LoadRates& rates = load.rates;
    result.data["schemas"].push_back({{"name", load.schema_name},
                                      {"records_loaded", or_null(load.records_loaded)},
                                      {"records_per_second", or_null(rates.records_per_second)},
                                      {"size_bytes", load.reading.bytes},
                                      {"bytes_per_second", or_null(rates.bytes_per_second)},
                                      {"redo_queue_rows", or_null(load.reading.redo_rows)}});
    result.lines.push_back(
        concat("Schema \"", load.schema_name, "\": ", core::describe_bytes(load.reading.bytes),
               load.records_loaded ? ", " + core::counted(*load.records_loaded, "record") : "",
               rates.records_per_second
                   ? concat(", ", core::fixed(*rates.records_per_second, 0), " more a second")
                   : "",
               "."));
  }
  return result;
}

}  // namespace senzing_tune::client::monitor
