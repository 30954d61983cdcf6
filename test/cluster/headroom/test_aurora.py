"""The command on a server that, like Aurora, grows its storage by itself and hides its WAL."""

import pytest
from client_support import managed, tune
from guard_support import FREEZE_AGE, age_of
from headroom_work import create_unfrozen_table
from swap_support import TUNED, indexes

GUARD = ["guard", "--once", f"--rescue-age={FREEZE_AGE}"]


def hide_the_wal(cluster, is_aurora):
    cluster.sql(
        """REVOKE EXECUTE ON FUNCTION pg_current_wal_insert_lsn, pg_current_wal_lsn, pg_ls_waldir
           FROM PUBLIC, pg_monitor""",
        dbname="G2",
    )
    if is_aurora:
        version = "CREATE FUNCTION pg_catalog.aurora_version() RETURNS text RETURN '16'"
        cluster.sql(version, dbname="G2")


@pytest.mark.parametrize("is_aurora", [True, False], ids=["Aurora", "another server"])
def test_only_storage_that_grows_lets_large_work_go_ahead_unseen(make_cluster, is_aurora):
    cluster, database = managed(make_cluster, {"autovacuum": False})
    hide_the_wal(cluster, is_aurora)
    create_unfrozen_table(database, "big", 70)
    cluster.age(FREEZE_AGE)

    log = tune(database, *GUARD, exits=0 if is_aurora else 1).stderr

    assert age_of(database, "pg_class") < FREEZE_AGE
    assert (age_of(database, "big") < FREEZE_AGE) == is_aurora
    assert ("does not show its position in the WAL" in log) != is_aurora


def test_a_swap_on_aurora_needs_no_free_disk(make_cluster):
    cluster, database = managed(make_cluster)
    hide_the_wal(cluster, is_aurora=True)
    database.sql(
        """INSERT INTO res_feat_ekey (lib_feat_id, res_ent_id, ftype_id, utype_code)
           SELECT i, i, 1, '' FROM generate_series(1, 500000) AS i"""
    )

    tune(database, "swap")

    assert {index.columns for index in indexes(database).values()} == TUNED
