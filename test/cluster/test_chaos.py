"""Every kind of fault in a random order, under a write load, while the XIDs go past the wrap.

CHAOS_SEED chooses the order and the variants; the timing is the machine's. After one round of all
the faults, more rounds follow until CHAOS_SECONDS have passed.
"""

import os
import random
import time

import pytest
from chaos_faults import Faults
from chaos_load import FIRST_ENTITY, Load
from guard_support import create_large_table, status, wait_until_young
from start_support import QUICK, START
from swap_support import STOCK, TUNED, indexes, load

from harness import wait_for

SEED = int(os.environ.get("CHAOS_SEED", "1"))
SECONDS = float(os.environ.get("CHAOS_SECONDS", "0"))
MOST_ATTEMPTS = 30
ROWS = 20_000
SETTINGS = {
    "autovacuum_naptime": "1s",
    # So that only the guard can freeze what nobody writes to.
    "autovacuum_freeze_max_age": 2_000_000_000,
    "senzing_tune.freeze_age": 20_000_000,
    "senzing_tune.small_relation_size": "1MB",
    "senzing_tune.rescue_age": 20_000_000,
    "senzing_tune.rescue_workers": 2,
    "senzing_tune.rescue_cost_delay": 2,
    "vacuum_cost_page_hit": 20,
}


def age_to_just_before_the_wrap(cluster):
    for _ in range(4):
        cluster.age(1_030_000_000)
        wait_until_young(cluster, timeout=60)
    cluster.sql("CHECKPOINT")


def create_mould(cluster):
    """A template whose rescue can be caught: no vacuum skips a page that was never used."""
    mould = cluster.create_database("mould")
    mould.sql("CREATE TABLE large ()")
    os.truncate(cluster.datadir / mould.value("SELECT pg_relation_filepath('large')"), 2**21)


def assert_both_lanes_resume(cluster):
    since = cluster.value("SELECT clock_timestamp()")
    lanes = """SELECT count(DISTINCT lane) FROM senzing_tune.guard_log
               WHERE outcome = 'frozen' AND logged_at > %s"""
    wait_for(lambda: cluster.value(lanes, [since]) == 2 and status(cluster).running, 60)


def assert_every_database_is_frozen_anew(cluster):
    mark = str(cluster.next_xid() % 2**32)
    behind = "SELECT datname FROM pg_database WHERE age(datfrozenxid) > age(%s::xid)"
    wait_for(
        lambda: not cluster.column(behind, [mark]), 60,
        show=lambda: cluster.sql("SELECT * FROM senzing_tune.guard_log WHERE detail <> ''")[-10:],
    )


def assert_nothing_is_lost(cluster, writes):
    ledger = set(cluster.column("SELECT entity FROM ledger"))
    assert writes.committed and writes.committed <= ledger
    assert not writes.rolled_back & ledger
    features = cluster.sql(
        "SELECT res_ent_id, count(*) FROM res_feat_ekey WHERE res_ent_id >= %s GROUP BY 1",
        [FIRST_ENTITY],
    )
    assert dict(features) == dict.fromkeys(ledger, 3)
    assert cluster.value("SELECT count(*) FROM res_feat_ekey") == ROWS + 3 * len(ledger)
    assert cluster.value("SELECT count(*) FROM large") == 256


def assert_amcheck_is_clean(cluster):
    found = indexes(cluster).values()
    assert len(found) == 2 and {index.columns for index in found} in (STOCK, TUNED)
    cluster.sql("ALTER DATABASE template0 ALLOW_CONNECTIONS true")
    cluster.client("pg_amcheck", "--all", "--install-missing", "--heapallindexed", "--parent-check")


@pytest.mark.timeout(300 + SECONDS)
@pytest.mark.parametrize("preload", [True, False], ids=["preloaded", "started"])
@pytest.mark.sampler
def test_the_guard_resumes_after_every_fault_and_nothing_is_damaged(make_cluster, preload):
    print(f"to repeat: CHAOS_SEED={SEED} CHAOS_SECONDS={SECONDS:g}")
    cluster = make_cluster({**SETTINGS, **QUICK}, preload)
    cluster.sql(START)
    age_to_just_before_the_wrap(cluster)
    load(cluster, rows=ROWS)
    cluster.sql("CREATE TABLE ledger (entity bigint PRIMARY KEY)")
    create_large_table(cluster, "large")
    create_mould(cluster)
    choose = random.Random(SEED)
    hits = 0
    first_xid, started = cluster.next_xid(), time.monotonic()

    with Load(cluster, SEED) as writes:
        faults = Faults(cluster, writes, random.Random(f"{SEED} variants")).by_name()
        while not hits or time.monotonic() - started < SECONDS:
            for name in choose.sample(sorted(faults), len(faults)):
                print(f"{time.monotonic() - started:6.1f} s: {name}")
                assert any(faults[name]() for _ in range(MOST_ATTEMPTS)), f"never hit: {name}"
                hits += 1
                assert_both_lanes_resume(cluster)
                cluster.check_no_crash()
                assert not writes.errors
            assert_every_database_is_frozen_anew(cluster)

    assert not writes.errors
    assert cluster.next_xid() > 2**32
    assert_nothing_is_lost(cluster, writes)
    assert_amcheck_is_clean(cluster)
    assert "unexpected exception" not in cluster.log()
    print(
        f"{hits} faults, {len(writes.committed):,} commits, "
        f"{cluster.next_xid() - first_xid:,} XIDs"
    )
