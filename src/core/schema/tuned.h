// Whether a datastore has the v4 tuning, whichever of its options were chosen.
#pragma once

#include <optional>
#include <string>

#include "core/advice.h"
#include "core/error.h"
#include "core/schema/datastore.h"
#include "core/schema/plan.h"

namespace senzing_tune::core::schema {

struct Tuning {
  Schema schema{};
  std::optional<Message> not_v4{};  // why the tuning does not fit; then nothing is missing
  Plan missing{};                   // the planned and deferred steps of the nearest variant
  Request nearest{};

  [[nodiscard]] bool is_applied() const { return !not_v4 && missing.empty(); }
  // The tables' options are there, whatever the indexes are.
  [[nodiscard]] bool has_options() const;
  // The calls that apply what is missing and keep the choices made so far.
  std::vector<Advice::Step> remedy{};
  std::vector<std::string> unlogged{};
};

// The tables and partitions, quoted for statements.
std::vector<std::string> list_unlogged(const Datastore& datastore);
std::string describe_unlogged(const std::vector<std::string>& sql_names);
Advice make_logged(const std::vector<std::string>& sql_names);

Tuning judge_tuning(const Datastore& datastore, const std::optional<std::string>& stamp);

}  // namespace senzing_tune::core::schema
