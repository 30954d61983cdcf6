// What can keep a load from ending.
#include <algorithm>

#include "core/diagnose/checks.h"

namespace senzing_tune::core::diagnose {
namespace {

constexpr std::string_view kRedoQueue = "sys_eval_queue";
constexpr std::int64_t kLongQueue = 10'000;
constexpr double kLeastGrowth = 10;  // rows a second

}  // namespace

Findings check_datastore(const Facts& facts) {
  if (!facts.has_no_store) return {};
  const guard::Database* here = facts.cluster.find_database(facts.database);
  return {{kWarning,
           here != nullptr ? here->name : "",
           "This database has no Senzing tables, so nothing is known of a load. Only the server as "
           "a whole was checked.",
           {concat("Connect to the Senzing database",
                   facts.other_datastores.empty()
                       ? ""
                       : concat(" (\"", join(facts.other_datastores, "\" or \""), "\")"),
                   ", or create Senzing's schema in this one.")}}};
}

Findings check_forecast(const Facts& facts) {
  const forecast::Forecast& found = facts.forecast;
  if (found.verdict < forecast::Verdict::kAtRisk) return {};
  Finding finding{
      found.time_to_outage < std::chrono::hours(1) ? kCritical : kWarning, "", "", {found.advice}};
  std::vector<std::string> troubles;
  if (found.full_volume) {
    troubles.push_back(concat("the volume of ", found.full_volume->folder.str(), " is full in ",
                              describe(found.full_volume->time_to_full())));
    finding.cause = cause_key(*found.full_volume);
  }
  if (found.verdict == forecast::Verdict::kWraparound) {
    troubles.push_back(concat("writes stop in ", describe(found.time_to_stop)));
  } else if (found.peak_xid_age >= kAlertAge) {
    troubles.push_back(concat("the age reaches ", found.peak_xid_age.value_or(0)));
  } else if (!found.full_volume) {
    troubles.emplace_back("the multixacts are past the alert level");
  }
  const bool is_age = found.verdict != forecast::Verdict::kDiskFull;
  if (is_age && found.holder) {
    troubles.back() += concat(", unless ", guard::as_cause(*found.holder).description.str(),
                              " releases the horizon");
    finding.action = release(facts, *found.holder);
    finding.action.purpose = "if nobody needs it";
    finding.cause = cause_key(*found.holder);
  } else if (is_age && (found.has_failing_relation || facts.cluster.level() != Level::kOk)) {
    finding.cause = cause_of_age(facts);
  }
  finding.evidence = concat(
      "Before ", found.target.value_or(0), " records are loaded, ",
      found.finish_at ? concat("which takes ", describe(*found.finish_at - facts.now), ", ") : "",
      join(troubles, ", and "), ".");
  return {finding};
}

Findings check_jobs(const Facts& facts) {
  Findings findings;
  for (const jobs::Unfinished& job : facts.unfinished_jobs) {
    const auto store = std::ranges::find(
        facts.stores, job.schema, [](const Store& each) { return each.datastore.schema.name; });
    const bool tunes =
        job.kind == jobs::Kind::kPrepareLoad || (job.kind == jobs::Kind::kSwap && !job.reverts);
    if (store == facts.stores.end() || (tunes && store->tuning.is_applied())) continue;
    const bool is_of_load =
        job.kind == jobs::Kind::kPrepareLoad || job.kind == jobs::Kind::kFinishLoad;
    findings.push_back(
        {kWarning, store->datastore.schema.sql_name,
         concat("A job of ", mention(job.resumption().operation),
                " was started, has not finished, and is not running.",
                job.kind == jobs::Kind::kFinishLoad ? " The tables may not have been cleaned." : "",
                " The action continues from what is already done. To give the job up, delete ",
                job.file_name(), " in the data directory."),
         is_of_load ? run(job.resumption()) : on_tables(facts, *store, {job.resumption()})});
  }
  return findings;
}

Findings check_redo_queue(const Facts& facts) {
  Findings findings;
  for (const Store& store : facts.stores) {
    const auto queue = std::ranges::find(store.tables, kRedoQueue, &TableHealth::name);
    if (queue == store.tables.end() || queue->live_rows < kLongQueue) continue;
    const std::optional<double> growth = store.load.rates.redo_rows_per_second;
    if (growth && *growth < kLeastGrowth) continue;
    findings.push_back(
        {growth ? kWarning : kInfo,
         queue->sql_name,
         concat("The redo queue holds about ", queue->live_rows, " rows",
                growth ? concat(", and grew by ", fixed(*growth, 0), " a second over the last ",
                                describe(store.load.rates.span.value_or(Seconds(0))), ".")
                       : ". Whether it grows is unknown until the guard has watched it."),
         {"See that redo records are being processed. If the data has many common names, set the "
          "generic threshold of behavior NAME to \"sendToRedo\":\"No\" in Senzing's configuration "
          "(setGenericThreshold)."}});
  }
  return findings;
}

}  // namespace senzing_tune::core::diagnose
