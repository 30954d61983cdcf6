"""diagnose() names the cause of each of these, once, and says only what it has seen."""

from contextlib import closing

import pytest
from assist_support import vacuum_of
from client_support import node_of
from diagnose_support import (
    DURABLE, FILL_ENTITIES, FLUSH, ROOMY, S, cure, cures, diagnose, found, named, stays_gone, tuned,
    warnings,
)
from guard_support import FREEZE_AGE, log_rows, wait_for_checks
from load_support import running_load, wait_for_pace
from rescue_support import keep_burning, start
from start_support import MACHINE, messages

from harness import Cluster, wait_for
from harness.hazards import STANDBY, Replica

INSERT = f"""\\set id random(1, 1000000000000)
    INSERT INTO {S}.dsrc_record (dsrc_id, record_id, ent_src_key) VALUES (1, :id, :id);"""
SLOW_VACUUM = """SET vacuum_cost_delay = 100; SET vacuum_cost_limit = 1;
    VACUUM (DISABLE_PAGE_SKIPPING) pg_proc;"""


@pytest.fixture
def store(make_cluster):
    return tuned(make_cluster({**DURABLE, **ROOMY}))


@cures("slow_vacuum")
def test_a_vacuum_that_is_stuck_in_one_index(make_cluster):
    cluster = tuned(make_cluster({"autovacuum_max_workers": 2, "autovacuum_naptime": "1s"}))
    # The function of a BRIN index runs while a vacuum summarizes, and no failsafe cuts that short.
    cluster.sql(
        """CREATE FUNCTION slowly(id int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS $$ BEGIN
             IF (SELECT backend_type FROM pg_stat_activity WHERE pid = pg_backend_pid())
                = 'autovacuum worker' THEN PERFORM pg_sleep(600); END IF; RETURN id; END $$;
           CREATE TABLE stuck (id int) WITH (autovacuum_analyze_threshold = 2000000000);
           CREATE INDEX ON stuck USING brin (slowly(id)) WITH (pages_per_range = 1);
           INSERT INTO stuck SELECT generate_series(1, 5000)""" + FLUSH
    )
    wait_for(lambda: getattr(vacuum_of(cluster, "stuck"), "phase", "") == "cleaning up indexes")
    cluster.age_to(900_000_000)

    finding = named(cluster, "slow_vacuum", 30)

    assert finding.object == "public.stuck" and "takeover_age" in finding.action
    assert vacuum_of(cluster, "stuck").expected_end is None
    cure(cluster, finding)
    keep_burning(cluster, 10_000_000, until=lambda: log_rows(cluster, "public.stuck", "frozen"))


@pytest.mark.parametrize(
    "script, event, meaning",
    [
        ("SELECT pg_sleep(0.2);", "Timeout:PgSleep", "pg_sleep()"),
        (SLOW_VACUUM, "Timeout:VacuumDelay", "table of wait events"),
    ],
    ids=["known", "unknown"],
)
def test_any_wait_with_a_large_share_is_named(store, script, event, meaning):
    with running_load(store, script, clients=1):
        (finding,) = wait_for(
            lambda: [row for row in found(store, "bottleneck_other") if row.object == event]
        )
    assert meaning in finding.finding + finding.action


def test_commits_that_wait_name_the_standby_and_its_lag(make_cluster, after_clusters):
    replica = after_clusters.enter_context(Replica(0.2, is_synchronous=True))
    cluster = tuned(make_cluster({**DURABLE, **ROOMY}))
    replica.place(cluster)
    replica.install()
    replica.begin()
    with closing(cluster.connect()) as writer, closing(cluster.connect()) as behind:
        start(writer, f"BEGIN; LOCK {S}.obs_ent; {FILL_ENTITIES}; COMMIT")
        wait_for(lambda: "SyncRep" in cluster.column("SELECT wait_event FROM pg_stat_activity"))
        start(behind, f"TABLE {S}.obs_ent")

        wait_for(lambda: "(lock_wait)" in named(cluster, "synchronous_standby").finding)

        (finding,) = warnings(cluster)
        assert finding.object == STANDBY and "MB behind" in finding.finding
        assert "terminate" not in finding.action
        replica.lift()
        stays_gone(cluster, finding)


@cures("vacuum_failed")
def test_a_damaged_index_is_the_cause_of_the_bloat(make_cluster):
    cluster = tuned(make_cluster({**DURABLE, "autovacuum_naptime": "1h"}))
    queue = f"{S}.sys_eval_queue"
    cluster.sql(f"INSERT INTO {queue} SELECT n, 'd', n FROM generate_series(1, 30000) n{FLUSH}")
    path = cluster.datadir / cluster.value(
        "SELECT pg_relation_filepath(%s)", [f"{S}.ix_eval_queue"]
    )
    cluster.sql(f"DELETE FROM {queue} WHERE msg_id > 5000{FLUSH}")
    cluster.stop()
    pages = path.read_bytes()
    path.write_bytes(pages[: 5 * 8192] + b"\xff" * 8192 + pages[6 * 8192:])
    cluster.start()
    assert "has not started" not in named(cluster, "bloat").finding

    cluster.age(FREEZE_AGE)

    # The guard gets past it by leaving the indexes alone, which mends nothing.
    wait_for(lambda: log_rows(cluster, queue, "frozen"))
    cluster.restart()
    wait_for_checks(cluster, 2)
    (finding,) = warnings(cluster)
    assert (finding.check_name, finding.object) == ("vacuum_failed", queue)
    assert "invalid page in block 5" in finding.finding and not found(cluster, "bloat")
    cure(cluster, finding)
    assert not warnings(cluster)


def test_unlogged_tables_are_named_wherever_durability_is_judged(store):
    store.sql(f"ALTER TABLE {S}.lib_feat SET UNLOGGED")
    assert named(store, "unlogged_table").object == f"{S}.lib_feat"
    check = store.row("SELECT * FROM senzing_tune.preflight() WHERE check_name = 'unlogged'")
    assert check.status == "warn" and "lib_feat" in check.detail
    for call in (f"prepare_load({MACHINE}, dry_run => true)", "finish_load(dry_run => true)"):
        assert "not durable" in messages(store, f"CALL senzing_tune.{call}")


@pytest.mark.sampler
@cures("sequential_scans")
def test_lookups_that_were_planned_on_an_empty_table(store):
    store.sql(f"ALTER TABLE {S}.res_ent SET (autovacuum_enabled = off)")
    store.sql(f"VACUUM ANALYZE {S}.res_ent")
    lookup = f"SELECT * FROM {S}.res_ent WHERE res_ent_id = 5"
    with running_load(store, INSERT + lookup, clients=1, rate=30, prepared=True):
        has_scans = "SELECT pg_stat_get_numscans(%s::regclass) > 5"
        wait_for(lambda: store.value(has_scans, [f"{S}.res_ent"]))
        store.sql(FILL_ENTITIES + FLUSH)
        finding = named(store, "sequential_scans", 30)
        assert finding.object == f"{S}.res_ent"
        cure(store, finding)


@pytest.mark.sampler
@cures("server_untuned")
def test_a_load_on_initdbs_settings_and_then_on_ours_before_their_restart(make_cluster):
    cluster = tuned(make_cluster(DURABLE))
    assert not found(cluster, "server_untuned")
    with running_load(cluster, INSERT):
        untuned = named(cluster, "server_untuned", 30)
        assert "initdb" in untuned.finding and "prepare_load()" in untuned.action
        cluster.sql(f"CALL senzing_tune.prepare_load({MACHINE})")
        wait_for(lambda: "wait for a restart" in named(cluster, "server_untuned").finding)
        assert "shared_buffers" in named(cluster, "server_untuned").finding
    cluster.restart()
    with running_load(cluster, INSERT):
        wait_for(lambda: cluster.value("SELECT records_per_second FROM senzing_tune.load_progress"))
        stays_gone(cluster, untuned)


@pytest.mark.sampler
@pytest.mark.parametrize("role, crashes", [("loader", 1), ("watcher", 0)])
def test_a_crash_while_only_one_role_commits_asynchronously(store, role, crashes):
    store.sql(f"CREATE ROLE loader; ALTER ROLE {role} SET synchronous_commit = off")
    with running_load(store, INSERT):
        wait_for_pace(store)
        assert len(warnings(store)) == crashes
        store.crash()
    wait_for_checks(store, 2)
    assert len(found(store, "unsafe_crash")) == crashes


def test_a_monitors_own_synchronous_commit_does_not_hide_the_servers(make_cluster):
    cluster = tuned(make_cluster({**DURABLE, "synchronous_commit": False}))
    cluster.sql("ALTER ROLE watcher SET synchronous_commit = on")
    assert named(cluster, "data_loss_setting").severity == "warning"
    # The command has no launcher to ask.
    other = cluster.create_database("other").database(user="watcher")
    (finding,) = [
        row for row in node_of(other, "diagnose", "--sample=1", exits=None)["findings"]
        if row["check_name"] == "data_loss_setting"
    ]
    assert "unknown" in finding["finding"]


@pytest.mark.sampler
def test_the_wrong_database_is_never_called_well(store):
    other = store.create_database("other")
    other.create_extension()
    wait_for(lambda: '"postgres"' in named(other, "no_senzing_tables").action)
    assert "Needs attention" in other.value("SELECT senzing_tune.report()")
    assert not found(store, "no_senzing_tables")


@cures("lock_wait")
@pytest.mark.parametrize("migration", ["ALTER TABLE {} ADD note text DEFAULT 'hush'",
                                       "/* step 7 */ DO $$ BEGIN LOCK {}; PERFORM 'hush'; END $$"])
def test_a_migration_behind_a_backup_is_cancelled_and_the_backup_lives(store, migration):
    with closing(store.connect()) as backup, closing(store.connect()) as migrator:
        backup.execute(f"BEGIN; LOCK {S}.dsrc_record IN ACCESS SHARE MODE")
        start(migrator, migration.format(f"{S}.dsrc_record"))
        wait_for(lambda: store.value("SELECT count(*) FROM pg_locks WHERE NOT granted"))
        with running_load(store, INSERT):
            finding = named(store, "lock_wait", 30)

            assert finding.object == f"process {migrator.info.backend_pid}"
            assert f"process {backup.info.backend_pid}" in finding.finding
            assert "hush" not in finding.finding
            cure(store, finding)
        backup.execute("COMMIT")


@pytest.mark.parametrize("preload", [True, False])
def test_a_base_backup_of_an_unsafe_server_has_not_crashed(make_cluster, preload):
    settings = {**DURABLE, "synchronous_commit": False, "senzing_tune.naptime": "100ms"}
    source = tuned(make_cluster(settings, preload))
    start_guard = "SELECT senzing_tune.start_guard(persist => false)"
    source.sql(start_guard)
    wait_for(lambda: (source.datadir / "senzing_tune.unsafe").exists())
    copy = Cluster(source.installation, settings, preload, primary=source, sampler=False)
    (copy.datadir / "standby.signal").unlink()
    copy.start()
    copy.sql(start_guard)
    wait_for_checks(copy, 2)
    assert not found(copy, "unsafe_crash")
    copy.sql("CHECKPOINT")

    copy.crash()

    copy.sql(start_guard)
    named(copy, "unsafe_crash")


def test_one_cause_is_one_finding_with_its_effects_under_it(make_cluster):
    cluster = tuned(make_cluster({**DURABLE, "senzing_tune.brake_roles": "loader"}))
    with closing(cluster.connect()) as holder, closing(cluster.connect()) as loader:
        holder.execute(f"BEGIN; LOCK {S}.res_ent; SELECT pg_current_xact_id()")
        start(loader, f"TABLE {S}.res_ent")
        cluster.age_to(1_600_000_000)

        wait_for(lambda: "(lock_wait)" in named(cluster, "wraparound").finding)

        (finding,) = [row for row in warnings(cluster) if row.check_name != "autovacuum_starved"]
        assert "Effect (horizon_held)" in finding.finding and "Effect (brake)" in finding.finding
        assert f"pg_terminate_backend({holder.info.backend_pid})" in finding.action
        assert not [row for row in diagnose(cluster) if "Add loader threads" in row.action]
