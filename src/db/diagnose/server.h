// diagnose()'s facts about the server, its sessions and its settings.
#pragma once

#include "core/diagnose/facts.h"
#include "db/session.h"

namespace senzing_tune::db::diagnose {

// A transaction otherwise keeps the statistics that it saw first.
void refresh_statistics(Session& session);

// If the observer fails, that becomes a finding, and the other facts stand.
void observe_part(Session& session, core::diagnose::Facts& facts, const std::string& what,
                  const std::function<void()>& observer);

// Adds all that the server's own views show, but for the Senzing schemas.
void add_server_facts(Session& session, core::diagnose::Facts& facts);

// Those that nobody else has got past either. The log is this database's, oldest first.
std::vector<core::diagnose::FailedVacuum> observe_failed_vacuums(
    Session& session, const std::vector<core::diagnose::Attempt>& log);

void add_activity(core::diagnose::Facts& facts, const std::vector<core::monitor::WaitRow>& waits,
                  const core::monitor::IoFigures& io);

core::Timestamp server_start_time(Session& session);
// To an archive, a standby or a slot.
bool wal_leaves_server(Session& session);

}  // namespace senzing_tune::db::diagnose
