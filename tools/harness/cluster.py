"""A throwaway cluster, and what tests do to one."""

from typing import Any

from psycopg.errors import ProgramLimitExceeded
from psycopg.sql import SQL, Identifier, Literal

from .autovacuum import PinnedWorker, pin_workers, pinned_workers
from .database import Database
from .errors import HarnessError
from .installation import Installation
from .server import Server, Settings, setting_text
from .waiting import wait_for

SAMPLER = "senzing_tune.debug_sampler"
_DEFAULTS: Settings = {
    "fsync": False,
    "shared_buffers": "32MB",
    "log_line_prefix": "%m [%p] %b: ",
    "log_checkpoints": False,
    "timezone": "UTC",
    "log_timezone": "UTC",
}
_PRELOAD: Settings = {"shared_preload_libraries": "senzing_tune", "senzing_tune.naptime": "100ms"}
# PostgreSQL keeps one segment of multixact members free.
_MEMBER_SPACE = 2**32 - 1636 * 32


class StopLimitReached(HarnessError):
    """The cluster could not age as far as asked, and is now exactly at its stop limit."""


class Cluster(Server):
    """A server on a private socket. As a Database, it is `postgres` as the superuser.

    In a `with` block it is started, checked for crashes at the end, and removed.
    """

    def __init__(
        self,
        installation: Installation,
        settings: Settings | None = None,
        preload: bool = True,
        primary: "Cluster | None" = None,
        sampler: bool = True,
    ) -> None:
        """With `primary`, this is its streaming standby and starts from its settings.

        Without `sampler`, that process never holds a snapshot or a worker slot. No datastore is
        then read, so a load has no rates.
        """
        super().__init__(installation)
        self._standbys: list[Cluster] = []
        if primary:
            installation.run(
                "pg_basebackup", "--dbname", primary.conninfo(), "--pgdata", self.datadir,
                "--write-recovery-conf", "--checkpoint=fast", "--no-sync",
            )
            primary._standbys.append(self)
        else:
            installation.run("/bin/cp", "-a", installation.template, self.datadir)
            self.configure({**_DEFAULTS, **(_PRELOAD if preload else {})})
        if not sampler:
            self.configure({SAMPLER: False})
        self.configure(settings or {})

    def __enter__(self) -> "Cluster":
        self.start()
        return self

    def __exit__(self, *exception: Any) -> None:
        try:
            for cluster in self.with_standbys():
                cluster.check_no_crash()
        finally:
            self.destroy()

    def destroy(self) -> None:
        for standby in self._standbys:
            standby.destroy()
        super().destroy()

    def set(self, settings: Settings | None = None, /, **named: object) -> None:
        """ALTER SYSTEM and a reload. None resets a setting, and a list is a list of values.

        A keyword may leave out the prefix: set(guard="on") sets senzing_tune.guard.
        """
        with self.connect() as session:
            # Without the preload, a session knows our settings only once it has the library.
            if set(named) - set(self.column("SELECT name FROM pg_settings")):
                session.execute("LOAD 'senzing_tune'")
            known = [row.name for row in session.execute("SELECT name FROM pg_settings")]
            changes = dict(settings or {})
            for name, value in named.items():
                changes[f"senzing_tune.{name}" if f"senzing_tune.{name}" in known else name] = value
            for name, value in changes.items():
                values = value if isinstance(value, list) else [value]
                text = SQL(", ").join(Literal(setting_text(item)) for item in values)
                verb = "RESET {0}" if value is None else "SET {0} = {1}"
                statement = SQL(f"ALTER SYSTEM {verb}")
                session.execute(statement.format(Identifier(*name.split(".")), text))
        self.reload()
        pending = self.column(
            "SELECT name FROM pg_settings WHERE pending_restart AND name = ANY(%s)", [list(changes)]
        )
        if pending:
            raise HarnessError(f"{', '.join(pending)} cannot be reloaded: use restart(settings)")

    def create_database(self, name: str, options: str = "") -> Database:
        """`options` is the rest of the statement, such as "OWNER senzing"."""
        self.sql(SQL("CREATE DATABASE {} {}").format(Identifier(name), SQL(options)))
        return self.database(name)

    def drop_database(self, name: str) -> None:
        self.sql(SQL("DROP DATABASE IF EXISTS {} WITH (FORCE)").format(Identifier(name)))

    def standby(self, settings: Settings | None = None) -> "Cluster":
        """A running standby, which is checked and removed together with this cluster."""
        standby = Cluster(self.installation, settings, primary=self)
        standby.start()
        return standby

    def with_standbys(self) -> list["Cluster"]:
        return [self, *(each for standby in self._standbys for each in standby.with_standbys())]

    def wait_for_replay(self, standby: "Cluster") -> None:
        position = self.value("SELECT pg_current_wal_lsn()::text")
        wait_for(lambda: standby.value("SELECT pg_last_wal_replay_lsn() >= %s::pg_lsn", [position]))

    def promote(self) -> None:
        assert self.value("SELECT pg_promote()"), "the standby was not promoted in time"

    def next_xid(self) -> int:
        """With its epoch, so it never wraps. Asking takes no XID."""
        return int(self.value("SELECT harness.next_xid()"))

    def xid_age(self) -> int:
        """The age of the oldest database. An invalid one holds nothing back, so it is left out."""
        return int(
            self.value("SELECT max(age(datfrozenxid)) FROM pg_database WHERE datconnlimit <> -2")
        )

    def age(self, xids: int) -> None:
        """Uses up that many XIDs at once."""
        skipped = self._skip_xids(xids)
        if skipped < xids:
            raise StopLimitReached(f"the stop limit came after {skipped:,} of {xids:,} XIDs")

    def age_to(self, age: int) -> None:
        """Ages the cluster until its oldest database has that age."""
        self.age(age - self.xid_age())

    def age_to_stop_limit(self) -> None:
        """Afterwards the server refuses the very next XID."""
        self._skip_xids(2**31)

    def age_multixacts(self, count: int) -> None:
        """Creates that many real multixacts, so keep to millions. Takes one XID."""
        self.sql("SELECT harness.create_multixacts(%s)", [count])

    def use_member_space(self, share: float) -> None:
        """Fills that share of the multixact member space, if none has been freed yet.

        At 1 the server refuses the very next multixact.
        """
        self.age_multixacts(1)
        self.sql("SELECT harness.skip_to_member(%s)", [int(share * _MEMBER_SPACE) - 10])
        try:
            self.age_multixacts(1 if share < 1 else 1000)
        except ProgramLimitExceeded:
            return
        if share >= 1:
            raise HarnessError("the member space was freed while it was being filled")

    def pin_autovacuum(
        self, workers: int | None = None, dbname: str | None = None, assisted: bool = False
    ) -> list[PinnedWorker]:
        """Keeps that many autovacuum workers, by default all, on 16 MB tables for minutes.

        Pin first and age second: past the failsafe age a new vacuum is not throttled. Unless
        `assisted`, this turns senzing_tune.assist off, which would set the workers free.
        """
        self.set(autovacuum_naptime="1s")
        assist = self.value("SELECT setting FROM pg_settings WHERE name = 'senzing_tune.assist'")
        if assist == "on" and not assisted:
            self.set(assist="off")
        count = int(self.value("SHOW autovacuum_max_workers")) if workers is None else workers
        return pin_workers(self.database(dbname), count)

    def pinned_workers(self, dbname: str | None = None) -> list[PinnedWorker]:
        """Equal to what pin_autovacuum() returned for as long as nothing disturbs the workers."""
        return pinned_workers(self.database(dbname))

    def _skip_xids(self, xids: int) -> int:
        if self.value("SELECT count(*) FROM pg_stat_replication"):
            raise HarnessError("a standby cannot follow a jump: age the cluster before making one")
        return int(self.value("SELECT harness.skip_xids(%s)", [xids]))
