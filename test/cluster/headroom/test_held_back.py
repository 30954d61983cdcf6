"""Whatever holds our work back is named wherever a DBA looks, and only for as long as it does."""

from functools import partial

import pytest
from client_support import OWNER, tune
from diagnose_support import found, named
from guard_support import log_rows, status
from headroom_actors import Command
from headroom_support import make_scene_fixture  # noqa: F401
from headroom_work import Rescue

from harness import wait_for
from harness.hazards import SLOT, STANDBY, Archiver, FullVolume, IdleSlot, Replica

CAUSES = {
    "the free space of pg_wal": partial(FullVolume, "pg_wal", free_megabytes=12),
    "the archiver": partial(Archiver, None, free_megabytes=64),
    f'replication slot "{SLOT}"': partial(IdleSlot, slot_megabytes=64),
    f'synchronous standby "{STANDBY}"': partial(Replica, 1, is_synchronous=True),
}
EACH_CAUSE = pytest.mark.parametrize("cause", CAUSES, ids=["disk", "archiver", "slot", "standby"])


def as_logged(cause):
    """The log has its own words for a full volume."""
    return cause.replace("the free space of", "too little room on the volume of")


def commands_status(cluster):
    return tune(cluster.database(user=OWNER), "status", "--sample=1", exits=None).stdout


def metric(cluster):
    return cluster.value("SELECT held_back FROM senzing_tune.metrics")


@EACH_CAUSE
def test_the_extension_names_it_everywhere(make_scene, cause):
    scene = make_scene(Rescue(), CAUSES[cause]())
    cluster = scene.cluster
    assert status(cluster).held_back_by is None and not metric(cluster)

    scene.start()

    wait_for(lambda: cause in (status(cluster).held_back_by or ""), show=lambda: status(cluster))
    held_back = partial(log_rows, cluster, outcome="held_back")
    wait_for(lambda: any(as_logged(cause) in row.detail for row in held_back()), show=held_back)
    finding = named(cluster, "held_back", user=OWNER)
    assert cause in finding.finding and finding.action
    wait_for(lambda: metric(cluster) == 1)
    wait_for(lambda: cause in commands_status(cluster), show=lambda: commands_status(cluster))

    scene.lift_and_finish()

    wait_for(lambda: status(cluster).held_back_by is None and metric(cluster) == 0)
    assert not found(cluster, "held_back", user=OWNER) and cause not in commands_status(cluster)


@EACH_CAUSE
def test_status_names_what_holds_the_commands_guard_back(make_scene, cause):
    scene = make_scene(Rescue(), CAUSES[cause](), Command)
    cluster = scene.cluster

    scene.start()

    wait_for(lambda: cause in commands_status(cluster), show=lambda: commands_status(cluster))
    scene.lift_and_finish()
    wait_for(lambda: cause not in commands_status(cluster))
