"""Many partitions: the work grows in step with them, and writers are held up only briefly."""

import pytest
from psycopg import errors
from swap_support import (
    CALL,
    STOCK,
    SWAP,
    TUNED,
    index_steps,
    indexes,
    job_pid,
    leftovers,
    load,
    partition,
    wait_for_job,
)

from harness import wait_for

CATALOG_SCANS = "SELECT sum(seq_scan + coalesce(idx_scan, 0))::int FROM pg_stat_sys_tables"
MY_MODES = """SELECT DISTINCT mode FROM pg_locks
              WHERE pid = pg_backend_pid() AND relation::regclass::text ~ 'ekey'"""
# Stands in for whatever makes the statements slow. Only a cancel ends it within a test's time.
STALL = """
    CREATE SEQUENCE stalls;
    CREATE FUNCTION stall() RETURNS event_trigger LANGUAGE plpgsql AS $$ BEGIN
      IF EXISTS (SELECT FROM pg_locks WHERE pid = pg_backend_pid()
                 AND relation = 'public.res_feat_ekey'::regclass AND mode = 'AccessExclusiveLock')
      THEN
        PERFORM nextval('public.stalls'), pg_sleep(600);
      END IF;
    END $$;
    CREATE EVENT TRIGGER stall ON ddl_command_start EXECUTE FUNCTION stall()"""


def shapes(database):
    return {index.columns for index in indexes(database).values()}


@pytest.mark.parametrize("indexed", ["parent", "leaves"])
def test_the_swaps_work_is_linear(make_cluster, indexed):
    cluster = make_cluster({"autovacuum": False, "senzing_tune.guard": "off"})

    def scans_for(count):
        database = cluster.create_database(f"with_{count}")
        database.create_extension()
        database.load_v4_schema()
        partition(database, count, indexed)
        # A process reports its counts when it ends.
        connected = "SELECT FROM pg_stat_activity WHERE datname = %s"
        wait_for(lambda: not cluster.sql(connected, [f"with_{count}"]))
        before = database.value(CATALOG_SCANS)
        database.sql(SWAP)
        wait_for(lambda: not job_pid(cluster) and cluster.value(all_done), timeout=120)
        scans = database.value(CATALOG_SCANS) - before
        assert shapes(database) == TUNED
        return scans

    all_done = "SELECT bool_and(state = 'done') FROM senzing_tune.jobs"
    assert scans_for(24) < 4.5 * scans_for(6)


def test_apply_leaves_the_indexes_of_many_partitions_to_the_swap(database):
    database.load_v4_schema()
    partition(database, 257, indexed=None)
    with database.connect(autocommit=False) as session:
        details = []
        session.add_notice_handler(lambda notice: details.append(notice.message_detail))

        steps = session.execute("SELECT status FROM senzing_tune.apply_covering_index()")

        assert steps.fetchall() == [("deferred",), ("deferred",)]
        assert "has 257 partitions" in details[0]
        assert session.execute(MY_MODES).fetchall() == []


@pytest.mark.timeout(60)
@pytest.mark.parametrize("function", ["apply_v4_schema", "revert_v4_schema"])
def test_a_rebuild_that_takes_too_long_is_undone_and_deferred(database, function):
    load(database, partitioned=True, rows=100)
    if function == "revert_v4_schema":
        database.sql("SELECT senzing_tune.apply_v4_schema()")
    before = indexes(database)
    database.sql(STALL)
    with database.connect(autocommit=False) as session:
        details = []
        session.add_notice_handler(lambda notice: details.append(notice.message_detail))
        session.execute("SET statement_timeout = '30s'")

        steps = session.execute(f"SELECT DISTINCT status FROM senzing_tune.{function}()")

        assert set(steps.fetchall()) == {("applied",), ("deferred",)}
        assert "more than 2.5 s" in details[0]
        assert session.execute(MY_MODES).fetchall() == [("ShareUpdateExclusiveLock",)]
        session.commit()
    assert indexes(database) == before
    database.sql("DROP EVENT TRIGGER stall")
    assert index_steps(database, function) == {"applied"}


def test_the_callers_statement_timeout_is_still_an_error(database):
    load(database, rows=100)
    database.sql(STALL)
    with pytest.raises(errors.QueryCanceled, match="statement timeout"):
        database.sql("SET statement_timeout = '500ms'; SELECT senzing_tune.apply_v4_schema()")


@pytest.mark.timeout(60)
def test_a_swap_that_takes_too_long_lets_writers_in_and_gives_up(database):
    load(database, rows=100)
    database.sql(STALL)

    database.sql(SWAP)

    wait_for(lambda: database.value("SELECT is_called FROM stalls"))
    database.sql("SET lock_timeout = '20s'; DELETE FROM res_feat_ekey")
    wait_for_job(database, "failed", "more than 2.5 s")
    assert len(leftovers(database)) == 1 and shapes(database) > STOCK
    database.sql("DROP EVENT TRIGGER stall")
    database.sql(CALL)
    assert shapes(database) == TUNED


def test_a_partition_that_goes_during_the_swap_is_passed_over(database):
    database.load_v4_schema()
    partition(database, 3, "leaves")
    with database.connect() as reader:
        reader.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
        database.sql(SWAP)
        wait_for_job(database, detail="waiting for old snapshots")
        database.sql("ALTER TABLE ekey_1 RENAME TO renamed")
        database.sql("ALTER TABLE res_feat_ekey DETACH PARTITION ekey_2")

    wait_for_job(database, "done")

    assert shapes(database) == TUNED
    assert not database.sql(
        "SELECT FROM pg_indexes WHERE tablename = 'ekey_2' AND indexdef ~ 'INCLUDE|ftype_id'"
    )
