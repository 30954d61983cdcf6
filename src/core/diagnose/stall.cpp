// What slows the loaders down, other than a lock.
#include <algorithm>

#include "core/diagnose/checks.h"
#include "core/schema/v4.h"

namespace senzing_tune::core::diagnose {
namespace {

constexpr Seconds kLongCommit{2};
constexpr Seconds kStalledCommit{10};
// A DBA's own count(*) is a few scans, even with parallel workers.
constexpr std::int64_t kFewestScans = 10;
constexpr std::int64_t kRowsOfLargeScan = 10'000;

std::string first_cause(const Findings& findings) {
  return findings.empty() ? "" : findings.front().cause;
}

std::string describe_standby(const Standby& standby) {
  return concat("Standby \"", standby.name, "\" is ", describe_bytes(standby.lag_bytes), " behind",
                standby.lag ? concat(", and last took ", describe(*standby.lag), " to answer") : "",
                ".");
}

void explain_scans(Finding& finding, const Facts& facts, const Store& store,
                   const schema::Table& table) {
  for (const schema::Relation& relation : table.relations) {
    const auto invalid =
        std::ranges::find(facts.invalid_indexes, relation.sql_name, &InvalidIndex::sql_table);
    if (invalid != facts.invalid_indexes.end() && !schema::is_reindex_copy(invalid->name) &&
        !invalid->name.starts_with(schema::kSwapIndexPrefix))
      finding.cause = invalid->sql_name;
  }
  for (const ScopedSetting& setting : facts.index_scans_off) {
    finding.evidence += concat(" ", setting.name, " is off", setting.scope(), ".");
    finding.action = turn_on(facts, setting);
    return;
  }
  finding.evidence += concat(" Its number of indexes is ", table.root().indexes.size(), ".");
  finding.action = {
      .words = "Compare its indexes with Senzing's schema, and build any that is missing.",
      .steps = {concat("ANALYZE ", table.root().sql_name, ";")},
      .runner = owner_of(store),
      .purpose = "to have every session plan its lookups anew"};
}

}  // namespace

Findings check_synchronous_standby(const Facts& facts) {
  const Commits& commits = facts.commits;
  const bool is_gone = std::ssize(commits.standbys) < std::max(facts.capacity.standbys_awaited, 1);
  // A long statement's commit can be caught in a wait of a millisecond.
  const bool is_behind = is_gone || commits.standbys.front().lag_bytes > 0;
  const bool is_long = is_behind && commits.longest_wait >= kLongCommit;
  Findings shares = share_of_slow_commits(facts);
  if (!is_long && (shares.empty() || commits.standby_names.empty())) return {};
  Finding finding =
      !is_long
          ? shares.front()
          : Finding{commits.longest_wait >= kStalledCommit ? kCritical : kWarning, "",
                    concat(counted(commits.waiting, "commit"),
                           commits.waiting == 1 ? " waits" : " wait",
                           " for a synchronous standby. The oldest statement among them began ",
                           describe(commits.longest_wait), " ago.")};
  if (is_gone) {
    finding.evidence += concat(" Too few of the standbys in synchronous_standby_names (",
                               commits.standby_names, ") are connected.");
  }
  for (const Standby& standby : commits.standbys)
    finding.evidence += " " + describe_standby(standby);
  finding.evidence += " Without the wait, a failover can lose the last commits.";
  finding.object = is_gone ? commits.standby_names : commits.standbys.front().name;
  finding.action = set_for_server(facts, "synchronous_standby_names", "''");
  finding.action.words =
      concat(is_gone ? "Bring the standby back." : "Speed up the standby or its link.",
             finding.action.words.empty() ? "" : " Or else: ", finding.action.words);
  if (finding.action.purpose.empty()) finding.action.purpose = "to commit without it";
  finding.cause = kStandbyCause;
  return {finding};
}

std::string cause_of_slow_commits(const Facts& facts) {
  return first_cause(check_synchronous_standby(facts));
}

Findings check_sequential_scans(const Facts& facts) {
  Findings findings;
  for (const Store& store : facts.stores) {
    for (std::size_t at = 0; at < schema::v4_tables().size(); ++at) {
      const std::string& name = schema::v4_tables()[at].name;
      const schema::Table* table = store.datastore.find(name);
      const monitor::SequentialScans scans = store.load.rates.scans.at(at);
      if (table == nullptr || store.load.lately.scans.at(at).rows < kRowsOfLargeScan ||
          scans.count < kFewestScans * std::ssize(table->relations) ||
          scans.rows < kRowsOfLargeScan * scans.count / std::ssize(table->relations))
        continue;
      Finding& finding = findings.emplace_back(Finding{
          kWarning,
          table->root().sql_name,
          concat("In the last ", describe(store.load.rates.span.value_or(Seconds(0))), " it had ",
                 scans.count, " sequential scans, of ", scans.rows / scans.count,
                 " rows each. The engine's lookups should all use an index."),
          {},
          "the scans of " + table->root().sql_name});
      explain_scans(finding, facts, store, *table);
    }
  }
  return findings;
}

std::string cause_of_scans(const Facts& facts) {
  return first_cause(check_sequential_scans(facts));
}

Findings check_brake(const Facts& facts) {
  if (facts.brake_per_xid <= Seconds(0) || facts.cluster.is_standby) return {};
  return {{kWarning,
           "senzing_tune.brake_roles",
           concat("The brake is at work: at age ", facts.cluster.oldest_ages().xid,
                  ", each transaction that writes costs those roles ",
                  describe(facts.brake_per_xid), "."),
           {concat("It lets go when the age falls. See ",
                   mention_views({"vacuums", "xmin_holders"}), " for what keeps the age up.")},
           cause_of_age(facts)}};
}

std::string cause_of_braking(const Facts& facts) { return first_cause(check_brake(facts)); }

Findings check_stall(const Facts& facts) {
  Findings findings;
  if (facts.loaders.connected == 0 || facts.is_load_over) return findings;
  std::string cause = writes_have_stopped(facts) ? cause_of_age(facts) : "";
  for (const auto find :
       {cause_of_slow_commits, cause_of_lock_waits, cause_of_braking, cause_of_scans}) {
    if (cause.empty()) cause = find(facts);
  }
  const bool are_idle = facts.loaders.commonest_wait.empty();
  for (const Store& store : facts.stores) {
    const std::optional<monitor::Pace>& pace = store.load.pace;
    if (!pace || !pace->has_slowed()) continue;
    // Without a target, idle loaders may have come to the end of their input.
    const bool is_cut_short = facts.forecast.target || !are_idle;
    findings.push_back(
        {pace->has_stopped() && is_cut_short ? kCritical : kWarning,
         store.datastore.schema.sql_name,
         concat("The load has ", pace->has_stopped() ? "stopped" : "slowed", ": it inserted ",
                fixed(pace->now, 0), " rows a second lately, against ", fixed(pace->usual, 0),
                " before, with ", counted(facts.loaders.connected, "session"),
                " still connected. Most of them ",
                are_idle ? "are idle" : "are on " + facts.loaders.commonest_wait, ".",
                cause.empty() ? " The cause is unknown." : ""),
         are_idle ? Advice{.words = "Look at the loaders' logs and their queue.",
                           .steps = {Call{Operation::kFinishLoad, store.datastore.schema.name}},
                           .purpose = "only if the input is all loaded"}
                  : Advice{concat("Look at ", mention_views({"waits", "top_statements"}), ".")},
         cause});
  }
  return findings;
}

}  // namespace senzing_tune::core::diagnose
