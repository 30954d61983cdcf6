// The lists follow the providers' own lists of parameters; docs/command.md names them.
#include "core/settings/provider.h"

#include <algorithm>

#include "core/parse.h"
#include "core/settings/profile_draft.h"
#include "core/settings/quantity.h"
#include "core/text.h"

namespace senzing_tune::core::settings {
namespace {

// These depend on the server's kernel and files, which cannot be seen.
constexpr std::string_view kUnseen = "huge_pages huge_page_size io_method shared_preload_libraries";
// Each provider's backups and replicas depend on these.
constexpr std::string_view kLockedEverywhere =
    "fsync full_page_writes wal_level max_wal_senders wal_init_zero wal_recycle";

std::string_view locked_by(Provider provider) {
  switch (provider) {
    case Provider::kRds:
      break;
    case Provider::kAurora:
      // It has no file system's cache below its own, so its own memory settings are the right ones.
      return "checkpoint_timeout checkpoint_flush_after max_wal_size min_wal_size log_checkpoints "
             "commit_delay commit_siblings wal_compression wal_writer_flush_after wal_buffers "
             "io_workers io_max_workers shared_buffers effective_cache_size";
    case Provider::kCloudSql:
      return "synchronous_commit jit vacuum_buffer_usage_limit";
    case Provider::kAzure:
      return "synchronous_commit checkpoint_flush_after maintenance_io_concurrency "
             "default_toast_compression";
  }
  return "";
}

bool is_among(const std::string& name, std::string_view names) {
  return std::ranges::count(split(names, " "), name) > 0;
}

// A parameter group takes bare numbers in the setting's own unit, and Amazon's takes 0 and 1.
std::string for_parameter_group(const Recommendation& row, const ServerSetting& setting,
                                Provider provider) {
  constexpr std::int64_t kAzuresMostKilobytes = 2'097'151;
  const bool is_amazon = provider == Provider::kRds || provider == Provider::kAurora;
  if (is_amazon && setting.choices.empty() && (row.value == "on" || row.value == "off"))
    return row.value == "on" ? "1" : "0";
  // A cost delay that is kept may be a fraction of its unit, which must not be rounded to 0.
  const bool is_bare = setting.unit.empty() || row.value.find('.') != std::string::npos;
  const std::optional<std::int64_t> amount =
      is_bare ? std::nullopt : in_unit(row.value, setting.unit);
  if (!amount) return row.value;
  return concat(provider == Provider::kAzure && row.name.ends_with("work_mem")
                    ? std::min(*amount, kAzuresMostKilobytes)
                    : *amount);
}

}  // namespace

RemoteProfile make_remote_profile(Request request, ServerFacts server,
                                  std::optional<Provider> provider) {
  server.is_seen_from_outside = true;
  if (provider == Provider::kAurora) {
    // By Amazon's account, a new instance gives its cache about three quarters of the memory.
    const std::int64_t running = server.running_number("shared_buffers");
    request.providers_cache_bytes =
        running > 0 ? running : request.memory_bytes.value_or(0) / 4 * 3;
  }
  // The guard's own settings are the extension's matter.
  request.records.reset();
  Profile profile = make_profile(request, {}, server, [](const Changes&) { return std::nullopt; });
  if (const auto failsafe = failsafe_row(server)) profile.rows.push_back(*failsafe);
  RemoteProfile remote;
  for (Recommendation& row : profile.rows) {
    if (is_among(row.name, kUnseen) || (provider && row.handling == Handling::kAdvice)) continue;
    if (provider &&
        (is_among(row.name, kLockedEverywhere) || is_among(row.name, locked_by(*provider)))) {
      remote.left_out.push_back(row.name);
      continue;
    }
    if (provider) row.value = for_parameter_group(row, server.setting(row.name), *provider);
    remote.rows.push_back(std::move(row));
  }
  return remote;
}

std::vector<double> share_by_misses(const std::vector<std::optional<double>>& misses) {
  const auto all = static_cast<double>(misses.size());
  const double known =
      all - static_cast<double>(std::ranges::count(misses, std::optional<double>()));
  double total = 0;
  for (const std::optional<double>& each : misses) total += each.value_or(0);
  const auto weight = [total](double count) {
    return total > 0 ? std::max(count / total, 0.1) : 1;
  };
  double weights = 0;
  for (const std::optional<double>& each : misses) weights += each ? weight(*each) : 0;
  std::vector<double> shares;
  shares.reserve(misses.size());
  for (const std::optional<double>& each : misses)
    shares.push_back(each ? known / all * weight(*each) / weights : 1 / all);
  return shares;
}

}  // namespace senzing_tune::core::settings
