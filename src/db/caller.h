// Who the session's current role is, and what it may do.
#pragma once

#include <string>
#include <string_view>

#include "core/advice.h"
#include "db/session.h"

namespace senzing_tune::db {

struct Caller {
  std::string database_name;
  std::string role_name;
};

Caller observe_caller(Session& session);
bool caller_monitors(Session& session);
bool caller_has_rights_of(Session& session, core::Oid role);

// For what a GRANT must not be enough for. The error reads "must be superuser to <action>".
void require_superuser(Session& session, std::string_view action);

core::Reader observe_reader(Session& session);

}  // namespace senzing_tune::db
