// A Senzing schema as the catalogs describe it. Members named sql_* are quoted for statements.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/oid.h"

namespace senzing_tune::core::schema {

// An online swap builds each index under a name that starts with this.
inline constexpr std::string_view kSwapIndexPrefix = "senzing_tune_swap_";

// REINDEX CONCURRENTLY names its copies so, with a number where the name is taken.
inline bool is_reindex_copy(std::string_view name) {
  const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789\"") + 1);
  return stem.ends_with("_ccnew") || stem.ends_with("_ccold");
}

struct Index {
  Oid oid = 0;
  Oid parent = 0;          // the partitioned index that it is attached to
  std::string sql_name{};  // unqualified: an index lives in its table's schema
  std::vector<std::string> sql_keys{};
  std::vector<std::string> sql_included{};
  bool valid = true;
  bool live = true;  // false once DROP INDEX CONCURRENTLY has got halfway
  bool primary = false;
  bool unique = false;
  bool backs_constraint = false;
  // A whole-table, immediate B-tree on bare columns, in their default order and collation.
  bool plain = true;

  // What a rebuild carries over. A text is empty where there is nothing.
  std::string sql_tablespace{};
  std::string sql_options{};
  std::string sql_comment{};
  std::string sql_constraint_comment{};
  bool nulls_not_distinct = false;
  bool replica_identity = false;
  bool clustered = false;

  // The foreign keys and views that keep it from being dropped, in words.
  std::string dependents{};

  bool operator==(const Index&) const = default;
};

// A table or one of its partitions.
struct Relation {
  Oid oid = 0;
  Oid parent = 0;
  std::string sql_schema{};
  std::string sql_name{};  // qualified
  bool partitioned = false;
  bool owned = true;  // by the caller
  std::map<std::string, std::string, std::less<>> options{};
  std::vector<Index> indexes{};  // oldest first
  std::string owner{};
  bool is_unlogged = false;

  bool operator==(const Relation&) const = default;
};

struct Column {
  std::string sql_type{};
  bool holds_text = false;
};

struct Table {
  // The table itself, then its partitions, depth first.
  std::vector<Relation> relations{};
  std::map<std::string, Column, std::less<>> columns{};
  // All partitions together. Measured only where indexes are tuned.
  std::int64_t heap_bytes = 0;
  // Rebuilding its indexes has just been tried, and held writers up for too long.
  bool rebuild_overran = false;

  [[nodiscard]] const Relation& root() const { return relations.front(); }
};

struct Schema {
  Oid oid = 0;
  std::string name{};
  std::string sql_name{};
  bool has_tuned_table = false;
  bool has_stamp_table = false;
};

struct Datastore {
  Schema schema{};
  std::map<std::string, Table, std::less<>> tables{};
  // The stock index names that some relation of the schema has.
  std::vector<std::string> names_taken{};
  // Set where default_tablespace would move an index that names no tablespace.
  std::optional<std::string> sql_database_tablespace{};
  std::string sql_default_tablespace{};  // where it would go

  [[nodiscard]] const Table* find(std::string_view name) const {
    const auto found = tables.find(name);
    return found == tables.end() ? nullptr : &found->second;
  }
};

}  // namespace senzing_tune::core::schema
