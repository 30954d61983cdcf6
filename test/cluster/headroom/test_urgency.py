"""When our work does not give way, and that an order to an autovacuum does not outlive us."""

import time
from contextlib import closing
from functools import partial

import pytest
from assist_support import steps
from guard_support import log_rows, status
from headroom_actors import Command, Extension
from headroom_support import RUN_SECONDS, make_scene_fixture  # noqa: F401
from headroom_work import SLOW, Assist, Rescue, create_unfrozen_table

from harness import wait_for
from harness.harm import Watch
from harness.hazards import SLOT, Archiver, Hazard, IdleSlot, Replica

PAST_THE_FAILSAFE = 1_650_000_000
ACTORS = pytest.mark.parametrize("actor", [Extension, Command], ids=["extension", "command"])


def test_an_idle_slot_with_plenty_of_room_does_not_slow_a_rescue(make_scene):
    scene = make_scene(Rescue(), IdleSlot())
    cluster = scene.cluster
    sleeping = """SELECT pid FROM pg_stat_activity
                  WHERE backend_type ~ 'rescue' AND wait_event = 'VacuumDelay'"""
    signs = []

    def is_done():
        signs.extend(filter(None, [status(cluster).held_back_by, cluster.sql(sleeping)]))
        return scene.work.is_done(cluster)

    scene.start()

    wait_for(is_done, 60, interval=0)
    assert not signs and not log_rows(cluster, outcome="held_back")


def starved_scene(make_scene, hazard, actor):
    """The only autovacuum worker is busy, so PostgreSQL's failsafe cannot save the table."""

    def pin(cluster):
        cluster.restart({"autovacuum_max_workers": 1})
        cluster.pin_autovacuum()

    return make_scene(Rescue(), hazard, actor, before_hazard=pin)


@ACTORS
def test_past_the_failsafe_age_a_dead_replica_loses_its_slot_after_a_warning(make_scene, actor):
    scene = starved_scene(make_scene, Replica(0, slot_megabytes=64), actor)
    cluster = scene.cluster
    assert scene.run(2) == {} and not scene.work.is_done(cluster)
    said_before = len(scene.actor.log())
    is_safe = "SELECT wal_status NOT IN ('unreserved', 'lost') FROM pg_replication_slots"

    def has_warned():
        lines = scene.actor.log()[said_before:].lower().splitlines()
        return any("warning" in line and f'slot "{SLOT}"' in line for line in lines)

    def is_done():
        if not cluster.value(is_safe) and not has_warned():
            pytest.fail(f"the slot was given up without a warning:\n{scene.actor.log()[-2000:]}")
        return scene.work.is_done(cluster)

    cluster.age_to(PAST_THE_FAILSAFE)

    wait_for(is_done, 90, show=lambda: scene.actor.log()[-2000:], interval=0.01)
    assert has_warned()


@ACTORS
def test_past_the_failsafe_age_a_failed_archiver_does_not_stop_a_freeze_that_fits(
    make_scene, actor
):
    scene = starved_scene(make_scene, Archiver(None, free_megabytes=240), actor)
    scene.cluster.age_to(PAST_THE_FAILSAFE)

    with Watch(scene.hazard) as watch:
        scene.start()
        assert watch.run(90, until=lambda: scene.work.is_done(scene.cluster)) == {}

    assert scene.work.is_done(scene.cluster), scene.actor.log()[-2000:]


@ACTORS
def test_no_age_outranks_the_disks_reserve(make_scene, actor):
    scene = starved_scene(make_scene, Archiver(None, free_megabytes=64), actor)
    scene.cluster.age_to(PAST_THE_FAILSAFE)

    assert scene.run(RUN_SECONDS) == {}

    scene.lift_and_finish()


class Unthrottling(Assist):
    """Past the target but short of the failsafe, so that each step of the assist can be undone."""

    age = 410_000_000
    guard = {**Assist.guard, "target_age": 100_000_000, "extra_workers": 0}
    settings = {"senzing_tune.small_relation_size": "1MB"}

    def prepare(self, database):
        create_unfrozen_table(database, "big", 24, options=f", {SLOW}")


def test_an_order_lapses_when_the_launcher_cannot_withdraw_it(make_scene):
    scene = make_scene(Unthrottling(), Hazard())
    cluster = scene.cluster
    # The vacuum waits at each pinned page, so it lasts however fast it is.
    pins = range(20, 3000, 50)
    with closing(cluster.connect()) as reader, closing(cluster.connect()) as locker:
        reader.execute("BEGIN")
        for page in pins:
            reader.execute(
                f"""DECLARE pin_{page} CURSOR FOR SELECT FROM big WHERE ctid = '({page},1)';
                    FETCH 1 FROM pin_{page}"""
            )
        scene.start()
        pid = wait_for(lambda: cluster.value("SELECT pid FROM pg_stat_progress_vacuum"))
        wait_for(lambda: "unthrottled" in steps(cluster, "big"))
        # Under the lock nobody can connect, or read a view that names databases.
        waits_for = partial(locker.execute, f"SELECT wait_event FROM pg_stat_get_activity({pid})")
        wait_for(lambda: waits_for().fetchone()[0] in ("BufferPin", "BufferCleanup"))
        locker.execute("ALTER SYSTEM SET senzing_tune.guard = off")
        locker.execute("BEGIN; LOCK pg_database")
        locker.execute("SELECT pg_reload_conf()")

        def is_throttled_after(page):
            """Throttled, it needs 20 s to reach the next pin, and otherwise milliseconds."""
            reader.execute(f"CLOSE pin_{page}")
            time.sleep(0.5)
            locker.execute("SELECT pg_stat_clear_snapshot()")
            return waits_for().fetchone()[0] == "VacuumDelay"

        assert any(is_throttled_after(page) for page in pins[:-1])
