// Each case changes a healthy cluster so that one rule fires, and then changes it a little more so
// that the rule must not.
#include <gtest/gtest.h>

#include <algorithm>
#include <functional>

#include "../schema/datastores.h"
#include "core/diagnose/diagnose.h"
#include "core/guard/freezing.h"

namespace senzing_tune::core::diagnose {
namespace {

using enum Severity;
using namespace std::chrono_literals;

constexpr std::uint32_t kNextXid = 3'000'000'000;

Store& store(Facts& facts) { return facts.stores.at(0); }

schema::Relation& relation(Facts& facts, const std::string& name) {
  return store(facts).datastore.tables.at(name).relations.at(0);
}

TableHealth& table(Facts& facts, const std::string& name) {
  return *std::ranges::find(store(facts).tables, name, &TableHealth::name);
}

void tune(Store& store) {
  const schema::Plan steps = plan(
      store.datastore, {schema::Fillfactors::kStandard, true, schema::IndexCleanup::kOff, true});
  for (const schema::Step& step : steps) {
    for (const schema::SavedValue& value : step.saves) store.saved.add(value);
    for (const schema::OptionChange& change : step.option_changes)
      store.datastore.tables.at(step.table).relations.at(0).options[change.name] = change.after;
  }
  auto& indexes = store.datastore.tables.at("res_feat_ekey").relations.at(0).indexes;
  indexes.at(0).sql_included = {"obs_ent_cnt"};
  indexes.at(1).sql_keys = {"res_ent_id", "ftype_id"};
  store.datastore.tables.at("res_ent").columns["features"] = {"text", true};
}

Facts healthy() {
  Facts facts{.now = Timestamp(1000h), .database = 5, .guard = Guard{1s, false, Rates{20'000, 0}}};
  facts.cluster.thresholds = guard::thresholds_for(facts.cluster.settings, 400'000'000);
  facts.cluster.horizons.next = {kNextXid, 1};
  facts.cluster.databases = {{5, 10, "g2", {kNextXid - 300'000'000, 1}}};
  facts.holders = {
      {.kind = guard::HolderKind::kTransaction, .pid = 7, .since = facts.now, .age = 40}};
  facts.stores = {{.datastore = schema::stock_datastore(), .features_null_pct = 0}};
  tune(store(facts));
  for (const schema::TableTarget& target : schema::v4_tables()) {
    store(facts).tables.push_back({.name = target.name,
                                   .sql_name = "s." + target.name,
                                   .heap_bytes = 1 << 30,
                                   .fillfactor = target.standard_fillfactor.value_or(100),
                                   .skips_index_cleanup = target.sets_index_cleanup,
                                   .live_rows = 10'000'000,
                                   .dead_rows = 100'000,
                                   .inserts = 10'000'000,
                                   .updates = 4'000'000,
                                   .hot_pct = 80,
                                   .newpage_pct = 10,
                                   .all_visible_pct = 80,
                                   .last_vacuum = facts.now - 1h});
  }
  store(facts).load = {.disk = Disk{1, std::int64_t{1} << 40},
                       .rates = {.span = 5min, .redo_rows_per_second = 0, .bytes_per_second = 1e6}};
  facts.waits = {{"CPU", "CPU", 60}, {"Client", "ClientRead", 30}, {"IO", "DataFileRead", 10}};
  facts.wait_samples = 30'000;
  return facts;
}

Findings judge(Facts facts) {
  store(facts).tuning = judge_tuning(store(facts).datastore, std::nullopt);
  return diagnose(facts);
}

void age_to(Facts& facts, std::uint32_t age) {
  facts.cluster.databases.at(0).frozen.xid = kNextXid - age;
  facts.oldest_relation = {"s.lib_feat", "", age, std::int64_t{1} << 40};
}

void hold(Facts& facts, guard::HolderKind kind, std::int64_t age, const char* database = "g2") {
  facts.holders = {{kind, "it's", 42, database, {}, {}, facts.now - 2h, false, age}};
}

void starve(Facts& facts, int workers, std::optional<int> slots) {
  facts.cluster.settings.autovacuum_max_workers = facts.autovacuum.workers = workers;
  facts.autovacuum.youngest_worker = 20s;
  facts.autovacuum.worker_slots = slots;
}

void throttle(Facts& facts) {
  facts.cluster.settings.reaches_autovacuum = false;
  facts.autovacuum.is_throttled = true;
  facts.cluster.vacuums = {{.pid = 9, .is_autovacuum = true}};
  facts.guard = Guard{
      .vacuums = {
          {.vacuum = facts.cluster.vacuums.at(0), .xid_age = 600'000'000, .is_in_time = false}}};
}

void bloat(Facts& facts) { table(facts, "res_ent").dead_rows = 9'000'000; }

void block(Facts& facts, Seconds wait) {
  facts.loaders = {5, 2};
  facts.contenders = {{42, "role x"},
                      {43, "", false, true, wait, "transactionid", {42}},
                      {44, "", false, true, wait / 2, "tuple", {43}}};
}

void slow_to(Facts& facts, double rows_a_second) {
  facts.loaders = {5, 5, "IO:DataFileRead"};
  store(facts).load.pace = {rows_a_second, 1000, 1min};
}

using Change = std::function<void(Facts&)>;

Change waiting(const char* type, const char* event, double backends) {
  return [=](Facts& facts) { facts.waits.push_back({type, event, backends}); };
}

struct Case {
  std::string rule;
  Severity severity;
  std::string evidence;  // a part of each
  std::string action;
  Change plant;
  Change excuse;
};

// clang-format off
std::vector<Case> cases() {
  const Change more_work = waiting("CPU", "CPU", 500);
  const Change young = [](Facts& f) { age_to(f, 1'400'000'000); };
  const Change a_moment = [](Facts& f) { f.autovacuum.youngest_worker = 3s; };
  return {
    {"wraparound", kWarning, "75% of transaction ID wraparound (level alert). At the current rate, writes stop in 7.6 h",
     "TRUNCATE off) s.lib_feat;", [](Facts& f) { age_to(f, 1'600'000'000); }, young},
    {"wraparound", kCritical, "Writes have stopped", "s.lib_feat;", [](Facts& f) { age_to(f, kStopAge); }, young},
    {"wraparound", kWarning, "level ok", "s.lib_feat;",
     [](Facts& f) { age_to(f, 1'000'000'000); f.guard = {1s, false, Rates{1e6, 0}}; },
     [](Facts& f) { age_to(f, 100'000'000); }},
    {"wraparound", kCritical, "prepared transaction \"it's\"", "ROLLBACK PREPARED 'it''s';",
     [](Facts& f) { age_to(f, 2'000'000'000); hold(f, guard::HolderKind::kPreparedTransaction, 1'900'000'000); }, young},
    {"wraparound", kWarning, "multixact", "mxid_age(relminmxid)) > 799999999",
     [](Facts& f) { f.cluster.horizons.next.mxid = 1'600'000'000; },
     [](Facts& f) { f.cluster.horizons.next.mxid = 1'400'000'000; }},
    {"member_space", kWarning, "75% of multixact member space", "TRUNCATE off) s.wide;",
     [](Facts& f) { f.cluster.members = {3'000'000, 4'000'000};
                    f.oldest_in_multixacts = {"s.wide", "", f.cluster.oldest_ages().mxid, 1 << 30}; },
     [](Facts& f) { f.cluster.members = {2'000'000, 4'000'000}; }},
    {"disk_space", kWarning, "in 3.0 h", "Enlarge", [](Facts& f) { store(f).load.rates.bytes_per_second = 0x1p40 / 10800; },
     [](Facts& f) { store(f).load.rates.span = 2s; }},
    {"idle_blocker", kWarning, "blocks 3 sessions", "pid = 42 AND",
     [](Facts& f) { f.idle_blockers = {{42, "role x", 6s, 6s, 3}}; },
     [](Facts& f) { f.idle_blockers.at(0).idle_for = 50ms; }},
    {"forecast", kWarning, "the age reaches 1600000000", "Add",
     [](Facts& f) { f.forecast = {.verdict = forecast::Verdict::kAtRisk, .advice = "Add", .peak_xid_age = 1'600'000'000}; },
     [](Facts& f) { f.forecast.verdict = forecast::Verdict::kOk; }},
    {"unsafe_crash", kCritical, "may be torn", "clear_crashes();",
     [](Facts& f) { f.crashes = {{f.now, {{"full_page_writes"}, "", true, true}}}; }, [](Facts& f) { f.is_on_zfs = true; }},
    {"lock_wait", kWarning, "behind process 42 (role x)", "terminate_backend(42)",
     [](Facts& f) { block(f, 6s); }, [](Facts& f) { block(f, 2s); }},
    {"lock_wait", kCritical, "process 42", "(42)", [](Facts& f) { slow_to(f, 0); block(f, 6s); },
     [](Facts& f) { f.contenders.at(0).blocked_by = {44}; }},
    {"lock_wait", kWarning, "queued between", "cancel_backend(43)",
     [](Facts& f) { block(f, 6s); f.contenders.at(1).is_loader = false; f.contenders.at(2).waiting_for = 6s; },
     [](Facts& f) { f.contenders.pop_back(); }},
    {"brake", kWarning, "at work", "age falls", [](Facts& f) { f.brake_per_xid = 10ms; }, [](Facts& f) { f.cluster.is_standby = true; }},
    {"load_stalled", kWarning, "IO:DataFileRead", "waits", [](Facts& f) { slow_to(f, 200); }, [](Facts& f) { slow_to(f, 300); }},
    {"load_stalled", kCritical, "has stopped", "waits", [](Facts& f) { slow_to(f, 0); }, [](Facts& f) { f.loaders = {}; }},
    {"bottleneck_writer", kWarning, "background writer", "HYBRID",
     [](Facts& f) { f.io.bgwriter_busy_pct = 95; f.io.backend_write_pct = 40; }, [](Facts& f) { f.io.backend_write_pct = 1; }},
    {"data_loss_setting", kInfo, "chosen for the load", "= on;",
     [](Facts& f) { f.unsafe_settings = {{"full_page_writes", "SYSTEM", true}}; }, [](Facts& f) { f.is_on_zfs = true; }},
    {"horizon_held", kWarning, "age 60000000", "pg_terminate_backend(42)",
     [](Facts& f) { hold(f, guard::HolderKind::kSnapshot, 60'000'000); }, [](Facts& f) { f.holders.at(0).age = 1000; }},
    {"horizon_held", kWarning, "s.res_ent (47% dead)", "pg_terminate_backend(42)",
     [](Facts& f) { bloat(f); hold(f, guard::HolderKind::kSnapshot, 5); }, [](Facts& f) { f.holders.at(0).database = "other"; }},
    {"horizon_held", kInfo, "process 42", "Let its index build finish",
     [](Facts& f) { hold(f, guard::HolderKind::kSnapshot, 60'000'000); f.index_builders = {42}; }, [](Facts& f) { f.holders = {}; }},
    {"guard", kWarning, "no guard runs", "LOAD 'senzing_tune';", [](Facts& f) { f.guard.reset(); },
     [](Facts& f) { f.guard = Guard{}; }},
    {"guard", kWarning, "observe", "guard = on;", [](Facts& f) { f.cluster.settings.mode = guard::Mode::kObserve; },
     [](Facts& f) { f.cluster.settings.mode = guard::Mode::kOn; }},
    {"guard", kWarning, "no check for", "server log", [](Facts& f) { f.guard = Guard{5min}; },
     [](Facts& f) { f.cluster.settings.naptime = 10min; }},
    {"guard", kWarning, "small lane", "3 workers", [](Facts& f) { f.guard = Guard{1s, true}; }, [](Facts& f) { f.guard = Guard{}; }},
    {"guard", kWarning, "brake", "restart", [](Facts& f) { f.has_brake_roles = true; f.cluster.settings.reaches_autovacuum = false; },
     [](Facts& f) { f.cluster.settings.reaches_autovacuum = true; }},
    {"slow_vacuum", kWarning, "only when it is preloaded", "cost_delay = 0;",
     [](Facts& f) { throttle(f); f.autovacuum.reload_reaches_workers = true; }, [](Facts& f) { f.cluster.settings.reaches_autovacuum = true; }},
    {"slow_vacuum", kWarning, "watch their lag", "cost_delay = 0;",
     [](Facts& f) { throttle(f); f.autovacuum.reload_reaches_workers = f.autovacuum.wal_leaves_server = true; },
     [](Facts& f) { f.cluster.settings.reaches_autovacuum = true; }},
    {"slow_vacuum", kWarning, "No reload reaches", "LOAD 'senzing_tune'; ALTER SYSTEM SET senzing_tune.takeover_age = 550000000;",
     throttle, [](Facts& f) { f.cluster.settings.takeover_age = 550'000'000; }},
    {"server_untuned", kWarning, "128 MB and its autovacuum is throttled", "prepare_load();",
     [](Facts& f) { f.standby_settings = {true, 128 << 20, false, true}; }, [](Facts& f) { f.standby_settings = {true, 128 << 20, true, false}; }},
    {"held_back", kWarning, "has paused its work because of the archiver", "pg_stat_archiver",
     [](Facts& f) { f.holdup = {.obstacle = {headroom::Obstacle::Kind::kArchiver}, .has_stopped_work = true}; },
     [](Facts& f) { f.holdup.reset(); }},
    {"autovacuum_off", kWarning, "autovacuum is off", "autovacuum = on;", [](Facts& f) { f.autovacuum.is_on = false; },
     [](Facts& f) { f.cluster.is_standby = true; }},
    {"autovacuum_starved", kWarning, "worker (3)", "max_workers = 6; SELECT pg_reload_conf();",
     [](Facts& f) { starve(f, 3, 16); }, a_moment},
    {"autovacuum_starved", kWarning, "worker (6)", "max_workers = 12; SELECT * FROM senzing_tune.preflight(); -- then restart",
     [](Facts& f) { starve(f, 6, {}); }, [](Facts& f) { f.autovacuum.workers = 5; }},
    {"autovacuum_starved", kWarning, "worker (4)", "worker_slots = 8;", [](Facts& f) { starve(f, 4, 4); }, a_moment},
    {"autovacuum_starved", kWarning, "worker (16)", "unlikely to help", [](Facts& f) { starve(f, 16, 16); }, a_moment},
    {"autovacuum_starved", kWarning, "worker (16)", "slow the load",
     [](Facts& f) { starve(f, 16, 16); f.autovacuum.is_throttled = f.autovacuum.wal_leaves_server = true; }, a_moment},
    {"data_loss_setting", kWarning, "torn pages", "full_page_writes = on;",
     [](Facts& f) { f.unsafe_settings = {{"full_page_writes", "SYSTEM"}}; }, [](Facts& f) { f.is_on_zfs = true; }},
    {"invalid_index", kWarning, "of s.t is invalid", "REINDEX INDEX CONCURRENTLY s.i;",
     [](Facts& f) { f.invalid_indexes = {{"i", "s.i", "s.t"}}; }, [](Facts& f) { f.invalid_indexes = {}; }},
    {"invalid_index", kWarning, "left behind", "DROP INDEX CONCURRENTLY s.i_ccnew1;",
     [](Facts& f) { f.invalid_indexes = {{"i_ccnew1", "s.i_ccnew1", "s.t"}}; }, [](Facts& f) { f.invalid_indexes = {}; }},
    {"tuning_drift", kWarning, "fillfactor is 50 where the tuning set 80", "ALTER TABLE s.obs_ent SET (fillfactor = '80');",
     [](Facts& f) { relation(f, "obs_ent").options["fillfactor"] = "50"; }, [](Facts& f) { store(f).saved = {}; }},
    {"tuning_drift", kWarning, "secondary index", "apply_covering_index('s')",
     [](Facts& f) { relation(f, "res_feat_ekey").indexes.pop_back(); }, [](Facts& f) { store(f).saved = {}; }},
    {"bloat", kWarning, "47% of its rows", "on) s.res_ent;", bloat, [](Facts& f) { hold(f, guard::HolderKind::kTransaction, 5); }},
    {"bloat", kInfo, "due at 2000000", "on) s.res_ent;", [](Facts& f) { table(f, "res_ent").live_rows = 100'000; },
     [](Facts& f) { table(f, "res_ent").dead_rows = 9000; }},
    {"bloat", kWarning, "was due at 50000. No vacuum of it is running", "on) s.res_ent;",
     [](Facts& f) { table(f, "res_ent").live_rows = 100'000; f.autovacuum.max_threshold = 50'000; },
     [](Facts& f) { table(f, "res_ent").dead_rows = 9000; }},
    {"visibility_map", kWarning, "has vacuum_index_cleanup = off", "index_cleanup => 'auto'",
     [](Facts& f) { f.is_load_over = true; table(f, "res_feat_ekey").all_visible_pct = 15; },
     [](Facts& f) { relation(f, "res_feat_ekey").indexes.at(0).sql_included = {}; }},
    {"visibility_map", kInfo, "until the next vacuum", "VACUUM (INDEX_CLEANUP on) s.res_feat_ekey;",
     [](Facts& f) { table(f, "res_feat_ekey").all_visible_pct = 15; table(f, "res_feat_ekey").inserts_since_vacuum = 8'000'000; },
     [](Facts& f) { table(f, "res_feat_ekey").all_visible_pct.reset(); }},
    {"redo_queue", kWarning, "grew by 300", "sendToRedo", [](Facts& f) { store(f).load.rates.redo_rows_per_second = 300; },
     [](Facts& f) { table(f, "sys_eval_queue").live_rows = 500; }},
    {"bottleneck_proc_array", kWarning, "30.0 of 100.0 active", "fewer loader threads", waiting("IPC", "ProcarrayGroupUpdate", 30), more_work},
    {"bottleneck_buffer_mapping", kWarning, "(30%)", "shared_buffers", waiting("LWLock", "BufferMapping", 30), more_work},
    // Connections that wait for their client do not thin the contention out.
    {"bottleneck_buffer_mapping", kWarning, "(50%)", "shared_buffers",
     [](Facts& f) { f.waits = {{"LWLock", "BufferMapping", 30}, {"CPU", "CPU", 30}, {"Client", "ClientRead", 50}}; }, more_work},
    {"bottleneck_eviction", kWarning, "dirty buffers", "bgwriter_lru_maxpages", waiting("IO", "DataFileWrite", 30), more_work},
    {"bottleneck_reads", kWarning, "s.lib_feat has 70%", "RAM",
     [](Facts& f) { waiting("IO", "AioIoCompletion", 50)(f); table(f, "lib_feat").cache_miss_pct = 70; }, more_work},
    {"prefetch_off", kWarning, "is off for ROLE loader", "ALTER ROLE loader SET senzing_tune.prefetch = on",
     [](Facts& f) { waiting("IO", "DataFileRead", 50)(f); f.prefetch_off = {{"senzing_tune.prefetch", "ROLE loader"}}; }, more_work},
    {"prefetch_off", kWarning, "have not loaded", "shared_preload_libraries",
     [](Facts& f) { waiting("IO", "DataFileRead", 50)(f); f.sessions_lack_library = true; },
     [](Facts& f) { f.settings["debug_io_direct"] = "data"; }},
    {"bottleneck_wal", kWarning, "images are about 90%", "bulk_load",
     [](Facts& f) { waiting("LWLock", "WALWrite", 70)(f); f.io.full_page_image_pct = 90; }, more_work},
    {"bottleneck_wal", kInfo, "0.9 of 1.0", "syncs faster", [](Facts& f) { f.waits = {{"IO", "WalSync", 0.9}, {"CPU", "CPU", 0.1}}; },
     waiting("Client", "ClientRead", 5)},
    {"bottleneck_reads", kInfo, "0.5 of 0.5", "RAM", [](Facts& f) { f.waits = {{"IO", "DataFileRead", 0.5}}; },
     [](Facts& f) { f.wait_samples = 3; }},
    {"bottleneck_application", kInfo, "86%", "Add loader threads", waiting("Client", "ClientRead", 400), more_work},
    {"tuning_missing", kInfo, "autovacuum, covering_key", "apply_v4_schema('s')",
     [](Facts& f) { store(f).datastore = schema::stock_datastore(); store(f).saved = {};
                    store(f).datastore.tables.at("res_ent").columns["features"] = {}; },
     [](Facts& f) { tune(store(f)); }},
    {"sparse_index", kInfo, "from 80 MB to about 4", "rebuild_id_indexes('s')",
     [](Facts& f) { store(f).indexes = {{.is_id_index = true, .bytes = 80 << 20, .entries = 2.1e6, .key_bytes = 8}}; },
     [](Facts& f) { store(f).indexes.at(0).is_id_index = false; }},
    {"feature_store", kInfo, "absent", "ALTER TABLE s.res_ent ADD COLUMN features pg_catalog.text;",
     [](Facts& f) { store(f).datastore.tables.at("res_ent").columns.erase("features"); },
     [](Facts& f) { store(f).datastore.tables.erase("res_ent"); }},
    {"feature_store", kWarning, "unfilled for 100%", "4.4", [](Facts& f) { store(f).features_null_pct = 100; },
     [](Facts& f) { table(f, "res_ent").live_rows = 10; }},
    {"feature_store", kInfo, "cannot be told", "superuser", [](Facts& f) { store(f).features_null_pct.reset(); },
     [](Facts& f) { store(f).features_null_pct = 1; }},
    {"wal_kept", kWarning, "whose last attempt failed", "pg_stat_archiver",
     [](Facts& f) { f.capacity = {.wal_position = 1 << 25, .keepers = {{headroom::Keeper::Kind::kArchiver, "", 0, true}}}; },
     [](Facts& f) { f.capacity.keepers.at(0).is_stuck = false; }},
    {"synchronous_standby", kCritical, "\"far\" is 64 MB behind", "synchronous_standby_names = ''",
     [](Facts& f) { f.commits = {9, 20s, "far", {{"far", 64 << 20}}}; }, [](Facts& f) { f.commits.longest_wait = 5ms; }},
    {"vacuum_failed", kWarning, "in an index", "REINDEX TABLE CONCURRENTLY s.obs_ent;",
     [](Facts& f) { f.failed_vacuums = {{{.sql_relation = "s.obs_ent", .trouble = guard::Trouble::kBadIndex}}}; },
     [](Facts& f) { f.failed_vacuums = {}; }},
    {"slow_vacuum", kWarning, "out of its scan of the heap for 2.0 h", "takeover_age = 550000000;",
     [](Facts& f) { f.guard = Guard{.vacuums = {{.vacuum = {.pid = 9, .is_autovacuum = true}, .sql_relation = "s.t",
                                                  .xid_age = 900'000'000, .is_in_time = false, .stalled_for = 2h}}}; },
     [](Facts& f) { f.cluster.settings.takeover_age = 550'000'000; }},
    {"sequential_scans", kWarning, "500 sequential scans", "ANALYZE s.lib_feat;",
     [](Facts& f) { store(f).load.lately.scans.at(0) = store(f).load.rates.scans.at(0) = {500, 500'000'000}; },
     [](Facts& f) { store(f).load.rates.scans.at(0) = {3, 500'000'000}; }},
    {"no_senzing_tables", kWarning, "no Senzing tables", "(\"G2\")",
     [](Facts& f) { f.has_no_store = true; f.other_datastores = {"G2"}; }, [](Facts& f) { f.has_no_store = false; }},
    {"unfinished_job", kWarning, "may not have been cleaned", "finish_load(schema_name => 's');",
     [](Facts& f) { f.unfinished_jobs = {{5, jobs::Kind::kFinishLoad, "s"}}; },
     [](Facts& f) { f.unfinished_jobs.at(0).kind = jobs::Kind::kSwap; }},
    {"unlogged_table", kWarning, "s.obs_ent is UNLOGGED", "ALTER TABLE s.obs_ent SET LOGGED;",
     [](Facts& f) { relation(f, "obs_ent").is_unlogged = true; }, [](Facts& f) { relation(f, "obs_ent").is_unlogged = false; }},
    {"bottleneck_other", kWarning, "locks on entities (Lock:advisory)", "Shuffle", waiting("Lock", "advisory", 70), more_work},
    {"bottleneck_other", kWarning, "wait for LWLock:Novel.", "wait events", waiting("LWLock", "Novel", 70), more_work},
    {"fillfactor", kInfo, "One snapshot", "lower", [](Facts& f) { table(f, "obs_ent").newpage_pct = 60; },
     [](Facts& f) { table(f, "obs_ent").newpage_pct = 20; }},
    {"fillfactor", kInfo, "30% of each page", "higher", [](Facts& f) { table(f, "res_feat_ekey").updates = 100; },
     [](Facts& f) { table(f, "res_feat_ekey").fillfactor = 100; }},
  };
}
// clang-format on

TEST(Diagnose, AHealthyLoadHasNoFindings) {
  for (const Finding& finding : judge(healthy())) ADD_FAILURE() << finding.evidence;
}

TEST(Diagnose, EachFaultIsNamedOnceAndItsLookalikeIsNot) {
  for (const Case& each : cases()) {
    SCOPED_TRACE(each.rule + ": " + each.evidence);
    Facts facts = healthy();
    each.plant(facts);
    Findings found = judge(facts);
    std::erase_if(found, [&each](const Finding& one) { return one.check_name != each.rule; });
    EXPECT_EQ(found.size(), 1U);
    for (const Finding& finding : found) {
      EXPECT_EQ(finding.severity, each.severity);
      EXPECT_PRED_FORMAT2(testing::IsSubstring, each.evidence, finding.evidence);
      EXPECT_PRED_FORMAT2(testing::IsSubstring, each.action, render(finding.action).text());
    }
    each.excuse(facts);
    EXPECT_EQ(std::ranges::count(judge(facts), each.rule, &Finding::check_name), 0);
  }
}

TEST(Diagnose, EveryRuleHasACase) {
  for (const Rule& rule : rules())
    EXPECT_GT(std::ranges::count(cases(), rule.name, &Case::rule), 0) << rule.name;
}

Facts after(const guard::Result& result, bool is_elsewhere) {
  Facts facts = healthy();
  age_to(facts, 1'600'000'000);
  facts.attempts = {{.logged_at = facts.now - 1min,
                     .database = "g2",
                     .sql_relation = "s.lib_feat",
                     .outcome = result.outcome,
                     .age_before = 1'599'000'000,
                     .detail = result.detail,
                     .trouble = result.trouble,
                     .xid = result.xid}};
  if (is_elsewhere) {
    facts.cluster.databases.push_back({6, 10, "here", {kNextXid, 1}});
    facts.database = 6;
    facts.oldest_relation.reset();
  }
  return facts;
}

TEST(Diagnose, EveryLoggedFailureIsQuotedAndGetsItsOwnStep) {
  using enum guard::Outcome;
  const auto error = [](const char* sqlstate, const char* text) {
    return guard::explain(Error(sqlstate, {text}));
  };
  const std::vector<std::pair<guard::Result, std::string>> failures{
      {{kSkipped, "in any words", guard::Trouble::kNoRoom}, "Enlarge that volume"},
      {error("53100", "could not extend file"), "Enlarge that volume"},
      {error("XX001", "found xmin 7 from before relfrozenxid 9"), "WHERE xmin = '7';"},
      {error("58P01", "could not access status of transaction 7"), "Remove the cause"},
      {error("55P03", "lock timeout"), "the session that is in the way"},
      {{kYielded, "process 7 was waiting for its lock"}, "TRUNCATE off) s.lib_feat;"},
      {{kNoProgress, "VACUUM did not advance its frozen IDs"}, "xmin_holders"}};
  for (const auto& [result, step] : failures) {
    for (const bool is_elsewhere : {false, true}) {
      const Finding finding = judge(after(result, is_elsewhere)).at(0);
      EXPECT_EQ(finding.object, "s.lib_feat");
      EXPECT_PRED_FORMAT2(testing::IsSubstring, result.detail, finding.evidence);
      EXPECT_PRED_FORMAT2(testing::IsSubstring, step, render(finding.action).text());
    }
  }
}

TEST(Diagnose, AFailureOfAnotherTimeIsNotQuoted) {
  Facts here = after({guard::Outcome::kFailed, "mishap"}, false);
  here.oldest_relation = {"s.lib_feat", "", 1'600'000'000, 0, {}, here.now};
  Facts elsewhere = after({guard::Outcome::kFailed, "mishap"}, true);
  elsewhere.attempts.at(0).age_before = 50'000'000;
  for (const Facts& facts : {here, elsewhere})
    EXPECT_PRED_FORMAT2(testing::IsNotSubstring, "mishap", judge(facts).at(0).evidence);
}

TEST(Diagnose, ALackOfRoomCountsForOtherRelationsUntilOneIsFrozen) {
  Facts facts = after({guard::Outcome::kSkipped, "", guard::Trouble::kNoRoom}, false);
  facts.attempts.at(0).sql_relation = "s.another";
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "Enlarge", render(judge(facts).at(0).action).text());
  facts.attempts.insert(facts.attempts.begin(),
                        {facts.now, "g2", "s.third", guard::Lane::kSmall, guard::Outcome::kFrozen});
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "VACUUM", render(judge(facts).at(0).action).text());
}

TEST(Diagnose, ARuleThatThrowsTakesNoOtherWithIt) {
  const std::array<Rule, 2> two{
      {{"broken", [](const Facts&) -> Findings { throw std::out_of_range("mishap"); }},
       {"sound", [](const Facts&) { return Findings{{kCritical}}; }}}};
  const Findings found = diagnose(healthy(), two);
  EXPECT_EQ(found.at(0).check_name, "sound");
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "mishap", found.at(1).evidence);
}

TEST(Diagnose, NoFindingAsksForMoreLoadOrMoreDiskWhileAnotherAsksForLess) {
  Facts facts = healthy();
  facts.waits = {{"Client", "ClientRead", 400}, {"LWLock", "ProcArray", 50}};
  bloat(facts);
  store(facts).load.rates.bytes_per_second = 1e10;
  const Findings found = judge(facts);
  EXPECT_EQ(std::ranges::count(found, "bottleneck_proc_array", &Finding::check_name), 1);
  EXPECT_EQ(std::ranges::count(found, "bottleneck_application", &Finding::check_name), 0);
  EXPECT_TRUE(std::ranges::find(found, "bloat", &Finding::check_name)->action.steps.empty());
}

TEST(Diagnose, TheWorstComesFirst) {
  Facts facts = healthy();
  age_to(facts, 1'600'000'000);
  table(facts, "obs_ent").newpage_pct = 60;
  facts.idle_blockers = {{42, "role x", 1h, 1h, 3}};
  std::vector<std::string_view> names;
  for (const Finding& finding : judge(facts)) names.push_back(finding.check_name);
  EXPECT_EQ(names, (std::vector<std::string_view>{"idle_blocker", "wraparound", "fillfactor"}));
}

}  // namespace
}  // namespace senzing_tune::core::diagnose
