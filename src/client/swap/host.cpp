#include "client/swap/host.h"
#include "client/guard/cluster.h"
#include "client/schema/server.h"
#include "client/server.h"
#include "core/swap/room.h"
#include "core/text.h"
#include "db/schema/observe.h"

namespace senzing_tune::client::swap {

namespace {

using core::concat;

constexpr const char* kStep = R"(
  SELECT phase, blocks_done::float8 / greatest(blocks_total, 1) AS blocks, tuples_done::float8 / greatest(tuples_total, 1) AS tuples,
         CASE WHEN phase LIKE 'waiting%' THEN nullif(current_locker_pid, 0) END AS awaited
  FROM pg_stat_progress_create_index WHERE pid = $1::integer)";

constexpr const char* kIndex =
    "SELECT index_relid FROM pg_stat_progress_create_index WHERE pid = $1::integer AND index_relid "
    "<> 0";

// An ordinary autovacuum yields to a lock request.
constexpr const char* kUnyieldingVacuum = R"(
  SELECT format('the vacuum of process %s on %s', pid, relid::regclass) AS vacuum
  FROM pg_stat_progress_vacuum v JOIN pg_stat_activity USING (pid)
  WHERE v.datname = current_database() AND relid IN (SELECT unnest($1::oid[]))
    AND (backend_type <> 'autovacuum worker' OR query LIKE '%(to prevent wraparound)'))";

}  // namespace

ConnectionHost::ConnectionHost(Connection& connection, const Node& node,
                               std::optional<std::int64_t> free_bytes)
    : connection_(connection),
      node_(node),
      watcher_(open_beside(connection.parameters())),
      pid_(connection.query("SELECT pg_backend_pid() AS pid").at(0).get<int>("pid")),
      // A build writes on until the next look, so it gets the reserve of a large volume.
      lookout_(core::Disk{0, free_bytes.value_or(0), std::int64_t{1} << 40}),
      bar_(node) {
  // A concurrent build waits for other transactions as for locks, and blocks no writer meanwhile.
  connection.run("SET lock_timeout = 0; SET default_tablespace = ''");
  burn_rate_.add(guard::observe_cluster(connection, {}));
  lookout_.look(*watcher_, false);
}

void ConnectionHost::run_top_level(const std::string& statement) {
  const std::function<bool()> usual = connection_.must_cancel;
  connection_.must_cancel = [this, &usual] {
    if (job_.held_table && now() >= next_look_) look_at_step();
    if (watched_ && !watched_->held_back && !danger) look_at_headroom(*watched_);
    return usual() || (danger && job_.held_table) || (watched_ && watched_->held_back);
  };
  try {
    connection_.run_as_typed(statement);
  } catch (const core::Error&) {
    connection_.must_cancel = usual;
    throw;
  }
  connection_.must_cancel = usual;
}

void ConnectionHost::look_at_step() {
  next_look_ = now() + core::Seconds(0.5);
  try {
    std::optional<core::jobs::StepProgress> step;
    for (const db::Row& row : watcher_->query(kStep, pid_))
      step = {row.get("phase"), row.get<double>("blocks"), row.get<double>("tuples"),
              row.nullable<int>("awaited")};
    bar_.show(percent_done(job_, step), describe(job_, step));
    const core::guard::Cluster cluster = guard::observe_cluster(*watcher_, {});
    burn_rate_.add(cluster);
    if (job_.held_table && !danger)
      danger = core::swap::danger_of_holding(cluster.ages_of(*job_.held_table));
  } catch (const core::Error& error) {
    if (!is_interrupted())
      danger = concat("the table's age can no longer be watched: ", error.what());
  }
}

core::headroom::Verdict ConnectionHost::ask(const core::headroom::Demand& demand) {
  // The bursts that prove a standby's speed are ours.
  return lookout_.look(*watcher_, demand.proven_burst_bytes > 0).judge(demand);
}

void ConnectionHost::under_headroom(const db::swap::Build& build, const Body& body) {
  const core::headroom::Verdict verdict = ask(build.demand);
  if (verdict.must_wait() && verdict.obstacle) throw core::headroom::HeldBack(*verdict.obstacle);
  beacon_.show(std::nullopt);
  short_since_ = core::kNever;
  watched_ = WatchedBuild{build, lookout_.growth()};
  watched_->build.demand.has_started = true;
  try {
    body();
  } catch (const core::Error& error) {
    const std::optional<core::headroom::HeldBack> held_back = std::move(watched_->held_back);
    watched_.reset();
    if (held_back && error.sqlstate() == core::sqlstate::kQueryCanceled && !is_interrupted())
      throw core::headroom::HeldBack(*held_back);
    throw;
  }
  watched_.reset();
}

// Whether the load has left the build the room that it still needs. Waiting until the volume is
// down to its reserve would be too late for a client.
bool ConnectionHost::still_fits(const WatchedBuild& watched) const {
  const core::Disk volume = lookout_.volume().value_or(core::Disk{});
  const headroom::Lookout::Growth now = lookout_.growth();
  const std::int64_t sorted = now.temporary_files - watched.growth_before.temporary_files;
  const std::int64_t files = watched.build.file_bytes - watched.index_bytes - sorted;
  const std::int64_t wal =
      std::min(watched.build.demand.wal_bytes - watched.index_bytes,
               watched.build.wal_growth - (now.wal - watched.growth_before.wal));
  return volume.bytes_over_reserve() >=
         std::max<std::int64_t>(files, 0) + std::max<std::int64_t>(wal, 0);
}

void ConnectionHost::look_at_headroom(WatchedBuild& watched) {
  try {
    const std::int64_t bytes_before = watched.index_bytes;
    for (const db::Row& row : watcher_->query(kIndex, pid_))
      watched.index_bytes = watcher_->relation_bytes(row.get<core::Oid>("index_relid")).value_or(0);
    // A build scans and sorts for hours without WAL.
    const bool writes_wal = watched.index_bytes > bytes_before;
    const core::headroom::Headroom headroom = lookout_.look(*watcher_, writes_wal);
    const core::headroom::Verdict verdict = headroom.judge(watched.build.demand);
    if (!headroom.capacity().storage_grows && !still_fits(watched)) {
      watched.held_back.emplace("base", lookout_.volume().value_or(core::Disk{}).free_bytes);
    } else if (verdict.must_wait() && verdict.obstacle &&
               (writes_wal || verdict.obstacle->is_lack_of_room())) {
      watched.held_back.emplace(*verdict.obstacle);
    }
  } catch (const core::Error& error) {
    if (!is_interrupted()) danger = concat("the server can no longer be watched: ", error.what());
  }
}

void ConnectionHost::limit_lock_waits() {
  bar_.clear();
  connection_.must_cancel = [] { return false; };
  if (!connection_.is_lost()) connection_.set("lock_timeout", "2s");
}

db::swap::Situation ConnectionHost::observe(core::swap::Aim aim) {
  const core::schema::Schema found = schema::find_schema(connection_, node_);
  return db::swap::observe(connection_, found, schema::read_stamp(connection_, found), aim);
}

core::schema::Storage ConnectionHost::observe_storage() {
  const db::Row row = connection_
                          .query(R"(
      SELECT pg_size_bytes(current_setting('maintenance_work_mem')) AS sort_memory,
             current_setting('max_parallel_maintenance_workers') <> '0' AS is_parallel,
             current_setting('wal_level') <> 'minimal' AS logs_builds)")
                          .at(0);
  const core::headroom::Capacity capacity = observe_capacity();
  // As if everything were on one volume.
  core::schema::Storage storage{
      .folders = {{"", "base"}},
      .temporary_folders = {"base"},
      .disk_at = [volume = capacity.storage_grows ? std::nullopt : lookout_.volume()](
                     const std::string&) { return volume; },
      .bytes_of =
          [this](core::Oid relation) { return connection_.relation_bytes(relation).value_or(0); },
      .sort_memory_bytes = row.get<std::int64_t>("sort_memory"),
      .sorts_in_parallel = row.get<bool>("is_parallel"),
      .wal = core::schema::wal_of(capacity, row.get<bool>("logs_builds"))};
  for (const auto& [sql_name, oid] : db::schema::list_tablespaces(connection_))
    storage.folders[sql_name] = "base";
  return storage;
}

void ConnectionHost::require_xids(const core::swap::Plan& plan) {
  // Over the other connection, since a transaction goes on showing its first ages.
  const core::guard::Cluster cluster = guard::observe_cluster(*watcher_, {});
  burn_rate_.add(cluster);
  require_xid_headroom(plan, cluster.oldest_ages(), burn_rate_.rates().value_or(core::Rates{}),
                       [&](core::Oid table) {
                         return cluster.ages_of(frozen_ids(table).value_or(cluster.horizons.next));
                       });
}

std::optional<core::Ids> ConnectionHost::frozen_ids(core::Oid table) {
  return guard::read_frozen_ids(connection_, table);
}

void ConnectionHost::update(const std::function<void(core::jobs::Job&)>& change) {
  change(job_);
  bar_.show(percent_done(job_, std::nullopt), describe(job_, std::nullopt));
}

void ConnectionHost::pause(core::Seconds time) {
  sleep_for(time);
  if (is_interrupted()) throw interruption();
}

void ConnectionHost::wait_out_vacuums(core::jobs::Phase /*phase*/, const db::swap::Tables& tables) {
  std::vector<core::Oid> oids;
  oids.reserve(tables.size());
  for (const core::schema::Relation* table : tables) oids.push_back(table->oid);
  for (bool has_said = false;; has_said = true, pause(core::Seconds(0.5))) {
    const std::vector<db::Row> vacuums = connection_.query(kUnyieldingVacuum, oids);
    if (vacuums.empty()) return;
    bar_.clear();
    if (!has_said)
      say(node_, "notice",
          {"waiting, without queueing for a lock, for " + vacuums.front().get("vacuum")});
  }
}

void ConnectionHost::note_holdup(const core::Message& message,
                                 const core::headroom::Obstacle& obstacle) {
  // It cannot see a volume grow, so it waits only until a burst of WAL no longer looks like a load.
  constexpr core::Seconds kLongestBurst{5};
  const bool lacks_room = obstacle.kind == core::headroom::Obstacle::Kind::kVolume;
  short_since_ = lacks_room ? std::min(short_since_, now()) : core::kNever;
  if (obstacle.is_ignorance() || (lacks_room && now() - short_since_ >= kLongestBurst))
    throw core::Error(core::sqlstate::kObjectNotInPrerequisiteState, message);
  if (lacks_room) return;
  beacon_.show(obstacle);
  if (!holdups_said_.insert(message.text).second) return;
  bar_.clear();
  say(node_, "warning", {"waiting: " + message.text, message.detail, message.hint});
}

}  // namespace senzing_tune::client::swap
