#include "db/load/prepared.h"

#include "core/text.h"

namespace senzing_tune::db::load {

namespace {

constexpr const char* kServerLine = R"((?n)^senzing_tune format 1: (\{.*\})$)";

core::settings::Arguments arguments_in(const Row& row) {
  return {row.get("goal"),
          row.nullable("memory"),
          row.nullable<std::int64_t>("cpus"),
          row.nullable("storage"),
          row.nullable("filesystem"),
          row.nullable<std::int64_t>("connections"),
          row.nullable("disk"),
          row.nullable<std::int64_t>("records")};
}

}  // namespace

std::optional<core::load::Prepared> recall(Session& session,
                                           const std::optional<std::string>& schema) {
  const char* is_readable =
      "SELECT WHERE has_table_privilege(to_regclass('senzing_tune.prepared_load'), 'SELECT')";
  if (session.query(is_readable).empty()) return std::nullopt;
  const std::vector<Row> rows = session.query(R"(
      SELECT * FROM senzing_tune.prepared_load WHERE schema_name = coalesce($1, schema_name)
      ORDER BY prepared_at DESC LIMIT 1)",
                                              schema);
  if (rows.empty()) return std::nullopt;
  const Row& row = rows.front();
  return {{row.get("schema_name"), arguments_in(row), row.nullable("finished_at").has_value()}};
}

core::settings::Arguments recall_server(Session& session) {
  const std::optional<core::load::Prepared> last = recall(session);
  for (const Row& row : session.query(R"(
      SELECT given.* FROM substring(shobj_description(1664, 'pg_tablespace') FROM $1) AS line,
             jsonb_to_record(line::jsonb) AS given (goal text, memory text, cpus bigint, storage text,
                                                    filesystem text, connections bigint, disk text,
                                                    records bigint, database oid)
      WHERE line IS NOT NULL
        AND (database <> (SELECT oid FROM pg_database WHERE datname = current_database()) OR $2::boolean))",
                                      kServerLine, last.has_value()))
    return arguments_in(row);
  core::settings::Arguments server = last ? last->arguments : core::settings::Arguments{};
  if (last && last->is_finished) server.goal = core::settings::Arguments{}.goal;
  return server;
}

void remember_server(Session& session, const core::settings::Arguments& server) {
  const std::string comment =
      session
          .query(R"(
      SELECT concat_ws(chr(10),
               nullif(btrim(regexp_replace(shobj_description(1664, 'pg_tablespace'), $1, ''), chr(10)), ''),
               'senzing_tune format 1: ' || jsonb_strip_nulls(jsonb_build_object(
                 'goal', lower(btrim($2)), 'memory', $3, 'cpus', $4::bigint, 'storage', $5,
                 'filesystem', $6, 'connections', $7::bigint, 'disk', $8,
                 'database', (SELECT oid FROM pg_database WHERE datname = current_database())))::text) AS comment)",
                 kServerLine, server.goal, server.memory, server.cpus, server.storage,
                 server.filesystem, server.connections, server.disk)
          .at(0)
          .get("comment");
  static_cast<void>(
      session.run_ddl("COMMENT ON TABLESPACE pg_global IS " + core::quote_literal(comment),
                      core::Seconds(10), std::nullopt));
}

void remember(Session& session, const core::load::Prepared& load) {
  const core::settings::Arguments& given = load.arguments;
  session.query(R"(
      INSERT INTO senzing_tune.prepared_load
      VALUES ($1, $2::bigint, lower(btrim($3)), $4, $5::integer, $6, $7, $8::integer, $9, now(), NULL)
      ON CONFLICT (schema_name) DO UPDATE
      SET (records, goal, memory, cpus, storage, filesystem, connections, disk, prepared_at,
           finished_at)
        = (excluded.records, excluded.goal, $4, excluded.cpus, $6, $7, excluded.connections, $9,
           now(), NULL))",
                load.schema, given.records, given.goal, given.memory, given.cpus, given.storage,
                given.filesystem, given.connections, given.disk);
}

void mark_finished(Session& session, const std::string& schema) {
  session.query("UPDATE senzing_tune.prepared_load SET finished_at = now() WHERE schema_name = $1",
                schema);
}

}  // namespace senzing_tune::db::load
