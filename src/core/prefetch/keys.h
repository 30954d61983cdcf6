// Which keys of an index scan are prefetched, and how many. shim/prefetch/descent.c says why that
// is safe.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

namespace senzing_tune::core::prefetch {

// Of one scan. The engine's lists have up to 100.
inline constexpr int kMostKeys = 512;
// A key with more matches than these hold is left to the kernel's own read-ahead.
inline constexpr int kMostLeavesOfKey = 4;
// Over all scans of one statement. That also bounds the memory, to about 500 kB.
inline constexpr int kMostPages = 4096;

// One of a scan's conditions on its index. They come in the order of the index's columns.
struct Condition {
  enum class Kind : std::uint8_t { kEquals, kInList, kOther };

  int column = 0;  // from 1
  Kind kind = Kind::kOther;
};

struct Keys {
  // The first conditions, which lead to the leaves. At most one is a list.
  int leading = 0;
  // Whether the scan can have pages on one level that are worth asking for together.
  bool has_many_pages = false;
};

// `unique_columns` is 0 for an index that is not unique.
Keys choose_keys(std::span<const Condition> conditions, int unique_columns);

// `name` is that of the table, or of the one that it is a partition of.
bool is_senzing_table(std::string_view name,
                      const std::function<bool(std::string_view)>& has_column);

}  // namespace senzing_tune::core::prefetch
