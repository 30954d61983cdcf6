// The volumes that the server writes. Folders are relative to the data directory, which is the
// working directory.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/disk.h"
#include "core/oid.h"

namespace senzing_tune::pg {

// For 0, this database's.
std::string tablespace_folder(core::Oid tablespace);
std::vector<std::string> all_tablespace_folders();
// Where this session sorts. Needs a transaction.
std::vector<std::string> temporary_folders();

// Nothing if it cannot be seen. Safe in a signal handler.
std::optional<core::Disk> disk_at(const char* folder) noexcept;
std::optional<core::Disk> disk_under(core::Oid tablespace);

// Does not wait. It is what frees the WAL that has been written.
void request_checkpoint();

}  // namespace senzing_tune::pg
