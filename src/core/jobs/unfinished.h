// A job that was started and has not come to its end. Jobs live in shared memory, so this is what
// tells of one after a crash or a restart.
//
// Each is a file senzing_tune.unfinished.<database's OID>.<kind>.<schema's name in hexadecimal>.
// Format 1 is a heading, a line with the word "revert" or nothing, and the schema's name.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/advice.h"
#include "core/jobs/job.h"

namespace senzing_tune::core::jobs {

inline constexpr std::string_view kUnfinishedPrefix = "senzing_tune.unfinished.";

struct Unfinished {
  Oid database = 0;
  Kind kind = Kind::kSwap;
  std::string schema{};
  bool reverts = false;

  static Unfinished of(const Request& request);
  // Nothing for a file that is none of these.
  static std::optional<Unfinished> parse(std::string_view file_name, std::string_view text);
  [[nodiscard]] std::string file_name() const;
  [[nodiscard]] std::string text() const;

  // The call that goes on from what is already done.
  [[nodiscard]] Call resumption() const;
};

}  // namespace senzing_tune::core::jobs
