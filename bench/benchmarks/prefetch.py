"""Prefetching on a disk with latency, and what it costs where it cannot help."""

import itertools
import os
import threading
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Iterator, NamedTuple

from harness import Cluster
from harness.slow_disk import SlowDisk, slow_disk

from . import pgbench, senzing_load, servers
from .model import Bench, Comparison, Measurement
from .senzing_load import Load, Size

ARMS: dict[str, dict[str, str]] = {
    "stock": {"senzing_tune.prefetch": "off"},
    "stock with bitmap scans": {
        "senzing_tune.prefetch": "off", "enable_indexscan": "off", "effective_io_concurrency": "256"
    },
    "prefetching": {},
}
FIGURES = ("records a second", "pages from the disk a record", "cache misses a record")
MOST_PAGES_CACHED = 8_000
# From Senzing's guide, of 190 misses a record.
PUBLISHED_MISSES = {"lib_feat": 95, "res_feat_stat": 45, "res_feat_ekey": 23, "the others": 27}


class Case(NamedTuple):
    clients: int
    latency_ms: float
    pause_ms: int = 0


CASES = [
    Case(1, 1), Case(4, 1), Case(32, 1), Case(8, 1, 180), Case(1, 0.25), Case(4, 0.25),
    Case(32, 0.25),
]


@contextmanager
def kept_cold(disk: SlowDisk) -> Iterator[None]:
    """It goes by the pages read. A fixed time would leave a faster arm a warmer cache."""
    stop = threading.Event()

    def evict() -> None:
        emptied_at = disk.pages_read()
        while not stop.wait(0.02):
            if disk.pages_read() - emptied_at >= MOST_PAGES_CACHED:
                emptied_at = disk.pages_read()
                disk.empty_page_cache()

    os.sync()
    disk.empty_page_cache()
    thread = threading.Thread(target=evict)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


class Runs:
    """The arms take turns on one server, since a copy of it would take longer than a run."""

    def __init__(self, bench: Bench, cluster: Cluster, size: Size) -> None:
        self.cluster, self.size = cluster, size
        self.seconds = bench.pick(1, 4, 60)
        self.seeds = itertools.count(1)
        self.stock_loads: list[Load] = []

    def choose(self, arm: str) -> None:
        self.cluster.sql("ALTER DATABASE postgres RESET ALL")
        for name, value in ARMS[arm].items():
            self.cluster.sql(f"ALTER DATABASE postgres SET {name} = {value}")

    def load(self, arm: str, case: Case) -> Load:
        self.choose(arm)
        size = replace(self.size, clients=case.clients)
        return senzing_load.run(self.cluster, size, self.seconds, case.pause_ms, next(self.seeds))

    def cold(self, disk: SlowDisk, case: Case, arm: str) -> Measurement:
        with kept_cold(disk):
            before = disk.pages_read()
            load = self.load(arm, case)
            pages = (disk.pages_read() - before) / load.summary.transactions
        if arm == "stock":
            self.stock_loads.append(load)
        figures = (load.summary.per_second, pages, load.a_record("misses"))
        return Measurement(dict(zip(FIGURES, figures)))

    def cached(self, arm: str) -> Measurement:
        return Measurement({FIGURES[0]: self.load(arm, Case(1, 0)).summary.per_second})

    def other_tables(self, arm: str) -> Measurement:
        self.choose(arm)
        summary = pgbench.run(self.cluster, "-S", "-Mprepared", f"-T{self.seconds}")
        return Measurement({"transactions a second": summary.per_second})


def misses_by_table(loads: list[Load]) -> Comparison:
    def share(table: str) -> Measurement:
        own = [table] if table in senzing_load.PUBLISHED else [
            each for each in senzing_load.PUBLISHED if each not in PUBLISHED_MISSES
        ]
        misses = sum(load.total("misses", each) for load in loads for each in own)
        return Measurement({
            "% of the misses": 100 * misses / sum(load.total("misses") for load in loads),
            "% in the guide": 100 * PUBLISHED_MISSES[table] / sum(PUBLISHED_MISSES.values()),
        })

    return Comparison(
        "prefetch-misses", "The synthetic load's misses beside the published ones",
        "Over all the stock runs on the slow disk.", ["% of the misses", "% in the guide"],
        {table: partial(share, table) for table in PUBLISHED_MISSES}, rounds=1, ratios=False,
    )


def on_slow_disk(bench: Bench, runs: Runs, disk: SlowDisk) -> Iterator[Comparison]:
    for case in CASES[:1] if bench.scale == "smoke" else CASES:
        disk.set_latency(case.latency_ms)
        pause = f" that pause {case.pause_ms} ms a record" if case.pause_ms else ""
        yield Comparison(
            f"prefetch-{case.clients}-{case.latency_ms}",
            f"Prefetching: clients: {case.clients}{pause}, with reads of {case.latency_ms} ms",
            f"Runs of {runs.seconds} s of the synthetic load on {runs.size.seed_records:,} records "
            f"in tuned tables, with {runs.size.shared_buffers_mb} MB of `shared_buffers`. The "
            f"kernel's cache is emptied after every {MOST_PAGES_CACHED:,} pages. `fsync` is off.",
            FIGURES,
            {arm: partial(runs.cold, disk, case, arm) for arm in ARMS},
            rounds=bench.pick(1, 3, 5),
        )
    yield misses_by_table(runs.stock_loads)


def where_it_cannot_help(bench: Bench, runs: Runs, what: str, title: str) -> Comparison:
    run = runs.other_tables if what == "others" else runs.cached
    run("stock")
    return Comparison(
        f"prefetch-{what}", f"Prefetching: {title}", f"One client, in runs of {runs.seconds} s.",
        ["transactions a second"] if what == "others" else FIGURES[:1],
        {arm: partial(run, arm) for arm in ("stock", "prefetching")}, rounds=bench.pick(1, 15, 9),
    )


def comparisons(bench: Bench) -> Iterator[Comparison]:
    size = bench.pick(
        Size(seed_records=1_200, records=0, clients=1, shared_buffers_mb=8, checkpoints=False),
        Size(seed_records=60_000, records=0, clients=1, shared_buffers_mb=32, checkpoints=False),
        Size(seed_records=900_000, records=0, clients=1, shared_buffers_mb=256, checkpoints=False),
    )
    settings: dict[str, object] = {
        "shared_buffers": f"{size.shared_buffers_mb}MB", "autovacuum": False, "fsync": False,
        "full_page_writes": False, "max_wal_size": "8GB",
    }
    settings |= servers.most_io_workers(bench.installation)
    with servers.seed(bench.installation, partial(senzing_load.fill, size, "")) as source:
        with servers.server(bench.installation, source, settings) as cluster:
            runs = Runs(bench, cluster, size)
            runs.seconds = bench.pick(1, 1, 30)
            yield where_it_cannot_help(bench, runs, "kernel", "all in the kernel's cache")
            cluster.restart({"shared_buffers": f"{servers.data_bytes(cluster) >> 9}kB"})
            servers.prewarm(cluster)
            yield where_it_cannot_help(bench, runs, "cached", "all in shared buffers")
            pgbench.initialize(cluster, 1)
            yield where_it_cannot_help(bench, runs, "others", "pgbench's lookups on other tables")
        with (
            slow_disk(bench.installation, 64_000) as disk,
            servers.server(bench.installation, source, settings) as cluster,
        ):
            disk.take_over(cluster, "base")
            yield from on_slow_disk(bench, Runs(bench, cluster, size), disk)
