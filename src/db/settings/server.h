// What the server's own views say of its configuration.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/settings/server_facts.h"
#include "core/settings/standby.h"
#include "db/session.h"

namespace senzing_tune::db::settings {

// Only a superuser can read the files.
enum class Sight { kFiles, kRunningValues };

// All but the libraries, and what apply_settings() has overwritten.
core::settings::ServerFacts observe_server(Session& session, Sight sight = Sight::kFiles);

// What is in pg_wal now.
std::int64_t wal_bytes(Session& session);
// What $libdir stands for.
std::string library_folder(Session& session);

void reload_configuration(Session& session);
// Those whose value in the files is not the running one.
std::vector<std::string> awaiting_restart(Session& session);

// Nothing for a server that has never been a standby.
std::optional<core::settings::StandbySettings> observe_standby_settings(Session& session);

// Returns once all that was written is on disk. If the files say so, that includes seeing
// full_page_writes come on, which the checkpointer does some time after a reload.
void checkpoint(Session& session, bool awaits_full_page_writes);

}  // namespace senzing_tune::db::settings
