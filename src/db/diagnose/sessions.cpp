#include "db/diagnose/sessions.h"

#include "core/monitor/redact.h"
#include "core/parse.h"
#include "core/text.h"

namespace senzing_tune::db::diagnose {

namespace {

// pg_blocking_pids() would take every lock partition once for each waiter.
constexpr const char* kIdleBlockers = R"(
  WITH advisory AS MATERIALIZED (
    SELECT pid, database, classid, objid, objsubid, mode, granted, waitstart FROM pg_locks
    WHERE locktype = 'advisory'
      AND EXISTS (SELECT FROM pg_stat_activity WHERE wait_event = 'advisory'))
  SELECT a.pid,
         concat_ws(', ', 'role "' || a.usename || '"',
                   'application "' || nullif(a.application_name, '') || '"',
                   'from ' || host(a.client_addr)) AS description,
         extract(epoch FROM clock_timestamp() - a.state_change) AS idle_for,
         coalesce(extract(epoch FROM clock_timestamp() - min(waiter.waitstart)), 0) AS longest_wait,
         count(DISTINCT waiter.pid) AS waiters
  FROM advisory holder
  JOIN advisory waiter USING (database, classid, objid, objsubid)
  JOIN pg_stat_activity a ON a.pid = holder.pid
  WHERE holder.granted AND NOT waiter.granted AND 'ExclusiveLock' IN (holder.mode, waiter.mode)
    AND a.state LIKE 'idle%'
  GROUP BY 1, 2, a.state_change ORDER BY 5 DESC, 1)";

// That function is called only once someone has waited for long, and for 1,000 waiters at most.
constexpr const char* kContenders = R"(
  WITH waits AS MATERIALIZED (
    SELECT pid, locktype, mode, clock_timestamp() - waitstart AS waited FROM pg_locks
    WHERE NOT granted AND EXISTS (SELECT FROM pg_stat_activity WHERE wait_event_type = 'Lock')
    ORDER BY waitstart LIMIT 1000),
  waiters AS MATERIALIZED (
    SELECT *, pg_blocking_pids(pid) AS blockers FROM waits
    WHERE (SELECT max(waited) FROM waits) >= interval '1 s')
  SELECT pid, array_to_string(blockers, ',') AS blockers, locktype,
         extract(epoch FROM waited) AS waited,
         concat_ws(', ', nullif(backend_type, 'client backend'), 'role "' || usename || '"',
                   'application "' || nullif(application_name, '') || '"', state) AS description,
         state = 'active' AND xact_start >= query_start AND query !~ ';\s*\S' AS runs_lone_statement,
         wait_event = 'SyncRep' AS awaits_standby, CASE WHEN state = 'active' THEN query END AS query,
         backend_type = 'client backend' AND datname = current_database()
           AND (locktype IS DISTINCT FROM 'relation' OR mode ~ '^(AccessShare|Row)')
           AND query !~* '^\s*(alter|analyze|call senzing_tune|cluster|create|drop|lock|reindex|repack|truncate|vacuum)'
           AS is_loader
  FROM (SELECT pid FROM waiters UNION SELECT unnest(blockers) FROM waiters) AS involved
  LEFT JOIN waiters USING (pid) LEFT JOIN pg_stat_activity USING (pid))";

constexpr const char* kLoaders = R"(
  WITH loaders AS (
    SELECT CASE WHEN state = 'active' OR wait_event_type <> 'Client'
                THEN coalesce(wait_event_type || ':' || wait_event, 'the CPU') END AS wait,
           wait_event_type IS DISTINCT FROM 'Lock'
             AND state_change > clock_timestamp() - interval '5 s' AS is_at_work
    FROM pg_stat_activity
    WHERE backend_type = 'client backend' AND datname = current_database()
      AND pid <> pg_backend_pid() AND query !~* 'senzing_tune|^\s*(analyze|vacuum)'
      AND query ~* 'dsrc_record|obs_ent|res_(ent|feat|rel)|lib_feat|sys_eval|advisory|^\s*(begin|commit|end|rollback)')
  SELECT count(*) AS connected, count(*) FILTER (WHERE is_at_work) AS at_work,
         CASE WHEN 2 * count(wait) >= count(*) THEN mode() WITHIN GROUP (ORDER BY wait) END AS wait
  FROM loaders)";

// No view shows when a commit began to wait, so this goes by the start of its statement.
constexpr const char* kCommits = R"(
  SELECT count(*) AS waiting, current_setting('synchronous_standby_names') AS names,
         coalesce(extract(epoch FROM clock_timestamp() - min(query_start)), 0) AS longest
  FROM pg_stat_activity WHERE wait_event = 'SyncRep')";

constexpr const char* kStandbys = R"(
  SELECT application_name AS name, lag_bytes, extract(epoch FROM CASE WHEN applies THEN replay_lag ELSE flush_lag END) AS lag
  FROM pg_stat_replication,
       LATERAL (SELECT flush_lsn >= pg_current_wal_flush_lsn() AS applies) AS awaited,
       LATERAL (SELECT coalesce(pg_current_wal_flush_lsn() - CASE WHEN applies THEN replay_lsn ELSE flush_lsn END, 0)::bigint AS lag_bytes) AS behind
  WHERE sync_state IN ('sync', 'quorum') ORDER BY lag_bytes DESC)";

core::diagnose::Commits observe_commits(Session& session) {
  const Row row = session.query(kCommits).at(0);
  core::diagnose::Commits commits{row.get<std::int64_t>("waiting"),
                                  core::Seconds(row.get<double>("longest")),
                                  session.readable(row.get("names"))};
  if (commits.standby_names.empty() ||
      session.query("SELECT WHERE NOT pg_is_in_recovery()").empty())
    return commits;
  for (const Row& standby : session.query(kStandbys)) {
    commits.standbys.push_back({session.readable(standby.get("name")),
                                standby.get<std::int64_t>("lag_bytes"), standby.seconds("lag")});
  }
  return commits;
}

std::string describe_session(Session& session, const Row& row) {
  constexpr std::size_t kLongestShown = 80;
  std::string statement = core::join(
      core::split(core::monitor::without_literals(row.nullable("query").value_or("")), " \t\r\n"),
      " ");
  if (statement.size() > kLongestShown)
    statement = statement.substr(0, statement.rfind(' ', kLongestShown) + 1) + "...";
  return session.readable(
      core::concat(row.get("description"), statement.empty() ? "" : ": ", statement));
}

core::diagnose::Contender contender_from(Session& session, const Row& row) {
  core::diagnose::Contender contender{row.get<int>("pid"),
                                      describe_session(session, row),
                                      row.nullable<bool>("runs_lone_statement").value_or(false),
                                      row.nullable<bool>("is_loader").value_or(false),
                                      row.seconds("waited").value_or(core::Seconds(0)),
                                      row.nullable("locktype").value_or("")};
  contender.awaits_standby = row.nullable<bool>("awaits_standby").value_or(false);
  for (const std::string& pid : core::split(row.nullable("blockers").value_or(""), ","))
    contender.blocked_by.push_back(static_cast<int>(core::whole_number(pid).value_or(0)));
  return contender;
}

}  // namespace

void add_sessions(Session& session, core::diagnose::Facts& facts) {
  for (const Row& row : session.query("SELECT pid FROM pg_stat_progress_create_index"))
    facts.index_builders.push_back(row.get<int>("pid"));
  for (const Row& row : session.query(kIdleBlockers)) {
    facts.idle_blockers.push_back({row.get<int>("pid"), session.readable(row.get("description")),
                                   core::Seconds(row.get<double>("idle_for")),
                                   core::Seconds(row.get<double>("longest_wait")),
                                   row.get<std::int64_t>("waiters")});
  }
  for (const Row& row : session.query(kContenders))
    facts.contenders.push_back(contender_from(session, row));
  for (const Row& row : session.query(R"(
      SELECT pid, rolname FROM pg_stat_activity JOIN pg_roles r ON r.oid = usesysid
      WHERE backend_type = 'client backend' AND NOT rolsuper)"))
    facts.session_roles[row.get<int>("pid")] = session.readable(row.get("rolname"));
  facts.commits = observe_commits(session);
  const Row loaders = session.query(kLoaders).at(0);
  facts.loaders = {loaders.get<std::int64_t>("connected"), loaders.get<std::int64_t>("at_work"),
                   loaders.nullable("wait").value_or("")};
}

}  // namespace senzing_tune::db::diagnose
