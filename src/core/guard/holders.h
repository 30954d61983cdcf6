// What keeps vacuums from freezing, and how to release it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/guard/task.h"

namespace senzing_tune::core::guard {

enum class HolderKind : std::uint8_t {
  kTransaction,
  kPreparedTransaction,
  kReplicationSlot,
  kStandby,
  kSnapshot,
  kTempTable,
  kSetting  // vacuum_defer_cleanup_age, which also moves every session's horizon back
};

std::string_view name_of(HolderKind kind);

struct Holder {
  HolderKind kind = HolderKind::kSnapshot;
  std::string name{};
  std::optional<int> pid{};
  std::optional<std::string> database{};
  std::optional<std::uint32_t> xid{};   // its own transaction's
  std::optional<std::uint32_t> xmin{};  // the oldest that it needs to see
  std::optional<Timestamp> since{};
  bool is_reader = false;              // the session that is asking
  std::int64_t age = 0;                // set by rank_holders()
  std::uint32_t mxid = 0;              // the oldest that it keeps, if `age` is a multixact age
  std::optional<std::string> owner{};  // of a prepared transaction
};

// Oldest first. Every snapshot taken during a transaction is as old as that transaction's XID, and
// ending it would release nothing, so only the XID's owner is kept.
std::vector<Holder> rank_holders(std::vector<Holder> candidates, std::uint32_t next_xid);

// The SQL that would release it.
std::string remedy_for(const Holder& holder);

AgeCause as_cause(const Holder& holder);

// The first of the ranked holders, or else an unknown one: if they do not account for a horizon of
// that age, giving one up would release nothing.
AgeCause explain_horizon(const std::vector<Holder>& holders, std::int64_t horizon_age);

}  // namespace senzing_tune::core::guard
