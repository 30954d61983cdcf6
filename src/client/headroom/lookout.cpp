#include "client/headroom/lookout.h"

#include <algorithm>

namespace senzing_tune::client::headroom {

using core::headroom::Capacity;
using core::headroom::Keeper;

namespace {

// Each refusal is a line in the server's log.
constexpr core::Seconds kTimeUntilAskedAgain = std::chrono::minutes(10);
// Sizing the databases looks at every file, so it gets at most a fifth of the time.
constexpr int kRestAfterSizing = 4;

// synchronous_standby_names starts with the number of standbys, or else means one.
constexpr const char* kSettings = R"(
  SELECT pg_size_bytes(current_setting('wal_segment_size')) AS segment_bytes,
         pg_size_bytes(current_setting('max_wal_size')) AS max_wal_size,
         pg_size_bytes(current_setting('wal_keep_size')) AS wal_keep_size,
         nullif(pg_size_bytes(current_setting('max_slot_wal_keep_size')), -1) AS max_slot_wal_keep_size,
         extract(epoch FROM current_setting('checkpoint_timeout')::interval) AS checkpoint_timeout,
         CASE WHEN names ~ '\S' AND current_setting('max_wal_senders') <> '0'
              THEN coalesce(substring(names FROM '(?i)^\s*(?:any|first)?\s*(\d+)\s*\(')::integer, 1) ELSE 0 END AS standbys_awaited,
         to_regproc('aurora_version') IS NOT NULL AS is_aurora
  FROM current_setting('synchronous_standby_names') AS names)";

constexpr const char* kPosition =
    "SELECT (pg_current_wal_insert_lsn() - '0/0')::bigint AS position";

constexpr const char* kCheckpoint =
    "SELECT (redo_lsn - '0/0')::bigint AS position FROM pg_control_checkpoint()";

constexpr const char* kSegments = R"(
  SELECT count(*) FILTER (WHERE name COLLATE "C" > current) AS ahead, count(*) FILTER (WHERE name COLLATE "C" < current) AS behind
  FROM pg_ls_waldir(), pg_walfile_name(pg_current_wal_insert_lsn()) AS current WHERE length(name) = 24)";

constexpr const char* kArchiver = R"(
  SELECT (SELECT count(*) FROM pg_ls_archive_statusdir() WHERE name LIKE '%.ready' AND length(name) = 30) AS waiting,
         coalesce(last_failed_time > coalesce(last_archived_time, '-infinity'), false) AS is_failing
  FROM pg_stat_archiver WHERE current_setting('archive_mode') <> 'off')";

constexpr const char* kSlots = R"(
  SELECT slot_name, (restart_lsn - '0/0')::bigint AS position, active FROM pg_replication_slots
  WHERE restart_lsn IS NOT NULL AND wal_status IS DISTINCT FROM 'lost')";

// A backup that streams its WAL does so over a second connection, and an archive has it too.
constexpr const char* kSenders = R"(
  SELECT pid, coalesce(nullif(application_name, ''), 'process ' || pid) AS name, state = 'backup' AS is_base_backup,
         (coalesce(write_lsn, sent_lsn) - '0/0')::bigint AS received,
         CASE WHEN sync_state IN ('sync', 'quorum')
              THEN (CASE WHEN (SELECT reset_val FROM pg_settings WHERE name = 'synchronous_commit') = 'remote_apply'
                              OR EXISTS (SELECT FROM pg_db_role_setting, unnest(setconfig) AS entry WHERE entry ILIKE 'synchronous_commit=remote_apply')
                         THEN replay_lsn ELSE flush_lsn END - '0/0')::bigint END AS released,
         CASE WHEN state = 'backup'
              THEN current_setting('archive_mode') <> 'off' OR pid NOT IN (SELECT pid FROM pg_stat_progress_basebackup WHERE phase ~ '^(streaming|transferring)')
                   OR application_name IN (SELECT application_name FROM pg_stat_replication WHERE state <> 'backup')
              ELSE EXISTS (SELECT FROM pg_replication_slots WHERE active_pid = pid) END AS is_provided_for
  FROM pg_stat_replication WHERE state <> 'startup')";

constexpr const char* kSizes = R"(
  SELECT (SELECT coalesce(sum(pg_database_size(oid)), 0) FROM pg_database)::bigint AS databases)";

// The size of a parallel sort's folder of files does not show here.
constexpr const char* kTemporaryFiles =
    "SELECT coalesce(sum(size), 0)::bigint AS bytes FROM pg_ls_tmpdir()";

}  // namespace

std::vector<db::Row> Lookout::query_unless_refused(Connection& connection, const char* sql) {
  if (now() < refused_until_[sql]) return {};
  try {
    return connection.query(sql);
  } catch (const core::Error& error) {
    if (connection.is_lost() || error.sqlstate() == core::sqlstate::kQueryCanceled) throw;
    refused_until_[sql] = now() + kTimeUntilAskedAgain;
    return {};
  }
}

void Lookout::add_wal(Connection& connection, Capacity& capacity) {
  const auto ask = [&](const char* sql) { return query_unless_refused(connection, sql); };
  for (const db::Row& row : ask(kPosition))
    capacity.wal_position = row.get<std::int64_t>("position");
  if (!capacity.wal_position) return;
  const std::int64_t segment = capacity.segment_bytes;
  const std::int64_t in_segment = *capacity.wal_position % segment;
  capacity.recycled_bytes = segment - in_segment;
  capacity.written_bytes = in_segment;
  for (const db::Row& row : ask(kSegments)) {
    capacity.recycled_bytes += row.get<std::int64_t>("ahead") * segment;
    capacity.written_bytes += row.get<std::int64_t>("behind") * segment;
  }

  // Without the checkpoint's position, all that is in pg_wal may still be needed.
  capacity.keepers = {
      {Keeper::Kind::kCheckpoint, "", *capacity.wal_position - capacity.written_bytes}};
  for (const db::Row& row : ask(kCheckpoint))
    capacity.keepers.front().position = row.get<std::int64_t>("position");
  for (const db::Row& row : ask(kArchiver)) {
    const auto waiting = row.get<std::int64_t>("waiting");
    capacity.keepers.push_back({Keeper::Kind::kArchiver, "",
                                *capacity.wal_position - in_segment - waiting * segment,
                                waiting > 0 && row.get<bool>("is_failing")});
  }
  for (const db::Row& row : ask(kSlots)) {
    capacity.keepers.push_back({Keeper::Kind::kSlot, row.get("slot_name"),
                                row.get<std::int64_t>("position"), !row.get<bool>("active")});
  }
  for (const db::Row& row : ask(kSenders)) {
    if (const auto released = row.nullable<std::int64_t>("released"))
      capacity.synchronous_standbys.push_back({row.get("name"), *released});
    if (row.get<bool>("is_provided_for")) continue;
    capacity.keepers.push_back(
        row.get<bool>("is_base_backup")
            ? Keeper{Keeper::Kind::kBaseBackup, row.get("pid"), std::nullopt, true}
            : Keeper{Keeper::Kind::kStandbyWithoutSlot, row.get("name"),
                     row.nullable<std::int64_t>("received")});
  }
}

void Lookout::count_down(Connection& connection, const Capacity& capacity) {
  Growth sizes{capacity.written_bytes + capacity.recycled_bytes};
  if (first_sizes_) {
    sizes.databases = first_sizes_->databases + growth_.databases;
    sizes.temporary_files = first_sizes_->temporary_files + growth_.temporary_files;
  }
  if (const core::Instant started = now(); started >= next_sizing_) {
    sizes.databases = connection.query(kSizes).at(0).get<std::int64_t>("databases");
    for (const db::Row& row : query_unless_refused(connection, kTemporaryFiles))
      sizes.temporary_files = row.get<std::int64_t>("bytes");
    next_sizing_ = now() + kRestAfterSizing * (now() - started);
  }
  const Growth first = first_sizes_ ? *first_sizes_ : first_sizes_.emplace(sizes);
  growth_ = {sizes.wal - first.wal, sizes.databases - first.databases,
             sizes.temporary_files - first.temporary_files};
}

// What pg_wal gives back does not count, in case it has a volume of its own after all.
std::optional<core::Disk> Lookout::volume() const {
  std::optional<core::Disk> volume = given_;
  if (volume) {
    volume->free_bytes -=
        std::max<std::int64_t>(growth_.wal, 0) + growth_.databases + growth_.temporary_files;
  }
  return volume;
}

Capacity Lookout::observe(Connection& connection) {
  const db::Row settings = connection.query(kSettings).at(0);
  Capacity capacity{
      .at = now(),
      .storage_grows = settings.get<bool>("is_aurora"),
      .segment_bytes = settings.get<std::int64_t>("segment_bytes"),
      .max_wal_size = settings.get<std::int64_t>("max_wal_size"),
      .wal_keep_size = settings.get<std::int64_t>("wal_keep_size"),
      .max_slot_wal_keep_size = settings.nullable<std::int64_t>("max_slot_wal_keep_size"),
      .checkpoint_timeout = core::Seconds(settings.get<double>("checkpoint_timeout")),
      .standbys_awaited = settings.get<int>("standbys_awaited")};
  add_wal(connection, capacity);
  if (given_) count_down(connection, capacity);
  // A server that has outgrown the figure and still runs has been given more room. How much more is
  // unknown.
  if (const std::optional<core::Disk> left = volume(); left && left->free_bytes >= 0)
    capacity.volumes = {{std::string(core::kWalFolder), *left}, {"base", *left}};
  return capacity;
}

core::headroom::Headroom Lookout::look(Connection& connection, bool has_worked) {
  return meter_.look(observe(connection), 0, has_worked);
}

}  // namespace senzing_tune::client::headroom
