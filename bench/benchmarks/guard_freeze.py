"""One large, cold table: how fast an assisted vacuum freezes it, and what that costs others."""

import os
import re
import time
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Iterator

from harness import Cluster, wait_for
from harness.server import Settings
from harness.slow_disk import slow_disk

from . import pgbench
from .model import Bench, Comparison, Measurement
from .servers import seed, server

ROWS_A_MEGABYTE = 7_424
AGE = 600_000_000
FIGURES = ["MB read", "MB of table a second"]
SETTINGS: Settings = {
    "shared_buffers": "1GB",
    "full_page_writes": False,
    "max_wal_size": "8GB",
    "autovacuum": False,
    "autovacuum_naptime": "1s",
    "autovacuum_freeze_max_age": 2_000_000_000,
    "log_autovacuum_min_duration": 0,
    "senzing_tune.guard": "off",
    "senzing_tune.naptime": "10s",
    "senzing_tune.small_relation_size": "1MB",
    "senzing_tune.target_age": 550_000_000,
}
PAGES_READ = "SELECT heap_blks_read FROM pg_statio_user_tables WHERE relname = 'large'"
AT_WORK = "SELECT count(*) FROM pg_stat_activity WHERE backend_type ~ 'helper|rescue'"
RESCUE = """SELECT extract(epoch FROM duration) FROM senzing_tune.guard_log
            WHERE relation = 'public.large' AND outcome = 'frozen'"""
AUTOVACUUM = re.compile(r'table "postgres.public.large".*?elapsed: ([\d.]+) s', re.DOTALL)


def fill(megabytes: int, is_mostly_frozen: bool, cluster: Cluster) -> None:
    rows = megabytes * ROWS_A_MEGABYTE
    cluster.sql(
        f"""CREATE TABLE large WITH (autovacuum_freeze_max_age = 100000000,
                autovacuum_freeze_min_age = 0, autovacuum_enabled = off)
            AS SELECT id::bigint, repeat('x', 100) FROM generate_series(1, {rows}) id"""
    )
    pgbench.initialize(cluster, scale=1)
    if is_mostly_frozen:
        cluster.sql("VACUUM (FREEZE) large")
        cluster.sql(f"DELETE FROM large WHERE id % 50 = 0 AND id / {rows // 100} % 10 = 0")


@contextmanager
def aged(bench: Bench, source: Path, settings: Settings, latency: float = 0) -> Iterator[Cluster]:
    """Only the table `large` is old, and none of it is in any cache. `latency` is in ms."""
    with ExitStack() as stack:
        disk = stack.enter_context(slow_disk(bench.installation, 64_000)) if latency else None
        cluster = stack.enter_context(server(bench.installation, source, {**SETTINGS, **settings}))
        if disk:
            disk.take_over(cluster, "base")
            os.sync()
        cluster.age(AGE)
        others = """SELECT oid::regclass::text FROM pg_class
                    WHERE relkind = 'r' AND relname <> 'large'"""
        cluster.sql("VACUUM (FREEZE) " + ", ".join(cluster.column(others)))
        cluster.sql("SELECT pg_stat_reset()")
        cluster.restart()
        first = cluster.datadir / cluster.value("SELECT pg_relation_filepath('large')")
        for path in [first, *first.parent.glob(f"{first.name}.*")]:
            with open(path, "rb") as file:
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        if disk:
            disk.set_latency(latency)
        yield cluster


def freeze(
    bench: Bench, source: Path, settings: Settings, options: str | None, latency: float = 0
) -> Measurement:
    """By a VACUUM with those options, or else by the guard."""
    with aged(bench, source, settings, latency) as cluster:
        megabytes = cluster.value("SELECT pg_relation_size('large')") / 2**20
        if options:
            with cluster.connect() as session:
                started = time.monotonic()
                session.execute(f"VACUUM ({options}) large")
                seconds = time.monotonic() - started
                session.execute("SELECT pg_stat_force_next_flush()")
        else:
            cluster.set(guard="on")
            seconds = float(wait_for(lambda: cluster.value(RESCUE), 3600, interval=0.5))
            wait_for(lambda: not cluster.value(AT_WORK))
        return Measurement(
            dict(zip(FIGURES, [cluster.value(PAGES_READ) / 128, megabytes / seconds]))
        )


def autovacuum_seconds(cluster: Cluster) -> float:
    return float(wait_for(lambda: AUTOVACUUM.search(cluster.log()), 3600, interval=0.5)[1])


def unassisted(bench: Bench, source: Path, settings: Settings) -> Measurement:
    with aged(bench, source, {"autovacuum_vacuum_cost_delay": 0, **settings}) as cluster:
        cluster.set(autovacuum=True)
        return Measurement({"seconds": autovacuum_seconds(cluster)})


def beside_pgbench(bench: Bench, source: Path, seconds: int, changes: Settings) -> Measurement:
    settings = {"synchronous_commit": False, "senzing_tune.rescue_workers": 0}
    with aged(bench, source, {**settings, "senzing_tune.naptime": "100ms"}) as cluster:
        cluster.set(changes)
        done = pgbench.run(cluster, "--client=2", "--builtin=simple-update", f"--time={seconds}")
        figures = {"transactions": float(done.transactions)}
        if changes:
            figures["seconds to freeze"] = autovacuum_seconds(cluster)
        return Measurement(figures)


def against_plain(bench: Bench, source: Path, name: str, title: str, extra: Settings) -> Comparison:
    arms = {"VACUUM (FREEZE)": "FREEZE", "the guard": None}
    if bench.installation.major >= 16:
        arms["VACUUM with a ring of 128 MB"] = "FREEZE, BUFFER_USAGE_LIMIT '128MB'"
    return Comparison(
        name,
        title,
        "The vacuum's own time, with `fsync` on, `full_page_writes` off and 1 GB of "
        "`shared_buffers`. The table is past the guard's `target_age`.",
        FIGURES,
        {arm: partial(freeze, bench, source, extra, options) for arm, options in arms.items()},
        rounds=bench.pick(1, 3, 5),
    )


def comparisons(bench: Bench) -> Iterator[Comparison]:
    megabytes, seconds = bench.pick((8, 1), (1050, 10), (20_000, 240))
    table = f"a cold table of {megabytes:,} MB"
    with seed(bench.installation, partial(fill, megabytes, False)) as source:
        yield against_plain(bench, source, "freeze", f"A first freeze of {table}", {})
        if bench.installation.major >= 16:
            direct = {"debug_io_direct": "data"}
            yield against_plain(bench, source, "freeze-direct", "The same with direct I/O", direct)
        beside = partial(beside_pgbench, bench, source, seconds)
        yield Comparison(
            "freeze-beside",
            f"pgbench beside a freeze of {table}",
            f"Two clients run `simple-update` for {seconds} s, with `synchronous_commit` off.",
            ["transactions", "seconds to freeze"],
            {
                "no vacuum": partial(beside, {}),
                "an unthrottled autovacuum": partial(
                    beside, {"autovacuum": True, "autovacuum_vacuum_cost_delay": 0}
                ),
                "an assisted autovacuum": partial(
                    beside, {"autovacuum": True, "senzing_tune.guard": "on"}
                ),
            },
            rounds=bench.pick(1, 2, 5),
        )
        in_time = {
            "senzing_tune.guard": "on",
            "senzing_tune.target_age": 1_000_000_000,
            "senzing_tune.rescue_workers": 0,
        }
        yield Comparison(
            "freeze-unassisted",
            "An autovacuum that needs no assist",
            f"An unthrottled autovacuum of {table}, by its own log entry.",
            ["seconds"],
            {
                "library not loaded": partial(
                    unassisted, bench, source, {"shared_preload_libraries": ""}
                ),
                "guard on": partial(unassisted, bench, source, in_time),
            },
            rounds=bench.pick(1, 3, 10),
        )
    with seed(bench.installation, partial(fill, megabytes, True)) as source:
        title = f"A freeze of {table} that is 90% frozen, in ten runs"
        yield against_plain(bench, source, "freeze-again", title, {})
