// The guard's files in the data directory. They need no XID.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace senzing_tune::pg {

// By name, in order.
std::vector<std::string> list_state_files(std::string_view prefix);
// Nothing if there is none. Throws if it cannot be read. Needs a transaction.
std::optional<std::string> read_state_file(const std::string& path);

// These return why they failed, and then leave the file as it was. Two processes that may write one
// file at once must differ in `writer`.
std::optional<std::string> write_state_file(const std::string& path, const std::string& text,
                                            const char* writer = "new");
std::optional<std::string> rename_state_file(const std::string& from, const std::string& to);

}  // namespace senzing_tune::pg
