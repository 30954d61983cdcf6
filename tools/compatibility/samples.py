"""Samples of what the extension stores, each with the state that a revert must bring back."""

import re
import shutil
import subprocess
from pathlib import Path

from harness import Cluster, Database, wait_for
from harness.building import build_client

DUMP = "tuned_database.sql"
SCHEMA_BEFORE = "reverted_schema.txt"
SETTINGS_FILES = ("postgresql.auto.conf", "senzing_tune.saved_settings")
SETTINGS_BEFORE = "reverted_settings.txt"
PLAIN_DUMP = "tuned_by_the_command.sql"
PLAIN_BEFORE = "reverted_by_the_command.txt"
HISTORY = "senzing_tune.history"
CRASH = "senzing_tune.crashed.1790000000"

_SHAPE = """
    SELECT concat_ws(' ', relname, pg_get_indexdef(oid),
                     (SELECT string_agg(o, ' ' ORDER BY o COLLATE "C") FROM unnest(reloptions) o))
    FROM pg_class WHERE relnamespace = 'sz'::regnamespace AND relname !~ '^senzing_tune_'
    ORDER BY relname"""


def schema_state(database: Database) -> list[str]:
    return database.column(_SHAPE)


def settings_state(cluster: Cluster) -> list[str]:
    lines = (cluster.datadir / "postgresql.auto.conf").read_text().splitlines()
    return sorted(line for line in lines if not line.startswith("#"))


def tune_schema(database: Database) -> list[str]:
    """Leaves saved state of every kind: a user's values, unset ones, reverted ones and revisions.

    Returns the schema's state from before.
    """
    database.load_v4_schema("sz")
    database.sql(
        """ALTER TABLE sz.res_ent SET (fillfactor = 55, autovacuum_vacuum_scale_factor = 0.125);
           ALTER TABLE sz.res_feat_stat SET (vacuum_index_cleanup = on, parallel_workers = 3)"""
    )
    before = schema_state(database)
    for call in (
        "apply_covering_index('sz')",
        "revert_v4_schema('sz')",
        "apply_v4_schema('sz')",
        "apply_fillfactors('sz', 'revised')",
    ):
        database.sql(f"SELECT senzing_tune.{call}")
    return before


def tune_settings(cluster: Cluster) -> list[str]:
    """Returns the state from before, which has values of the user's."""
    cluster.set(maintenance_work_mem="33MB", application_name="it's \\ mine")
    before = settings_state(cluster)
    cluster.sql("SELECT senzing_tune.apply_settings('durable', '1GB', 2, 'ssd')")
    return before


def copy_settings(source: Path, cluster: Cluster) -> None:
    for name in SETTINGS_FILES:
        shutil.copyfile(source / name, cluster.datadir / name)
        cluster.installation.give_to_server_user(cluster.datadir / name)


def write_lines(file: Path, lines: list[str]) -> None:
    file.write_text("".join(f"{line}\n" for line in lines))


def record_dump(database: Database, file: Path) -> None:
    dump = database.client("pg_dump", "--no-owner").stdout
    # Without comments, blank lines, and a random key that older releases of psql reject.
    file.write_text(re.sub(r"(?m)^(--.*|\\(un)?restrict .*|)\n", "", dump))


def record_plain_table(cluster: Cluster, folder: Path) -> None:
    database = cluster.create_database("plain")
    database.load_v4_schema("sz")
    database.sql("ALTER TABLE sz.res_ent SET (fillfactor = 55)")
    write_lines(folder / PLAIN_BEFORE, schema_state(database))
    apply = ["-d", database.conninfo(), "apply", "--drop-queue-index"]
    subprocess.run([build_client(), *apply], check=True, capture_output=True)
    record_dump(database, folder / PLAIN_DUMP)


def record_guards_files(cluster: Cluster, folder: Path) -> None:
    """The history gets a line of every kind: samples, the log, a datastore, a cleanup."""
    cluster.load_v4_schema()
    cluster.sql("CREATE TABLE large AS SELECT generate_series(1, 50000)")
    cluster.set(
        synchronous_commit=False, index_cleanup="off", small_relation_size="1MB",
        rescue_age=1000, freeze_age=2_000_000_000,
    )
    cluster.age(1000)
    history = cluster.datadir / HISTORY
    kinds = [b"\nsample ", b"\nlog ", b"\nstore ", b"\ndebt "]
    wait_for(lambda: history.exists() and all(kind in history.read_bytes() for kind in kinds))
    shutil.copyfile(history, folder / HISTORY)
    shutil.copyfile(cluster.datadir / "senzing_tune.unsafe", folder / CRASH)


def record_samples(cluster: Cluster, folder: Path) -> None:
    database = cluster.create_database("sample")
    database.create_extension()
    write_lines(folder / SCHEMA_BEFORE, tune_schema(database))
    record_dump(database, folder / DUMP)

    write_lines(folder / SETTINGS_BEFORE, tune_settings(cluster))
    for name in SETTINGS_FILES:
        shutil.copyfile(cluster.datadir / name, folder / name)
    record_plain_table(cluster, folder)
    record_guards_files(cluster, folder)
