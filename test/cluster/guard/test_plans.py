"""Freezing leaves the planner what stock PostgreSQL would have left it."""

import pytest
from client_support import managed, tune
from guard_support import FREEZE_AGE, age_of, wait_until_young

ROWS = pytest.mark.parametrize("rows", [0, 5], ids=["empty", "nearly empty"])


def create_table(database, rows):
    database.sql(
        f"""CREATE TABLE filling (id bigint PRIMARY KEY, value text);
            INSERT INTO filling SELECT generate_series(1, {rows})"""
    )


def plan_of_lookup(database):
    with database.connect() as session:
        session.execute("SET plan_cache_mode = force_generic_plan")
        session.execute("PREPARE change AS UPDATE filling SET value = 'x' WHERE id = $1")
        return " ".join(row[0] for row in session.execute("EXPLAIN EXECUTE change(1)"))


@ROWS
def test_the_small_lane_freezes_a_new_table_and_leaves_its_plans_alone(make_cluster, rows):
    cluster = make_cluster({"autovacuum": False})
    create_table(cluster, rows)
    before = plan_of_lookup(cluster)

    cluster.age(FREEZE_AGE)
    wait_until_young(cluster)

    assert plan_of_lookup(cluster) == before and "Index Scan" in before


@ROWS
def test_the_command_leaves_a_new_table_until_stock_would_vacuum_it(make_cluster, rows):
    cluster, database = managed(make_cluster, {"autovacuum": False})
    create_table(database, rows)
    before = plan_of_lookup(database)
    cluster.age(FREEZE_AGE)

    tune(database, "guard", "--once")

    assert age_of(database, "pg_class") < FREEZE_AGE
    assert plan_of_lookup(database) == before and "Index Scan" in before

    cluster.set(autovacuum=True)
    cluster.pin_autovacuum()
    cluster.age(250_000_000)
    tune(database, "guard", "--once", exits=None)
    assert age_of(database, "filling") < FREEZE_AGE
    assert database.value("SELECT vacuum_count FROM pg_stat_user_tables WHERE relname = 'filling'")
