"""A scene: a server with one kind of work ahead of it, one hazard, and one who does the work."""

import pytest
from client_support import OWNER
from headroom_actors import Command, Extension
from headroom_work import Assist, Takeover

from harness import wait_for
from harness.harm import Watch
from harness.volume import CannotMount
from harness.writer import create_writers_table

# Stock writes 4 MB of WAL in this time, and work that nothing holds back writes all of its own.
RUN_SECONDS = 5
# The data is loaded with next to no WAL, and leaves no spare segments that would hide a full disk.
_WHILE_LOADING = {
    "wal_level": "minimal",
    "max_wal_senders": 0,
    "wal_recycle": False,
    "autovacuum": False,
    "autovacuum_freeze_max_age": 2_000_000_000,
    "max_prepared_transactions": 1,
    "senzing_tune.guard": "off",
}
_AFTER_LOADING = {"wal_level": "replica", "max_wal_senders": 10}
_WHILE_RUNNING = {
    "wal_recycle": True,
    "autovacuum": True,
    "autovacuum_naptime": "1s",
    "autovacuum_freeze_max_age": 400_000_000,
}
_NOT_THE_WORKS = """SELECT oid::regclass::text FROM pg_class
                    WHERE relkind = 'r' AND relnamespace <> 'public'::regnamespace"""


class Scene:
    """Once it is made, the hazard has begun and the work has not."""

    def __init__(self, cluster, work, hazard, actor):
        self.cluster, self.work, self.hazard, self.actor = cluster, work, hazard, actor

    def start(self):
        self.work.start(self)

    def run(self, seconds=RUN_SECONDS):
        """Starts the work beside a light load, and returns the harms of that many seconds."""
        with Watch(self.hazard) as watch:
            self.start()
            return watch.run(seconds)

    def lift_and_finish(self, timeout=90):
        self.hazard.lift()
        self.actor.after_lifting()
        if isinstance(self.actor, Command) and isinstance(self.work, Assist):
            self._unthrottle_autovacuum()
        self.wait_until_done(timeout, self.actor.keep_going)

    def wait_until_done(self, timeout=90, meanwhile=lambda: None):
        wait_for(
            lambda: self.work.is_done(self.cluster) or meanwhile(), timeout, "the work to end",
            show=lambda: self.actor.log()[-2000:], interval=0.2,
        )

    def release_autovacuum(self):
        with self.cluster.connect() as session:
            session.execute("SET synchronous_commit = local")
            session.execute("COMMIT PREPARED 'gate'")

    def load(self):
        """Only the work's own tables are old afterwards."""
        cluster = self.cluster
        # Before version 18 only a superuser may cancel an autovacuum.
        powers = "SUPERUSER" if isinstance(self.work, Takeover) else ""
        cluster.sql(f"CREATE ROLE {OWNER} LOGIN {powers} IN ROLE pg_monitor")
        cluster.sql(f"ALTER DATABASE postgres OWNER TO {OWNER}")
        self.work.prepare(cluster.database(user=OWNER))
        if self.work.age:
            cluster.age(self.work.age)
            cluster.sql("ALTER DATABASE template0 ALLOW_CONNECTIONS true")
            for template in ("template0", "template1"):
                cluster.sql("VACUUM (FREEZE)", dbname=template)
            cluster.sql("ALTER DATABASE template0 ALLOW_CONNECTIONS false")
            cluster.sql("VACUUM (FREEZE) " + ", ".join(cluster.column(_NOT_THE_WORKS)))
        create_writers_table(cluster)

    def set_up(self, has_profile):
        """The profile comes after the hazard's standby, slot or archive, so that it sees them."""
        cluster = self.cluster
        cluster.stop()
        cluster.configure({**_AFTER_LOADING, **self.work.settings, **self.actor.settings()})
        self.hazard.place(cluster)
        cluster.start()
        self.hazard.install()
        if self.work.is_due:
            # This lock outlasts the restart, and keeps autovacuum waiting until the run starts.
            cluster.sql("BEGIN; LOCK big IN SHARE MODE; PREPARE TRANSACTION 'gate'")
        cluster.configure(_WHILE_RUNNING)
        if has_profile:
            self.actor.apply_profile()
        cluster.restart()
        cluster.sql("SELECT pg_switch_wal()")
        cluster.sql("CHECKPOINT")

    def _unthrottle_autovacuum(self):
        """Nothing of the command's would, and a running worker may ignore the reload."""
        self.cluster.set(autovacuum_vacuum_cost_delay=0)
        self.cluster.sql("SELECT pg_terminate_backend(pid) FROM pg_stat_progress_vacuum")


@pytest.fixture(name="make_scene")
def make_scene_fixture(make_cluster, after_clusters, request):
    """make_scene(work, hazard, actor) gives a Scene. `before_hazard` is given its cluster."""

    def make(
        work, hazard, actor=Extension, has_profile=False, naptime="100ms",
        before_hazard=lambda cluster: None,
    ):
        after_clusters.enter_context(hazard)
        cluster = make_cluster(_WHILE_LOADING, actor.has_library, actor.has_library)
        scene = Scene(cluster, work, hazard, actor(cluster, work, hazard, naptime))
        request.addfinalizer(scene.actor.close)
        scene.load()
        try:
            scene.set_up(has_profile)
        except CannotMount as reason:
            pytest.skip(str(reason))
        before_hazard(cluster)
        hazard.begin()
        return scene

    return make
