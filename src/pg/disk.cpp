#include "pg/disk.h"

#include <sys/stat.h>
#include <sys/vfs.h>

#include <filesystem>

#include "pg/shim_list.h"
#include "shim/disk.h"

namespace senzing_tune::pg {

std::string tablespace_folder(core::Oid tablespace) {
  const char* folder = nullptr;
  check(shim_tablespace_folder(tablespace, &folder));
  return folder;
}

std::vector<std::string> all_tablespace_folders() {
  std::vector<std::string> folders{"base", "global"};
  for (const auto& entry : std::filesystem::directory_iterator("pg_tblspc"))
    folders.push_back(entry.path());
  return folders;
}

std::vector<std::string> temporary_folders() {
  std::vector<std::string> folders;
  for (const core::Oid tablespace : shim_list(shim_list_temporary_tablespaces))
    folders.push_back(tablespace_folder(tablespace));
  return folders;
}

// statvfs() may allocate and read /proc; statfs() is a bare system call.
std::optional<core::Disk> disk_at(const char* folder) noexcept {
  struct stat file {};
  struct statfs space {};
  if (stat(folder, &file) != 0 || statfs(folder, &space) != 0 || space.f_blocks == 0)
    return std::nullopt;
  return core::Disk{file.st_dev, static_cast<std::int64_t>(space.f_bavail * space.f_frsize),
                    static_cast<std::int64_t>(space.f_blocks * space.f_frsize)};
}

std::optional<core::Disk> disk_under(core::Oid tablespace) {
  return disk_at(tablespace_folder(tablespace).c_str());
}

void request_checkpoint() { check(shim_request_checkpoint()); }

}  // namespace senzing_tune::pg
