#include "core/preflight/boot.h"

#include <array>
#include <utility>

#include "core/parse.h"
#include "core/preflight/findings.h"
#include "core/preflight/machine.h"
#include "core/preflight/start.h"
#include "core/text.h"

namespace senzing_tune::core::preflight {
namespace {

using enum Verdict;

std::int64_t reserved_connections(const Values& values) {
  return values.number("superuser_reserved_connections") + values.number("reserved_connections");
}

// The settings that the server refuses together with wal_level = minimal, and their harmless
// values.
std::map<std::string, std::string> minimal_conflicts(const Values& values) {
  if (values.text("wal_level") != "minimal") return {};
  std::map<std::string, std::string> conflicts{
      {"archive_mode", "off"}, {"max_wal_senders", "0"}, {"summarize_wal", "off"}};
  std::erase_if(conflicts, [&values](const auto& each) {
    const std::string value = values.text(each.first);
    return value.empty() || value == each.second;
  });
  return conflicts;
}

Check check_configuration(const Boot& boot) {
  if (boot.trial.is_refusal()) {
    return {{},
            kFail,
            concat("The server refuses this configuration: ", boot.trial.text),
            "Correct the setting or file that the message names."};
  }
  if (!boot.trial.has_value()) {
    return {{},
            kUnknown,
            concat("The trial start gave no answer: ", boot.trial.text),
            "Remove that cause, and run preflight() again."};
  }
  if (!boot.untried.empty())
    return {{}, kUnknown, boot.untried, "Check that part yourself before the restart."};
  return {{}, kOk, "The configuration files parse, and the server accepts every value."};
}

Check check_libraries(const Boot& boot, const host::Host& /*host*/) {
  if (!boot.libraries_were_tried)
    return {{}, kUnknown, "The trial start did not get as far as loading the libraries."};
  Findings findings;
  for (const LibraryProblem& problem : boot.library_problems) {
    const std::string subject = concat("\"", problem.library, "\" in ", problem.setting);
    const std::string fix = concat("Install the library, or take it out of ", problem.setting, ".");
    if (problem.library.empty() && problem.reason.empty()) {
      findings.add(kWarn,
                   concat(problem.setting, " is not a valid list, so none of it will be loaded."),
                   "Separate the names with commas, and close every quote.");
    } else if (!problem.is_certain) {
      findings.add(
          kUnknown,
          concat(subject, " did not start in the trial's scratch directory: ", problem.reason),
          "Check the library's own settings and files.");
    } else if (problem.setting != "shared_preload_libraries") {
      findings.add(kWarn,
                   concat("The server will boot but refuse every connection, because ", subject,
                          " does not load: ", problem.reason),
                   fix);
    } else {
      const bool is_misquoted =
          problem.library.empty() || problem.library.find(',') != std::string::npos;
      findings.add(
          kFail, concat(subject, " does not load: ", problem.reason),
          is_misquoted
              ? "In ALTER SYSTEM, quote each name by itself, as in 'a', 'b'; for none, use RESET."
              : fix);
    }
  }
  return findings.or_ok(boot.libraries.empty()
                            ? "The server preloads no library."
                            : concat("Every library loads: ", join(boot.libraries, ", "), "."));
}

Check check_connections(const Boot& boot, const host::Host& /*host*/) {
  const Values& values = *boot.values;
  const std::int64_t connections = values.number("max_connections");
  const std::int64_t reserved = reserved_connections(values);
  Findings findings;
  if (reserved >= connections) {
    findings.add(kFail,
                 concat("max_connections is ", connections, ", and must be more than the ",
                        reserved, " reserved."),
                 concat("Raise max_connections above ", reserved, ", or reserve fewer."));
  }
  if (boot.prepared_transactions > values.number("max_prepared_transactions")) {
    findings.add(
        kFail,
        concat("max_prepared_transactions is ", values.number("max_prepared_transactions"),
               ", and the server has ", counted(boot.prepared_transactions, "prepared transaction"),
               " to recover."),
        "Raise max_prepared_transactions, or finish those in pg_prepared_xacts.");
  }
  if (boot.primary_limits && values.text("hot_standby") == "on") {
    for (const auto& [name, primary] : *boot.primary_limits) {
      if (values.number(name) >= primary) continue;
      findings.add(
          kFail,
          concat(name, " is ", values.number(name), " on this standby, below the primary's ",
                 primary, "."),
          concat("Set ", name, " to ", primary, " or more, or lower it on the primary first."));
    }
  }
  return findings.or_ok(
      concat("max_connections is ", connections, ", of which ", reserved, " reserved."));
}

Check check_wal_level(const Boot& boot, const host::Host& /*host*/) {
  const std::string level = boot.values->text("wal_level");
  Findings findings;
  for (const auto& [name, harmless] : minimal_conflicts(*boot.values)) {
    findings.add(
        kFail,
        concat("wal_level = minimal conflicts with ", name, " = ", boot.values->text(name), "."),
        concat("Set wal_level = replica, or ", name, " = ", harmless, "."));
  }
  const bool decodes_on_demand = boot.values->by_name.contains("effective_wal_level");
  for (const Slot& slot : boot.slots) {
    const char* needed = slot.is_logical && !decodes_on_demand ? "logical" : "replica";
    if (level == "logical" || level == needed) continue;
    findings.add(
        kFail,
        concat("wal_level = ", level, " is too low for replication slot \"", slot.name, "\"."),
        concat("Set wal_level = ", needed, ", or drop the ", slot.is_logical ? "logical " : "",
               "slots."));
  }
  if (level == "minimal" && boot.standbys > 0) {
    findings.add(kWarn,
                 concat("One start with wal_level = minimal breaks the ",
                        counted(boot.standbys, "standby"), " for good."),
                 "Keep wal_level = replica while there are standbys.");
  }
  return findings.or_ok(concat("Nothing conflicts with wal_level = ", level, "."));
}

Check check_slots(const Boot& boot, const host::Host& /*host*/) {
  const std::int64_t most = boot.values->number("max_replication_slots");
  const std::string detail = concat("max_replication_slots is ", most, ", and the server has ",
                                    counted(std::ssize(boot.slots), "slot"), ".");
  Findings findings;
  if (std::ssize(boot.slots) > most) {
    findings.add(
        kFail, detail,
        concat("Set max_replication_slots to ", boot.slots.size(), " or more, or drop slots."));
  }
  const char* limit = boot.values->by_name.contains("max_active_replication_origins")
                          ? "max_active_replication_origins"
                          : "max_replication_slots";
  // With a limit of 0, the server does not read the origins at all.
  if (const std::int64_t room = boot.values->number(limit); boot.replication_origins > room) {
    findings.add(room > 0 ? kFail : kWarn,
                 concat(limit, " is ", room, ", and the server has the progress of ",
                        counted(boot.replication_origins, "replication origin"), " to recover."),
                 concat("Set ", limit, " to ", boot.replication_origins, " or more."));
  }
  return findings.or_ok(detail);
}

Check check_hba(const Hba& hba) {
  const std::string fix = concat("Correct ", hba.file, ".");
  Findings findings;
  for (const std::string& error : hba.errors) findings.add(kFail, error, fix);
  for (const std::string& warning : hba.warnings) findings.add(kWarn, warning, fix);
  for (const std::string& error : hba.ident_errors) {
    findings.add(kWarn, concat(error, " No user name map will load."),
                 concat("Correct ", hba.ident_file, "."));
  }
  if (hba.rules == 0 && hba.errors.empty())
    findings.add(kFail, concat(hba.file, " has no rule."), "Add at least one.");
  return findings.or_ok(concat(hba.file, " has ", counted(hba.rules, "valid rule"), "."));
}

using Judge = Check (*)(const Boot&, const host::Host&);
constexpr std::array<std::pair<const char*, Judge>, 8> kJudges{
    {{"preload_libraries", check_libraries},
     {"connection_limits", check_connections},
     {"wal_level", check_wal_level},
     {"replication_slots", check_slots},
     {"shared_memory", check_shared_memory},
     {"huge_pages", check_huge_pages},
     {"io_uring", check_io_uring},
     {"open_files", check_open_files}}};

using StartJudge = Check (*)(const Boot&, const Probes&);
constexpr std::array<std::pair<const char*, StartJudge>, 3> kStartJudges{
    {{"recovery", check_recovery},
     {"sockets", check_sockets},
     {"output_files", check_output_files}}};

}  // namespace

std::string Values::text(const std::string& name) const {
  const auto found = by_name.find(name);
  return found == by_name.end() ? "" : found->second;
}

std::int64_t Values::number(const std::string& name) const {
  return whole_number(text(name)).value_or(0);
}

const std::vector<std::string>& judged_settings() {
  static const std::vector<std::string> names = split(
      "allow_in_place_tablespaces archive_mode autovacuum_worker_slots "
      "dynamic_shared_memory_type effective_wal_level external_pid_file hot_standby "
      "huge_page_size huge_pages "
      "io_max_concurrency io_method listen_addresses log_destination log_directory log_filename "
      "logging_collector max_active_replication_origins max_connections max_files_per_process "
      "max_locks_per_transaction max_logical_replication_workers max_prepared_transactions "
      "max_replication_slots max_wal_senders max_wal_size max_worker_processes port "
      "recovery_target_lsn recovery_target_name recovery_target_time recovery_target_timeline "
      "recovery_target_xid reserved_connections restore_command shared_memory_type "
      "summarize_wal superuser_reserved_connections unix_socket_directories unix_socket_group "
      "wal_level",
      " ");
  return names;
}

std::vector<Check> judge_boot(const Boot& boot, const host::Host& host, const Probes& probes) {
  const Check unread{{}, kUnknown, "The configuration could not be read."};
  std::vector<Check> checks{named("configuration", check_configuration(boot))};
  for (const auto& [name, judge] : kJudges)
    checks.push_back(named(name, boot.values ? judge(boot, host) : unread));
  checks.push_back(named("pg_hba", check_hba(boot.hba)));
  checks.push_back(named("data_directory", check_data_directory(boot, probes)));
  for (const auto& [name, judge] : kStartJudges)
    checks.push_back(named(name, boot.values ? judge(boot, probes) : unread));
  return checks;
}

std::map<std::string, std::string> conflict_overrides(const Values& values) {
  std::map<std::string, std::string> overrides;
  if (!minimal_conflicts(values).empty()) overrides["wal_level"] = "replica";
  if (reserved_connections(values) >= values.number("max_connections")) {
    for (const char* name : {"superuser_reserved_connections", "reserved_connections"}) {
      if (values.by_name.contains(name)) overrides[name] = "0";
    }
  }
  return overrides;
}

}  // namespace senzing_tune::core::preflight
