#include "core/guard/freezing.h"

#include "core/parse.h"
#include "core/text.h"

namespace senzing_tune::core::guard {

Result explain(const Error& error) {
  if (error.sqlstate() == sqlstate::kLockNotAvailable) {
    return {Outcome::kSkipped, "waited too long for a lock on an index, a catalog or a catalog row",
            Trouble::kSessionInTheWay};
  }
  Result result{Outcome::kFailed, concat(error.what(), " (SQLSTATE ", error.sqlstate(), ")")};
  if (error.sqlstate() == sqlstate::kDiskFull) result.trouble = Trouble::kNoRoom;
  if (error.sqlstate() == sqlstate::kIndexCorrupted) result.trouble = Trouble::kBadIndex;
  if (error.sqlstate() != sqlstate::kDataCorrupted) return result;

  // PostgreSQL gives these one code, and has the xmin nowhere but in its untranslated text.
  const std::string& text = error.message().text;
  if (text.starts_with("invalid page in block")) result.trouble = Trouble::kDamagedPage;
  if (text.starts_with("found xmin ") && text.find("before relfrozenxid") != std::string::npos) {
    result.trouble = Trouble::kOldXmin;
    result.xid = static_cast<std::uint32_t>(whole_number(split(text, " ").at(2)).value_or(0));
  }
  return result;
}

Result explain(const Interruption& interruption) {
  const bool is_pin = interruption.cause == Interruption::Cause::kPin;
  return {interruption.outcome(), interruption.describe(),
          is_pin ? Trouble::kSessionInTheWay : Trouble::kNone};
}

Trouble trouble_of(const headroom::Obstacle& obstacle) {
  return obstacle.is_lack_of_room() ? Trouble::kNoRoom : Trouble::kHeldBack;
}

Failure explain_failure(const Error& error, const std::optional<Interruption>& interruption,
                        const Freezing& how, Seconds duration) {
  if (const auto* held = dynamic_cast<const headroom::HeldBack*>(&error)) {
    return {.result = {Outcome::kSkipped, error.what(), trouble_of(held->obstacle())},
            .held_back_by = held->obstacle()};
  }
  if (error.sqlstate() == sqlstate::kQueryCanceled) {
    if (interruption) return {explain(*interruption), 0, interruption->cause};
    if (how.extent == Extent::kWithIndexes && duration >= kLongestVacuumWithIndexes)
      return {{Outcome::kSkipped, "took too long; the next attempt leaves its indexes alone"}};
  }
  return {explain(error)};
}

}  // namespace senzing_tune::core::guard
