#include "core/forecast/forecast.h"

#include <algorithm>
#include <cmath>

#include "core/advice.h"
#include "core/forecast/peak.h"
#include "core/text.h"

namespace senzing_tune::core::forecast {

namespace {

constexpr double kFewestRecords = 100;
constexpr Seconds kCentury{3.2e9};
constexpr Seconds kForgottenAfter{60};

std::optional<std::string> what_is_missing(const Facts& facts) {
  if (!facts.load) return "This database has no Senzing schema.";
  if (!facts.target) return "Give the number of records, to forecast() or to prepare_load().";
  if (facts.cluster.is_standby) return "A standby counts no records, so ask the primary.";
  if (!facts.has_guard) {
    return concat("The guard measures the rates, and a superuser starts it with ",
                  mention(Operation::kStartGuard), ".");
  }
  if (!facts.load->reading.records) return "This node has no dsrc_record, so ask the CORE node.";
  const monitor::LoadRates& trend = facts.load->trend;
  const Seconds span = trend.span.value_or(Seconds(0));
  // The command watches for as long as it is told to.
  const Seconds least = is_command() ? span : monitor::pace_window(facts.cluster.settings.naptime);
  if (span >= least && trend.records_per_second.value_or(0) * span.count() >= kFewestRecords &&
      trend.bytes_per_record)
    return std::nullopt;
  if (is_command()) {
    return concat("There is too little to go on. The node with dsrc_record must add ",
                  fixed(kFewestRecords, 0), " records within --sample.");
  }
  return concat("There is too little to go on. The load must have run for ", describe(least),
                ", and added ", fixed(kFewestRecords, 0), " records.");
}

// Under load something always holds the horizon, and most holders leave by themselves.
std::optional<guard::Holder> lasting_holder(const Facts& facts) {
  for (const guard::Holder& holder : facts.holders) {
    const bool is_forgotten = holder.kind == guard::HolderKind::kPreparedTransaction &&
                              facts.now - holder.since.value_or(facts.now) >= kForgottenAfter;
    const bool is_recent = holder.since &&
                           facts.now - *holder.since < 2 * facts.cluster.settings.naptime &&
                           holder.age < facts.cluster.thresholds.target.xid;
    const bool moves_along = holder.kind == guard::HolderKind::kSetting;
    if (is_forgotten ||
        (holder.age >= facts.cluster.thresholds.freeze.xid && !is_recent && !moves_along))
      return holder;
  }
  return std::nullopt;
}

// Of an old database whose relations cannot be seen from here.
const guard::Database* find_unseen(const Facts& facts) {
  for (const guard::Database& database : facts.cluster.databases) {
    if (database.oid != facts.database &&
        reached(facts.cluster.ages_of(database.frozen), facts.cluster.thresholds.target))
      return &database;
  }
  return nullptr;
}

void foresee_disk(const Facts& facts, const Rest& rest, double growth, Forecast& found) {
  if (facts.storage_grows) found.disk_lasts = true;
  if (!facts.load || !facts.load->disk) return;
  const auto first = first_to_fill(facts.load->volumes_at(growth / rest.duration.count()));
  found.disk_lasts = !first || first->time_to_full() > rest.duration;
  if (!first || first->time_to_full() > rest.duration) return;
  found.full_volume = first;
  found.time_to_outage = first->time_to_full();
}

void foresee_age(const Facts& facts, const Rest& rest, Forecast& found) {
  found.holder = lasting_holder(facts);
  found.has_failing_relation = facts.failing_age.has_value();
  const Peak peak = find_peak(facts, rest);
  found.peak_xid_age = peak.age;
  Seconds to_stop = peak.time_to_stop;
  if (found.holder || facts.failing_age) {
    const auto held = static_cast<double>(
        std::max(found.holder.value_or(guard::Holder{}).age, facts.failing_age.value_or(0)));
    const double at_finish = held + rest.xids_per_second * rest.duration.count();
    found.peak_xid_age =
        std::max<std::int64_t>(peak.age, std::llround(std::min<double>(at_finish, kStopAge)));
    if (at_finish >= kStopAge)
      to_stop = std::min(to_stop, Seconds(std::max(kStopAge - held, 0.0) / rest.xids_per_second));
  }
  found.time_to_outage = std::min(found.time_to_outage, to_stop);
  found.time_to_stop = to_stop;
}

std::string advise_on_disk(const monitor::Filling& volume, const Rest& rest) {
  const std::string full = concat("full in ", describe(volume.time_to_full()));
  if (volume.keeper) {
    return concat("The volume of pg_wal is ", full, ", because ", volume.keeper->describe(),
                  " keeps WAL. ", volume.keeper->advice());
  }
  const double missing =
      volume.taken_after(rest.duration) - static_cast<double>(volume.disk.free_bytes);
  return concat("Add at least ", describe_bytes(std::llround(std::min(missing, 1e18))),
                " to the volume of ", volume.folder.str(), ", which is ", full, ".");
}

std::string advise_on_age(const Facts& facts, const Forecast& found, const Rest& rest) {
  const std::int64_t peak = found.peak_xid_age.value_or(0);
  const std::string stop = found.time_to_stop < kForever
                               ? concat("Writes stop in ", describe(found.time_to_stop), ". ")
                               : "";
  const std::string see = concat(", and ", mention(Operation::kDiagnose), " gives the step.");
  if (found.holder) {
    return concat(stop, "No vacuum can lower the age while ",
                  guard::as_cause(*found.holder).description.str(),
                  " holds the horizon. It has to be released", see);
  }
  if (found.has_failing_relation)
    return concat(stop, "The guard's vacuum of a relation fails", see);
  if (peak <= facts.cluster.thresholds.target.xid) return "";
  return stop + best_change(facts, rest, peak);
}

Verdict verdict_on(const Facts& facts, const Forecast& found, bool lacks_evidence) {
  const bool disk_fills_first =
      found.full_volume && found.full_volume->time_to_full() < found.time_to_stop;
  if (found.peak_xid_age >= kStopAge && !disk_fills_first) return Verdict::kWraparound;
  if (found.full_volume) return Verdict::kDiskFull;
  if (found.peak_xid_age >= kAlertAge || facts.cluster.level() != Level::kOk)
    return Verdict::kAtRisk;
  return lacks_evidence ? Verdict::kUnknown : Verdict::kOk;
}

}  // namespace

Forecast forecast(const Facts& facts) {
  Forecast found{.target = facts.target};
  if (facts.load) found.records_loaded = facts.load->records_loaded;
  if (facts.target && found.records_loaded >= facts.target) {
    found.verdict = Verdict::kFinished;
    found.advice = concat("Once the redo queue is empty, it is time for ",
                          mention(Operation::kFinishLoad), ".");
    return found;
  }
  if (const std::optional<std::string> missing = what_is_missing(facts)) {
    found.advice = *missing;
    return found;
  }

  const monitor::LoadProgress& load = *facts.load;
  const auto to_load = static_cast<double>(*facts.target - found.records_loaded.value_or(0));
  const double rate = load.trend.records_per_second.value_or(1);
  const double growth = std::min(to_load * load.trend.bytes_per_record.value_or(0), 1e18);
  const Rest rest{
      std::min(Seconds(to_load / rate), kCentury), rate * load.trend.xids_per_record.value_or(0),
      growth / static_cast<double>(std::max<std::int64_t>(load.reading.bytes, 1)), to_load};
  found.bytes_at_finish = load.reading.bytes + std::llround(growth);
  foresee_disk(facts, rest, growth, found);
  foresee_age(facts, rest, found);

  std::vector<std::string> parts;
  // The last hour's rate outlasts a stall, and would promise an end that is not coming.
  if (load.pace && load.pace->has_stopped()) {
    parts.emplace_back("The load has stopped. These figures hold only if it goes on.");
  } else {
    found.finish_at = std::chrono::round<std::chrono::seconds>(facts.now + rest.duration);
  }
  if (!found.disk_lasts)
    parts.push_back(concat("The free space on the disk is unknown.",
                           is_command() ? " Pass it as in --free-disk=500GB." : ""));
  if (const guard::Database* unseen = find_unseen(facts); unseen != nullptr && !found.holder) {
    parts.push_back(
        concat("Database \"", unseen->name,
               "\" is past the target age, and its relations cannot be seen from here."));
  }
  found.verdict = verdict_on(facts, found, /*lacks_evidence=*/!parts.empty());
  if (found.full_volume) parts.push_back(advise_on_disk(*found.full_volume, rest));
  if (!found.full_volume || found.peak_xid_age >= kAlertAge)
    parts.push_back(advise_on_age(facts, found, rest));
  std::erase(parts, "");
  if (parts.empty()) {
    parts.push_back(found.verdict == Verdict::kOk
                        ? "Neither the disk nor the age calls for a change."
                        : concat("See ", mention(Operation::kDiagnose), " for the cause."));
  }
  if (!facts.vacuum_speed)
    parts.emplace_back("No large vacuum has been measured yet, so the peak assumes 100 MB/s.");
  found.advice = join(parts, " ");
  return found;
}

}  // namespace senzing_tune::core::forecast
