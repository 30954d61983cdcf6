// Settings that are off for the server, or for a role or a database of their own.
#pragma once

#include <vector>

#include "core/diagnose/facts.h"
#include "db/session.h"

namespace senzing_tune::db::diagnose {

// The roles and databases whose own synchronous_commit is off, as far as they can load into this
// one.
std::vector<core::diagnose::ScopedSetting> list_asynchronous_committers(Session& session);

void add_settings_that_are_off(Session& session, core::diagnose::Facts& facts);

// What keeps the loaders' sessions from prefetching.
void add_prefetching(Session& session, core::diagnose::Facts& facts, bool is_preloaded);

}  // namespace senzing_tune::db::diagnose
