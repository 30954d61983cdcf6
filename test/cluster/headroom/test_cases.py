"""Six ways in which release 1.1 crashed a server, or cut off its standby, where stock did not."""

from client_support import OWNER
from guard_support import log_rows
from headroom_actors import Command
from headroom_support import RUN_SECONDS, make_scene_fixture  # noqa: F401
from headroom_work import Assist, Rescue, Swap, Visit, create_unfrozen_table

from harness import wait_for
from harness.harm import Watch
from harness.hazards import Archiver, FullVolume, Replica


class UninformedCommand(Command):
    is_told_free_space = False


def test_an_assist_behind_a_slow_archiver_does_not_fill_the_wal_volume(make_scene):
    scene = make_scene(Assist(256), Archiver(seconds_per_segment=1, free_megabytes=112))

    assert scene.run() == {}

    # The failsafe cannot be undone, so it must not fire while the rest of the vacuum cannot fit.
    steps = log_rows(scene.cluster, "public.big")
    assert "as a failsafe" not in scene.cluster.log(), steps
    scene.lift_and_finish()


def test_an_assist_does_not_cost_a_slow_replica_its_slot(make_scene):
    scene = make_scene(Assist(), Replica(8, slot_megabytes=48))

    assert scene.run() == {}

    scene.lift_and_finish()
    scene.cluster.wait_for_replay(scene.hazard.standby)


def test_an_assist_does_not_hold_up_commits_behind_a_synchronous_standby(make_scene):
    scene = make_scene(Assist(), Replica(8, is_synchronous=True))

    assert scene.run() == {}

    scene.lift_and_finish()


def test_a_rescue_in_no_hurry_does_not_hold_up_commits(make_scene):
    scene = make_scene(Rescue(), Replica(4, is_synchronous=True))

    assert scene.run() == {}

    scene.lift_and_finish()


def test_the_commands_guard_with_default_options_does_not_fill_a_disk_it_cannot_see(make_scene):
    scene = make_scene(Visit(200), FullVolume("", free_megabytes=40), UninformedCommand)

    assert scene.run() == {}

    scene.actor.program.wait_for("--free-disk")
    assert sum("--free-disk" in line for line in scene.actor.log().splitlines()) == 1


def test_the_commands_swap_counts_the_room_that_the_load_takes_meanwhile(make_scene):
    scene = make_scene(Swap(48), FullVolume("", free_megabytes=300), Command)
    cluster, volume = scene.cluster, scene.hazard.volume
    waiting = "SELECT pid FROM pg_stat_progress_create_index WHERE phase ~ 'waiting for writers'"

    with Watch(scene.hazard) as watch, cluster.connect() as writer:
        writer.execute("BEGIN; LOCK res_feat_ekey IN ROW EXCLUSIVE MODE")
        scene.start()
        wait_for(lambda: cluster.sql(waiting), show=scene.actor.log)
        # What the load leaves cannot hold both the index and its WAL.
        create_unfrozen_table(cluster.database(user=OWNER), "loaded", 4)
        while volume.free_megabytes > 56:
            cluster.sql("INSERT INTO loaded SELECT id + (SELECT max(id) FROM loaded), pad "
                        "FROM loaded WHERE id <= 512")
        writer.execute("COMMIT")

        assert watch.run(RUN_SECONDS) == {}

    scene.lift_and_finish()
