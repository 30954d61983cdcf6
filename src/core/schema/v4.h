// What a tuned Senzing v4 schema looks like. Applying and checking both read these values.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace senzing_tune::core::schema {

struct Option {
  std::string_view name;
  std::string_view value;
};

struct AutovacuumClass {
  std::string_view name{};
  std::vector<Option> options{};
};

struct IndexTarget {
  bool primary = false;
  std::string stock_name{};
  std::vector<std::string> stock_keys{};
  std::vector<std::string> keys{};
  std::vector<std::string> included{};
  std::vector<std::string> excluded{};  // from the included columns that the index has now
};

// The target that leads from the tuned index back to the stock one.
IndexTarget reversed(const IndexTarget& target);

struct TableTarget {
  std::string name{};
  // The columns that tell it from another table of that name, and those that its indexes use.
  std::vector<std::string> needed_columns{};
  std::optional<int> standard_fillfactor{};
  std::optional<int> revised_fillfactor{};
  AutovacuumClass autovacuum{};
  bool sets_index_cleanup = false;
  std::vector<IndexTarget> indexes{};
};

const std::vector<TableTarget>& v4_tables();
// Those whose index cleanup the tuning turns off.
std::vector<std::string> tables_without_cleanup();

// Every Senzing schema has this table, on each node of a HYBRID datastore too.
inline constexpr std::string_view kStampTable = "sys_vars";
inline constexpr std::string_view kV3Column = "lens_id";
inline constexpr std::string_view kCoveredTable = "res_feat_ekey";
inline constexpr std::string_view kQueueTable = "sys_eval_queue";
inline constexpr std::string_view kQueueIndex = "ix_eval_queue";
inline constexpr std::string_view kFeatureStoreTable = "res_ent";
inline constexpr std::string_view kFeatureStoreColumn = "features";

}  // namespace senzing_tune::core::schema
