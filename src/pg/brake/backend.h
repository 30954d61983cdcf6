// The brake has no process of its own: each client backend keeps and pays its own wait.
#pragma once

namespace senzing_tune::pg::brake {

// Only while the library is being loaded.
void install();

}  // namespace senzing_tune::pg::brake
