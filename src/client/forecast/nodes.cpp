// The command forecast. The records are counted on one node, and each node has its own disk and
// age.
#include <algorithm>

#include "client/commands.h"
#include "client/headroom/beacon.h"
#include "client/headroom/lookout.h"
#include "client/monitor/sample.h"
#include "client/schema/server.h"
#include "client/server.h"
#include "core/forecast/forecast.h"
#include "core/text.h"
#include "db/forecast/server.h"
#include "db/guard/holders.h"

namespace senzing_tune::client::forecast {

namespace {

using core::concat;
using core::forecast::Facts;
using core::forecast::Verdict;

struct Watched {
  std::unique_ptr<Connection> connection{};
  Facts facts{};
  double xids_per_second = 0;
};

void watch(const Node& node, core::Seconds time, Watched& watched) {
  watched.connection = open(node);
  Connection& connection = *watched.connection;
  require_monitor(connection);
  const core::Oid schema = schema::find_schema(connection, node).oid;
  headroom::Lookout lookout(headroom::volume_with(node.free_bytes));
  core::monitor::VolumeTrends volumes;
  const monitor::Sample sample =
      monitor::take_sample(connection, time, [&] { volumes.add(lookout.observe(connection)); });

  Facts& facts = watched.facts;
  facts = {.now = std::chrono::system_clock::now(), .has_guard = true, .cluster = sample.cluster};
  const GuardKind guard = find_guard(connection);
  facts.cluster.settings.mode =
      guard == GuardKind::kNone ? core::guard::Mode::kOff : core::guard::Mode::kOn;
  facts.database =
      connection.query("SELECT oid FROM pg_database WHERE datname = current_database()")
          .at(0)
          .get<core::Oid>("oid");
  facts.storage_grows = lookout.observe(connection).storage_grows;
  facts.holders =
      rank_holders(db::guard::list_holders(connection), facts.cluster.horizons.next.xid);
  if (const auto obstacle = headroom::read_beacons(connection);
      obstacle && !obstacle->is_ignorance())
    facts.holdup = {.obstacle = *obstacle, .has_stopped_work = true};
  for (core::monitor::LoadProgress load : sample.loads) {
    if (load.reading.schema != schema) continue;
    if (!facts.storage_grows) load.disk = lookout.volume();
    load.volumes = volumes.fillings();
    load.trend = load.rates;
    facts.load = load;
  }
  watched.xids_per_second = sample.rates.value_or(core::Rates{}).xid;
}

void count_records_from(const core::monitor::LoadProgress& core_node, Watched& node) {
  if (!node.facts.load) return;
  core::monitor::LoadProgress& load = *node.facts.load;
  const double rate = core_node.rates.records_per_second.value_or(0);
  load.reading.records = core_node.reading.records;
  load.records_loaded = core_node.records_loaded;
  load.trend.records_per_second = rate;
  load.trend.xids_per_record = core::monitor::ratio(node.xids_per_second, rate);
  load.trend.bytes_per_record =
      core::monitor::ratio(std::max(load.rates.bytes_per_second.value_or(0), 0.0), rate);
  // A short look can miss the growth of files that are extended in steps.
  if (core_node.records_loaded > 0 && load.trend.bytes_per_record) {
    load.trend.bytes_per_record =
        std::max(*load.trend.bytes_per_record,
                 static_cast<double>(load.reading.bytes) /
                     static_cast<double>(core_node.records_loaded.value_or(1)));
  }
  node.facts.records_counted = core_node.reading.records.value_or(0);
}

Result result_of(const core::forecast::Forecast& found, core::Timestamp now) {
  const std::string_view verdict = word_for(found.verdict, core::forecast::kVerdicts);
  Result result{found.verdict == Verdict::kUnknown  ? Status::kUnknown
                : found.verdict == Verdict::kAtRisk ? Status::kWarning
                : found.verdict > Verdict::kAtRisk  ? Status::kCritical
                                                    : Status::kOk,
                {{"records_loaded", or_null(found.records_loaded)},
                 {"finish_at", or_null(core::to_cell(found.finish_at))},
                 {"bytes_at_finish", or_null(found.bytes_at_finish)},
                 {"disk_lasts", or_null(found.disk_lasts)},
                 {"peak_xid_age", or_null(found.peak_xid_age)},
                 {"verdict", verdict},
                 {"advice", found.advice}},
                {concat("Verdict: ", verdict, ". ", found.advice)}};
  if (found.finish_at) {
    result.lines.push_back(
        concat(found.records_loaded.value_or(0), " of ", found.target.value_or(0),
               " records are loaded, and the rest take ", core::describe(*found.finish_at - now),
               ". The tables grow to ", core::describe_bytes(found.bytes_at_finish.value_or(0)),
               ", and the age peaks at ", found.peak_xid_age.value_or(0), "."));
  }
  return result;
}

}  // namespace

std::vector<Result> run(const std::vector<Node>& nodes, std::int64_t records,
                        core::Seconds sample_time) {
  std::vector<Watched> watched(nodes.size());
  const auto place_of = [&nodes](const Node& node) { return &node - nodes.data(); };
  const std::vector<Result> looks = for_each_node(nodes, [&](const Node& node) {
    watch(node, sample_time, watched.at(place_of(node)));
    return Result{};
  });
  // The other nodes have no dsrc_record, or an empty one.
  core::monitor::LoadProgress core_node;
  for (const Watched& each : watched) {
    if (each.facts.load && each.facts.load->records_loaded > core_node.records_loaded)
      core_node = *each.facts.load;
  }
  return for_each_node(nodes, [&](const Node& node) {
    Watched& own = watched.at(place_of(node));
    if (looks.at(place_of(node)).error) return looks.at(place_of(node));
    own.facts.target = records;
    count_records_from(core_node, own);
    if (own.facts.load)
      db::forecast::add_relations(*own.connection, own.facts.load->reading.schema, own.facts);
    return result_of(core::forecast::forecast(own.facts), own.facts.now);
  });
}

}  // namespace senzing_tune::client::forecast
