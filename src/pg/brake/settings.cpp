#include "pg/brake/settings.h"

#include "core/age.h"
#include "pg/error.h"
#include "pg/guc.h"
#include "pg/process.h"

namespace senzing_tune::pg::brake {
namespace {

constexpr core::brake::BrakeSettings kDefaults;

// PostgreSQL writes these.
int start_age = kDefaults.start_age;
int full_age = kDefaults.full_age;

void define_age(const char* name, const char* description, int* variable) {
  const ShimSetting setting{name, description, SHIM_UNIT_NONE, SHIM_SET_BY_RELOAD};
  check(shim_define_integer(&setting, variable, 0, core::kGreatestAgeSetting));
}

}  // namespace

ShimSetting define_settings() {
  define_age("senzing_tune.brake_start_age",
             "Transaction ID age above which the writes of brake_roles are slowed.", &start_age);
  define_age("senzing_tune.brake_full_age",
             "Transaction ID age at which the writes of brake_roles are slowed the most.",
             &full_age);
  return {"senzing_tune.brake_roles", "Login roles whose writes are slowed near wraparound.",
          SHIM_UNIT_NONE, SHIM_SET_BY_RELOAD};
}

core::brake::BrakeSettings current_settings() noexcept { return {start_age, full_age}; }

bool has_roles() {
  const std::string roles = read_setting("senzing_tune.brake_roles").value_or("");
  return roles.find_first_not_of(" \t") != std::string::npos;
}

std::optional<std::int64_t> engaging_age() {
  return has_roles() && is_preloaded() ? std::optional<std::int64_t>(start_age) : std::nullopt;
}

}  // namespace senzing_tune::pg::brake
