// A run of the server with settings under which a crash loses data.
//
// While it lasts, the file senzing_tune.unsafe describes it. After a crash that is renamed to
// senzing_tune.crashed.<seconds since 1970>, which takes no room. Format 1 is a heading and then
// words: the settings that are off, "preloaded", "rebooted", "boot=" with the host's boot ID, and
// "backup=" with a checksum of the label of the last base backup that the server started from.
#pragma once

#include <set>
#include <string>
#include <string_view>

#include "core/time.h"

namespace senzing_tune::core::monitor {

struct UnsafeRun {
  std::set<std::string> settings{};
  std::string boot_id{};
  bool is_preloaded = false;
  bool has_rebooted = false;  // the host, in the crash
  std::string backup{};       // empty in release 1.1's files

  // What it cannot make out, it takes at its worst.
  static UnsafeRun parse(std::string_view text);
  [[nodiscard]] std::string text() const;

  bool operator==(const UnsafeRun&) const = default;
};

struct Crash {
  Timestamp noticed_at{};
  UnsafeRun run{};
};

}  // namespace senzing_tune::core::monitor
