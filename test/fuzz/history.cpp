// The files senzing_tune.history and senzing_tune.unsafe.
#include <memory>

#include "core/error.h"
#include "core/monitor/saved_history.h"
#include "core/monitor/unsafe_run.h"
#include "fuzz.h"

namespace senzing_tune::core::monitor {

FUZZ_TARGET(std::string_view input) {
  REQUIRE(!UnsafeRun::parse(input).settings.empty());
  SavedHistory saved;
  try {
    // With its checksum, or the fuzzer would never get past that.
    saved = SavedHistory::parse(std::string(input) + closing_line(input));
  } catch (const Error& error) {
    REQUIRE(error.sqlstate() == sqlstate::kDataCorrupted);
    return;
  }
  const auto history = std::make_unique<History>();
  history->restore(saved.history);
  history->add({});
  REQUIRE(!history->oldest_first().empty());
  REQUIRE(SavedHistory::parse(saved.text()).log.size() == saved.log.size());
}

}  // namespace senzing_tune::core::monitor
