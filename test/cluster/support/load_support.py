"""A small, steady load of records in the background."""

import subprocess
from contextlib import contextmanager

from guard_support import wait_for_checks
from start_support import guard_processes

from harness import wait_for
from harness.cluster import SAMPLER

RATE = 100
# Every loader updates one row and takes one advisory lock, so they all wait briefly all the time.
RECORD = """
    \\set id random(1, 1000000000000)
    SELECT pg_advisory_lock(1);
    INSERT INTO dsrc_record (dsrc_id, record_id, ent_src_key, json_data)
    VALUES (1, :id, :id, repeat('x', 1000));
    UPDATE sys_vars SET var_value = var_value;
    SELECT pg_advisory_unlock(1);
"""
# With fsync on, the other tests' writes could slow a load for real.
NO_DISK_WAITS = "SET synchronous_commit = off;"


@contextmanager
def running_load(database, script=RECORD, clients=4, rate=RATE, prepared=False, reconnects=False):
    command = ["-n", f"-c{clients}", f"-R{rate}", "-L1000", "-T600", "-f-"]
    command += ["-Mprepared"] * prepared + ["--connect"] * reconnects
    with subprocess.Popen(
        [database.installation.bindir / "pgbench", *command], env=database.client_environment(),
        stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True,
    ) as process:
        try:
            process.stdin.write(script)
            process.stdin.close()
            yield process
        finally:
            process.kill()


def add_records(cluster, first, last):
    cluster.sql(
        f"""INSERT INTO dsrc_record (dsrc_id, record_id, ent_src_key)
            SELECT 1, i, i FROM generate_series({first}, {last}) i;
            SELECT pg_stat_force_next_flush()"""
    )


def progress(database):
    return database.row("TABLE senzing_tune.load_progress")


def let_the_sampler_find_the_datastore(cluster):
    """It runs until it has a reading, and not afterwards."""
    cluster.configure({SAMPLER: True})
    cluster.reload()
    wait_for(lambda: cluster.value("SELECT max(size_bytes) FROM senzing_tune.history"))
    cluster.configure({SAMPLER: False})
    cluster.reload()
    wait_for_checks(cluster, 2)
    wait_for(lambda: "sampler" not in guard_processes(cluster))


def wait_for_pace(database):
    """Until the load has run for long enough to have a usual rate."""
    wait_for(lambda: progress(database).records_loaded >= 6 * RATE, 60, interval=0.3)
