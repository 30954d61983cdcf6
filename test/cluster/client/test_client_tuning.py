"""apply, revert, swap and rebuild."""

import os
import pty
import signal
import subprocess
from contextlib import closing, suppress

import pytest
from client_support import command, environment, managed, node_of, running, tune
from client_support import service_fixture  # noqa: F401
from compatibility.samples import schema_state
from swap_support import STOCK, TUNED, Writers, assert_sound, indexes, leftovers, load, wait_for_job

from harness import wait_for

SWAP = ["swap", "--free-disk=10GB"]
PHASE = "SELECT phase FROM pg_stat_progress_create_index"
SAVED = "public.senzing_tune_saved_state"
EVERYTHING = ["--fillfactors=revised", "--feature-store", "--drop-queue-index"]


def statuses(node):
    return {step["status"] for step in node["steps"]}


@pytest.fixture
def loaded(make_cluster):
    cluster, database = managed(make_cluster, {"fsync": False}, tables=False)
    load(database, partitioned=True, rows=200_000)
    return cluster, database


def test_the_plan_is_the_extensions_and_the_undo_is_exact(make_cluster):
    cluster, database = managed(make_cluster, tables=False)
    database.load_v4_schema("sz")
    database.sql("ALTER TABLE sz.res_ent SET (fillfactor = 55)")
    before = schema_state(database)
    plan = node_of(database, "apply", "--dry-run", *EVERYTHING)["steps"]
    assert schema_state(database) == before

    assert statuses(node_of(database, "apply", *EVERYTHING)) == {"applied"}
    assert statuses(node_of(database, "apply", *EVERYTHING)) == {"unchanged"}
    assert "applied" in tune(database, "revert").stdout
    assert schema_state(database) == before

    database.sql("ALTER TABLE sz.res_ent DROP COLUMN features")
    cluster.create_extension(dbname="G2")
    own = database.sql(
        """SELECT * FROM senzing_tune.apply_v4_schema(
             NULL, 'revised', dry_run => true, feature_store => true, drop_queue_index => true)"""
    )
    assert plan == [step._asdict() for step in own]
    assert node_of(database, "apply", "--dry-run", *EVERYTHING)["steps"] == plan


@pytest.mark.parametrize("comes", ["before", "after"])
def test_the_extension_reverts_what_the_command_applied(make_cluster, comes):
    cluster, database = managed(make_cluster, tables=False)
    database.load_v4_schema("sz")
    before = schema_state(database)
    if comes == "before":
        cluster.create_extension(dbname="G2")
    tune(database, "apply")
    if comes == "after":
        cluster.create_extension(dbname="G2")
    assert bool(database.sql("TABLE senzing_tune.saved_state")) == (comes == "before")

    database.sql("SELECT senzing_tune.revert_v4_schema()")

    assert schema_state(database) == before


@pytest.mark.parametrize(
    "damage, cause",
    [
        (f"UPDATE {SAVED} SET original = '1); DROP TABLE res_ent; --'", "invalid saved value"),
        (f"UPDATE {SAVED} SET format = 2", "later release"),
        (f"ALTER TABLE {SAVED} ADD CHECK (revision > 0)", "not a table of saved state"),
        (
            f"ALTER TABLE {SAVED} RENAME TO real; CREATE VIEW {SAVED} AS TABLE real",
            "not a table of saved state",
        ),
    ],
)
def test_a_damaged_saved_state_changes_nothing(service, damage, cause):
    tune(service, "apply")
    service.sql(damage)
    assert cause in tune(service, "revert", exits=3).stderr
    assert statuses(node_of(service, "apply", "--dry-run")) == {"unchanged"}


def test_a_strangers_table_is_not_taken_for_the_saved_state(make_cluster):
    cluster, database = managed(make_cluster)
    tune(database, "apply")
    cluster.sql(f"CREATE ROLE stranger; ALTER TABLE {SAVED} OWNER TO stranger", dbname="G2")
    assert "belongs to role stranger" in tune(database, "revert", exits=3).stderr


@pytest.mark.parametrize("extension", [False, True])
def test_a_stalled_command_lets_the_writers_go(make_cluster, extension):
    cluster, database = managed(make_cluster, {"deadlock_timeout": "10s"})
    if extension:
        cluster.create_extension(dbname="G2")
    waiting = "SELECT pid FROM pg_locks WHERE mode = 'AccessExclusiveLock' AND NOT granted"
    with closing(database.connect()) as reader:
        reader.execute("BEGIN; TABLE res_feat_ekey")
        with running(database, "apply") as apply:
            wait_for(lambda: database.value(waiting), interval=0.01, show=apply.log)
            apply.process.send_signal(signal.SIGSTOP)
            reader.close()

            database.sql("SET lock_timeout = '20s'; DELETE FROM res_feat_ekey")

            assert apply.end(signal.SIGCONT) == 3 and "idle-in-transaction" in cluster.log()
    assert statuses(node_of(database, "apply")) == {"applied"}


def test_a_job_and_the_command_take_turns(loaded):
    cluster, database = loaded
    names = indexes(database)
    cluster.create_extension(dbname="G2")
    with closing(database.connect()) as reader, running(database, *SWAP) as swap:
        reader.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
        wait_for(lambda: database.value(PHASE) == "waiting for old snapshots", show=swap.log)
        cluster.sql("SELECT senzing_tune.start_guard(persist => false)", dbname="G2")
        database.sql("CALL senzing_tune.swap_covering_index(wait => false)")
        wait_for_job(database, detail="the command senzing-tune")
        reader.close()
        assert swap.process.wait(60) == 0
    wait_for_job(database, "done")
    assert_sound(cluster.database("G2"), TUNED, names)


def test_the_same_refusals_and_bounded_locks(make_cluster):
    cluster, database = managed(make_cluster)
    cluster.sql("CREATE ROLE watcher LOGIN IN ROLE pg_monitor")
    assert "must be owner" in tune(cluster.database("G2", "watcher"), "apply", exits=3).stderr
    assert "no Senzing schema" in tune(cluster, "apply", exits=3).stderr
    with database.connect() as holder, holder.transaction():
        holder.execute("LOCK res_feat_ekey")
        refusal = tune(database, "apply", exits=3).stderr
        assert "could not lock" in refusal and str(holder.info.backend_pid) in refusal
        assert statuses(node_of(database, "apply", "--dry-run")) == {"planned"}
        assert "deferred" in statuses(node_of(database, "apply", "--skip-locked", exits=1))
    database.sql("UPDATE sys_vars SET var_value = '3.0'")
    assert "v3" in tune(database, "apply", exits=3).stderr


def test_a_swap_under_writes_and_back(loaded):
    cluster, database = loaded
    names = indexes(database)
    assert "`senzing-tune swap " in tune(database, "apply", exits=1).stderr
    assert "--free-disk" in tune(database, "swap", exits=3).stderr
    database.sql(
        "ALTER TABLE res_feat_ekey ADD pad text; UPDATE res_feat_ekey SET pad = repeat('x', 600)"
    )
    assert "not enough disk" in tune(database, "swap", "--free-disk=256MB", exits=3).stderr
    database.sql("UPDATE res_feat_ekey SET pad = NULL")
    database.sql("VACUUM FULL res_feat_ekey")

    with Writers(database):
        assert tune(database, *SWAP).stderr == ""
    assert_sound(cluster.database("G2"), TUNED, names)
    assert node_of(database, "swap")["outcome"] == "unchanged"

    assert "swap --schema='public' --revert" in tune(database, "revert", exits=1).stderr
    tune(database, *SWAP, "--revert")
    assert_sound(cluster.database("G2"), STOCK, names)


@pytest.mark.parametrize("end", ["Ctrl-C", "kill", "restart", "age"])
def test_a_second_swap_cleans_up_after_the_first(loaded, end):
    cluster, database = loaded
    names = indexes(database)
    with closing(database.connect()) as reader, running(database, *SWAP) as swap:
        reader.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
        wait_for(lambda: database.value(PHASE) == "waiting for old snapshots", show=swap.log)
        if end == "restart":
            cluster.restart()
        elif end == "age":
            cluster.age(1_550_000_000)
        else:
            swap.process.send_signal(signal.SIGINT if end == "Ctrl-C" else signal.SIGKILL)
        assert swap.process.wait(30) == (-9 if end == "kill" else 3)
        assert ("of wraparound" in swap.log()) == (end == "age")
    assert bool(leftovers(database)) == (end in ("kill", "restart"))
    if end == "age":
        assert "transaction IDs" in tune(database, *SWAP, exits=3).stderr
        return

    tune(database, *SWAP)

    assert_sound(cluster.database("G2"), TUNED, names)


@pytest.mark.parametrize("extension", [False, True])
def test_a_terminal_gets_a_progress_bar(loaded, extension):
    cluster, database = loaded
    if extension:
        cluster.create_extension(dbname="G2")
        cluster.sql("SELECT senzing_tune.start_guard(persist => false)", dbname="G2")
    screen, terminal = pty.openpty()
    with closing(database.connect()) as reader:
        reader.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
        arguments = command(database, "swap", *([] if extension else SWAP[1:]))
        with subprocess.Popen(arguments, stderr=terminal, env=environment()) as swap:
            os.close(terminal)
            shown = os.read(screen, 1000)
            reader.close()
            with suppress(OSError):
                while chunk := os.read(screen, 1000):
                    shown += chunk
    os.close(screen)
    assert swap.returncode == 0 and b"\r[" in shown and b"% " in shown
    assert {index.columns for index in indexes(database).values()} == TUNED
    if extension:
        assert database.column("SELECT state FROM senzing_tune.jobs") == ["done"]


def test_rebuild_packs_the_id_indexes(service):
    service.sql(
        """INSERT INTO res_feat_stat SELECT n % 8 * 100000 + n / 8, 1, 0
           FROM generate_series(0, 79999) n; ANALYZE res_feat_stat"""
    )
    size = "SELECT pg_relation_size('res_feat_stat_pkey')"
    before = service.value(size)
    tune(service, "rebuild", "--free-disk=1GB")
    assert service.value(size) < 0.7 * before
