"""What the user chose is no alarm, until a crash makes it one."""

import os
import signal
from contextlib import suppress

import pytest

from diagnose_support import (
    DURABLE, FILL_FEATURES, FLUSH, S, cure, cures, diagnose, found, named, tuned, warnings,
)
from guard_support import wait_for_checks
from harness import HarnessError, wait_for

BULK_LOAD = """CALL senzing_tune.prepare_load(1000000, 'bulk_load', '1GB', 2, connections => 20,
                                              accept_data_loss => true)"""


def test_bulk_load_and_cleanup_off_are_notes_while_the_load_runs(make_cluster):
    cluster = tuned(make_cluster(DURABLE))
    cluster.sql(BULK_LOAD)
    cluster.sql(FILL_FEATURES + FLUSH)
    cluster.sql(f"UPDATE {S}.res_feat_ekey SET obs_ent_cnt = 2 WHERE res_ent_id % 50 = 0" + FLUSH)
    cluster.sql(f"VACUUM {S}.res_feat_ekey")
    assert found(cluster, "data_loss_setting") and named(cluster, "visibility_map")
    assert warnings(cluster) == []

    cluster.sql("UPDATE senzing_tune.prepared_load SET finished_at = now()")
    assert {row.check_name for row in warnings(cluster)} == {"data_loss_setting", "visibility_map"}


def test_any_check_but_wraparound_can_be_ignored(make_cluster):
    cluster = tuned(make_cluster({"autovacuum": False, "senzing_tune.guard": "off"}))
    with cluster.connect() as holder, holder.transaction():
        holder.execute("SELECT pg_current_xact_id()")
        cluster.age(1_600_000_000)
        checks = {row.check_name for row in warnings(cluster)}
        assert len(checks) > 3
        cluster.set(ignored_checks=" , ".join(checks).upper())
        assert {row.check_name for row in warnings(cluster)} == {"wraparound"}
        assert {row.check_name for row in diagnose(cluster)} >= checks


def test_a_damaged_saved_state_is_one_finding_among_the_others(make_cluster):
    cluster = tuned(make_cluster())
    cluster.sql(
        """ALTER TABLE senzing_tune.saved_state DISABLE TRIGGER ALL;
           UPDATE senzing_tune.saved_state SET item = item || ' damaged'"""
    )
    cluster.sql(f"ALTER TABLE {S}.res_ent DROP COLUMN features")
    assert named(cluster, "check_failed").object == "senzing_tune.saved_state"
    assert found(cluster, "data_loss_setting") and found(cluster, "feature_store")
    assert "check_failed" in cluster.value("SELECT senzing_tune.report()")


@pytest.mark.parametrize("setting", ["full_page_writes", "synchronous_commit"])
@cures("unsafe_crash")
def test_a_crash_under_an_unsafe_setting_shows_until_it_is_cleared(make_cluster, setting):
    cluster = tuned(make_cluster(DURABLE))
    cluster.crash()
    cluster.set({setting: False})
    wait_for_checks(cluster, 2)
    cluster.restart()
    wait_for_checks(cluster, 2)
    assert not found(cluster, "unsafe_crash")

    cluster.crash()
    named(cluster, "unsafe_crash")
    cluster.set({setting: True})
    cluster.restart()

    finding = named(cluster, "unsafe_crash")
    assert setting in finding.finding and finding.severity == "warning"
    cure(cluster, finding)
    cluster.restart()
    wait_for_checks(cluster, 2)
    assert not found(cluster, "unsafe_crash")


def test_so_does_one_of_a_primary_that_comes_back_as_a_standby(make_cluster):
    cluster = tuned(make_cluster({**DURABLE, "synchronous_commit": False}))
    wait_for(lambda: (cluster.datadir / "senzing_tune.unsafe").exists())
    cluster.sql("CHECKPOINT")
    cluster.stop("immediate")
    (cluster.datadir / "standby.signal").touch()
    cluster.start()
    wait_for_checks(cluster, 2)
    cluster.promote()
    named(cluster, "unsafe_crash")


def has_started(cluster):
    """A killed server's last processes keep the next one from starting."""
    with suppress(HarnessError):
        cluster.start()
    return cluster.running


def test_so_does_one_under_a_guard_that_was_started(make_cluster):
    settings = {**DURABLE, "synchronous_commit": False, "senzing_tune.naptime": "100ms"}
    cluster = tuned(make_cluster(settings, preload=False))

    def kill_the_postmaster():
        os.kill(cluster.pid, signal.SIGKILL)
        wait_for(lambda: not cluster.running)
        wait_for(lambda: has_started(cluster))

    cluster.sql("CHECKPOINT")
    for end, crashes in [(cluster.restart, 0), (cluster.crash, 1), (kill_the_postmaster, 1)]:
        cluster.sql("SELECT senzing_tune.clear_crashes()")
        cluster.sql("SELECT senzing_tune.start_guard(persist => false)")
        wait_for(lambda: (cluster.datadir / "senzing_tune.unsafe").exists())
        end()
        cluster.sql("SELECT senzing_tune.start_guard(persist => false)")
        assert len(found(cluster, "unsafe_crash")) == crashes
