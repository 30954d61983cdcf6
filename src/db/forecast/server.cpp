#include "db/forecast/server.h"

#include <algorithm>
#include <map>

#include "core/parse.h"
#include "db/diagnose/server.h"
#include "db/monitor/tables.h"

namespace senzing_tune::db::forecast {

namespace {

using core::forecast::AutovacuumOptions;
using core::forecast::Observed;
using Values = std::map<std::string, std::string>;

// So that a forecast stays quick. The others' size is added to these.
constexpr std::size_t kMostRelations = 32;

// A TOAST table without options has those of its table.
constexpr const char* kRelations = R"(
  WITH ours AS (SELECT unnest($1::oid[]) AS oid),
  chosen AS (
    SELECT oid, true AS is_ours, NULL::text[] AS inherited FROM ours
    UNION ALL SELECT reltoastrelid, true, reloptions FROM pg_class JOIN ours USING (oid)
    UNION ALL (SELECT oid, false, NULL FROM pg_class
               WHERE relkind IN ('r', 'm') AND relpersistence <> 't' AND oid NOT IN (TABLE ours)
                 AND relpages > 1024 ORDER BY relpages DESC LIMIT 8))
  SELECT oid, is_ours, relname, age(relfrozenxid) AS xid_age,
         array_to_string(coalesce(reloptions, inherited), chr(10)) AS options,
         (SELECT string_agg(indexrelid::text, ' ') FROM pg_index WHERE indrelid = oid) AS indexes,
         greatest(reltuples, pg_stat_get_live_tuples(oid)) AS live_rows,
         pg_stat_get_tuples_inserted(oid) AS inserted,
         pg_stat_get_tuples_updated(oid) - pg_stat_get_tuples_hot_updated(oid)
           + pg_stat_get_tuples_deleted(oid) AS dead,
         pg_stat_get_ins_since_vacuum(oid) AS inserted_since, pg_stat_get_dead_tuples(oid) AS dead_since,
         relallvisible > 0 AS was_vacuumed,
         (SELECT min(heap_blks_scanned::float8 / greatest(heap_blks_total, 1)) FROM pg_stat_progress_vacuum
          WHERE relid = oid AND datname = current_database()) AS share_done
  FROM chosen JOIN pg_class USING (oid) WHERE relkind IN ('r', 'm', 't'))";

// Nothing for -1, which leaves it to another setting.
std::optional<double> number_in(const Values& values, const std::string& name) {
  const auto found = values.find(name);
  if (found == values.end()) return std::nullopt;
  const auto number = core::leading_number(found->second, /*wants_whole=*/false);
  return number && number->value >= 0 ? std::optional(number->value) : std::nullopt;
}

bool is_off(const Values& values, const std::string& name) {
  return values.contains(name) && core::usual_word(values.at(name)) == "off";
}

// The bytes a second that a throttle lets through, if each page is read and dirtied.
double budget_of(const Values& own, const Values& server) {
  const auto cost = [&](const std::string& name) {
    return number_in(own, "autovacuum_" + name)
        .value_or(
            number_in(server, "autovacuum_" + name).value_or(number_in(server, name).value_or(0)));
  };
  const double milliseconds = cost("vacuum_cost_delay") *
                              (cost("vacuum_cost_page_miss") + cost("vacuum_cost_page_dirty")) /
                              std::max(cost("vacuum_cost_limit"), 1.0);
  return milliseconds > 0 ? 8192 * 1000 / milliseconds : 0;
}

AutovacuumOptions options_of(const Values& own, const Values& server) {
  const auto value = [&](const std::string& name) {
    return number_in(own.contains(name) ? own : server, name).value_or(AutovacuumOptions::kNoLimit);
  };
  const auto age = [&](const std::string& name) {
    return static_cast<std::int64_t>(
        number_in(own, "autovacuum_" + name)
            .value_or(number_in(server, "vacuum_" + name).value_or(0)));
  };
  AutovacuumOptions options{!is_off(own, "autovacuum_enabled") && !is_off(server, "autovacuum"),
                            value("autovacuum_vacuum_insert_threshold"),
                            value("autovacuum_vacuum_insert_scale_factor"),
                            value("autovacuum_vacuum_threshold"),
                            value("autovacuum_vacuum_scale_factor"),
                            value("autovacuum_vacuum_max_threshold"),
                            age("freeze_min_age"),
                            age("freeze_table_age")};
  if (own.contains("autovacuum_freeze_max_age")) options.own_freeze_max_age = age("freeze_max_age");
  if (own.contains("autovacuum_vacuum_cost_delay") || own.contains("autovacuum_vacuum_cost_limit"))
    options.own_budget = budget_of(own, server);
  return options;
}

Observed observed_in(Session& session, const Row& row, const Values& server, double records) {
  Values own;
  for (const std::string& option : core::split(row.nullable("options").value_or(""), "\n"))
    own[option.substr(0, option.find('='))] = option.substr(option.find('=') + 1);
  const auto bytes_of = [&session](std::int64_t oid) {
    return static_cast<double>(session.relation_bytes(static_cast<core::Oid>(oid)).value_or(0));
  };
  const bool is_ours = row.get<bool>("is_ours");
  Observed relation{
      .is_senzing_table = is_ours,
      .heap_bytes = bytes_of(row.get<core::Oid>("oid")),
      .xid_age = row.get<std::int64_t>("xid_age"),
      .live_rows = row.get<double>("live_rows"),
      .since_vacuum = {row.get<double>("inserted_since"), row.get<double>("dead_since")},
      .was_vacuumed = row.get<bool>("was_vacuumed"),
      .cleans_indexes = !is_off(own, "vacuum_index_cleanup"),
      .options = options_of(own, server),
      .vacuum_share_done = row.nullable<double>("share_done")};
  if (is_ours)
    relation.per_record = {row.get<double>("inserted") / records,
                           row.get<double>("dead") / records};
  for (const std::string& index : core::split(row.nullable("indexes").value_or(""), " "))
    relation.index_bytes += bytes_of(core::whole_number(index).value_or(0));
  return relation;
}

void keep_the_largest(std::vector<Observed>& relations) {
  if (relations.size() <= kMostRelations) return;
  std::ranges::sort(relations, std::greater{}, &Observed::heap_bytes);
  for (std::size_t at = kMostRelations; at < relations.size(); ++at) {
    Observed& kept = relations[at % kMostRelations];
    kept.heap_bytes += relations[at].heap_bytes;
    kept.index_bytes += relations[at].index_bytes;
    kept.xid_age = std::max(kept.xid_age, relations[at].xid_age);
  }
  relations.resize(kMostRelations);
}

}  // namespace

void add_relations(Session& session, core::Oid schema, core::forecast::Facts& facts) {
  Values server;
  for (const Row& row : session.query(
           "SELECT name, setting FROM pg_settings WHERE name ~ 'vacuum|maintenance_work_mem'"))
    server[row.get("name")] = row.get("setting");
  facts.autovacuum_budget = budget_of({}, server);
  facts.vacuum_memory = 1024 * number_in(server, "autovacuum_work_mem")
                                   .value_or(number_in(server, "maintenance_work_mem").value_or(0));
  facts.wal_leaves_server = diagnose::wal_leaves_server(session);

  std::vector<core::Oid> parts;
  for (const monitor::SenzingTable& table : monitor::list_senzing_tables(session)) {
    if (table.schema == schema) parts.push_back(table.part);
  }
  const auto records = static_cast<double>(std::max<std::int64_t>(facts.records_counted, 1));
  for (const Row& row : session.query(kRelations, parts))
    facts.relations.push_back(observed_in(session, row, server, records));
  keep_the_largest(facts.relations);
}

}  // namespace senzing_tune::db::forecast
