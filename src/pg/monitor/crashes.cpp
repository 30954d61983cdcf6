#include "pg/monitor/crashes.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <utility>

#include "core/parse.h"
#include "core/text.h"
#include "pg/guc.h"
#include "pg/process.h"
#include "pg/state_file.h"

namespace senzing_tune::pg::monitor {

namespace {

using core::monitor::UnsafeRun;

constexpr const char* kUnsafeFile = "senzing_tune.unsafe";
constexpr std::string_view kCrashPrefix = "senzing_tune.crashed.";

const std::string& boot_id() {
  static std::string id;
  if (id.empty()) std::ifstream("/proc/sys/kernel/random/boot_id") >> id;
  return id;
}

std::vector<std::pair<std::int64_t, std::string>> crash_files() {
  std::vector<std::pair<std::int64_t, std::string>> files;
  for (const std::string& name : list_state_files(kCrashPrefix)) {
    const std::int64_t second = core::whole_number(name.substr(kCrashPrefix.size())).value_or(0);
    if (second > 0 && second < 9'000'000'000) files.emplace_back(second, name);
  }
  std::ranges::sort(files);
  return files;
}

// Recovery from a base backup renames its label, and leaves it there for good.
std::string last_backup() {
  std::optional<std::string> label = read_state_file("backup_label");
  if (!label) label = read_state_file("backup_label.old");
  return label ? core::concat(core::checksum(*label)) : "none";
}

void remove_unsafe_file() {
  std::error_code is_harmless;
  std::filesystem::remove(kUnsafeFile, is_harmless);
}

}  // namespace

std::vector<core::monitor::Crash> list_crashes() {
  std::vector<core::monitor::Crash> crashes;
  for (const auto& [second, name] : crash_files()) {
    crashes.push_back({core::Timestamp(std::chrono::seconds(second)),
                       UnsafeRun::parse(read_state_file(name).value_or(""))});
  }
  return crashes;
}

std::size_t clear_crashes() {
  const auto files = crash_files();
  for (const auto& [second, name] : files) std::filesystem::remove(name);
  return files.size();
}

void CrashWatch::note_last_end(bool follows_crash, bool is_standby) {
  const std::optional<std::string> text = read_state_file(kUnsafeFile);
  // Without the control file's word, a standby's file may be a copy of its primary's.
  if (!text || (is_standby && !is_preloaded())) return;
  UnsafeRun run = UnsafeRun::parse(*text);
  // A base backup carries the file of a server that was still running.
  if (!run.backup.empty() && run.backup != last_backup()) return;
  run.has_rebooted = run.boot_id != boot_id();
  if (!(is_preloaded() ? follows_crash : !run.is_preloaded)) return;
  // Without fsync, only the host's own crash loses anything.
  if (!run.has_rebooted) run.settings.erase("fsync");
  if (run.settings.empty()) return;

  std::int64_t second = std::chrono::system_clock::to_time_t(wall_clock());
  for (const auto& [earlier, name] : crash_files()) second = std::max(second, earlier + 1);
  const std::string name = core::concat(kCrashPrefix, second);
  const auto failure = rename_state_file(kUnsafeFile, name);
  if (!failure) write_state_file(name, run.text());
  warning(
      {core::concat("the server crashed while ",
                    core::join({run.settings.begin(), run.settings.end()}, " and "), " was off"),
       failure ? "This could not be recorded: " + *failure + "." : "",
       "senzing_tune.diagnose() says what may have been lost."});
}

void CrashWatch::update(bool is_standby, bool loaders_commit_asynchronously) {
  UnsafeRun run{.boot_id = boot_id(),
                .is_preloaded = is_preloaded(),
                .backup = written_ ? written_->backup : last_backup()};
  if (!is_standby && loaders_commit_asynchronously) run.settings.insert("synchronous_commit");
  for (const char* name : {"fsync", "full_page_writes", "synchronous_commit"}) {
    if (!is_standby && read_setting(name) == "off") run.settings.insert(name);
  }
  // The pages that were written without an image are safe only after the next checkpoint.
  const bool was_off = !written_ || written_->settings.contains("full_page_writes");
  if (was_off && !is_standby && !read_shutdown().checkpoint_has_full_pages)
    run.settings.insert("full_page_writes");
  if (run == written_) return;
  if (run.settings.empty()) {
    remove_unsafe_file();
  } else if (const auto failure = write_state_file(kUnsafeFile, run.text())) {
    if (!std::exchange(has_warned_, true))
      warning({"senzing_tune could not prepare to record a crash", *failure + "."});
    return;
  }
  written_ = run;
}

void CrashWatch::end() {
  if (!is_preloaded() && shim_postmaster_is_alive()) remove_unsafe_file();
}

}  // namespace senzing_tune::pg::monitor
