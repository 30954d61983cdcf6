// The index cleanup that the guard owes, kept in a file so that a later run does it. The server
// has no place for it that takes no XID.
//
// Format 1 is a heading, and a line for each relation with its database's OID and its own.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "client/connection.h"
#include "core/guard/cleanup.h"

namespace senzing_tune::client::guard {

class OwedCleanupFile {
 public:
  // One for each cluster, database and node, so a failover keeps it.
  OwedCleanupFile(Connection& connection, const Node& node);

  [[nodiscard]] const std::vector<core::guard::OwedCleanup>& owed_cleanups() const {
    return owed_cleanups_;
  }
  // Does nothing if they are the same as before. Returns a warning if it fails.
  std::optional<core::Message> save(const std::vector<core::guard::OwedCleanup>& owed_cleanups);

 private:
  std::filesystem::path path_;
  std::vector<core::guard::OwedCleanup> owed_cleanups_;
};

}  // namespace senzing_tune::client::guard
