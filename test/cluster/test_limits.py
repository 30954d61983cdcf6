"""What happens past each fixed size in docs/reference.md."""

import os
import time

import pytest
from guard_support import (
    FREEZE_AGE,
    age_of,
    log_lines,
    log_rows,
    status,
    wait_for_checks,
    wait_until_young,
)
from psycopg import errors
from swap_support import SWAP, load, wait_for_job

from harness import wait_for


@pytest.fixture
def cluster(make_cluster):
    return make_cluster({"autovacuum": False, "max_locks_per_transaction": 256})


def for_each(count, statement):
    return f"""DO $$BEGIN FOR i IN 1..{count} LOOP
                 EXECUTE format($each${statement}$each$, i); END LOOP; END$$"""


@pytest.mark.sampler
def test_more_databases_than_connections_or_worker_slots_are_all_frozen(make_cluster):
    cluster = make_cluster({"autovacuum": False, "max_connections": 8})
    for number in range(12):
        cluster.create_database(f"extra_{number}", "STRATEGY file_copy")

    cluster.age(FREEZE_AGE)

    wait_until_young(cluster, timeout=60)


def test_more_obstructed_relations_than_are_remembered_keep_no_other_waiting(cluster):
    cluster.set(guard="off")
    cluster.sql(for_each(2100, "CREATE TABLE locked_%s ()"))
    cluster.sql("CREATE TABLE youngest ()")
    cluster.age(FREEZE_AGE)

    with cluster.connect() as holder, holder.transaction():
        holder.execute(for_each(2100, "LOCK locked_%s IN SHARE MODE"))
        cluster.set(guard="on")
        wait_for(lambda: log_lines(cluster, "2100 skipped"))
        assert age_of(cluster, "youngest") < FREEZE_AGE

    wait_until_young(cluster, timeout=60)


def test_more_large_relations_than_are_remembered_are_all_reached(cluster):
    cluster.set(small_relation_size="1MB")
    cluster.sql(for_each(520, "CREATE TABLE large_%s ()"))
    files = "SELECT pg_relation_filepath(oid) FROM pg_class WHERE relname ~ '^large_'"
    for file in cluster.column(files):
        os.truncate(cluster.datadir / file, 2**20 + 8192)  # new pages, which take no disk
    cluster.age(FREEZE_AGE)
    wait_for(lambda: age_of(cluster, "pg_class") < FREEZE_AGE)

    # Each rescue takes a process, so the lane gets only a few from either side of the limit.
    cluster.sql("VACUUM (FREEZE) " + ", ".join(f"large_{number}" for number in range(1, 510)))
    cluster.set(rescue_age=FREEZE_AGE)

    wait_until_young(cluster, timeout=60)
    # guard_log may not have the row yet, or no longer.
    wait_for(lambda: 'rescue of public.large_520 in database "postgres": 1 frozen' in cluster.log())


def test_temporary_tables_past_the_list_are_in_the_log_and_in_their_own_database(cluster):
    other = cluster.create_database("other")
    other.create_extension()
    listed = "SELECT name FROM senzing_tune.xmin_holders WHERE kind = 'temp_table'"
    with other.connect() as owner:
        owner.execute("CREATE TEMP TABLE oldest ()")
        owner.execute(for_each(299, "CREATE TEMP TABLE scratch_%s ()"))
        cluster.age(FREEZE_AGE)

        names = wait_for(lambda: cluster.column(listed))

        assert len(names) == 256 and names[0].endswith(".oldest")
        assert len(other.column(listed)) == 300
        assert len({row.relation for row in log_rows(cluster, outcome="skipped")}) == 300


def test_the_longest_names_are_kept_whole(cluster):
    name = '"' * 63
    quoted = '"' + '""' * 63 + '"'
    database = cluster.create_database(name)
    database.sql(f"CREATE SCHEMA {quoted}; CREATE TABLE {quoted}.{quoted} ()")

    rows = cluster.sql("SELECT database_name, relation FROM senzing_tune.freeze_now()")

    assert (name, f"{quoted}.{quoted}") in rows


def make_swaps_fail(cluster, message):
    load(cluster, rows=10)
    cluster.sql(
        f"""CREATE FUNCTION refuse() RETURNS event_trigger LANGUAGE plpgsql
              AS $$BEGIN RAISE '{message}'; END$$;
            CREATE EVENT TRIGGER refuse ON ddl_command_start EXECUTE FUNCTION refuse()"""
    )


def test_a_detail_that_is_cut_says_so(cluster):
    make_swaps_fail(cluster, "表" * 200)

    cluster.sql(SWAP)

    assert wait_for_job(cluster, "failed").detail == "表" * 132 + r"\xe8..."


def test_the_oldest_jobs_are_forgotten(cluster):
    make_swaps_fail(cluster, "no")
    for _ in range(33):
        cluster.sql(SWAP)
        wait_for_job(cluster, "failed")

    assert cluster.column("SELECT id FROM senzing_tune.jobs") == list(range(2, 34))
    with pytest.raises(errors.UndefinedObject, match="(?s)job 1 does not exist.*newest 32"):
        cluster.sql("SELECT senzing_tune.cancel_job(1)")


def test_too_many_rescue_workers_are_refused_and_do_not_stop_the_guard(make_cluster):
    cluster = make_cluster({"autovacuum": False, "senzing_tune.rescue_workers": 9})

    assert log_lines(cluster, '9 is outside the valid range for parameter "senzing_tune.rescue_w')
    with pytest.raises(errors.InvalidParameterValue, match=r"\(0 \.\. 8\)"):
        cluster.set(rescue_workers=9)
    cluster.age(FREEZE_AGE)
    wait_until_young(cluster)


def test_a_guard_without_any_worker_slot_is_reported(make_cluster):
    cluster = make_cluster({"max_worker_processes": 0, "max_logical_replication_workers": 0})

    assert log_lines(cluster, "too many background workers")
    assert not status(cluster).running
    assert cluster.value("SELECT guard_running FROM senzing_tune.metrics") == 0


def test_the_last_of_many_brake_roles_is_braked(cluster):
    cluster.sql('CREATE ROLE "größe" LOGIN')
    roles = ", ".join([*(f"role_{number}" for number in range(10_000)), "größe"])
    cluster.set(brake_roles=roles, brake_start_age=0, brake_full_age=0)
    wait_for_checks(cluster, 1)

    started = time.monotonic()
    cluster.sql("SELECT pg_current_xact_id()", user="größe")

    assert time.monotonic() - started >= 0.99
