#include "db/caller.h"

#include "core/text.h"

namespace senzing_tune::db {

Caller observe_caller(Session& session) {
  const Row row = session.query("SELECT current_database(), current_user").at(0);
  return {row.get("current_database"), row.get("current_user")};
}

bool caller_monitors(Session& session) {
  return !session.query("SELECT WHERE pg_has_role('pg_monitor', 'USAGE')").empty();
}

bool caller_has_rights_of(Session& session, core::Oid role) {
  return !session.query("SELECT WHERE pg_has_role($1::oid, 'USAGE')", role).empty();
}

// Not the setting is_superuser, which stays on while a superuser's session runs another role's
// code.
void require_superuser(Session& session, std::string_view action) {
  if (!session.query("SELECT FROM pg_roles WHERE rolname = current_user AND rolsuper").empty())
    return;
  throw core::Error(core::sqlstate::kInsufficientPrivilege,
                    {core::concat("must be superuser to ", action)});
}

core::Reader observe_reader(Session& session) {
  core::Reader reader;
  for (const Row& row : session.query(R"(
      SELECT rolname, rolsuper, rolname = current_user AS is_own FROM pg_roles
      WHERE pg_has_role(oid, 'USAGE'))")) {
    const std::string name = session.readable(row.get("rolname"));
    reader.roles.insert(name);
    if (!row.get<bool>("is_own")) continue;
    reader.name = name;
    reader.is_superuser = row.get<bool>("rolsuper");
  }
  return reader;
}

}  // namespace senzing_tune::db
