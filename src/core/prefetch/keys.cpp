#include "core/prefetch/keys.h"

#include <algorithm>

#include "core/schema/v4.h"

namespace senzing_tune::core::prefetch {

Keys choose_keys(std::span<const Condition> conditions, int unique_columns) {
  using enum Condition::Kind;
  int leading = 0;
  bool has_list = false;
  for (const Condition& condition : conditions) {
    if (condition.column != leading + 1 || condition.kind == kOther ||
        (has_list && condition.kind == kInList))
      break;
    // A second condition on the column may rule out a key before the scan looks for it.
    if (std::ranges::count(conditions, condition.column, &Condition::column) > 1) break;
    has_list = has_list || condition.kind == kInList;
    ++leading;
  }
  return {leading, leading > 0 && (has_list || leading != unique_columns)};
}

bool is_senzing_table(std::string_view name,
                      const std::function<bool(std::string_view)>& has_column) {
  const auto& tables = schema::v4_tables();
  const auto table = std::ranges::find(tables, name, &schema::TableTarget::name);
  return table != tables.end() && std::ranges::all_of(table->needed_columns, has_column);
}

}  // namespace senzing_tune::core::prefetch
