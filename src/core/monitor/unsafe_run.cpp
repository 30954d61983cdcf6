#include "core/monitor/unsafe_run.h"

#include "core/parse.h"
#include "core/text.h"

namespace senzing_tune::core::monitor {

namespace {

constexpr std::string_view kUnsafeHeading = "senzing_tune unsafe run, format 1\n";
constexpr std::string_view kBoot = "boot=";
constexpr std::string_view kBackup = "backup=";

}  // namespace

UnsafeRun UnsafeRun::parse(std::string_view text) {
  UnsafeRun run;
  if (!text.starts_with(kUnsafeHeading)) text = kUnsafeHeading;
  for (const std::string& word : split(text.substr(kUnsafeHeading.size()), " \n")) {
    if (word == "fsync" || word == "full_page_writes" || word == "synchronous_commit")
      run.settings.insert(word);
    if (word.starts_with(kBoot)) run.boot_id = word.substr(kBoot.size());
    if (word.starts_with(kBackup)) run.backup = word.substr(kBackup.size());
    run.is_preloaded = run.is_preloaded || word == "preloaded";
    run.has_rebooted = run.has_rebooted || word == "rebooted";
  }
  if (!run.settings.empty()) return run;
  return {{"full_page_writes", "synchronous_commit"}, "", false, true};
}

std::string UnsafeRun::text() const {
  return concat(kUnsafeHeading, join({settings.begin(), settings.end()}, " "),
                is_preloaded ? " preloaded" : "", has_rebooted ? " rebooted" : "", " ", kBoot,
                boot_id, backup.empty() ? "" : concat(" ", kBackup, backup), "\n");
}

}  // namespace senzing_tune::core::monitor
