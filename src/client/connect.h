// The two calls of libpq that block, made so that a signal or a silent server can end the wait.
#pragma once

#include <memory>

#include "client/nodes.h"

struct pg_conn;

namespace senzing_tune::client {

using Handle = std::shared_ptr<pg_conn>;

// To the primary among the hosts, unless there is none or the user asks for another. The handle may
// be that of a failed attempt.
Handle connect_to(const Parameters& given);

// Returns whether the server has taken the request. If not, it could still cancel a later
// statement.
bool send_cancel(pg_conn* handle);

}  // namespace senzing_tune::client
