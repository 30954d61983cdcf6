#include "client/guard/owed_cleanups.h"

#include <cstdlib>
#include <cstring>
#include <fstream>

#include "core/text.h"

namespace senzing_tune::client::guard {

namespace {

constexpr std::string_view kOwedHeading = "senzing-tune owed cleanups, format 1";

std::filesystem::path state_folder() {
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return std::filesystem::path(value != nullptr ? value : "");
  };
  if (!variable("STATE_DIRECTORY").empty()) return variable("STATE_DIRECTORY");
  if (!variable("XDG_STATE_HOME").empty()) return variable("XDG_STATE_HOME") / "senzing-tune";
  return variable("HOME") / ".local/state/senzing-tune";
}

}  // namespace

OwedCleanupFile::OwedCleanupFile(Connection& connection, const Node& node) {
  const db::Row row = connection
                          .query(R"(
      SELECT oid, has_function_privilege('pg_control_system()', 'EXECUTE') AS shows_cluster
      FROM pg_database WHERE datname = current_database())")
                          .at(0);
  const std::string cluster =
      row.get<bool>("shows_cluster")
          ? connection.query("SELECT system_identifier AS id FROM pg_control_system()")
                .at(0)
                .get("id")
          : "0";
  path_ = state_folder() /
          core::concat("owed.", cluster, ".", row.get("oid"), ".", core::checksum(node.name));
  std::ifstream file(path_);
  std::string heading;
  if (!std::getline(file, heading) || heading != kOwedHeading) return;
  for (core::guard::OwedCleanup owed; file >> owed.database >> owed.relation;)
    owed_cleanups_.push_back(owed);
}

std::optional<core::Message> OwedCleanupFile::save(
    const std::vector<core::guard::OwedCleanup>& owed_cleanups) {
  if (std::exchange(owed_cleanups_, owed_cleanups) == owed_cleanups) return std::nullopt;
  std::error_code error;
  if (owed_cleanups.empty()) {
    std::filesystem::remove(path_, error);
    return std::nullopt;
  }
  std::filesystem::create_directories(path_.parent_path(), error);
  const std::filesystem::path draft = path_.string() + ".new";
  std::ofstream file(draft);
  file << kOwedHeading << '\n';
  for (const core::guard::OwedCleanup& owed : owed_cleanups)
    file << owed.database << ' ' << owed.relation << '\n';
  if (file.flush() && std::rename(draft.c_str(), path_.c_str()) == 0) return std::nullopt;
  return core::Message{
      core::concat("could not write \"", path_.string(), "\": ", std::strerror(errno)),
      "If the guard exits before it has made up for a skipped index cleanup, no later run will.",
      "Set XDG_STATE_HOME to a folder that lasts, and that this user may write."};
}

}  // namespace senzing_tune::client::guard
