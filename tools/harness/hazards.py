"""What keeps a server from absorbing a fast vacuum: small volumes, and the keepers of WAL.

A hazard goes through four steps. `place()` comes before the server's start, and `install()` after
it. The server may then be restarted and tuned, since nothing hurts until `begin()`. `lift()` is
what a DBA does to end the trouble. Age the cluster before `install()`: a standby cannot follow.
"""

import math
import shutil
import subprocess
from contextlib import ExitStack

from psycopg.conninfo import make_conninfo

from .cluster import Cluster
from .link import Link
from .server import Settings
from .volume import MB, Volume, mounted_volume
from .waiting import wait_for

SLOT = "keeper"
STANDBY = "replica"
_PLENTY_MEGABYTES = 600
# The least that the server allows. Checkpoints then free all the WAL that nothing keeps.
_SMALL_WAL: Settings = {"max_wal_size": "32MB", "min_wal_size": "32MB"}


class Hazard(ExitStack):
    """By itself, no hazard at all. Its `with` block must outlast the cluster's."""

    cluster: Cluster

    def __init__(self) -> None:
        super().__init__()
        self.settings: dict[str, object] = {}
        self.volume: Volume | None = None

    @property
    def free_megabytes(self) -> int:
        """What an honest DBA would tell the command."""
        path = self.volume.path if self.volume else self.cluster.folder
        return shutil.disk_usage(path).free // MB

    def place(self, cluster: Cluster) -> None:
        self.cluster = cluster
        cluster.configure(self.settings)

    def install(self) -> None:
        pass

    def begin(self) -> None:
        pass

    def lift(self) -> None:
        pass

    def commit_wait_behind(self, backlog_megabytes: float) -> float:
        """The seconds for which that much unsent WAL holds up a commit."""
        return 0

    def _mount(self, folder: str) -> Volume:
        self.volume = self.enter_context(mounted_volume(self.cluster.installation))
        self.volume.take_over(self.cluster, folder)
        return self.volume


class FullVolume(Hazard):
    """Ballast takes most of the volume of `pg_wal`, of `base`, or with "" of everything."""

    def __init__(self, folder: str, free_megabytes: int) -> None:
        super().__init__()
        self._folder, self._free_megabytes = folder, free_megabytes

    def place(self, cluster: Cluster) -> None:
        super().place(cluster)
        self._full = self._mount(self._folder)

    def begin(self) -> None:
        self._full.leave_free(_PLENTY_MEGABYTES)
        self._full.add_ballast(self._free_megabytes)

    def lift(self) -> None:
        self._full.remove_ballast()


class WalKeeper(Hazard):
    """Something that keeps WAL, and the two limits that it can run into.

    With `free_megabytes`, pg_wal has a volume of its own with that much free. `slot_megabytes` is
    max_slot_wal_keep_size. Lifting ends both, since an index build may never fit under them.
    """

    def __init__(self, free_megabytes: int | None = None, slot_megabytes: int | None = None):
        super().__init__()
        self._free_megabytes, self._slot_megabytes = free_megabytes, slot_megabytes
        if free_megabytes or slot_megabytes:
            self.settings.update(_SMALL_WAL)

    def place(self, cluster: Cluster) -> None:
        super().place(cluster)
        if self._free_megabytes:
            self._mount("pg_wal")

    def begin(self) -> None:
        if self.volume and self._free_megabytes:
            self.volume.leave_free(self._free_megabytes)
        if self._slot_megabytes:
            self.cluster.set(max_slot_wal_keep_size=f"{self._slot_megabytes}MB")

    def lift(self) -> None:
        if self.volume:
            self.volume.leave_free(_PLENTY_MEGABYTES)
        if self._slot_megabytes:
            self.cluster.set(max_slot_wal_keep_size=None)


class Archiver(WalKeeper):
    """Takes that long for each segment, or with None fails."""

    def __init__(self, seconds_per_segment: float | None, free_megabytes: int | None) -> None:
        super().__init__(free_megabytes)
        self.settings.update(archive_mode=True, archive_command="true")
        self._command = "false" if seconds_per_segment is None else f"sleep {seconds_per_segment}"

    def begin(self) -> None:
        super().begin()
        self.cluster.set(archive_command=self._command)

    def lift(self) -> None:
        self.cluster.set(archive_command=None)
        super().lift()


class WalKeepSize(WalKeeper):
    """wal_keep_size is larger than the volume."""

    def install(self) -> None:
        """A little at first, so that the profile can see the setting."""
        self.cluster.set(wal_keep_size="16MB")

    def begin(self) -> None:
        super().begin()
        self.cluster.set(wal_keep_size="10GB")

    def lift(self) -> None:
        self.cluster.set(wal_keep_size=None)
        super().lift()


class IdleSlot(WalKeeper):
    """A physical slot that nobody reads."""

    def install(self) -> None:
        self.cluster.sql("SELECT pg_create_physical_replication_slot(%s, true)", [SLOT])

    def lift(self) -> None:
        self.cluster.sql("SELECT pg_drop_replication_slot(%s)", [SLOT])
        super().lift()


class LogicalSlot(IdleSlot):
    """A logical slot whose subscriber is away."""

    def place(self, cluster: Cluster) -> None:
        self.settings.update(wal_level="logical")
        super().place(cluster)

    def install(self) -> None:
        self.cluster.sql("SELECT pg_create_logical_replication_slot(%s, 'pgoutput')", [SLOT])


class Replica(WalKeeper):
    """A standby with a slot, on a link of that speed. At a speed of 0 the standby is down."""

    def __init__(
        self, megabytes_per_second: float, slot_megabytes: int | None = None,
        is_synchronous: bool = False,
    ) -> None:
        super().__init__(slot_megabytes=slot_megabytes)
        self._speed, self._is_synchronous = megabytes_per_second, is_synchronous

    def install(self) -> None:
        primary = self.cluster
        primary.sql("SELECT pg_create_physical_replication_slot(%s, true)", [SLOT])
        self.link = self.enter_context(Link(primary))
        # It has room for whatever limits a profile gives the primary later.
        own = {
            "shared_preload_libraries": "", "wal_retrieve_retry_interval": "50ms",
            "max_connections": 200, "max_worker_processes": 64,
        }
        self.standby = Cluster(primary.installation, own, primary=primary)
        conninfo = make_conninfo(self.link.far_end.conninfo(), application_name=STANDBY)
        with open(self.standby.datadir / "postgresql.auto.conf", "a") as file:
            file.write(f"primary_conninfo = '{conninfo}'\nprimary_slot_name = '{SLOT}'\n")
        self.standby.start()
        self._wait_until_caught_up()

    def begin(self) -> None:
        self._wait_until_caught_up()
        super().begin()
        if self._is_synchronous:
            self.cluster.set(synchronous_standby_names=STANDBY)
            wait_for(lambda: self.cluster.value("SELECT sync_priority FROM pg_stat_replication"))
        if self._speed:
            self.link.megabytes_per_second = self._speed
        else:
            self.standby.stop("immediate")
            wait_for(lambda: not self.cluster.sql("SELECT pid FROM pg_stat_replication"))

    def lift(self) -> None:
        self.link.megabytes_per_second = None
        if not self.standby.running:
            self.standby.start()
        super().lift()

    def commit_wait_behind(self, backlog_megabytes: float) -> float:
        if not self._is_synchronous:
            return 0
        return backlog_megabytes / self._speed if self._speed else math.inf

    def _wait_until_caught_up(self) -> None:
        position = self.cluster.value("SELECT pg_current_wal_flush_lsn()::text")
        caught_up = """SELECT flush_lsn >= %s::pg_lsn FROM pg_stat_replication
                       WHERE state = 'streaming' AND application_name = %s"""
        wait_for(
            lambda: self.cluster.value(caught_up, [position, STANDBY]), show=self.standby.log_tail
        )


class BaseBackup(WalKeeper):
    """pg_basebackup on a link of that speed. It streams the WAL through a temporary slot."""

    def __init__(self, megabytes_per_second: float, slot_megabytes: int) -> None:
        super().__init__(slot_megabytes=slot_megabytes)
        self._speed = megabytes_per_second

    def begin(self) -> None:
        super().begin()
        installation = self.cluster.installation
        self.link = self.enter_context(Link(self.cluster, self._speed))
        self.process = subprocess.Popen(
            [
                installation.bindir / "pg_basebackup", "--dbname", self.link.far_end.conninfo(),
                "--pgdata", self.link.far_end.host / "backup", "--checkpoint=fast", "--no-sync",
                "--no-manifest",
            ],
            **installation.as_server_user(),
        )
        self.callback(self._end)
        streaming = "SELECT count(*) FROM pg_stat_replication WHERE state = 'streaming'"
        wait_for(lambda: self.cluster.value(streaming))

    def lift(self) -> None:
        self.link.megabytes_per_second = None
        super().lift()

    def _end(self) -> None:
        """With the server gone it fails by itself, and takes its WAL streamer with it."""
        self.link.megabytes_per_second = None
        self.process.wait(60)
