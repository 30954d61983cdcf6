#include "core/guard/freezing.h"

#include "core/text.h"

namespace senzing_tune::core::guard {

Result explain(const Error& error) {
  if (error.sqlstate() == sqlstate::kLockNotAvailable) {
    return {Outcome::kSkipped,
            "waited too long for a lock on an index, a catalog or a catalog row"};
  }
  return {Outcome::kFailed, concat(error.what(), " (SQLSTATE ", error.sqlstate(), ")")};
}

Failure explain_failure(const Error& error, const std::optional<Interruption>& interruption,
                        const Freezing& how, Seconds duration) {
  if (const auto* held = dynamic_cast<const headroom::HeldBack*>(&error))
    return {.result = {Outcome::kSkipped, error.what()}, .held_back_by = held->obstacle()};
  if (error.sqlstate() == sqlstate::kQueryCanceled) {
    if (interruption)
      return {{interruption->outcome(), interruption->describe()}, 0, interruption->cause};
    if (how.extent == Extent::kWithIndexes && duration >= kLongestVacuumWithIndexes)
      return {{Outcome::kSkipped, "took too long; the next attempt leaves its indexes alone"}};
  }
  return {explain(error)};
}

}  // namespace senzing_tune::core::guard
