// The command diagnose.
#include <algorithm>

#include "client/commands.h"
#include "client/diagnose/findings.h"
#include "client/headroom/beacon.h"
#include "client/headroom/lookout.h"
#include "client/server.h"
#include "core/diagnose/diagnose.h"
#include "core/text.h"
#include "db/diagnose/server.h"
#include "db/diagnose/stores.h"
#include "db/guard/holders.h"
#include "db/settings/server.h"

namespace senzing_tune::client::diagnose {

namespace {

using core::concat;
using core::diagnose::Facts;

void add_holders(Connection& connection, Facts& facts) {
  std::vector<core::guard::Holder> holders = db::guard::list_holders(connection);
  for (db::guard::TempTable& table : db::guard::list_temp_tables(connection)) {
    // The schema's name ends with the number of its session's slot, which SQL shows from
    // version 16.
    const char* owner = R"(
        SELECT pg_stat_get_backend_pid(substring(nspname FROM '\d+$')::integer) AS pid FROM pg_namespace WHERE oid = $1::oid)";
    if (connection.major() < 16) break;
    for (const db::Row& row : connection.query(owner, table.schema))
      table.holder.pid = row.nullable<int>("pid");
    holders.push_back(table.holder);
  }
  facts.holders = rank_holders(std::move(holders), facts.cluster.horizons.next.xid);
}

Facts observe(Connection& connection, const monitor::Sample& sample) {
  Facts facts{.cluster = sample.cluster};
  facts.sampled_rates = sample.rates;
  const db::Row server = connection
                             .query(R"(
      SELECT oid, extract(epoch FROM clock_timestamp()) AS now
      FROM pg_database WHERE datname = current_database())")
                             .at(0);
  facts.database = server.get<core::Oid>("oid");
  facts.now = server.timestamp("now").value_or(core::Timestamp{});
  db::diagnose::add_activity(facts, sample.waits, sample.io);
  if (!facts.cluster.is_standby)
    db::diagnose::observe_part(connection, facts, "the holders of the horizon",
                               [&] { add_holders(connection, facts); });
  if (const auto obstacle = headroom::read_beacons(connection))
    facts.holdup = {.obstacle = *obstacle, .has_stopped_work = true};
  // This session writes nothing, and its own value would hide the server's.
  connection.run("RESET synchronous_commit");
  db::diagnose::add_server_facts(connection, facts);
  facts.has_other_guard = find_guard(connection) != GuardKind::kNone;
  if (!facts.cluster.is_standby)
    facts.capacity = headroom::Lookout(std::nullopt).observe(connection);
  try {
    facts.standby_settings = db::settings::observe_standby_settings(connection);
  } catch (const core::Error&) {
    // A service that has replaced the WAL may refuse this, and tunes its standbys itself.
    if (connection.is_lost() || is_interrupted()) throw;
  }
  db::diagnose::observe_part(connection, facts, "the Senzing tables", [&] {
    db::diagnose::add_stores(connection, facts, sample.tables, sample.loads);
  });
  return facts;
}

}  // namespace

Findings ask_extension(Connection& connection) {
  const bool has_other_guard = find_guard(connection) == GuardKind::kCommand;
  Findings findings;
  for (const db::Row& row : connection.query("SELECT * FROM senzing_tune.diagnose()")) {
    if (has_other_guard && row.get("check_name") == "guard") continue;
    findings.push_back({row.get("severity"),
                        row.get("check_name"),
                        row.nullable("object").value_or(""),
                        row.get("finding"),
                        {row.get("action")}});
  }
  return findings;
}

Findings find(Connection& connection, const monitor::Sample& sample) {
  Findings findings;
  const Facts facts = observe(connection, sample);
  for (const core::diagnose::Finding& finding : core::diagnose::diagnose(facts)) {
    findings.push_back({std::string(word_for(finding.severity, core::diagnose::kSeverities)),
                        std::string(finding.check_name), finding.object, finding.evidence,
                        render(finding.action, facts.reader)});
  }
  return findings;
}

Status status_of(const Findings& findings) {
  const std::string worst = findings.empty() ? "info" : findings.front().severity;
  return worst == "critical"  ? Status::kCritical
         : worst == "warning" ? Status::kWarning
                              : Status::kOk;
}

Result run(const Node& node, core::Seconds sample_time) {
  const auto connection = open(node);
  require_monitor(*connection);
  const Findings findings = has_extension(*connection)
                                ? ask_extension(*connection)
                                : find(*connection, monitor::take_sample(*connection, sample_time));
  Result result{status_of(findings), {{"findings", Json::array()}}};
  if (findings.empty()) result.lines = {"No findings."};
  for (const core::report::Finding& each : findings) {
    result.data["findings"].push_back({{"severity", each.severity},
                                       {"check_name", each.check_name},
                                       {"object", or_null(core::null_if_empty(each.object))},
                                       {"finding", each.finding},
                                       {"action", each.action.text()}});
    if (!result.lines.empty()) result.lines.emplace_back();
    result.lines.insert(
        result.lines.end(),
        {concat(each.severity, ": ", each.check_name, each.object.empty() ? "" : ": ", each.object),
         "  " + each.finding, "  Action: " + each.action.text()});
  }
  return result;
}

}  // namespace senzing_tune::client::diagnose
