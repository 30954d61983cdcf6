"""Servers for the workloads: a copy of a seed, with fsync on and perhaps one of our profiles."""

import os
import shutil
from contextlib import contextmanager
from pathlib import Path
from typing import Callable, Iterator

from harness import Cluster, Installation, wait_for
from harness.server import Settings

WORKLOADS = Path(__file__).resolve().parent.parent / "workloads"
PROFILES = {"stock": None, "durable": "durable", "bulk_load": "bulk_load"}

_WHILE_MEASURING: Settings = {"fsync": True, "wal_buffers": "16MB"}
WAL_BUFFERS_NOTE = (
    " Without a profile `wal_buffers` is 16 MB, as on a stock server with a cache of real size."
)

# Keeps the seed's pg_wal small, since every run copies it.
_WHILE_SEEDING: Settings = {
    "autovacuum": False,
    "full_page_writes": False,
    "wal_level": "minimal",
    "max_wal_senders": 0,
    "min_wal_size": "32MB",
    "max_wal_size": "32MB",
    "shared_buffers": "256MB",
}


@contextmanager
def seed(installation: Installation, fill: Callable[[Cluster], None]) -> Iterator[Path]:
    """The data directory of a stopped cluster that has the extension and has been filled."""
    with Cluster(installation, _WHILE_SEEDING) as cluster:
        cluster.create_extension()
        fill(cluster)
        cluster.stop(timeout=3600)
        yield cluster.datadir


@contextmanager
def server(
    installation: Installation,
    source: Path,
    settings: Settings,
    profile: str | None = None,
    wal_segment_mb: int | None = None,
) -> Iterator[Cluster]:
    """A running copy of a seed. The settings override the profile's."""
    cluster = Cluster(installation, {**_WHILE_MEASURING, **settings})
    try:
        _copy_data(source, cluster)
        if wal_segment_mb:
            installation.run("pg_resetwal", f"--wal-segsize={wal_segment_mb}", cluster.datadir)
        cluster.start()
        if profile:
            cluster.sql(
                "SELECT * FROM senzing_tune.apply_settings(%s, accept_data_loss => %s)",
                [profile, profile == "bulk_load"],
            )
            with cluster.connect() as connection:
                for name in settings:
                    connection.execute(f"ALTER SYSTEM RESET {name}")
            cluster.restart()
        yield cluster
        cluster.check_no_crash()
    finally:
        cluster.destroy()


def _copy_data(source: Path, cluster: Cluster) -> None:
    """Keeps the cluster's own configuration. Syncs, so that the run does not pay for the copy."""
    configuration = cluster.datadir / "postgresql.conf"
    text = configuration.read_text()
    shutil.rmtree(cluster.datadir)
    cluster.installation.run("/bin/cp", "-a", source, cluster.datadir)
    configuration.write_text(text)
    for path in cluster.datadir.rglob("*"):
        if path.stat().st_size >= 2**20:
            with open(path, "rb") as file:
                os.fsync(file.fileno())


def data_bytes(cluster: Cluster) -> int:
    """The workload's tables, with their indexes and TOAST."""
    return int(cluster.value("SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables"))


def prewarm(cluster: Cluster) -> None:
    """Reads the workload's tables and indexes into shared_buffers."""
    cluster.sql(
        "CREATE EXTENSION pg_prewarm; SELECT pg_prewarm(oid) FROM pg_class"
        " WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'i')"
    )


def wal_position(cluster: Cluster) -> int:
    return int(cluster.value("SELECT pg_current_wal_insert_lsn() - '0/0'"))


def wait_for_statistics(cluster: Cluster) -> None:
    """A backend reports the last of its counts as it exits."""
    query = "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'pgbench'"
    wait_for(lambda: cluster.value(query) == 0, interval=0.01)


def most_io_workers(installation: Installation) -> dict[str, int]:
    if installation.major >= 19:
        return {"io_min_workers": 32, "io_max_workers": 32}
    return {"io_workers": 32} if installation.major == 18 else {}
