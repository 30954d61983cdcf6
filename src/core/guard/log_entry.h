// A row of the view guard_log.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "core/fixed.h"
#include "core/time.h"

namespace senzing_tune::core::guard {

// The file senzing_tune.history has these numbers, so add new ones last.
enum class Lane : std::uint8_t { kSmall, kRescue, kAssist, kCleanup };
enum class Outcome : std::uint8_t {
  kFrozen,
  kWouldFreeze,
  kSkipped,
  kNoProgress,
  kYielded,
  kFailed,
  // The steps of an assist, and the end of the need for one.
  kUnthrottled,
  kReadAhead,
  kSkipsIndexes,
  kEased,
  kCleaned,
  kHeldBack  // slowed by the headroom, or not assisted because of it
};
// Why an attempt went as it did. The diagnosis goes by this, and only people read the detail.
enum class Trouble : std::uint8_t {
  kNone,
  kUnrecorded,  // by release 1.1
  kNoRoom,
  kHeldBack,
  kSessionInTheWay,
  kOutOfReach,  // the relation is temporary, or has been dropped
  kOldXmin,
  kDamagedPage,
  kBadIndex,
  kIndexesLeft  // it was frozen, but without them
};
inline constexpr int kTroubles = 10;
inline constexpr int kLanes = 4;
inline constexpr int kOutcomes = 12;

constexpr bool freezes(Lane lane) { return lane == Lane::kSmall || lane == Lane::kRescue; }

std::string_view name_of(Lane lane);
std::string_view name_of(Outcome outcome);

struct LogEntry {
  Timestamp logged_at{};
  Name database{};
  int encoding = -1;         // of the relation and the detail; negative if unknown
  QualifiedName relation{};  // empty for what concerns the whole database
  Lane lane = Lane::kSmall;
  Outcome outcome = Outcome::kFailed;
  std::optional<std::int64_t> age_before{};
  std::optional<std::int64_t> age_after{};
  std::optional<Seconds> duration{};
  Detail detail{};
  std::uint64_t freeze_now_call = 0;  // the call of freeze_now() that asked for it, or 0
  Trouble trouble = Trouble::kNone;
  std::uint32_t xid = 0;  // for kOldXmin that xmin, and for kBadIndex the next XID at the time
};

// How many relations had each outcome.
class Tally {
 public:
  void count(Outcome outcome) { ++counts_.at(static_cast<std::size_t>(outcome)); }
  [[nodiscard]] std::int64_t of(Outcome outcome) const {
    return counts_.at(static_cast<std::size_t>(outcome));
  }
  [[nodiscard]] std::int64_t total() const;
  // "107 frozen, 1 skipped"; empty if nothing was counted.
  [[nodiscard]] std::string describe() const;

 private:
  std::array<std::int64_t, kOutcomes> counts_{};
};

}  // namespace senzing_tune::core::guard
