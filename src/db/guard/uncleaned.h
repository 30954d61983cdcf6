#pragma once

#include <vector>

#include "core/guard/cleanup.h"
#include "db/session.h"

namespace senzing_tune::db::guard {

// The relations that the task knows of or asks for, as far as they exist.
std::vector<core::guard::Uncleaned> observe_uncleaned(Session& session,
                                                      const core::guard::Cleanup& task);
std::int64_t held_bytes(Session& session, core::Oid relation);
std::vector<core::Oid> list_indexes(Session& session, core::Oid relation);

}  // namespace senzing_tune::db::guard
