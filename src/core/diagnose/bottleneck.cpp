// Where the backends' time goes. Every load has some limit, so naming it is information, and a
// warning only when many backends queue for it. Idle connections count for nothing.
#include <algorithm>
#include <array>
#include <span>

#include "core/diagnose/checks.h"

namespace senzing_tune::core::diagnose {
namespace {

constexpr std::int64_t kFewestSamples = 20;

// These are average numbers of backends.
constexpr double kFewestBusy = 0.2;
constexpr double kQueue = 8;
constexpr double kLockQueue = 2;

constexpr double kClientPct = 60;
constexpr double kIoPct = 30;
constexpr double kLockPct = 10;

// Lowercase, because version 17 changed the case of many. Each matches the start of "type:event".
using Events = std::span<const std::string_view>;
template <std::size_t kCount>
using EventList = std::array<std::string_view, kCount>;
constexpr EventList<1> kAnyWait{""};
constexpr EventList<1> kClientWaits{"client:"};
constexpr EventList<1> kCpuWaits{"cpu:"};
constexpr EventList<1> kStandbyWaits{"ipc:syncrep"};
constexpr EventList<4> kReadWaits{"io:datafileread", "io:datafileprefetch", "io:aioio",
                                  "ipc:bufferio"};
constexpr EventList<2> kWalWaits{"io:wal", "lwlock:wal"};
constexpr EventList<3> kProcArrayWaits{"lwlock:procarray", "ipc:procarraygroupupdate",
                                       "lwlock:xidgen"};
constexpr EventList<1> kMappingWaits{"lwlock:buffermapping"};
constexpr EventList<2> kEvictionWaits{"io:datafilewrite", "io:datafileflush"};
constexpr std::array<Events, 8> kWaitsWithRule{kClientWaits,  kCpuWaits,     kStandbyWaits,
                                               kReadWaits,    kWalWaits,     kProcArrayWaits,
                                               kMappingWaits, kEvictionWaits};

std::string key_of(const Wait& wait) { return lowercase(concat(wait.type, ":", wait.event)); }

bool is_among(const Wait& wait, Events events) {
  return std::ranges::any_of(events,
                             [key = key_of(wait)](auto event) { return key.starts_with(event); });
}

double backends_on(const Facts& facts, Events events) {
  if (facts.wait_samples < kFewestSamples) return 0;
  double backends = 0;
  for (const Wait& wait : facts.waits) {
    if (is_among(wait, events)) backends += wait.backends;
  }
  return backends;
}

double on_client(const Facts& facts) { return backends_on(facts, kClientWaits); }
double active(const Facts& facts) { return backends_on(facts, kAnyWait) - on_client(facts); }

double client_pct(const Facts& facts) {
  const double client = on_client(facts);
  return client < kFewestBusy ? 0 : 100 * client / (client + active(facts));
}

struct Limit {
  double least_pct;  // of the active backends
  double queue;
};

// A finding that still lacks its action, or none.
Findings share_of(const Facts& facts, Events events, Limit limit, std::string_view what) {
  const double waiting = backends_on(facts, events);
  if (waiting < kFewestBusy) return {};
  const double pct = 100 * waiting / active(facts);
  const bool queues = waiting >= limit.queue;
  if (pct < limit.least_pct || (!queues && client_pct(facts) >= kClientPct)) return {};
  return {{queues ? kWarning : kInfo, "",
           concat("On average ", fixed(waiting, 1), " of ", fixed(active(facts), 1),
                  " active backends (", percent(pct), ") wait for ", what, ".")}};
}

Findings with(Findings findings, const std::string& evidence, const std::string& action,
              const std::string& cause = "") {
  for (Finding& finding : findings) {
    finding.evidence += evidence;
    finding.action = {action};
    finding.cause = cause;
  }
  return findings;
}

std::string most_missed_table(const Facts& facts) {
  const TableHealth* most = nullptr;
  for (const Store& store : facts.stores) {
    for (const TableHealth& table : store.tables) {
      if (table.cache_miss_pct > (most != nullptr ? most->cache_miss_pct : 0.0)) most = &table;
    }
  }
  if (most == nullptr) return {};
  return concat(" ", most->sql_name, " has ", percent(most->cache_miss_pct.value_or(0)),
                " of the Senzing tables' misses.");
}

}  // namespace

Findings check_application(const Facts& facts) {
  if (client_pct(facts) < kClientPct || active(facts) <= 0) return {};
  return {{kInfo,
           "",
           concat("Sessions at work spend ", percent(client_pct(facts)),
                  " of their time waiting for the application, and on average ",
                  fixed(active(facts), 1), " backends are active."),
           {"Add loader threads or hosts, and check their CPU and the network's round trip. Tuning "
            "the server gains little."}}};
}

Findings check_reads(const Facts& facts) {
  const std::string scans = cause_of_scans(facts);
  std::string evidence;
  if (facts.io.hit_pct)
    evidence += concat(" The cache hit ratio is ", fixed(*facts.io.hit_pct, 1), "%.");
  if (facts.io.ms_per_read)
    evidence += concat(" A read takes ", fixed(*facts.io.ms_per_read, 3), " ms.");
  return with(share_of(facts, kReadWaits, {kIoPct, kQueue}, "reads that missed the cache"),
              evidence + most_missed_table(facts),
              "Give the server more RAM and shared_buffers, and cut the reads per record with the "
              "feature store and the covering index. Faster WAL or more CPUs will not help.",
              scans.empty() ? cause_of_small_cache(facts) : scans);
}

Findings check_prefetch(const Facts& facts) {
  // Under direct I/O, or while the lookups use no index, it would change nothing.
  if (facts.stores.empty() || !cause_of_scans(facts).empty() ||
      facts.setting("debug_io_direct").find("data") != std::string::npos ||
      (!facts.sessions_lack_library && facts.prefetch_off.empty()))
    return {};
  Findings findings = share_of(facts, kReadWaits, {kIoPct, kQueue}, "reads, one at a time");
  for (Finding& finding : findings) {
    if (facts.sessions_lack_library) {
      finding.evidence += " Their sessions have not loaded senzing_tune, so nothing prefetches.";
      finding.action = {concat(
          "Restart when it suits you, with senzing_tune in shared_preload_libraries, where ",
          mention(Operation::kPrepareLoad),
          " puts it. In session_preload_libraries it reaches new sessions without a restart.")};
    } else {
      const ScopedSetting& setting = facts.prefetch_off.front();
      finding.evidence += concat(" ", setting.name, " is off", setting.scope(), ".");
      finding.action = turn_on(facts, setting);
    }
  }
  return findings;
}

Findings check_wal(const Facts& facts) {
  std::string evidence;
  if (const auto rate = facts.io.wal_bytes_per_second)
    evidence += concat(" It grows by ", describe_bytes(static_cast<std::int64_t>(*rate)), "/s.");
  const double images_pct = facts.io.full_page_image_pct.value_or(0);
  if (images_pct > 0) evidence += concat(" Full-page images are about ", percent(images_pct), ".");
  std::string action =
      concat("Put pg_wal on storage that syncs faster, and compare wal_buffers with ",
             mention(Operation::kSettings), ".");
  if (images_pct >= 50 && facts.setting("wal_compression") == "off")
    action = "Turn wal_compression on. " + action;
  // With a setting off already, its own finding advises the opposite.
  if (!facts.autovacuum.wal_leaves_server && facts.unsafe_settings.empty())
    action +=
        " If the load can be repeated after a crash, the goal \"bulk_load\" saves most of this "
        "wait.";
  return with(share_of(facts, kWalWaits, {kIoPct, kQueue}, "the WAL"), evidence, action);
}

Findings share_of_slow_commits(const Facts& facts) {
  return share_of(facts, kStandbyWaits, {kIoPct, kQueue}, "a synchronous standby");
}

Findings check_other_waits(const Facts& facts) {
  Findings findings;
  for (const Wait& wait : facts.waits) {
    if (std::ranges::any_of(kWaitsWithRule,
                            [&wait](Events events) { return is_among(wait, events); }))
      continue;
    const std::string key = key_of(wait);
    const std::string name = concat(wait.type, ":", wait.event);
    const std::optional<WaitMeaning> meaning = meaning_of(key);
    const std::string cause = wait.type == "Lock"        ? cause_of_lock_waits(facts)
                              : wait.type == "Extension" ? cause_of_braking(facts)
                                                         : "";
    for (Finding& finding : with(
             share_of(facts, EventList<1>{key}, {kIoPct, kQueue},
                      meaning ? concat(meaning->awaited, " (", name, ")") : name),
             "",
             meaning ? meaning->advice : "Look that event up in PostgreSQL's table of wait events.",
             cause)) {
      finding.object = name;
      findings.push_back(std::move(finding));
    }
  }
  return findings;
}

Findings check_proc_array(const Facts& facts) {
  return with(share_of(facts, kProcArrayWaits, {kLockPct, kLockQueue},
                       "the ProcArray, to take snapshots or to commit"),
              "",
              "Run fewer loader threads until the throughput stops rising, or spread the tables "
              "over a HYBRID datastore. Closing idle connections gains little.");
}

Findings check_buffer_mapping(const Facts& facts) {
  return with(
      share_of(facts, kMappingWaits, {kLockPct, kLockQueue}, "the buffer mapping table's locks"),
      " Each cache miss takes these locks exclusively.",
      "Raise shared_buffers, or run fewer loader threads. Only active backends contend, so "
      "do not size the loaders by their connections.",
      cause_of_small_cache(facts));
}

Findings check_writers(const Facts& facts) {
  constexpr double kBusyPct = 80;
  constexpr double kBackendsPct = 10;
  Findings findings;
  const double backends_pct = facts.io.backend_write_pct.value_or(0);
  if (backends_pct < kBackendsPct) return findings;
  for (const auto& [name, pct] : {std::pair("checkpointer", facts.io.checkpointer_busy_pct),
                                  std::pair("background writer", facts.io.bgwriter_busy_pct)}) {
    if (pct < kBusyPct) continue;
    findings.push_back(
        {kWarning,
         name,
         concat("The ", name, " is on a CPU, or waits for one, ", percent(std::min(*pct, 100.0)),
                " of the time, and backends make ", percent(backends_pct),
                " of the buffer writes. An instance has only one such process."),
         {"Split the datastore over the three instances of Senzing's HYBRID backend, and share the "
          "memory among them by their cache misses."}});
  }
  return findings;
}

Findings check_eviction(const Facts& facts) {
  const std::optional<double> pct = facts.io.backend_write_pct;
  return with(share_of(facts, kEvictionWaits, {kLockPct, kQueue},
                       "dirty buffers that they must write out before they can reuse them"),
              pct ? concat(" Backends make ", percent(*pct), " of the buffer writes.") : "",
              "Raise shared_buffers, and let the background writer do more: raise "
              "bgwriter_lru_maxpages and lower bgwriter_delay.",
              cause_of_small_cache(facts));
}

}  // namespace senzing_tune::core::diagnose
