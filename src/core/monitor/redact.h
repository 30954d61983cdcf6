// pg_stat_statements keeps a utility statement as it was typed, with any password or key in it.
#pragma once

#include <string>
#include <string_view>

namespace senzing_tune::core::monitor {

// The statement without its comments, up to its first literal, and then three dots. Where a literal
// ends depends on the settings of the session that sent it, so nothing after its start is safe.
std::string without_literals(std::string_view statement);

}  // namespace senzing_tune::core::monitor
