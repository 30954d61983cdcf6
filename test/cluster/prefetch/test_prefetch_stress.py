"""Lookups stay right beside splits, page deletion, rebuilds, swaps and cancels."""

import random
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from prefetch_support import SETTINGS, watched
from psycopg import errors

from harness import wait_for

INSERT = """INSERT INTO res_feat_ekey (lib_feat_id, res_ent_id, ftype_id, utype_code)
            SELECT {}, i, 1, repeat('u', 200) FROM generate_series({}) i"""
LOOKUP = "SELECT count(*), max(ftype_id) FROM res_feat_ekey WHERE lib_feat_id = ANY ('{%s}')"
STABLE = range(0, 20_000, 10)


def test_lookups_beside_all_that_changes_an_index(make_cluster):
    cluster = make_cluster({**SETTINGS, "shared_buffers": "2MB", "hot_standby_feedback": True})
    cluster.load_v4_schema()
    cluster.sql(INSERT.format("i", "0, 19999, 10"))
    standby = cluster.standby({**SETTINGS, "shared_buffers": "2MB"})
    cluster.wait_for_replay(standby)
    done, stop = Counter(), threading.Event()

    def look_up(server, name):
        with watched(server) as backend:
            backend.session.execute(f"SET application_name = {name}")
            while not stop.is_set():
                lookup = LOOKUP % ",".join(map(str, random.sample(STABLE, 64)))
                try:
                    done[name] += backend.keys(lookup) == 64
                    assert backend.session.execute(lookup).fetchone()[0] == 64
                except errors.QueryCanceled:
                    done["cancels"] += 1
                except (errors.SerializationFailure, errors.DeadlockDetected):
                    assert server is standby

    def churn():
        while not stop.is_set():
            cluster.sql(INSERT.format(f"{random.choice(STABLE)} + 1 + i % 9", "1, 1500"))
            cluster.sql("DELETE FROM res_feat_ekey WHERE lib_feat_id % 10 > 0")
            cluster.sql("VACUUM (SKIP_LOCKED, INDEX_CLEANUP on) res_feat_ekey")
            cluster.sql(
                "SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE application_name = 'one'"
            )
            done["vacuums"] += 1

    def rebuild():
        while not stop.is_set():
            with suppress(errors.DeadlockDetected):
                cluster.sql("REINDEX TABLE CONCURRENTLY res_feat_ekey")
            cluster.sql(f"CALL senzing_tune.swap_covering_index(revert => {done['swaps'] % 2 > 0})")
            done["swaps"] += 1

    enough = {"one": 200, "other": 200, "replica": 50, "cancels": 3, "vacuums": 20, "swaps": 3}
    with ThreadPoolExecutor(5) as pool:
        readers = [(cluster, "one"), (cluster, "other"), (standby, "replica")]
        actors = [pool.submit(look_up, *each) for each in readers]
        actors += [pool.submit(churn), pool.submit(rebuild)]
        try:
            wait_for(
                lambda: Counter(enough) <= done or any(actor.done() for actor in actors),
                180, show=done.copy,
            )
        finally:
            stop.set()
    for actor in actors:
        actor.result()
    cluster.sql("CREATE EXTENSION amcheck")
    cluster.sql(
        """SELECT bt_index_check(indexrelid, true) FROM pg_index
           WHERE indrelid = 'res_feat_ekey'::regclass AND indisvalid"""
    )
