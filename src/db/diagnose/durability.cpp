#include "db/diagnose/durability.h"

#include <algorithm>

#include "core/parse.h"

namespace senzing_tune::db::diagnose {

namespace {

using core::diagnose::ScopedSetting;

// A monitor that can write no Senzing table loses no record, whatever it has set for itself.
constexpr const char* kOwnValues = R"(
  SELECT CASE WHEN s.setrole = 0 AND d.oid IS NOT NULL THEN format('DATABASE %I', d.datname)
              ELSE concat('ROLE ', coalesce(quote_ident(r.rolname), 'ALL'),
                          ' IN DATABASE ' || quote_ident(d.datname)) END AS target,
         coalesce(r.rolname, (SELECT rolname FROM pg_roles WHERE oid = d.datdba)) AS owner, substr(entry, length($1) + 2) AS value
  FROM pg_db_role_setting s
  LEFT JOIN pg_database d ON d.oid = s.setdatabase
  LEFT JOIN pg_roles r ON r.oid = s.setrole, unnest(s.setconfig) AS entry
  WHERE (s.setdatabase = 0 OR d.datname = current_database()) AND starts_with(lower(entry), $1 || '=')
    AND (r.oid IS NULL OR NOT pg_has_role(r.oid, 'pg_monitor', 'MEMBER')
         OR EXISTS (SELECT FROM pg_class WHERE relname IN ('dsrc_record', 'lib_feat', 'res_feat_ekey')
                                           AND has_table_privilege(r.oid, oid, 'INSERT')))
  ORDER BY 1)";

// A value for a database or for all roles is the loaders' too, so the server's no longer matters.
constexpr const char* kServersValues = R"(
  SELECT name, setting = 'off' AND source NOT IN ('global', 'database') AS is_off,
         source IN ('user', 'database user', 'client', 'session') AS is_hidden
  FROM pg_settings WHERE name IN ('fsync', 'full_page_writes', 'synchronous_commit', 'enable_indexscan')
  ORDER BY name)";

std::vector<ScopedSetting> list_off(Session& session, const std::string& name) {
  std::vector<ScopedSetting> settings;
  for (const Row& row : session.query(kOwnValues, name)) {
    if (core::usual_word(row.get("value")) != "off") continue;
    settings.push_back({name, session.readable(row.get("target")), false,
                        session.readable(row.nullable("owner").value_or(""))});
  }
  return settings;
}

}  // namespace

std::vector<ScopedSetting> list_asynchronous_committers(Session& session) {
  return list_off(session, "synchronous_commit");
}

void add_prefetching(Session& session, core::diagnose::Facts& facts, bool is_preloaded) {
  const std::string name = "senzing_tune.prefetch";
  facts.prefetch_off = list_off(session, name);
  for (ScopedSetting& setting : facts.prefetch_off) setting.owner.clear();
  const char* is_off = R"(
      SELECT FROM pg_settings WHERE name = $1 AND setting = 'off' AND source IN ('configuration file', 'command line'))";
  if (!session.query(is_off, name).empty()) facts.prefetch_off.push_back({name, "SYSTEM"});
  facts.sessions_lack_library = !is_preloaded && session
                                                     .query(R"(
      SELECT FROM pg_settings WHERE name = 'session_preload_libraries' AND setting ~ 'senzing_tune'
      UNION ALL
      SELECT FROM pg_db_role_setting, unnest(setconfig) AS entry
      WHERE entry ~ '^session_preload_libraries=.*senzing_tune'
        AND setdatabase IN (0, (SELECT oid FROM pg_database WHERE datname = current_database()))
        AND (setrole = 0 OR EXISTS (
              SELECT FROM pg_class c JOIN pg_roles r ON r.oid = setrole
              WHERE relname IN ('dsrc_record', 'lib_feat', 'res_feat_ekey')
                AND (relowner = setrole OR NOT rolsuper AND has_table_privilege(setrole, c.oid, 'INSERT')))))")
                                                     .empty();
}

void add_settings_that_are_off(Session& session, core::diagnose::Facts& facts) {
  facts.index_scans_off = list_off(session, "enable_indexscan");
  for (const Row& row : session.query(kServersValues)) {
    const std::string name = row.get("name");
    const bool is_hidden = row.get<bool>("is_hidden");
    if (name == "synchronous_commit") facts.hides_synchronous_commit = is_hidden;
    if (is_hidden || !row.get<bool>("is_off")) continue;
    (name == "enable_indexscan" ? facts.index_scans_off : facts.unsafe_settings)
        .push_back({name, "SYSTEM"});
  }
  std::ranges::move(list_asynchronous_committers(session),
                    std::back_inserter(facts.unsafe_settings));
}

}  // namespace senzing_tune::db::diagnose
