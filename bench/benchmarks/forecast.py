"""forecast() at a fifth of a real, scaled-down load, against what then happened."""

import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from typing import Iterator

from harness import Cluster
from harness.server import Settings

from . import senzing_load, servers
from .model import Bench, Comparison, Measurement
from .senzing_load import Size

FIGURES = ["seconds left", "final MB", "peak age, millions"]
SETTINGS: Settings = {"senzing_tune.small_relation_size": "1MB", "autovacuum_naptime": "1s"}
# So that the load lasts for many naptimes, and leaves the vacuums a CPU.
PAUSE_MS = 40
RECORDS = "SELECT count(*) FROM obs_ent WHERE obs_ent_id >= %s"


@dataclass(frozen=True)
class Shape:
    title: str
    xids: int
    tuning: str | None
    settings: Settings


SHAPES = {
    "tuned": Shape("tuned tables and the guard", 2_000_000_000, "", {"senzing_tune.naptime": "2s"}),
    "throttled": Shape(
        "stock tables, a slow autovacuum, and the guard", 1_500_000_000, None,
        {"senzing_tune.naptime": "1s", "autovacuum_vacuum_cost_delay": 50},
    ),
    "unguarded": Shape(
        "tuned tables and autovacuum alone", 1_000_000_000, "",
        {"senzing_tune.naptime": "1s", "senzing_tune.guard": "off", "autovacuum_naptime": "2s",
         "autovacuum_freeze_max_age": 400_000_000},
    ),
}


def load(bench: Bench, size: Size, shape: Shape, forecasts: list[Measurement]) -> Measurement:
    target = size.seed_records + size.records
    settings = {**SETTINGS, **shape.settings}
    with Cluster(bench.installation, settings) as cluster, ThreadPoolExecutor() as pool:
        cluster.create_extension()
        senzing_load.fill(size, shape.tuning, cluster)
        cluster.restart()  # so that the guard does not take the seeding for the load
        running = pool.submit(
            senzing_load.run, cluster, replace(size, checkpoints=False), pause_ms=PAUSE_MS
        )
        done, peak, asked_at = 0, 0, None
        while not running.done():
            time.sleep(0.1)
            added = cluster.value(RECORDS, [size.seed_records]) - done
            if added > 0:
                cluster.age(added * shape.xids // size.records)
                done += added
            if asked_at:
                peak = max(peak, cluster.xid_age())
            elif done >= size.records // 5 and (answer := forecast(cluster, target)).figures:
                asked_at = time.monotonic()
                forecasts.append(answer)
        running.result()
        left = time.monotonic() - (asked_at or 0)
        figures = [left, servers.data_bytes(cluster) / 2**20, peak / 1e6]
    return Measurement(dict(zip(FIGURES, figures)))


def forecast(cluster: Cluster, target: int) -> Measurement:
    started = time.monotonic()
    *figures, verdict = cluster.row(
        """SELECT extract(epoch FROM finish_at - now()), bytes_at_finish / 2^20, peak_xid_age / 1e6,
                  verdict FROM senzing_tune.forecast(%s)""",
        [target],
    )
    known = {name: float(value) for name, value in zip(FIGURES, figures) if value is not None}
    return Measurement(known, note=f"{verdict}, in {time.monotonic() - started:.2f} s")


def comparisons(bench: Bench) -> Iterator[Comparison]:
    size = bench.pick(
        Size(seed_records=600, records=100, clients=2, shared_buffers_mb=32),
        Size(seed_records=15_000, records=5_000, clients=2, shared_buffers_mb=32),
        Size(seed_records=1_200_000, records=400_000, clients=8, shared_buffers_mb=32),
    )
    for name, shape in bench.pick(dict([*SHAPES.items()][:1]), SHAPES, SHAPES).items():
        yield comparison(bench, size, name, shape)


def comparison(bench: Bench, size: Size, name: str, shape: Shape) -> Comparison:
    forecasts: list[Measurement] = []
    return Comparison(
        f"forecast-{name}",
        f"The forecast at a fifth of the way, with {shape.title}",
        f"The synthetic load adds {size.records:,} records to {size.seed_records:,}, and "
        f"{shape.xids / 1e9:g} billion XIDs are used up in step with it. Tables above 1 MB count "
        "as large.",
        FIGURES,
        {
            "what happened": partial(load, bench, size, shape, forecasts),
            "the forecast": lambda: forecasts[-1] if forecasts else Measurement({}),
        },
        rounds=1,
    )
