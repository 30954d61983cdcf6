"""Whatever holds our work back is named wherever a DBA looks, and only for as long as it does."""

from functools import partial

import pytest
from client_support import OWNER, tune
from diagnose_support import found_or_effect
from guard_support import log_rows, status
from headroom_actors import Command, Extension
from headroom_support import make_scene_fixture  # noqa: F401
from headroom_work import Rescue, Swap

from harness import wait_for
from harness.hazards import SLOT, STANDBY, Archiver, FullVolume, IdleSlot, Replica
from harness.writer import LightWriter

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
    [finding] = wait_for(lambda: found_or_effect(cluster, "held_back", user=OWNER))
    assert cause in finding.finding and finding.action
    wait_for(lambda: metric(cluster) == 1)
    wait_for(lambda: cause in commands_status(cluster), show=lambda: commands_status(cluster))

    scene.lift_and_finish()

    wait_for(lambda: status(cluster).held_back_by is None and metric(cluster) == 0)
    assert not found_or_effect(cluster, "held_back", user=OWNER)
    assert cause not in commands_status(cluster)


@EACH_CAUSE
def test_status_names_what_holds_the_commands_guard_back(make_scene, cause):
    scene = make_scene(Rescue(), CAUSES[cause](), Command)
    cluster = scene.cluster

    scene.start()

    wait_for(lambda: cause in commands_status(cluster), show=lambda: commands_status(cluster))
    scene.lift_and_finish()
    wait_for(lambda: cause not in commands_status(cluster))


@pytest.mark.parametrize("actor", [Extension, Command])
@pytest.mark.parametrize("scope", ["SYSTEM", "ROLE CURRENT_USER"])
def test_a_standbys_replay_counts_where_commits_wait_for_it(make_scene, scope, actor):
    def await_replay(cluster):
        cluster.sql(f"ALTER {scope} SET synchronous_commit = remote_apply")
        cluster.sql("SELECT pg_reload_conf()")

    replica = Replica(1000, is_synchronous=True)
    scene = make_scene(Swap(), replica, actor, before_hazard=await_replay)
    cluster, standby = scene.cluster, scene.hazard.standby
    standby.sql("SELECT pg_wal_replay_pause()")
    wait_for(lambda: standby.value("SELECT pg_get_wal_replay_pause_state()") == "paused")
    cluster.sql("SELECT pg_switch_wal()")

    with LightWriter(cluster):
        wait_for(lambda: "SyncRep" in cluster.column("SELECT wait_event FROM pg_stat_activity"))
        scene.start()
        said = scene.actor.program.log
        wait_for(lambda: f'synchronous standby "{STANDBY}"' in said(), show=said)
        assert not scene.work.is_done(cluster)
        standby.sql("SELECT pg_wal_replay_resume()")

    scene.lift_and_finish()
