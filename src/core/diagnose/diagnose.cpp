#include "core/diagnose/diagnose.h"

#include <algorithm>

#include "core/diagnose/checks.h"
#include "core/parse.h"

namespace senzing_tune::core::diagnose {

std::span<const Rule> rules() {
  constexpr bool kOnPrimary = true;
  constexpr bool kWrites = true;
  // What can stop the load comes first, and a cause before its symptoms.
  static constexpr auto kRules = std::to_array<Rule>({
      {"wraparound", check_wraparound, kOnPrimary},
      {"member_space", check_member_space, kOnPrimary},
      {"disk_space", check_disk},
      {"forecast", check_forecast},
      {"unsafe_crash", check_crashes},
      {"idle_blocker", check_idle_blockers},
      {"lock_wait", check_lock_waits},
      {"brake", check_brake},
      {"load_stalled", check_stall},
      {"horizon_held", check_horizon},
      {"guard", check_guard},
      {"held_back", check_held_back},
      {"autovacuum_off", check_autovacuum_off},
      {"slow_vacuum", check_slow_vacuums},
      {"autovacuum_starved", check_starvation},
      {"server_untuned", check_untuned_server},
      {"data_loss_setting", check_data_loss},
      {"invalid_index", check_invalid_indexes, kOnPrimary, kWrites},
      {"tuning_drift", check_drift, kOnPrimary, kWrites},
      {"bloat", check_bloat, !kOnPrimary, kWrites},
      {"visibility_map", check_visibility_map, kOnPrimary, kWrites},
      {"redo_queue", check_redo_queue},
      {"bottleneck_proc_array", check_proc_array},
      {"bottleneck_buffer_mapping", check_buffer_mapping},
      {"bottleneck_writer", check_writers},
      {"bottleneck_eviction", check_eviction},
      {"bottleneck_reads", check_reads},
      {"bottleneck_wal", check_wal},
      {"bottleneck_application", check_application},
      {"tuning_missing", check_tuning_missing, kOnPrimary, kWrites},
      {"sparse_index", check_sparse_indexes, kOnPrimary, kWrites},
      {"feature_store", check_feature_store, kOnPrimary, kWrites},
      {"fillfactor", check_fillfactors},
  });
  return kRules;
}

Action split_action(const std::string& action) {
  constexpr std::string_view kLeadIn = "run: ";
  if (const std::size_t at = action.rfind(kLeadIn); at != std::string::npos)
    return {action.substr(0, at + kLeadIn.size()), action.substr(at + kLeadIn.size())};
  const bool starts_with_keyword = action.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ") >= 3;
  return starts_with_keyword && !action.ends_with('.') ? Action{"", action} : Action{action, ""};
}

namespace {

void put_in_context(Finding& finding, const Rule& rule, const Facts& facts) {
  finding.check_name = rule.name;
  if (rule.is_cured_on_primary && facts.cluster.is_standby)
    finding.evidence += " This is a standby, so act on the primary.";
  if (rule.is_cured_by_writing && writes_have_stopped(facts)) finding.action = kNotNow;
  if (finding.severity == kInfo) return;
  if (finding.is_chosen && !facts.is_load_over) {
    finding.severity = kInfo;
    finding.evidence += " That was chosen for the load, and senzing_tune.finish_load() undoes it.";
  } else if (rule.name != "wraparound" &&
             std::ranges::count(split(lowercase(facts.ignored_checks), ", \t\n\"'"), rule.name) >
                 0) {
    finding.severity = kInfo;
    finding.evidence += " senzing_tune.ignored_checks names this check.";
  }
}

}  // namespace

Findings diagnose(const Facts& facts, std::span<const Rule> checked) {
  Findings findings;
  std::vector<Mishap> mishaps = facts.mishaps;
  for (const Rule& rule : checked) {
    try {
      for (Finding& finding : rule.check(facts)) {
        put_in_context(finding, rule, facts);
        findings.push_back(std::move(finding));
      }
    } catch (const std::exception& error) {
      mishaps.push_back({concat("the check ", rule.name), error.what()});
    }
  }
  for (const Mishap& mishap : mishaps) {
    findings.push_back(
        {kWarning, mishap.what,
         concat("This part of the diagnosis failed, so a fault may have been missed: ",
                mishap.error),
         "Remove the cause of that error, and call diagnose() again."});
    put_in_context(findings.back(), {"check_failed", nullptr}, facts);
  }
  std::ranges::stable_sort(findings, std::greater{}, &Finding::severity);
  return findings;
}

}  // namespace senzing_tune::core::diagnose
