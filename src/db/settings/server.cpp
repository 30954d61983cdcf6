#include "db/settings/server.h"

#include <map>

#include "core/parse.h"
#include "core/settings/quantity.h"
#include "core/text.h"

namespace senzing_tune::db::settings {

namespace {

using core::settings::ServerFacts;
using core::settings::ServerSetting;

struct FileValues {
  core::Cell last;
  core::Cell outside_auto_conf;
};

std::map<std::string, FileValues> read_files(Session& session) {
  std::map<std::string, FileValues> values;
  // A row without a file name stands for a line that was removed.
  for (const Row& row : session.query(R"(
      SELECT name, setting,
             sourcefile = current_setting('data_directory') || '/postgresql.auto.conf' AS in_auto_conf,
             format('Line %s of "%s": %s.', sourceline, sourcefile, error) AS problem
      FROM pg_file_settings WHERE sourcefile IS NOT NULL ORDER BY seqno)")) {
    const core::Cell name = row.nullable("name");
    if (!name) {  // the server reads no further file, so the values so far would mislead
      throw core::Error(core::sqlstate::kObjectNotInPrerequisiteState,
                        {.text = "the configuration files cannot be parsed",
                         .detail = row.get("problem"),
                         .hint = "Correct that line. The server would not start with it."});
    }
    FileValues& value = values[core::lowercase(*name)];
    value.last = row.nullable("setting");
    if (!row.get<bool>("in_auto_conf")) value.outside_auto_conf = value.last;
  }
  return values;
}

void read_settings(Session& session, ServerFacts& facts, Sight sight) {
  auto files = sight == Sight::kFiles ? read_files(session) : std::map<std::string, FileValues>();
  for (const Row& row : session.query(R"(
      SELECT lower(name COLLATE "C") AS name, coalesce(reset_val, '') AS reset_val,
             coalesce(boot_val, '') AS boot_val,
             -- SHOW gives the keepalives without their unit.
             CASE WHEN name LIKE 'tcp_keepalives%' THEN '' ELSE coalesce(unit, '') END AS unit,
             coalesce(array_to_string(enumvals, ','), '') AS choices,
             context = 'postmaster' AS needs_restart, source = 'command line' AS on_command_line,
             source IN ('global', 'database', 'user', 'database user', 'client', 'session')
               AS is_callers_own
      FROM pg_settings)")) {
    const FileValues& file = files[row.get("name")];
    ServerSetting setting{.earlier = file.outside_auto_conf,
                          .unit = row.get("unit"),
                          .choices = core::split(row.get("choices"), ","),
                          .needs_restart = row.get<bool>("needs_restart"),
                          .on_command_line = row.get<bool>("on_command_line")};
    setting.running = core::settings::shown_value(row.get("reset_val"), setting.unit);
    setting.configured =
        setting.on_command_line || sight == Sight::kRunningValues
            ? setting.running
            : file.last.value_or(core::settings::shown_value(row.get("boot_val"), setting.unit));
    if (row.get<bool>("is_callers_own"))
      setting.running = setting.configured;  // the caller's own value hides the server's
    facts.settings.emplace(row.get("name"), std::move(setting));
  }
}

}  // namespace

ServerFacts observe_server(Session& session, Sight sight) {
  const Row row = session
                      .query(R"(
      SELECT (SELECT count(*) FROM pg_stat_replication r
              WHERE state <> 'backup' AND NOT EXISTS (
                  SELECT FROM pg_replication_slots WHERE active_pid = r.pid AND slot_type = 'logical'))
               AS standbys,
             count(*) FILTER (WHERE slot_type = 'physical') AS physical_slots,
             count(*) FILTER (WHERE slot_type = 'logical') AS logical_slots,
             pg_is_in_recovery(), current_setting('data_checksums') = 'on' AS has_checksums
      FROM pg_replication_slots)")
                      .at(0);
  ServerFacts facts{.standbys = row.get<std::int64_t>("standbys"),
                    .physical_slots = row.get<std::int64_t>("physical_slots"),
                    .logical_slots = row.get<std::int64_t>("logical_slots"),
                    .in_recovery = row.get<bool>("pg_is_in_recovery"),
                    .checksums = row.get<bool>("has_checksums"),
                    .wal_bytes = sight == Sight::kFiles ? wal_bytes(session) : 0};
  read_settings(session, facts, sight);
  const ServerSetting& archive_mode = facts.setting("archive_mode");
  facts.archiving =
      archive_mode.running != "off" || core::usual_word(archive_mode.configured) != "off";
  return facts;
}

std::optional<core::settings::StandbySettings> observe_standby_settings(Session& session) {
  const std::vector<Row> rows = session.query(R"(
      WITH cost AS (
        SELECT max(setting::float8) FILTER (WHERE name = 'autovacuum_vacuum_cost_delay') AS delay,
               max(setting::float8) FILTER (WHERE name = 'vacuum_cost_delay') AS usual_delay,
               max(setting::float8) FILTER (WHERE name LIKE '%limit') AS budget
        FROM pg_settings WHERE name ~ '^(auto)?(vacuum_)+cost_(delay|limit)$')
      SELECT pg_is_in_recovery(), pg_size_bytes(current_setting(name)) AS shared_buffers,
             pending_restart OR coalesce(sourcefile LIKE '%/postgresql.auto.conf', false) AS is_chosen,
             -- The profile may keep the throttle, but it never leaves the scale factor alone.
             CASE WHEN delay < 0 THEN usual_delay ELSE delay END * 1000 >= budget
               AND current_setting('autovacuum_vacuum_scale_factor')::float8 >= 0.2 AS is_throttled
      FROM pg_settings, cost
      WHERE name = 'shared_buffers'
        AND CASE WHEN pg_is_in_recovery() THEN true
                 ELSE pg_walfile_name(pg_current_wal_lsn()) NOT LIKE '00000001%' END)");
  if (rows.empty()) return std::nullopt;
  const Row& row = rows.front();
  return {{row.get<bool>("pg_is_in_recovery"), row.get<std::int64_t>("shared_buffers"),
           row.get<bool>("is_chosen"), row.get<bool>("is_throttled")}};
}

std::int64_t wal_bytes(Session& session) {
  return session.query("SELECT coalesce(sum(size), 0) AS bytes FROM pg_ls_waldir()")
      .at(0)
      .get<std::int64_t>("bytes");
}

std::string library_folder(Session& session) {
  return session.query("SELECT setting FROM pg_config WHERE name = 'PKGLIBDIR'")
      .at(0)
      .get("setting");
}

void reload_configuration(Session& session) { session.query("SELECT pg_reload_conf()"); }

void checkpoint(Session& session, bool awaits_full_page_writes) {
  for (int attempt = 0; attempt < 20; ++attempt) {
    session.query("CHECKPOINT");
    const char* is_on = "SELECT FROM pg_control_checkpoint() WHERE full_page_writes";
    if (!awaits_full_page_writes || !session.query(is_on).empty()) return;
    session.query("SELECT pg_sleep(0.1)");
  }
  throw core::Error(core::sqlstate::kObjectNotInPrerequisiteState,
                    {"full_page_writes is still off after the reload", "",
                     "See whether the server's command line sets it."});
}

// pg_settings.pending_restart changes only after this statement, and stays set when a line is
// removed.
std::vector<std::string> awaiting_restart(Session& session) {
  std::vector<std::string> names;
  for (const Row& row : session.query(R"(
    WITH file AS MATERIALIZED (SELECT lower(name) AS name, error FROM pg_file_settings)
    SELECT s.name FROM pg_settings s
    WHERE s.context = 'postmaster'
      AND (EXISTS (SELECT FROM file WHERE file.name = s.name AND error IS NOT NULL)
           OR s.source = 'configuration file' AND NOT EXISTS (SELECT FROM file WHERE file.name = s.name))
    ORDER BY 1)")) {
    names.push_back(row.get("name"));
  }
  return names;
}

}  // namespace senzing_tune::db::settings
