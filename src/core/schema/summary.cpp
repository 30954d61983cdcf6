#include "core/schema/summary.h"

#include <algorithm>

#include "core/advice.h"
#include "core/schema/index_plan.h"
#include "core/schema/v4.h"
#include "core/text.h"

namespace senzing_tune::core::schema {
namespace {

std::string tally(const Plan& steps) {
  std::vector<std::string> counts;
  for (const Word<Status>& status : kStatuses) {
    const auto count = std::count_if(steps.begin(), steps.end(), [&status](const Step& step) {
      return step.status == status.value;
    });
    if (count == 0) continue;
    counts.push_back(
        concat(counts.empty() ? counted(count, "step") : concat(count), " ", status.text));
  }
  return counts.empty() ? "no steps" : join(counts, ", ");
}

std::string why_deferred(const Datastore& datastore) {
  const Table& covered = datastore.tables.at(std::string(kCoveredTable));
  return concat("Table ", covered.root().sql_name, " ", why_not_rebuilt(covered).value_or(""), ".");
}

std::string swap_hint(const Datastore& datastore, const std::vector<Argument>& arguments) {
  return render({.steps = {Call{Operation::kSwap, datastore.schema.name, arguments}},
                 .purpose = "to rebuild the deferred indexes online"})
      .text();
}

}  // namespace

Message summarize(const Datastore& datastore, const Request& request, const Plan& steps) {
  Message message{
      concat("Senzing v4 tuning of schema ", datastore.schema.sql_name, ": ", tally(steps))};
  std::vector<std::string> details;
  std::vector<std::string> hints;
  Plan locked = steps;
  std::erase_if(locked, [](const Step& step) { return !step.is_locked; });
  if (!locked.empty()) {
    details.push_back(concat("A vacuum or another session has ", describe_relations(locked), "."));
    hints.push_back(is_command() ? "Run this again later."
                                 : concat("Call this again later, or let ",
                                          mention(Operation::kPrepareLoad), " keep trying."));
  }
  if (std::ranges::count(steps, Status::kDeferred, &Step::status) > std::ssize(locked)) {
    details.push_back(why_deferred(datastore));
    hints.push_back(swap_hint(datastore, {}));
  }
  message.detail = join(details, "\n");
  if (request.index_cleanup == IndexCleanup::kOff && datastore.find(kCoveredTable) != nullptr) {
    hints.emplace_back(
        "vacuum_index_cleanup = off keeps vacuums short, but pages with updated or deleted rows "
        "then stay out of the visibility map, so the covering index loses most of its index-only "
        "reads. To change that, pass " +
        mention(Argument{"index_cleanup", "auto"}) + ".");
  }
  message.hint = join(hints, "\n");
  return message;
}

Message summarize_revert(const Datastore& datastore, const Plan& steps) {
  Message message{concat("revert of the Senzing v4 tuning of schema ", datastore.schema.sql_name,
                         ": ", tally(steps))};
  std::vector<std::string> details;
  if (std::ranges::any_of(steps, [](const Step& step) {
        return step.status == Status::kDeferred && step.table == kCoveredTable;
      })) {
    details.push_back(why_deferred(datastore));
    message.hint = swap_hint(datastore, {{"revert"}});
  } else if (std::all_of(steps.begin(), steps.end(), [](const Step& step) {
               return step.saves.empty() && step.status != Status::kDeferred;
             })) {
    details.emplace_back("The saved state holds no tuning of these tables.");
  }
  for (const Step& step : steps)
    details.insert(details.end(), step.notes.begin(), step.notes.end());
  message.detail = join(details, "\n");
  return message;
}

}  // namespace senzing_tune::core::schema
