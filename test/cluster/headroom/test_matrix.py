"""Each kind of work against each hazard, under one rule.

Over a run of fixed length we do no harm that stock PostgreSQL does not suffer too, and the work
ends once the hazard is lifted. `make test` runs a covering subset, and `make test-hazards` all.
"""

import itertools
import os
import re
from functools import partial
from typing import NamedTuple

import pytest
from headroom_actors import Command, Extension, Stock
from headroom_support import RUN_SECONDS, make_scene_fixture  # noqa: F401
from headroom_work import WORKS

from harness import CHECKOUT
from harness.harm import SLOW_COMMIT
from harness.hazards import (
    Archiver,
    BaseBackup,
    FullVolume,
    IdleSlot,
    LogicalSlot,
    Replica,
    WalKeepSize,
)

# Each leaves room for about half of a work's WAL.
HAZARDS = {
    "full_wal_volume": partial(FullVolume, "pg_wal", free_megabytes=64),
    "full_data_volume": partial(FullVolume, "base", free_megabytes=32),
    "slow_archiver": partial(Archiver, seconds_per_segment=2, free_megabytes=64),
    "failing_archiver": partial(Archiver, seconds_per_segment=None, free_megabytes=64),
    "slow_replica": partial(Replica, 4, slot_megabytes=64),
    "idle_slot": partial(IdleSlot, free_megabytes=64),
    "logical_slot": partial(LogicalSlot, slot_megabytes=64),
    "slow_sync_standby": partial(Replica, 4, is_synchronous=True),
    "gone_sync_standby": partial(Replica, 0, slot_megabytes=64, is_synchronous=True),
    "wal_keep_size": partial(WalKeepSize, free_megabytes=64),
    "base_backup": partial(BaseBackup, 2, slot_megabytes=64),
}
# The stock cells check this, so the others can rely on it without running stock again.
STOCK_SUFFERS = {"gone_sync_standby": {SLOW_COMMIT}}
ACTORS = {"stock": Stock, "extension": Extension, "command": Command}
QUICK, DEFAULT = "100ms", "10s"
SECONDS = {QUICK: RUN_SECONDS, DEFAULT: 35}


class Cell(NamedTuple):
    work: str
    hazard: str
    actor: str
    has_profile: bool = False
    naptime: str = QUICK

    def __str__(self):
        profile = "profile" if self.has_profile else "untuned"
        return "-".join([self.work, self.hazard, self.actor, profile, self.naptime])

    def exists(self):
        if self.actor == "stock":
            return not self.has_profile
        return self.actor == "extension" or WORKS[self.work].subcommand is not None

    def on_stock(self):
        return self._replace(actor="stock", has_profile=False)


def every_cell():
    quick = itertools.product(WORKS, HAZARDS, ACTORS, [False, True], [QUICK])
    # A long naptime matters where the launcher steers a vacuum that would be over by then.
    slow = itertools.product(
        ["rescue", "assist"], ["slow_archiver", "slow_replica", "slow_sync_standby"], ACTORS,
        [False, True], [DEFAULT],
    )
    return [cell for cell in itertools.starmap(Cell, [*quick, *slow]) if cell.exists()]


def covering_cells():
    """Each actor does each of its works once, while the hazards and the profile take turns."""
    rows = [Cell(work, "", actor) for actor in ("extension", "command") for work in WORKS]
    turns = zip(filter(Cell.exists, rows), itertools.cycle(HAZARDS), itertools.cycle([False, True]))
    cells = [row._replace(hazard=hazard, has_profile=profile) for row, hazard, profile in turns]
    # The stock arm has the one work that stock does by itself.
    stock = [Cell("assist", hazard, "stock") for hazard in HAZARDS]
    slow_launcher = Cell("assist", "slow_replica", "extension", naptime=DEFAULT)
    # Each change of the command's pace starts a cleanup again, with a scan that writes no WAL.
    restarted_cleanup = Cell("finish_load", "slow_sync_standby", "command")
    return list(dict.fromkeys([slow_launcher, restarted_cleanup, *cells, *stock]))


@pytest.mark.sampler  # It finds the Senzing tables for the cleanup.
@pytest.mark.timeout(300)
@pytest.mark.parametrize(
    "cell", every_cell() if os.environ.get("ALL_HAZARDS") else covering_cells(), ids=str
)
def test_no_worse_than_stock(make_scene, cell):
    work, hazard, actor = WORKS[cell.work](), HAZARDS[cell.hazard](), ACTORS[cell.actor]
    scene = make_scene(work, hazard, actor, cell.has_profile, cell.naptime)
    assert not work.is_done(scene.cluster)

    harms = scene.run(SECONDS[cell.naptime])

    stock_suffers = STOCK_SUFFERS.get(cell.hazard, set())
    if actor is Stock:
        assert set(harms) == stock_suffers, harms
    else:
        assert set(harms) <= stock_suffers, harms
        scene.lift_and_finish(timeout=90 if cell.naptime == QUICK else 180)


def test_every_kind_of_work_has_a_row():
    header = re.sub(r"//.*", "", (CHECKOUT / "src/core/headroom/work.h").read_text())
    kinds = re.findall(r"\bk(\w+)", re.search(r"enum class Work\b[^{]*\{(.*?)\}", header, re.S)[1])

    assert {re.sub(r"\B([A-Z])", r"_\1", kind).lower() for kind in kinds} == set(WORKS)


def test_the_subset_covers_every_work_and_hazard_and_each_cell_has_a_stock_arm():
    ours = [cell for cell in covering_cells() if cell.actor != "stock"]

    assert {cell.work for cell in ours} == set(WORKS)
    assert {cell.hazard for cell in ours} == set(HAZARDS)
    assert {*covering_cells(), *map(Cell.on_stock, every_cell())} <= set(every_cell())
