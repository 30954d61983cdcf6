// Actions that several checks give, in the form that works on this server as it is now.
#include <algorithm>

#include "core/diagnose/checks.h"

namespace senzing_tune::core::diagnose {

bool writes_have_stopped(const Facts& facts) {
  return facts.cluster.oldest_ages().greater() >= kStopAge;
}

bool is_this_database(const Facts& facts, std::string_view name) {
  const guard::Database* here = facts.cluster.find_database(facts.database);
  return here == nullptr || here->name == name;
}

Advice later(std::string_view condition) {
  return {concat("Leave this until ", condition, ", and then run ", mention(Operation::kDiagnose),
                 " again.")};
}

Advice after_the_emergency() { return later("the wraparound emergency is over"); }

Advice with_restart(const Facts& facts, const Advice& action) {
  return facts.cluster.level() == Level::kPanic ? after_the_emergency() : action;
}

Advice set_for_server(const Facts& facts, const std::string& name, std::string_view value,
                      std::string_view afterwards) {
  if (facts.command_line_settings.contains(name)) {
    return with_restart(facts, {concat("Set ", name, " to ", value,
                                       " on the server's command line, which overrides its "
                                       "configuration, and restart.")});
  }
  // The command's user is often a managed service's, which has no superuser to ask.
  if (is_command() && !facts.reader.is_superuser) {
    return {concat("Have ", name, " set to ", value,
                   " in the server's configuration, or in its provider's parameters.")};
  }
  if (facts.setting("allow_alter_system") == "off") {
    return {.words = concat("ALTER SYSTEM is not allowed here, so set ", name, " = ", value,
                            " in the configuration file."),
            .steps = {std::string(afterwards)},
            .purpose = "after that"};
  }
  // Before version 17, ALTER SYSTEM takes only the settings that its session knows.
  const bool may_be_unknown =
      name.starts_with("senzing_tune.") && !facts.cluster.settings.reaches_autovacuum;
  return run(concat(may_be_unknown ? "LOAD 'senzing_tune'; " : "", "ALTER SYSTEM SET ", name, " = ",
                    value, "; ", afterwards));
}

Advice run_in(const Facts& facts, const std::string& database, Advice action) {
  if (!is_this_database(facts, database)) {
    action.place = concat("in database \"", database, "\"",
                          database == "template0" ? ", which only single-user mode can enter" : "");
  }
  return action;
}

Runner owner_of(const Store& store, std::string_view table) {
  std::set<std::string> owners;
  for (const auto& [name, each] : store.datastore.tables) {
    for (const schema::Relation& relation : each.relations) {
      if (table.empty() || name == table) owners.insert(relation.owner);
    }
  }
  return owners.size() == 1 ? Runner{{*owners.begin()}} : Runner::superuser();
}

Runner who_may_signal(const Facts& facts, const std::vector<int>& pids) {
  std::set<std::string> roles;
  for (const int pid : pids) {
    const auto role = facts.session_roles.find(pid);
    if (role == facts.session_roles.end()) return Runner::superuser();
    roles.insert(role->second);
  }
  if (roles.size() != 1) return {{"pg_signal_backend"}};
  return {{*roles.begin(), "pg_signal_backend"}};
}

Advice on_tables(const Facts& facts, const Store& store, std::vector<Advice::Step> steps) {
  const bool has_job = std::ranges::any_of(steps, [](const Advice::Step& step) {
    const Call* call = std::get_if<Call>(&step);
    return call != nullptr &&
           (call->operation == Operation::kSwap || call->operation == Operation::kRebuild);
  });
  Advice action{.steps = std::move(steps), .runner = owner_of(store)};
  if (has_job && is_command()) action.words = "An index build needs --free-disk too.";
  if (has_job && !is_command() && !facts.guard) {
    action.steps.insert(action.steps.begin(), Call{Operation::kStartGuard});
    action.runner = Runner::superuser();
  }
  return action;
}

Advice release(const Facts& facts, const guard::Holder& holder) {
  using enum guard::HolderKind;
  Advice action = run(guard::remedy_for(holder));
  if (holder.kind == kTransaction || holder.kind == kSnapshot)
    action.runner = who_may_signal(facts, {holder.pid.value_or(0)});
  if (holder.kind == kPreparedTransaction && holder.owner)
    action.runner = {{*holder.owner}, /*takes_members=*/false};
  const bool needs_its_database =
      holder.kind == kPreparedTransaction || (holder.kind == kTempTable && !holder.pid);
  return needs_its_database && holder.database ? run_in(facts, *holder.database, action) : action;
}

std::string cause_key(const guard::Holder& holder) {
  if (holder.kind == guard::HolderKind::kReplicationSlot)
    return headroom::Obstacle{headroom::Obstacle::Kind::kSlot, Name(holder.name)}.describe();
  return holder.pid ? cause_key(*holder.pid) : guard::as_cause(holder).description.str();
}

}  // namespace senzing_tune::core::diagnose
