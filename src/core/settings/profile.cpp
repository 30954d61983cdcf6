#include "core/settings/profile.h"

#include <algorithm>

#include "core/guard/settings.h"
#include "core/settings/profile_draft.h"
#include "core/settings/quantity.h"
#include "core/text.h"

namespace senzing_tune::core::settings {
namespace {

using Int = std::int64_t;

struct FixedRow {
  std::string_view name;
  std::string_view value;
  Risk risk;
  std::string_view reason;
};

// The same on every machine and for both goals.
constexpr FixedRow kFixedRows[] = {
    {"autovacuum_vacuum_scale_factor", "0.01", Risk::kLow,
     "Vacuums a large table when 1% of it is dead, long before the default 20%."},
    {"autovacuum_vacuum_threshold", "100000", Risk::kMedium,
     "Keeps the workers from spending their time on a few dead rows. A small, busy table collects "
     "more of them between vacuums."},
    {"autovacuum_freeze_max_age", "400000000", Risk::kMedium,
     "Leaves ordinary vacuums time to freeze before one is forced. Any table that is already older "
     "gets a forced vacuum after the restart."},
    {"log_autovacuum_min_duration", "1s", Risk::kLow, "Logs the vacuums that occupy the workers."},
    {"log_checkpoints", "on", Risk::kLow,
     "Shows whether checkpoints are started by time or by WAL size."},
    {"commit_delay", "10", Risk::kLow,
     "Waits 10 microseconds so that concurrent commits share one WAL flush."},
    {"commit_siblings", "5", Risk::kLow,
     "Applies commit_delay only while at least five other transactions are open."},
    {"cpu_tuple_cost", "0.03", Risk::kLow, "Steers the planner toward plans that read fewer rows."},
    {"enable_partitionwise_join", "on", Risk::kLow,
     "Joins partitioned tables one partition at a time. Each may take its own work_mem."},
    {"enable_partitionwise_aggregate", "on", Risk::kLow,
     "Aggregates partitioned tables one partition at a time. Each may take its own work_mem."},
    {"jit", "off", Risk::kLow,
     "The engine's statements are short, so compiling them costs more than it saves."},
    {"default_toast_compression", "lz4", Risk::kLow,
     "Compresses large values faster than pglz. Any server that gets these files needs lz4 too."},
    {"track_activity_query_size", "4kB", Risk::kLow,
     "Shows more of the engine's long statements in pg_stat_activity."},
    {"track_io_timing", "on", Risk::kLow,
     "Read latency is what limits a large load, and without this the statistics show none."},
    {"tcp_keepalives_idle", "60", Risk::kLow,
     "A dead loader keeps its advisory locks and stalls the others. This probes a connection after "
     "60 seconds of silence."},
    {"tcp_keepalives_interval", "10", Risk::kLow, "Repeats an unanswered probe after 10 seconds."},
    {"tcp_keepalives_count", "6", Risk::kLow,
     "Drops a dead loader's connection, and its locks, after six unanswered probes."},
    {"idle_in_transaction_session_timeout", "5min", Risk::kMedium,
     "Ends a session that sits in an open transaction, holding locks and holding back vacuum. It "
     "applies to every client, people too."},
};

void add_memory(ProfileDraft& draft) {
  const Sizes& sizes = draft.sizes;
  const std::string memory = describe_bytes(draft.machine.memory_bytes);
  draft.add("shared_buffers", size_text(sizes.shared_buffers), Risk::kMedium,
            concat("Cache misses limit a large load, so this matters most. It is sized for ",
                   memory, " of memory, of which the whole profile uses ",
                   describe_bytes(sizes.worst_case_memory()), " at worst.",
                   draft.request.memory_bytes ? "" : " If the host is shared, pass \"memory\"."));
  draft.add("effective_cache_size", size_text(sizes.effective_cache), Risk::kLow,
            concat("Tells the planner that about two thirds of the ", memory,
                   " can be used to cache data."));
  const bool lowered = sizes.work_memory < draft.server.configured_number("work_mem");
  draft.add("work_mem", size_text(sizes.work_memory), lowered ? Risk::kMedium : Risk::kLow,
            concat(lowered ? "Lowered, so that" : "Kept:", " one sort in each of ",
                   counted(sizes.connections, "connection"),
                   sizes.fits ? " fits the memory." : " takes as little memory as is practical."));
  const std::string shared_by =
      concat(" Sized so that ", sizes.maintainers,
             " can run at once: autovacuum, the guard's lanes, an index job and one command.");
  draft.add("maintenance_work_mem", size_text(sizes.maintenance_memory), Risk::kLow,
            "Speeds up index builds and vacuums." + shared_by);
  draft.add("autovacuum_work_mem", size_text(sizes.maintenance_memory), Risk::kLow,
            "Saves a vacuum repeated passes over the indexes." + shared_by);
  draft.add("vacuum_buffer_usage_limit", size_text(guard::vacuum_ring_bytes(sizes.shared_buffers)),
            Risk::kLow,
            "A vacuum flushes the WAL each time that it has gone through this many buffers. They "
            "come out of shared_buffers.");
}

void add_processes(ProfileDraft& draft) {
  const Sizes& sizes = draft.sizes;
  const Int cpus = draft.machine.cpus;
  std::string reason = draft.request.connections
                           ? "One for each of the engine's threads, the reserved ones, and a few "
                             "for monitors and senzing-tune."
                           : "Each engine thread holds one connection. It is lowered only if you "
                             "pass \"connections\".";
  if (!sizes.fits) reason += " This many can exhaust the memory, so pass a smaller number.";
  draft.add_shared_limit("max_connections", sizes.connections,
                         sizes.fits ? Risk::kLow : Risk::kHigh, reason);
  draft.add_shared_limit("max_worker_processes", sizes.worker_processes, Risk::kLow,
                         "Has room for the parallel workers, the guard's workers and an index job. "
                         "It is never lowered, since other extensions may count on it.");
  draft.add("max_parallel_workers", concat(sizes.parallel_workers), Risk::kLow,
            concat("One for each CPU, of which there ", cpus == 1 ? "is " : "are ", cpus,
                   ", as far as that leaves worker slots for the guard and an index job."));
  const auto share = [&](Int divisor, Int most) {
    return concat(
        std::min({std::clamp<Int>(cpus / divisor, 2, most), cpus / 2, sizes.parallel_workers}));
  };
  draft.add("max_parallel_workers_per_gather", share(8, 8), Risk::kLow,
            "Lets a report run in parallel and leaves most CPUs to the load.");
  draft.add("max_parallel_maintenance_workers", share(4, 16), Risk::kLow,
            "Builds an index in parallel, within one maintenance_work_mem.");
  draft.add(
      "autovacuum_max_workers", concat(sizes.autovacuum_workers), Risk::kLow,
      "The largest tables occupy a worker for hours, and the rest wait. The guide asks for at "
      "least 6; a machine with few CPUs gets fewer, and a higher number is kept.");
}

void add_guard(ProfileDraft& draft) {
  if (!is_large_load(draft.request)) return;
  draft.add("senzing_tune.rescue_workers", concat(draft.sizes.rescue_workers), Risk::kLow,
            "Keeps worker slots for rescues, so that one giant table does not make the next wait.");
  const Int chosen = draft.server.configured_number("senzing_tune.takeover_age");
  draft.add("senzing_tune.takeover_age", concat(chosen > 0 ? chosen : 1'000'000'000), Risk::kMedium,
            "A load of this size can reach the stop limit behind one autovacuum that is stuck on "
            "its indexes. From this age the guard may cancel it and freeze the table itself.");
}

void add_storage(ProfileDraft& draft) {
  const std::optional<Storage>& storage = draft.machine.storage;
  const bool spins = storage == Storage::kHdd;
  const std::string assumed =
      storage ? ""
              : " The storage could not be detected and is assumed to be SSD; pass \"storage\".";
  const std::string depth = concat(std::clamp<Int>(draft.machine.cpus * 16, 64, 500));
  const std::string queueing =
      (spins ? "A spinning disk serves few reads at once." : "SSDs serve many reads at once.") +
      assumed;
  draft.add("effective_io_concurrency", spins ? "2" : depth, Risk::kLow, queueing);
  draft.add("maintenance_io_concurrency", spins ? "10" : depth, Risk::kLow, queueing);
  draft.add("random_page_cost", spins ? "4" : "1.1", Risk::kLow,
            (spins ? "On a spinning disk a random read costs a seek."
                   : "On SSDs a random read costs little more than a sequential one.") +
                assumed);
  draft.add("io_workers", concat(std::clamp<Int>(draft.machine.cpus / 2, 3, 32)), Risk::kLow,
            "One for every two CPUs, from 3 to 32. They run only with io_method = worker.");
  draft.add("io_max_workers", concat(std::clamp<Int>(draft.machine.cpus / 2, 8, 32)), Risk::kLow,
            "One for every two CPUs, from 8 to 32. The server starts them as reads queue up.");
}

}  // namespace

void ProfileDraft::add(std::string_view name, std::string value, Risk risk, std::string reason,
                       Handling handling) {
  if (!server.settings.contains(name)) return;
  const ServerSetting& setting = server.setting(name);
  if (!setting.choices.empty() && !server.offers(name, value)) return;
  if (setting.on_command_line) {
    reason += " The server's command line sets it and overrides the files, so change it there.";
  }
  profile.rows.push_back({std::string(name), setting.running, std::move(value),
                          setting.needs_restart, risk, std::move(reason), handling});
}

void ProfileDraft::add_shared_limit(std::string_view name, std::int64_t value, Risk risk,
                                    std::string reason) {
  const bool raised = value > server.higher_number(name);
  if (raised && server.has_standbys()) {
    add(name, concat(value), Risk::kHigh,
        concat("Not applied: a standby with a lower value stops replaying. Run ALTER SYSTEM SET ",
               name, " = ", value, " on each standby and restart it, then do the same here. ",
               reason),
        Handling::kStandbysFirst);
    return;
  }
  if (raised && server.archiving) reason += " Raise it first on any standby fed from the archive.";
  add(name, concat(value), risk, std::move(reason));
}

std::int64_t ProfileDraft::number_after_apply(std::string_view name) const {
  for (const Recommendation& row : profile.rows) {
    if (row.name != name || !row.should_write() || server.setting(name).on_command_line) continue;
    return read_quantity(row.value, server.setting(name).unit).value_or(0);
  }
  return server.configured_number(name);
}

Changes Profile::changes() const {
  Changes changes;
  for (const Recommendation& row : rows) {
    if (row.should_write()) changes.push_back({row.name, row.value});
  }
  return changes;
}

Profile make_profile(const Request& request, const host::Host& host, const ServerFacts& server,
                     const SharedMemorySizer& shared_memory_bytes) {
  const Machine machine = describe_machine(request, host, server);
  ProfileDraft draft{request, host, server, machine, size_for(request, machine, server), {server}};
  add_memory(draft);
  add_durability(draft);
  add_wal(draft);
  add_processes(draft);
  add_guard(draft);
  add_storage(draft);
  add_throttle(draft);
  for (const FixedRow& row : kFixedRows) {
    draft.add(row.name, std::string(row.value), row.risk, std::string(row.reason));
  }
  add_preload_libraries(draft);
  add_io_method(draft);
  add_huge_pages(draft, shared_memory_bytes);
  add_zfs_advice(draft);
  return std::move(draft.profile);
}

}  // namespace senzing_tune::core::settings
