#include "pg/preflight/dry_boot.h"
#include "core/parse.h"

#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "core/settings/libraries.h"
#include "core/text.h"
#include "pg/guc.h"
#include "pg/shim_list.h"
#include "shim/preflight/next_boot.h"

namespace senzing_tune::pg::preflight {
namespace {

namespace fs = std::filesystem;
namespace preflight = core::preflight;
using core::concat;

constexpr core::Seconds kTimeLimit{30};
constexpr const char* kAutoConf = "postgresql.auto.conf";

preflight::Entries parse_file(const fs::path& file, std::vector<std::string>& errors) {
  preflight::Entries entries;
  for (const ShimConfigEntry& entry : shim_list(shim_parse_config_file, file.c_str())) {
    if (entry.error == nullptr) {
      entries.push_back({entry.name, entry.value, entry.line});
    } else if (entry.file == nullptr) {
      errors.push_back(concat(entry.error, "."));
    } else {
      errors.push_back(concat(entry.error, " in file \"", entry.file, "\" line ", entry.line, "."));
    }
  }
  return entries;
}

std::string replace_all(std::string text, const std::string& part, const std::string& with) {
  for (std::size_t at = 0; (at = text.find(part, at)) != std::string::npos; at += with.size()) {
    text.replace(at, part.size(), with);
  }
  return text;
}

bool has_hosts(const NextConfiguration& next) {
  const std::string text =
      read_start_of(next.text_of("hosts_file").value_or(read_setting("hosts_file").value_or("")));
  return std::ranges::any_of(core::split(text, "\n"), [](const std::string& line) {
    return !core::trim(line).empty() && !core::trim(line).starts_with('#');
  });
}

}  // namespace

std::optional<std::int64_t> shared_memory_bytes(const core::settings::Changes& proposed) {
  const NextConfiguration next(proposed);
  if (!next.syntax_errors.empty()) return std::nullopt;
  try {
    const std::optional<std::int64_t> megabytes = DryBoot(next).ask("shared_memory_size").number();
    return megabytes ? std::optional(*megabytes << 20) : std::nullopt;
  } catch (const std::system_error&) {
    return std::nullopt;
  }
}

NextConfiguration::NextConfiguration(const core::settings::Changes& proposed)
    : data_directory(read_setting("data_directory").value()),
      config_file(read_setting("config_file").value()),
      command_line(
          preflight::parse_command_line(read_start_of(data_directory / "postmaster.opts"))) {
  main_files = parse_file(config_file, syntax_errors);
  std::error_code unreadable;
  if (fs::exists(data_directory / kAutoConf, unreadable))
    auto_conf = parse_file(data_directory / kAutoConf, syntax_errors);
  auto_conf = after_changes(auto_conf, proposed);
}

std::optional<std::string> NextConfiguration::text_of(std::string_view name) const {
  for (const preflight::Entries* entries : {&command_line, &auto_conf, &main_files}) {
    if (std::optional<std::string> value = last_value(*entries, name)) return value;
  }
  return std::nullopt;
}

bool NextConfiguration::is_on(std::string_view name) const {
  return shim_is_true(text_of(name).value_or("off").c_str());
}

std::optional<fs::path> NextConfiguration::moved_data_directory() const {
  // The server takes its data directory from anywhere but postgresql.auto.conf.
  std::optional<std::string> folder = last_value(command_line, "data_directory");
  if (!folder) folder = last_value(main_files, "data_directory");
  std::error_code missing;
  if (!folder || !folder->starts_with('/') || fs::equivalent(*folder, data_directory, missing))
    return std::nullopt;
  return *folder;
}

ShimControlFile read_control_file() {
  // The server's own reader would end the query with an error.
  if (access("global/pg_control", R_OK) != 0)
    throw std::system_error(errno, std::generic_category(), "could not read global/pg_control");
  ShimControlFile control{};
  check(shim_read_control_file(&control));
  return control;
}

std::optional<std::vector<std::string>> split_libraries(const std::string& list) {
  bool is_valid = false;
  const std::span<const char* const> names =
      shim_list(shim_split_libraries, list.c_str(), &is_valid);
  if (!is_valid) return std::nullopt;
  return std::vector<std::string>(names.begin(), names.end());
}

DryBoot::DryBoot(const NextConfiguration& next) : data_directory_(next.data_directory) {
  const ShimControlFile control = read_control_file();
  sandbox_.write("global/pg_control", {control.bytes, control.size});
  const ShimVersionFile version = shim_version_file();
  sandbox_.write(version.name, version.text);
  sandbox_.write(kAutoConf, file_text(next.auto_conf));
  fs::create_directory(sandbox_.folder() / "pg_notify");

  arguments_ = {shim_server_program(), "-D", sandbox_.folder()};
  // First, so that they also shape any complaint about the arguments that follow.
  const preflight::Entries plain_messages{{"lc_messages", "C"},
                                          {"log_destination", "stderr"},
                                          {"log_error_verbosity", "default"},
                                          {"log_line_prefix", ""},
                                          {"log_min_messages", "warning"}};
  for (const preflight::Entry& entry : plain_messages) set(entry);
  for (const preflight::Entry& entry : next.command_line) {
    if (entry.name != preflight::kConfigFolder && !last_value(plain_messages, entry.name))
      set(entry);
  }
  // The last value on the command line outranks every other. Those in the files are still
  // validated.
  set({"config_file", next.config_file});
  set({"data_directory", sandbox_.folder()});
  set({"external_pid_file", sandbox_.folder() / "external.pid"});
  redirect_ssl_files(next);
  if (const auto libraries = split_libraries(next.text_of("shared_preload_libraries").value_or("")))
    set(preloading(*libraries));
}

preflight::Answer DryBoot::ask(const std::string& name, const preflight::Entries& overrides) const {
  std::vector<std::string> arguments = arguments_;
  for (const preflight::Entry& entry : overrides)
    arguments.insert(arguments.end(), {"-c", concat(entry.name, "=", entry.value)});
  arguments.insert(arguments.end(), {"-C", name});
  const ProgramResult result = sandbox_.run(std::move(arguments), kTimeLimit);
  return preflight::read_answer(result.exit_code, result.output,
                                replace_all(result.errors, sandbox_.folder(), data_directory_));
}

preflight::Entry DryBoot::preloading(std::vector<std::string> libraries) const {
  for (std::string& library : libraries) library = locate(library);
  return {"shared_preload_libraries", core::settings::library_list(libraries)};
}

// A relative path starts at the data directory. "$libdir/name" and a bare name do not.
std::string DryBoot::locate(const std::string& library) const {
  if (library.starts_with('$') || library.find('/') == std::string::npos) return library;
  return (data_directory_ / library).lexically_normal();
}

void DryBoot::set(const preflight::Entry& entry) {
  arguments_.insert(arguments_.end(), {"-c", concat(entry.name, "=", entry.value)});
}

void DryBoot::redirect_ssl_files(const NextConfiguration& next) {
  const preflight::Entries defaults{{"ssl_cert_file", "server.crt"},
                                    {"ssl_key_file", "server.key"},
                                    {"ssl_ca_file"},
                                    {"ssl_crl_file"},
                                    {"ssl_crl_dir"},
                                    {"ssl_dh_params_file"}};
  for (const preflight::Entry& entry : defaults) {
    const std::string file = next.text_of(entry.name).value_or(entry.value);
    if (file.empty()) continue;
    set({entry.name, data_directory_ / file});
    if (entry.name == "ssl_key_file" && next.text_of("ssl")) {
      if (read_start_of(data_directory_ / file).find("ENCRYPTED") != std::string::npos)
        untried_ssl_ = "The SSL key needs a passphrase, so the SSL files were not tried.";
    }
  }
  // Its paths start at the data directory, and its lines can name passphrase commands.
  if (next.is_on("ssl") && next.is_on("ssl_sni") && has_hosts(next))
    untried_ssl_ = "With ssl_sni the hosts file names the SSL files, so they were not tried.";
  if (!untried_ssl_.empty()) set({"ssl", "off"});
}

}  // namespace senzing_tune::pg::preflight
