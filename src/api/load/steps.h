// What prepare_load() and finish_load() share.
#pragma once

#include "core/load/to_do.h"
#include "core/schema/datastore.h"
#include "pg/call.h"

namespace senzing_tune::api::load {

// Both commit as they go, and change files that no rollback restores.
void require_statement_of_its_own(const pg::Call& call, const std::string& name);

// No setting makes such tables durable.
void warn_of_unlogged(const core::schema::Schema& schema);

// A profile's changes, validated.
class SettingsStep {
 public:
  SettingsStep(core::settings::Profile profile, core::settings::Goal goal, bool accepts_data_loss);

  void run(const std::string& function, bool dry_run, core::load::ToDo& to_do) const;
  [[nodiscard]] bool writes() const { return !obstacle_; }
  [[nodiscard]] const core::settings::Profile& profile() const { return profile_; }
  // After run().
  [[nodiscard]] std::vector<std::string> awaiting_restart(bool dry_run) const;

 private:
  core::settings::Profile profile_;
  core::settings::Goal goal_;
  std::optional<std::string> obstacle_;
  core::settings::Changes changes_;
};

}  // namespace senzing_tune::api::load
