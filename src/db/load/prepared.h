// The table senzing_tune.prepared_load, which an earlier release's SQL lacks.
#pragma once

#include <optional>
#include <string>

#include "core/load/prepared.h"
#include "db/session.h"

namespace senzing_tune::db::load {

// That schema's, or without one the latest.
std::optional<core::load::Prepared> recall(Session& session,
                                           const std::optional<std::string>& schema = std::nullopt);
void remember(Session& session, const core::load::Prepared& load);
void mark_finished(Session& session, const std::string& schema);

// The goal and the machine belong to the whole server, and its standbys need them too. The only
// free text that every database shares and the WAL carries is a comment on a shared object, so they
// are a line in the comment on tablespace pg_global: "senzing_tune format 1: " and a JSON object.
// Without that line, as after pg_upgrade, this database's last call stands in. The line is void in
// the database that wrote it once that has no row left.
core::settings::Arguments recall_server(Session& session);
void remember_server(Session& session, const core::settings::Arguments& server);

}  // namespace senzing_tune::db::load
