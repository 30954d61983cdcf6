#include "core/diagnose/diagnose.h"

#include <algorithm>

#include "core/diagnose/checks.h"
#include "core/parse.h"

namespace senzing_tune::core::diagnose {

std::span<const Rule> rules() {
  using enum Rule::Trait;
  constexpr unsigned kWritesOnPrimary = kCuredOnPrimary | kCuredByWriting;
  // What can stop the load comes first, and a cause before its effects.
  static constexpr auto kRules = std::to_array<Rule>({
      {"wraparound", check_wraparound, kCuredOnPrimary | kCurbsLoad},
      {"member_space", check_member_space, kCuredOnPrimary | kCurbsLoad},
      {"disk_space", check_disk, kCurbsLoad},
      {"wal_kept", check_wal_keepers, kCurbsLoad},
      {"unsafe_crash", check_crashes},
      {"synchronous_standby", check_synchronous_standby, kCurbsLoad},
      {"idle_blocker", check_idle_blockers, kCurbsLoad},
      {"lock_wait", check_lock_waits, kCurbsLoad},
      {"horizon_held", check_horizon},
      {"vacuum_failed", check_failed_vacuums},
      {"slow_vacuum", check_slow_vacuums, kCurbsLoad},
      {"brake", check_brake, kCurbsLoad},
      {"guard", check_guard},
      {"held_back", check_held_back},
      {"forecast", check_forecast, kCurbsLoad},
      {"invalid_index", check_invalid_indexes, kWritesOnPrimary},
      {"sequential_scans", check_sequential_scans, kCuredByWriting | kCurbsLoad},
      {"load_stalled", check_stall, kCurbsLoad},
      {"no_senzing_tables", check_datastore},
      {"unfinished_job", check_jobs, kCuredByWriting},
      {"autovacuum_off", check_autovacuum_off},
      {"autovacuum_starved", check_starvation, kCurbsLoad},
      {"server_untuned", check_untuned_server},
      {"data_loss_setting", check_data_loss},
      {"unlogged_table", check_unlogged, kWritesOnPrimary | kCureFillsDisk},
      {"tuning_drift", check_drift, kWritesOnPrimary},
      {"bloat", check_bloat, kCuredByWriting | kCureFillsDisk},
      {"visibility_map", check_visibility_map, kWritesOnPrimary | kCureFillsDisk},
      {"redo_queue", check_redo_queue},
      {"bottleneck_proc_array", check_proc_array, kCurbsLoad},
      {"bottleneck_buffer_mapping", check_buffer_mapping, kCurbsLoad},
      {"bottleneck_writer", check_writers, kCurbsLoad},
      {"bottleneck_eviction", check_eviction, kCurbsLoad},
      {"bottleneck_reads", check_reads, kCurbsLoad},
      {"prefetch_off", check_prefetch},
      {"bottleneck_wal", check_wal, kCurbsLoad},
      {"bottleneck_other", check_other_waits, kCurbsLoad},
      {"bottleneck_application", check_application, kInvitesLoad},
      {"tuning_missing", check_tuning_missing, kWritesOnPrimary},
      {"sparse_index", check_sparse_indexes, kWritesOnPrimary | kCureFillsDisk},
      {"feature_store", check_feature_store, kWritesOnPrimary},
      {"fillfactor", check_fillfactors},
  });
  return kRules;
}

namespace {

void put_in_context(Finding& finding, const Rule& rule, const Facts& facts) {
  finding.check_name = rule.name;
  if (rule.has(Rule::kCuredOnPrimary) && facts.cluster.is_standby)
    finding.evidence += " This is a standby, so act on the primary.";
  if (rule.has(Rule::kCureFillsDisk) && is_disk_nearly_full(facts))
    finding.action = later("the disk has room");
  if (rule.has(Rule::kCuredByWriting) && writes_have_stopped(facts))
    finding.action = after_the_emergency();
  const bool is_ignored =
      rule.name != "wraparound" &&
      std::ranges::count(
          split(lowercase(facts.setting("senzing_tune.ignored_checks")), ", \t\n\"'"), rule.name) >
          0;
  // Its effects must not be silenced with it, nor it be raised by them.
  if (is_ignored) finding.cause.clear();
  if (finding.severity == kInfo) return;
  if (finding.is_chosen && !facts.is_load_over) {
    finding.severity = kInfo;
    finding.evidence += concat(" That was chosen for the load, and ",
                               mention(Operation::kFinishLoad), " undoes it.");
  } else if (is_ignored) {
    finding.severity = kInfo;
    finding.evidence += " senzing_tune.ignored_checks names this check.";
  }
}

void add(Findings& findings, Finding finding) {
  const auto lead = std::ranges::find(findings, finding.cause, &Finding::cause);
  if (finding.cause.empty() || lead == findings.end())
    return findings.push_back(std::move(finding));
  lead->severity = std::max(lead->severity, finding.severity);
  lead->evidence += concat(" Effect (", finding.check_name, "): ", finding.evidence);
}

}  // namespace

Findings diagnose(const Facts& facts, std::span<const Rule> checked) {
  Findings findings;
  std::vector<Mishap> mishaps = facts.mishaps;
  bool curbs_load = false;
  for (const Rule& rule : checked) {
    if (curbs_load && rule.has(Rule::kInvitesLoad)) continue;
    try {
      for (Finding& finding : rule.check(facts)) {
        curbs_load = curbs_load || (rule.has(Rule::kCurbsLoad) && finding.severity > kInfo);
        put_in_context(finding, rule, facts);
        add(findings, std::move(finding));
      }
    } catch (const std::exception& error) {
      mishaps.push_back({concat("the check ", rule.name), error.what()});
    }
  }
  for (const Mishap& mishap : mishaps) {
    findings.push_back(
        {kWarning,
         mishap.what,
         concat("This part of the diagnosis failed, so a fault may have been missed: ",
                mishap.error),
         {concat("Remove the cause of that error, and run ", mention(Operation::kDiagnose),
                 " again.")}});
    put_in_context(findings.back(), {"check_failed", nullptr}, facts);
  }
  std::ranges::stable_sort(findings, std::greater{}, &Finding::severity);
  return findings;
}

}  // namespace senzing_tune::core::diagnose
