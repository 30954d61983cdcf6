// Asks the server's own program what the next start would do. "postgres -C" goes through a start up
// to the point of creating shared memory, so it reads the configuration, loads the preload
// libraries and computes the sizes. It runs on a scratch data directory, with the real
// postgresql.conf and a copy of postgresql.auto.conf that has the proposed changes.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/preflight/answer.h"
#include "core/preflight/command_line.h"
#include "core/settings/change.h"
#include "pg/preflight/sandbox.h"

struct ShimControlFile;

namespace senzing_tune::pg::preflight {

// Rounded up to a megabyte. Nothing if the server would not get that far, or cannot be asked.
std::optional<std::int64_t> shared_memory_bytes(const core::settings::Changes& proposed);

// The files and the command line, as the next start will find them.
struct NextConfiguration {
  explicit NextConfiguration(const core::settings::Changes& proposed);

  // As it is written; nothing if it is left at its default.
  [[nodiscard]] std::optional<std::string> text_of(std::string_view name) const;
  [[nodiscard]] bool is_on(std::string_view name) const;
  // What data_directory names, if that is not the one in use.
  [[nodiscard]] std::optional<std::filesystem::path> moved_data_directory() const;

  std::filesystem::path data_directory;
  std::filesystem::path config_file;
  core::preflight::Entries main_files;
  core::preflight::Entries auto_conf;
  core::preflight::Entries command_line;
  std::vector<std::string> syntax_errors;
};

// Throws std::system_error if it cannot be read.
ShimControlFile read_control_file();

// Nothing if the list is malformed.
std::optional<std::vector<std::string>> split_libraries(const std::string& list);

// Throws std::system_error if the scratch directory cannot be made or the program cannot be run.
class DryBoot {
 public:
  explicit DryBoot(const NextConfiguration& next);

  // In the setting's base unit. Only a computed setting, such as shared_memory_size, takes the
  // program beyond reading the configuration.
  [[nodiscard]] core::preflight::Answer ask(const std::string& name,
                                            const core::preflight::Entries& overrides = {}) const;
  // The override that preloads exactly these.
  [[nodiscard]] core::preflight::Entry preloading(std::vector<std::string> libraries) const;
  // The name under which the program is given that library.
  [[nodiscard]] std::string locate(const std::string& library) const;
  // Why the trials run without SSL, in a sentence; empty if they do not.
  [[nodiscard]] const std::string& untried_ssl() const { return untried_ssl_; }

 private:
  void set(const core::preflight::Entry& entry);
  void redirect_ssl_files(const NextConfiguration& next);

  Sandbox sandbox_;
  std::filesystem::path data_directory_;
  std::vector<std::string> arguments_;
  std::string untried_ssl_;
};

}  // namespace senzing_tune::pg::preflight
