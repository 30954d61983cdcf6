#include "core/schema/tuned.h"

#include <algorithm>

#include "core/schema/plan.h"
#include "core/schema/recognize.h"
#include "core/text.h"

namespace senzing_tune::core::schema {
namespace {

std::vector<Advice::Step> remedy(const Tuning& tuning, Fillfactors fillfactors,
                                 IndexCleanup index_cleanup) {
  Call apply{Operation::kApply, tuning.schema.name};
  if (fillfactors == Fillfactors::kRevised) apply.arguments.push_back({"fillfactors", "revised"});
  if (index_cleanup == IndexCleanup::kAuto) apply.arguments.push_back({"index_cleanup", "auto"});
  std::vector<Advice::Step> calls;
  if (has_status(tuning.missing, Status::kPlanned)) calls.emplace_back(apply);
  if (has_status(tuning.missing, Status::kDeferred))
    calls.emplace_back(Call{Operation::kSwap, tuning.schema.name});
  return calls;
}

}  // namespace

std::vector<std::string> list_unlogged(const Datastore& datastore) {
  std::vector<std::string> names;
  for (const auto& [name, table] : datastore.tables) {
    for (const Relation& relation : table.relations) {
      if (relation.is_unlogged) names.push_back(relation.sql_name);
    }
  }
  return names;
}

std::string describe_unlogged(const std::vector<std::string>& sql_names) {
  constexpr std::ptrdiff_t kMostNamed = 10;
  const std::ptrdiff_t count = std::ssize(sql_names);
  return concat(join({sql_names.begin(), sql_names.begin() + std::min(count, kMostNamed)}, ", "),
                count > kMostNamed ? concat(" and ", count - kMostNamed, " more") : "",
                count == 1 ? " is" : " are",
                " UNLOGGED. A crash empties such a table, and no standby or base backup has its "
                "rows.");
}

Advice make_logged(const std::vector<std::string>& sql_names) {
  Advice advice{"Pause the load first: this locks each table, and writes all of it to the WAL."};
  for (const std::string& name : sql_names)
    advice.steps.emplace_back(concat("ALTER TABLE ", name, " SET LOGGED;"));
  return advice;
}

bool Tuning::has_options() const {
  return !not_v4 && std::ranges::count(missing, Action::kAutovacuum, &Step::action) == 0;
}

Tuning judge_tuning(const Datastore& datastore, const std::optional<std::string>& stamp) {
  try {
    require_v4(datastore, stamp);
  } catch (const Error& error) {
    return {.schema = datastore.schema, .not_v4 = error.message()};
  }
  std::optional<Tuning> nearest;
  for (const Word<Fillfactors>& fillfactors : kFillfactorWords) {
    for (const Word<IndexCleanup>& cleanup : kIndexCleanupWords) {
      const Request request{.fillfactors = fillfactors.value,
                            .autovacuum_classes = true,
                            .index_cleanup = cleanup.value,
                            .covering_index = true};
      Plan steps = plan(datastore, request);
      std::erase_if(steps, [](const Step& step) {
        return step.status != Status::kPlanned && step.status != Status::kDeferred;
      });
      if (nearest && nearest->missing.size() <= steps.size()) continue;
      nearest = Tuning{.schema = datastore.schema, .missing = steps, .nearest = request};
      nearest->unlogged = list_unlogged(datastore);
      nearest->remedy = remedy(*nearest, fillfactors.value, cleanup.value);
    }
  }
  return *nearest;
}

}  // namespace senzing_tune::core::schema
