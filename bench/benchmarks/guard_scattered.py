"""A large, cold table whose unfrozen pages are scattered: what the helpers add to its freeze."""

from functools import partial
from typing import Iterator

from harness import Cluster

from .guard_freeze import FIGURES, fill, freeze
from .model import Bench, Comparison
from .servers import most_io_workers, seed

ONE_PAGE_IN = 50


def scatter(megabytes: int, cluster: Cluster) -> None:
    fill(megabytes, False, cluster)
    cluster.sql("VACUUM (FREEZE) large")
    cluster.sql(
        f"""DELETE FROM large WHERE ctid = ANY (ARRAY(
                SELECT format('(%s,1)', page)::tid FROM generate_series(0, {megabytes * 128}) page
                WHERE hashint4(page) % {ONE_PAGE_IN} = 0))"""
    )


def comparisons(bench: Bench) -> Iterator[Comparison]:
    megabytes = bench.pick(8, 3000, 10_000)
    deep_queue = {"maintenance_io_concurrency": 256}
    deep_queue |= most_io_workers(bench.installation)
    with seed(bench.installation, partial(scatter, megabytes)) as source:
        for latency in (0, 1):
            arm = partial(freeze, bench, source, latency=latency)
            arms = {
                "VACUUM (FREEZE)": partial(arm, {}, "FREEZE"),
                "the same with the most reads at once": partial(arm, deep_queue, "FREEZE"),
                "the guard without helpers": partial(arm, {"senzing_tune.extra_workers": 0}, None),
                "the guard": partial(arm, {}, None),
            }
            yield Comparison(
                f"freeze-scattered-{latency}",
                f"A freeze of a cold table of {megabytes:,} MB whose unfrozen pages are scattered"
                + (f", with reads of {latency} ms" if latency else ""),
                f"The table was frozen, and then one page in {ONE_PAGE_IN}, chosen by a hash, lost "
                "a row. The vacuum's own time, with `fsync` on, `full_page_writes` off and 1 GB of "
                "`shared_buffers`.",
                FIGURES,
                dict(arms),
                rounds=bench.pick(1, 3, 5),
            )
