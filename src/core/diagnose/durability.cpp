// What a crash would lose, or has lost.
#include <algorithm>

#include "core/diagnose/checks.h"

namespace senzing_tune::core::diagnose {
namespace {

std::string_view risk_of(std::string_view setting) {
  if (setting == "fsync") return "a power loss or a crash of the system can corrupt the cluster";
  if (setting == "full_page_writes") return "a crash can leave torn pages that no recovery repairs";
  return "a crash loses the last commits, although their clients were told that they were done";
}

}  // namespace

Advice turn_on(const Facts& facts, const ScopedSetting& setting) {
  if (setting.sql_target != "SYSTEM") {
    if (writes_have_stopped(facts)) return after_the_emergency();
    return run(
        concat("ALTER ", setting.sql_target, " SET ", setting.name, " = on; -- for new sessions"),
        setting.owner.empty() ? Runner::superuser() : Runner{{setting.owner}, false});
  }
  if (setting.name != "fsync" && setting.name != "full_page_writes")
    return set_for_server(facts, setting.name, "on");
  // What was written before is safe only once it is on disk.
  return set_for_server(facts, setting.name, "on",
                        concat(kReload, " CHECKPOINT;",
                               setting.name == "fsync" ? " -- then run sync on the host" : ""));
}

Findings check_crashes(const Facts& facts) {
  std::set<std::string> settings;
  std::int64_t count = 0;
  bool may_be_torn = false;
  Timestamp last;
  for (monitor::Crash crash : facts.crashes) {
    if (facts.is_on_zfs) crash.run.settings.erase("full_page_writes");
    if (crash.run.settings.empty()) continue;
    ++count;
    last = crash.noticed_at;
    may_be_torn =
        may_be_torn || (crash.run.has_rebooted &&
                        crash.run.settings != std::set<std::string>{"synchronous_commit"});
    settings.merge(crash.run.settings);
  }
  if (count == 0) return {};
  std::string evidence =
      concat("The server crashed ", count > 1 ? concat(count, " times, last ") : "", "about ",
             describe(std::max<Seconds>(facts.now - last, Seconds(1))), " ago, while ",
             join({settings.begin(), settings.end()}, " and "), " was off.");
  if (settings.erase("synchronous_commit") > 0)
    evidence += " Records that the loaders had acknowledged may be missing.";
  if (!settings.empty()) {
    evidence += may_be_torn ? " The host went down too, so pages may be torn."
                            : " The host stayed up, so torn pages are unlikely.";
  }
  return {{may_be_torn ? kCritical : kWarning,
           "",
           evidence,
           {.words = may_be_torn ? "Load everything again from its source."
                                 : "Load the records of the minute before each crash again, and "
                                   "check the tables with pg_amcheck.",
            .steps = {Call{Operation::kClearCrashes}},
            .purpose = "only then"}}};
}

Findings check_data_loss(const Facts& facts) {
  Findings findings;
  for (const ScopedSetting& setting : facts.unsafe_settings) {
    // ZFS writes a block whole or not at all.
    if (setting.name == "full_page_writes" && facts.is_on_zfs) continue;
    findings.push_back({.severity = kWarning,
                        .object = setting.name,
                        .evidence = concat(setting.name, " is off", setting.scope(), ", so ",
                                           risk_of(setting.name),
                                           ". Leave it off only for a load that can be repeated."),
                        .action = turn_on(facts, setting),
                        .is_chosen = setting.is_chosen});
  }
  // The tables' owner is the loader, for whom only its own value counts.
  const bool is_loader = std::ranges::any_of(facts.stores, [&facts](const Store& store) {
    return std::ranges::count(owner_of(store).roles, facts.reader.name) > 0;
  });
  if (facts.hides_synchronous_commit && !is_loader) {
    findings.push_back(
        {kInfo,
         "synchronous_commit",
         "Whether it is off for the server is unknown, because this role or session "
         "has a value of its own.",
         {concat("Run ", mention(Operation::kDiagnose), " as a role without one.")}});
  }
  return findings;
}

Findings check_unlogged(const Facts& facts) {
  Findings findings;
  for (const Store& store : facts.stores) {
    const std::vector<std::string> tables = list_unlogged(store.datastore);
    if (tables.empty()) continue;
    findings.push_back({kWarning, tables.size() == 1 ? tables[0] : store.datastore.schema.sql_name,
                        schema::describe_unlogged(tables), schema::make_logged(tables)});
    findings.back().action.runner = owner_of(store);
  }
  return findings;
}

}  // namespace senzing_tune::core::diagnose
