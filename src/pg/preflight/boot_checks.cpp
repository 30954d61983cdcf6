#include "pg/preflight/boot_checks.h"

#include <algorithm>
#include <system_error>

#include "core/text.h"
#include "db/preflight/catalogs.h"
#include "pg/encoding.h"
#include "pg/guc.h"
#include "pg/host/probe.h"
#include "pg/preflight/boot_hba.h"
#include "pg/preflight/probes.h"
#include "pg/preflight/state.h"
#include "pg/session.h"

namespace senzing_tune::pg::preflight {
namespace {

namespace preflight = core::preflight;
using core::concat;
using preflight::Answer;
using preflight::Boot;
using Names = std::vector<std::string>;

constexpr const char* kSharedLibraries = "shared_preload_libraries";

// The server's program reads units and synonyms, so that no second parser can disagree with it.
void read_values(Boot& boot, const NextConfiguration& next, const DryBoot& dry_boot) {
  boot.trial = dry_boot.ask("max_connections");
  if (!boot.trial.has_value()) return;
  preflight::Values values;
  for (const auto& [name, built_in, is_string] :
       db::preflight::built_in_values(session(), preflight::judged_settings())) {
    const std::optional<std::string> text = next.text_of(name);
    // A string stands as it is written. The port may also come from the environment.
    const bool needs_reading = (text && !is_string) || name == "port";
    boot.trial =
        needs_reading ? dry_boot.ask(name) : Answer{Answer::Kind::kValue, text.value_or(built_in)};
    if (!boot.trial.has_value()) return;
    values.by_name[name] = boot.trial.text;
  }
  boot.values = values;
}

class Trials {
 public:
  Trials(Boot& boot, const NextConfiguration& next, const DryBoot& dry_boot)
      : boot_(boot), next_(next), dry_boot_(dry_boot) {
    for (const auto& [name, value] : conflict_overrides(*boot.values))
      overrides_.push_back({name, value});
  }

  void run() {
    boot_.libraries = loading_ = listed_in(kSharedLibraries);
    boot_.trial = start(loading_);
    if (boot_.trial.is_refusal()) find_bad_libraries();
    boot_.libraries_were_tried = boot_.trial.has_value() || !boot_.library_problems.empty();
    if (!boot_.trial.has_value()) return;
    const auto pages = start(loading_, "shared_memory_size_in_huge_pages").number();
    if (pages > 0) boot_.huge_pages_needed = pages;
    try_session_libraries("session_preload_libraries", "");
    try_session_libraries("local_preload_libraries", "$libdir/plugins/");
  }

 private:
  [[nodiscard]] Answer start(const Names& libraries,
                             const char* asked = "shared_memory_size") const {
    preflight::Entries overrides = overrides_;
    overrides.push_back(dry_boot_.preloading(libraries));
    return dry_boot_.ask(asked, overrides);
  }

  [[nodiscard]] Answer start_with(const std::string& library) const {
    Names libraries = loading_;
    libraries.push_back(library);
    return start(libraries);
  }

  Names listed_in(const char* setting) {
    const std::optional<Names> names = split_libraries(next_.text_of(setting).value_or(""));
    if (!names) boot_.library_problems.push_back({setting});
    return names.value_or(Names{});
  }

  // The server stops at the first bad one. Adding them in turn finds each, and keeps their order.
  void find_bad_libraries() {
    const Names running =
        split_libraries(read_setting(kSharedLibraries).value_or("")).value_or(Names{});
    const Answer with_all = boot_.trial;
    loading_.clear();
    boot_.trial = start(loading_);
    if (boot_.trial == with_all) return;
    for (const std::string& library : boot_.libraries) {
      const Answer answer = start_with(library);
      const bool cannot_load = is_load_error(answer, dry_boot_.locate(library));
      // If the server also refuses to start without the library, the library is not the cause.
      if (answer.has_value() || (!cannot_load && answer == boot_.trial)) {
        loading_.push_back(library);
        boot_.trial = answer;
        continue;
      }
      // A library that is loaded now may only be missing a file of its own in the scratch
      // directory.
      const bool runs_now = std::find(running.begin(), running.end(), library) != running.end();
      boot_.library_problems.push_back({kSharedLibraries, library, answer.text,
                                        cannot_load || (answer.is_refusal() && !runs_now)});
    }
  }

  // These are not meant for the postmaster, so only a failure to find or link one counts.
  void try_session_libraries(const char* setting, const std::string& folder) {
    for (const std::string& library : listed_in(setting)) {
      const std::string path = library.find('/') == std::string::npos ? folder + library : library;
      const Answer answer = start_with(path);
      if (is_load_error(answer, dry_boot_.locate(path)))
        boot_.library_problems.push_back({setting, library, answer.text});
    }
  }

  Boot& boot_;
  const NextConfiguration& next_;
  const DryBoot& dry_boot_;
  preflight::Entries overrides_;
  Names loading_;
};

std::string untried_part(const NextConfiguration& next, const DryBoot& dry_boot) {
  if (const auto folder = next.moved_data_directory()) {
    return concat("data_directory now names \"", folder->string(),
                  "\", and these checks are of the one in use.");
  }
  return dry_boot.untried_ssl();
}

void try_starting(Boot& boot, const NextConfiguration& next) {
  if (!next.syntax_errors.empty()) {
    boot.trial = {Answer::Kind::kRefusal, core::join(next.syntax_errors, " ")};
    return;
  }
  try {
    const DryBoot dry_boot(next);
    boot.untried = untried_part(next, dry_boot);
    read_values(boot, next, dry_boot);
    if (boot.values) Trials(boot, next, dry_boot).run();
  } catch (const std::system_error& error) {
    boot.trial = {Answer::Kind::kNone, concat(error.what(), ".")};
  }
}

}  // namespace

std::vector<core::settings::Check> check_boot(const core::settings::Changes& proposed) {
  return made_readable(
      judge_boot(observe_boot(NextConfiguration(proposed)), host::probe(), real_probes()));
}

Boot observe_boot(const NextConfiguration& next) {
  Boot boot;
  try_starting(boot, next);
  observe_state(boot, next);
  boot.hba = observe_hba(next);
  return boot;
}

std::vector<core::settings::Check> made_readable(std::vector<core::settings::Check> checks) {
  for (core::settings::Check& each : checks) {
    each.detail = readable(each.detail, database_encoding());
    each.fix = readable(each.fix, database_encoding());
  }
  return checks;
}

}  // namespace senzing_tune::pg::preflight
