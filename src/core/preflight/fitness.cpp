#include "core/preflight/fitness.h"

#include <algorithm>
#include <set>

#include "core/guard/settings.h"
#include "core/parse.h"
#include "core/preflight/findings.h"
#include "core/settings/libraries.h"
#include "core/text.h"

namespace senzing_tune::core::preflight {
namespace {

using enum Verdict;

bool is_this_library(const std::string& name) {
  return settings::bare_library_name(name) == "senzing_tune";
}

bool is_guard_idle(const std::string& mode) {
  return usual_word(mode) == "off" || usual_word(mode) == "observe";
}

Check check_guard(const Fitness& fitness, const Boot& boot) {
  if (!boot.values) return {{}, kUnknown, "The configuration could not be read."};
  if (std::none_of(boot.libraries.begin(), boot.libraries.end(), is_this_library)) {
    return {{},
            kWarn,
            fitness.guard_is_loaded ? "The next restart unloads the freeze guard."
                                    : "The freeze guard is not preloaded.",
            "Add senzing_tune to shared_preload_libraries, keeping what is there. "
            "senzing_tune.start_guard() does that, and starts the guard at once."};
  }
  Findings findings;
  if (!fitness.guard_is_loaded)
    findings.add(kWarn, "The freeze guard starts only with the next restart.",
                 "Run SELECT senzing_tune.start_guard().");
  if (fitness.guard_mode && is_guard_idle(*fitness.guard_mode)) {
    findings.add(kWarn,
                 concat("senzing_tune.guard is ", *fitness.guard_mode, ", so nothing gets frozen."),
                 "Set senzing_tune.guard = on.");
  }
  const std::int64_t rescue_workers = whole_number(fitness.rescue_workers.value_or(""))
                                          .value_or(guard::GuardSettings{}.rescue_workers);
  const std::int64_t workers =
      guard::guard_workers(std::clamp<std::int64_t>(rescue_workers, 0, 64));
  // Logical replication's launcher takes its slot before them.
  const std::int64_t needed =
      workers + (boot.values->number("max_logical_replication_workers") > 0 ? 1 : 0);
  const std::int64_t slots = boot.values->number("max_worker_processes");
  if (slots < needed) {
    findings.add(kWarn,
                 concat("max_worker_processes is ", slots, ", which leaves no room for all ",
                        workers, " of the guard's workers."),
                 concat("Raise max_worker_processes to ", needed,
                        ", plus what other libraries and parallel queries need."));
  }
  return findings.or_ok(concat("The freeze guard starts with the server, and takes ", workers,
                               " of ", slots, " worker slots."));
}

Check check_schemas(const std::vector<schema::Tuning>& schemas) {
  if (schemas.empty())
    return {{},
            kWarn,
            "This database has no Senzing schema.",
            "Connect to the Senzing database, or create the Senzing v4 schema."};
  Findings findings;
  std::vector<std::string> names;
  for (const schema::Tuning& each : schemas) {
    names.push_back(each.schema.sql_name);
    if (each.not_v4) {
      findings.add(
          kWarn,
          concat("Schema ", each.schema.sql_name, " is not Senzing v4's. ", each.not_v4->detail),
          each.not_v4->hint);
    } else if (!each.is_applied()) {
      findings.add(kWarn,
                   concat("Schema ", each.schema.sql_name, " lacks ",
                          counted(std::ssize(each.missing), "step"), " of the tuning."),
                   render({.steps = each.remedy}).text());
    }
  }
  return findings.or_ok(concat("The v4 tuning is applied to ", join(names, ", "), "."));
}

Check check_unlogged(const std::vector<schema::Tuning>& schemas) {
  Findings findings;
  for (const schema::Tuning& each : schemas) {
    if (!each.unlogged.empty()) {
      findings.add(kWarn, schema::describe_unlogged(each.unlogged),
                   render(schema::make_logged(each.unlogged)).text());
    }
  }
  return findings.or_ok("No Senzing table is UNLOGGED.");
}

Check check_standby(const Fitness& fitness) {
  if (!fitness.standby_settings) return {{}, kOk, "This server has never been a standby."};
  const std::optional<std::string> fault = describe_untuned(*fitness.standby_settings);
  if (fault && std::ranges::any_of(fitness.schemas, &schema::Tuning::has_options))
    return {{}, kWarn, *fault, render(settings::tune_the_server()).text()};
  return {{}, kOk, "The server's settings do not lag behind the schema's tuning."};
}

Check check_checksums(bool has_checksums) {
  if (has_checksums) return {{}, kOk, "Data checksums are on."};
  return {{},
          kWarn,
          "Data checksums are off, so a torn or damaged page goes unnoticed.",
          "Stop the server and run \"pg_checksums --enable\"; it is quickest before the load."};
}

// Each filesystem once.
std::vector<host::Volume> volumes_of(const host::Host& host) {
  std::vector<host::Volume> volumes{host.data, host.wal};
  volumes.insert(volumes.end(), host.tablespaces.begin(), host.tablespaces.end());
  std::set<std::string> seen;
  std::vector<host::Volume> distinct;
  for (host::Volume& volume : volumes) {
    if (volume.mount_point.empty()) volume.mount_point = volume.path;
    if (seen.insert(volume.mount_point).second) distinct.push_back(volume);
  }
  return distinct;
}

Check unmeasured(const host::Volume& volume) {
  return {{}, kUnknown, concat("The space on ", volume.mount_point, " cannot be read.")};
}

Check check_disk_space(const Fitness& fitness, const Boot& boot, const host::Host& host) {
  Findings findings;
  for (const host::Volume& volume : volumes_of(host)) {
    if (!volume.space) {
      findings.add(kUnknown, unmeasured(volume).detail);
      continue;
    }
    const host::Space& space = *volume.space;
    const bool is_low = space.available_bytes < space.total_bytes / 10;
    findings.add(is_low ? kWarn : kOk,
                 concat(volume.mount_point, " has ", describe_bytes(space.available_bytes),
                        " free of ", describe_bytes(space.total_bytes), "."),
                 is_low ? concat("Free up or enlarge ", volume.mount_point, ".") : "");
  }
  const std::int64_t most_wal = boot.values ? boot.values->number("max_wal_size") << 20 : 0;
  if (host.wal.space && most_wal - fitness.wal_bytes > host.wal.space->available_bytes) {
    findings.add(kWarn,
                 concat("The WAL may grow to ", describe_bytes(most_wal),
                        ", which does not fit, and a full pg_wal stops the server."),
                 "Lower max_wal_size.");
  }
  return findings.or_ok("");
}

Check check_root_reserve(const host::Host& host) {
  Findings findings;
  for (const host::Volume& volume : volumes_of(host)) {
    if (!volume.space) {
      findings.add(kUnknown, unmeasured(volume).detail);
      continue;
    }
    // The system's own volume needs its reserve.
    const bool is_ext = volume.filesystem.value_or("").starts_with("ext");
    if (!is_ext || volume.mount_point == "/" ||
        volume.space->root_reserve_bytes <= volume.space->total_bytes / 100)
      continue;
    findings.add(
        kWarn,
        concat(volume.mount_point, " keeps ", describe_bytes(volume.space->root_reserve_bytes),
               " for root, which the server cannot use."),
        concat("If it holds only the database, run \"tune2fs -m 0\" on ", volume.source, "."));
  }
  return findings.or_ok(
      "No ext4 volume that is dedicated to the database keeps more than 1% for root.");
}

Check check_governor(const host::Host& host) {
  if (host.cpu_governors.empty())
    return {{}, kUnknown, "No CPU governor is visible, as is usual in a virtual machine."};
  const std::string detail = concat("The CPU governor is ", join(host.cpu_governors, " and "), ".");
  if (host.cpu_governors == std::vector<std::string>{"performance"}) return {{}, kOk, detail};
  return {{},
          kWarn,
          concat(detail, " An idle core slows down, and takes time to speed up."),
          "Run \"cpupower frequency-set -g performance\"."};
}

Check check_swappiness(const host::Memory& memory) {
  if (memory.swap_bytes == 0) return {{}, kOk, "The machine has no swap."};
  if (!memory.swappiness) return {{}, kUnknown, "vm.swappiness cannot be read."};
  const std::string detail = concat("vm.swappiness is ", *memory.swappiness, ".");
  if (*memory.swappiness <= 10) return {{}, kOk, detail};
  return {{},
          kWarn,
          concat(detail, " The kernel may swap the server out to cache files."),
          "Put \"vm.swappiness = 1\" in a file in /etc/sysctl.d and run \"sysctl --system\"."};
}

}  // namespace

std::vector<Check> judge_fitness(const Fitness& fitness, const Boot& boot, const host::Host& host) {
  return {named("guard", check_guard(fitness, boot)),
          named("schema", check_schemas(fitness.schemas)),
          named("unlogged", check_unlogged(fitness.schemas)),
          named("standby", check_standby(fitness)),
          named("checksums", check_checksums(fitness.has_checksums)),
          named("disk_space", check_disk_space(fitness, boot, host)),
          named("root_reserve", check_root_reserve(host)),
          named("cpu_governor", check_governor(host)),
          named("swappiness", check_swappiness(host.memory))};
}

}  // namespace senzing_tune::core::preflight
