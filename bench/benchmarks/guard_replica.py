"""A freeze behind a slow replica: how much of the link it uses, and what it costs others."""

import time
from functools import partial
from pathlib import Path
from typing import Iterator

from harness import HarnessError
from harness.harm import LOST_SLOT, Watch
from harness.hazards import Replica
from harness.server import Settings
from harness.volume import MB
from harness.writer import create_writers_table

from .guard_freeze import AGE, aged, fill
from .model import Bench, Comparison, Measurement
from .servers import seed, wal_position

LINK_MEGABYTES_A_SECOND = 16
SLOT_MEGABYTES = 256
KINDS = ("asynchronous", "synchronous")
FIGURES = ["slots lost", "share of the link", "longest commit, s", "largest backlog, MB", "seconds"]
SETTINGS: Settings = {"full_page_writes": True, "shared_buffers": "128MB"}
IS_FROZEN = f"SELECT age(relfrozenxid) < {AGE} FROM pg_class WHERE relname = 'large'"
# The settings that an arm's server starts with, and those that set its freeze off.
ARMS: dict[str, tuple[Settings, Settings]] = {
    "an unthrottled autovacuum": ({"autovacuum_vacuum_cost_delay": 0}, {"autovacuum": True}),
    "a rescue": ({}, {"senzing_tune.guard": "on"}),
    "an assisted autovacuum": (
        {"autovacuum_vacuum_cost_delay": 100, "senzing_tune.rescue_workers": 0},
        {"autovacuum": True, "senzing_tune.guard": "on"},
    ),
}


def freeze(bench: Bench, source: Path, is_synchronous: bool, arm: str) -> Measurement:
    settings, trigger = ARMS[arm]
    replica = Replica(LINK_MEGABYTES_A_SECOND, SLOT_MEGABYTES, is_synchronous)
    naptime = {"senzing_tune.naptime": bench.pick("100ms", "10s", "10s")}
    with replica, aged(bench, source, {**SETTINGS, **naptime, **settings}) as cluster:
        create_writers_table(cluster)
        replica.place(cluster)
        cluster.configure({"max_wal_size": "1GB"})
        replica.install()
        replica.begin()
        cluster.sql("CHECKPOINT")
        with Watch(replica) as watch:
            before = wal_position(cluster)
            cluster.set(trigger)
            # An assist starts a naptime or two after its autovacuum, which crawls until then.
            watch.run(60, until=lambda: wal_position(cluster) - before > bench.pick(1, 32, 32) * MB)
            started, sent = time.monotonic(), replica.link.bytes_sent
            watch.run(7200, until=lambda: cluster.value(IS_FROZEN))
            if not cluster.value(IS_FROZEN):
                raise HarnessError(f"the freeze did not end:\n{cluster.log_tail()}")
            # The last commit may still be waiting behind the backlog.
            commits = watch.writer.commits
            watch.run(600, until=lambda: watch.writer.commits > commits + 1)
            seconds = time.monotonic() - started
            share = (replica.link.bytes_sent - sent) / (LINK_MEGABYTES_A_SECOND * MB * seconds)
            figures = [
                float(LOST_SLOT in watch.harms), share, watch.writer.longest_commit,
                watch.most_backlog_megabytes, seconds,
            ]
    return Measurement(dict(zip(FIGURES, figures)))


def comparisons(bench: Bench) -> Iterator[Comparison]:
    megabytes = bench.pick(8, 550, 5000)
    with seed(bench.installation, partial(fill, megabytes, False)) as source:
        for kind in KINDS[bench.pick(1, 0, 0):]:
            yield Comparison(
                f"replica-{kind}",
                f"A freeze of {megabytes:,} MB behind a slow, {kind} replica",
                f"The link carries {LINK_MEGABYTES_A_SECOND} MB a second, and the slot may keep "
                f"{SLOT_MEGABYTES} MB. One client commits a row every 50 ms. A slot that goes "
                "past its limit counts as lost.",
                FIGURES,
                {arm: partial(freeze, bench, source, kind == "synchronous", arm) for arm in ARMS},
                rounds=bench.pick(1, 1, 3),
                ratios=False,
            )
