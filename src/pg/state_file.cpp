#include "pg/state_file.h"

#include <algorithm>
#include <filesystem>

#include <system_error>

#include "core/text.h"
#include "pg/disk_watch.h"
#include "pg/error.h"
#include "shim/settings/auto_conf.h"
#include "shim/state_file.h"

namespace senzing_tune::pg {

namespace {

std::optional<std::string> explain_errno(int number) {
  return number != 0 ? std::optional(std::generic_category().message(number)) : std::nullopt;
}

}  // namespace

std::vector<std::string> list_state_files(std::string_view prefix) {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(".")) {
    if (entry.path().filename().string().starts_with(prefix))
      names.push_back(entry.path().filename());
  }
  std::ranges::sort(names);
  return names;
}

std::optional<std::string> read_state_file(const std::string& path) {
  ShimFile file{path.c_str(), nullptr, 0};
  check(shim_read_file(&file));
  if (file.text == nullptr) return std::nullopt;
  return std::string(file.text, file.size);
}

std::optional<std::string> write_state_file(const std::string& path, const std::string& text,
                                            const char* writer) {
  // The reserve is for the WAL, though it can spare one block.
  if (text.size() > 4096 && !has_room(".", std::ssize(text))) return "The disk is nearly full";
  const std::string draft = core::concat(path, ".", writer);
  return explain_errno(
      shim_write_state_file(path.c_str(), draft.c_str(), text.data(), text.size()));
}

std::optional<std::string> rename_state_file(const std::string& from, const std::string& to) {
  return explain_errno(shim_rename_state_file(from.c_str(), to.c_str()));
}

}  // namespace senzing_tune::pg
