// The commands, and what the command line gives each.
#pragma once

#include <optional>
#include <vector>

#include "client/connection.h"
#include "client/output.h"
#include "core/guard/settings.h"
#include "core/schema/plan.h"
#include "core/settings/provider.h"
#include "core/swap/plan.h"

namespace senzing_tune::client {

struct TuningOptions {
  // The choices that are left out stay as the tables have them.
  core::schema::Request request{.autovacuum_classes = true, .covering_index = true};
  bool dry_run = false;
  bool skip_locked = false;
};

struct SwapOptions {
  core::swap::Aim aim = core::swap::Aim::kTune;
  bool is_one_of_several = false;
};

struct GuardOptions {
  core::guard::GuardSettings settings{};
  // Without it, the target age if the role may cancel an autovacuum.
  std::optional<std::int64_t> takeover_age{};
  bool once = false;
};

struct SettingsOptions {
  core::settings::Request host{};  // one machine, which the nodes on it share
  std::optional<core::settings::Provider> provider{};
  std::optional<int> server_version{};  // in place of asking the servers
};

namespace schema {
Result turn_index_cleanup_on(Connection& connection, const Node& node,
                             const core::schema::Schema& schema, bool dry_run);
Result apply(const Node& node, TuningOptions options);
Result revert(const Node& node, bool dry_run);
}  // namespace schema

namespace swap {
Result run(const Node& node, const SwapOptions& options);
}

namespace guard {
Result run(const Node& node, const GuardOptions& options);
}

namespace monitor {
Result status(const Node& node, core::Seconds sample_time);
}

namespace diagnose {
Result run(const Node& node, core::Seconds sample_time);
}

namespace report {
// The page is in the result's data, as "html".
Result run(const Node& node, core::Seconds sample_time);
std::string join(const std::vector<Node>& nodes, const std::vector<Result>& results);
}  // namespace report

namespace settings {
std::vector<Result> run(const std::vector<Node>& nodes, const SettingsOptions& options);
}

namespace forecast {
std::vector<Result> run(const std::vector<Node>& nodes, std::int64_t records,
                        core::Seconds sample_time);
}

namespace load {
Result finish(const Node& node, bool dry_run);
}

}  // namespace senzing_tune::client
