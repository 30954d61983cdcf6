"""prepare_load() and finish_load(): the runbook in two calls."""

import pytest
from assist_support import slow_manual_vacuum
from diagnose_support import cure, cures, found, named
from guard_support import log_lines, status
from psycopg import errors
from start_support import MACHINE, QUICK, configured, messages
from swap_support import (
    STOCK,
    TUNED,
    Writers,
    indexes,
    last_job,
    load,
    wait_for_job,
)
from volume_support import small_volume_fixture  # noqa: F401

from harness import wait_for

PREPARE = f"CALL senzing_tune.prepare_load(records => 1000000000, {MACHINE})"
BULK = PREPARE[:-1] + ", goal => 'bulk_load', accept_data_loss => true)"
FINISH = "CALL senzing_tune.finish_load()"
MISSING = """SELECT relation FROM senzing_tune.apply_v4_schema(dry_run => true)
             WHERE status <> 'unchanged'"""
CLEANUP = """SELECT DISTINCT index_cleanup FROM senzing_tune.table_health
             WHERE table_name ~ '^res_feat_'"""
DIRTY = """ALTER TABLE res_feat_ekey SET (autovacuum_enabled = off);
           DELETE FROM res_feat_ekey WHERE lib_feat_id % 10 = 0"""


@pytest.fixture
def bare(make_cluster):
    return make_cluster(QUICK, preload=False)


def state(cluster):
    return (
        (cluster.datadir / "postgresql.auto.conf").read_text(),
        cluster.value("SELECT senzing_tune.is_started()"),
        cluster.sql("TABLE senzing_tune.prepared_load"),
        cluster.sql("TABLE senzing_tune.saved_state"),
    )


def test_one_call_prepares_a_new_server(bare):
    bare.load_v4_schema()

    said = messages(bare, PREPARE)

    assert status(bare).running and not bare.column(MISSING)
    assert configured(bare, "senzing_tune.takeover_age") == "1000000000"
    for part in ("started the guard", "Restart when", "shared_buffers", "Huge pages", "ADVISORY"):
        assert part in said
    assert len(said.splitlines()) < 15
    bare.restart()
    again = messages(bare, "CALL senzing_tune.prepare_load()")
    assert "applied 0 settings" in again and "0 steps" in again and "Restart" not in again
    assert bare.value("SHOW shared_buffers") == "256MB"
    assert bare.value("SELECT senzing_tune.is_preloaded()")
    assert bare.value("SELECT records FROM senzing_tune.prepared_load") == 1_000_000_000


def test_a_small_load_leaves_our_settings_and_the_tables_choices_alone(bare):
    bare.load_v4_schema()
    bare.sql("SELECT senzing_tune.apply_v4_schema(NULL, 'revised', 'auto')")

    assert "0 steps" in messages(bare, f"CALL senzing_tune.prepare_load(1000000, {MACHINE})")

    assert not configured(bare, "senzing_tune.takeover_age")


def test_a_dry_run_shows_the_plan_and_changes_nothing(bare):
    load(bare)
    before = state(bare)

    said = messages(bare, PREPARE[:-1] + ", dry_run => true)")

    for part in ("would start the guard", "shared_buffers = 256MB", "ALTER TABLE", "would start a"):
        assert part in said
    assert state(bare) == before


@pytest.mark.parametrize(
    "setup, call, cause",
    [
        ("", PREPARE.replace("1000000000", "0"), "records"),
        ("", PREPARE.replace("1GB", "1"), "memory"),
        ("", PREPARE[:-1] + ", goal => 'bulk_load')", "can lose data"),
        ("", PREPARE[:-1] + ", index_cleanup => 'never')", "index_cleanup"),
        ("UPDATE sys_vars SET var_value = '3.0'", PREPARE, "v4"),
        ("ALTER SYSTEM SET shared_preload_libraries = missing", PREPARE, "would not start"),
        ("", f"BEGIN; {PREPARE}", "transaction block"),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)
def test_it_validates_everything_first(bare, setup, call, cause):
    bare.load_v4_schema()
    if setup:
        bare.sql(setup)
    before = state(bare)

    assert cause in bare.psql(call, check=False).stderr.partition("ERROR:")[2]

    assert state(bare) == before


def test_halfway_it_tunes_around_a_vacuum_and_finishes_in_the_background(bare):
    load(bare)
    bare.sql("INSERT INTO res_ent SELECT generate_series(1, 200000), 0")
    bare.sql("SELECT senzing_tune.start_guard(false)")

    with Writers(bare), bare.connect() as writer:
        with slow_manual_vacuum(bare, "res_ent") as vacuum:
            said = messages(bare, PREPARE[:-1] + ", feature_store => true)")
            assert "to tune public.res_ent once free, and to swap" in said
            wait_for_job(bare, "running", "to tune public.res_ent")
            assert {index.columns for index in indexes(bare).values()} == TUNED
            assert set(bare.column(MISSING)) == {"public.res_ent"}
            assert bare.column("SELECT pid FROM pg_stat_progress_vacuum").count(vacuum) == 1
            assert "job 1 is still running" in messages(bare, PREPARE)
            writer.execute("BEGIN; INSERT INTO res_ent VALUES (0, 0)")

        # The options come at once. The new column must not make others queue behind that writer.
        wait_for(lambda: not bare.column(MISSING))
        for number in range(1, 200):
            bare.sql(f"SET lock_timeout = '1s'; INSERT INTO res_ent VALUES (-{number}, 0)")
        assert last_job(bare).state == "running"
        writer.execute("COMMIT")
        assert wait_for_job(bare, "done").kind == "prepare_load"
    bare.sql("SELECT features FROM res_ent LIMIT 1")


def test_an_old_cluster_gets_all_but_the_swap(make_cluster):
    cluster = make_cluster(QUICK, preload=False)
    load(cluster)
    with cluster.connect() as holder, holder.transaction():
        holder.execute("SELECT pg_current_xact_id()")
        cluster.age(1_510_000_000)
        said = messages(cluster, PREPARE)

    assert "The online swap cannot start: too few transaction IDs" in said
    assert {index.columns for index in indexes(cluster).values()} == STOCK
    wait_for(lambda: status(cluster).level == "ok", 60)
    cluster.sql(PREPARE)
    wait_for_job(cluster, "done")
    assert not cluster.column(MISSING)


def test_under_patroni_the_settings_are_left_to_the_user(bare):
    bare.load_v4_schema()
    (bare.datadir / "patroni.dynamic.json").touch()

    said = messages(bare, PREPARE)

    assert "No setting was written, because Patroni" in said
    assert status(bare).running and not bare.column(MISSING) and not configured(bare, "jit")


@pytest.mark.parametrize("is_remembered", [True, False])
def test_the_way_back_is_durable_and_clean_and_keeps_the_cache(bare, is_remembered):
    load(bare)
    bare.sql(BULK)
    wait_for_job(bare, "done")
    bare.restart()
    bare.sql(DIRTY)
    if not is_remembered:
        bare.sql("DELETE FROM senzing_tune.prepared_load")
    bare.set(work_mem="7MB")

    said = messages(bare, FINISH)

    assert bare.value("SELECT full_page_writes FROM pg_control_checkpoint()")
    assert bare.value("SHOW synchronous_commit") == "on"
    assert configured(bare, "wal_level") == "replica" and "base backup" in said
    assert (configured(bare, "shared_buffers"), configured(bare, "work_mem")) == ("256MB", "7MB")
    assert bare.column(CLEANUP) == ["auto"] and last_job(bare).kind == "finish_load"
    visible = "SELECT relallvisible = relpages FROM pg_class WHERE relname = 'res_feat_ekey'"
    assert bare.value(visible)
    bare.sql(PREPARE)
    assert bare.column(CLEANUP) == ["off"]


def test_the_cleaning_shows_its_progress_and_can_be_cancelled(bare):
    load(bare)
    with bare.connect() as reader:
        bare.sql(DIRTY)
        bare.sql("ALTER DATABASE postgres SET vacuum_freeze_min_age = 0")
        bare.sql("ALTER DATABASE postgres SET vacuum_freeze_table_age = 0")
        reader.execute(
            """BEGIN; DECLARE pin CURSOR FOR SELECT FROM res_feat_ekey WHERE ctid = '(600,1)';
               FETCH 1 FROM pin"""
        )
        bare.sql("CALL senzing_tune.finish_load(wait => false)")

        wait_for(lambda: last_job(bare).progress_pct > 20, show=lambda: last_job(bare))
        job = last_job(bare)
        assert (job.phase, job.detail) == ("vacuuming", "public.res_feat_ekey: scanning heap")
        with pytest.raises(errors.ObjectInUse):
            bare.sql(FINISH)
        bare.sql("SELECT senzing_tune.cancel_job(%s)", [job.id])
        wait_for_job(bare, "cancelled")
    assert "done" in messages(bare, FINISH)


def test_the_cleaning_waits_for_room(small_volume, make_cluster):
    cluster = make_cluster({"wal_recycle": False, "min_wal_size": "32MB", "autovacuum": False})
    load(cluster, rows=400_000)
    cluster.sql(DIRTY)
    volume = small_volume()
    volume.take_over(cluster, "pg_wal")
    cluster.sql("SELECT pg_create_physical_replication_slot('keeper', true)")
    volume.leave_free(18)

    cluster.sql("CALL senzing_tune.finish_load(wait => false)")

    wait_for(lambda: log_lines(cluster, "waits for room"))
    volume.leave_free(500)
    wait_for_job(cluster, "done")
    assert len(log_lines(cluster, "waits for room")) == 1


@pytest.mark.parametrize("is_promoted", [False, True])
@cures("server_untuned")
def test_a_standby_cloned_before_the_tuning_says_so(bare, is_promoted):
    bare.load_v4_schema()
    bare.sql("CREATE ROLE watcher LOGIN IN ROLE pg_monitor")
    standby = bare.standby()
    assert not found(standby, "server_untuned")
    bare.sql(PREPARE.replace("20", "100"))
    bare.wait_for_replay(standby)
    if is_promoted:
        standby.promote()
    check = "SELECT * FROM senzing_tune.preflight() WHERE check_name = 'standby'"

    finding = named(standby, "server_untuned")

    assert "cache has 32 MB and its autovacuum is throttled" in finding.finding
    assert (standby.row(check).status, standby.row(check).detail) == ("warn", finding.finding)
    assert not found(bare, "server_untuned")
    standby.psql(finding.action.rpartition("run: ")[2])
    assert configured(standby, "shared_buffers") == configured(bare, "shared_buffers")
    assert standby.row(check).status == "ok"
    if not is_promoted:
        standby.promote()
    cure(standby, finding)
