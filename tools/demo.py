"""What `make demo` runs: autovacuum starves on a throwaway cluster, and the guard cures it."""

import argparse
import textwrap
import time

from harness import Cluster, Database, HarnessError, incident, private_installation, wait_for
from harness.errors import run_program

AGES = """
    SELECT name, kind, to_char(age, 'FM9,999,999,990') AS xid_age
    FROM (
        SELECT 1, relname, 'TOAST table of pg_statistic', age(relfrozenxid)
        FROM pg_class WHERE relname = 'pg_toast_2619'
        UNION ALL
        SELECT 2, relname, 'small Senzing table', age(relfrozenxid)
        FROM pg_class WHERE relname = 'sys_vars'
        UNION ALL
        SELECT 3, datname, 'database that refuses connections', age(datfrozenxid)
        FROM pg_database WHERE datname = 'template0'
        UNION ALL
        SELECT 4, relname, 'large table that autovacuum is on', age(relfrozenxid)
        FROM pg_class WHERE relname = 'pinned_1'
    ) AS ages (position, name, kind, age)
    ORDER BY position
"""
STATUS = """
    SELECT mode, level, round(pct_of_wraparound::numeric) || '%' AS of_wraparound,
           autovacuum_workers_busy || ' of ' || autovacuum_workers_max AS autovacuum_busy,
           relations_frozen
    FROM senzing_tune.guard_status
"""
TUNING = """
    SELECT status, count(*) AS steps, count(DISTINCT relation) AS relations
    FROM senzing_tune.apply_v4_schema() GROUP BY status
"""
FROZEN = """
    SELECT database_name, count(*) AS relations_frozen,
           to_char(max(age_before), 'FM9,999,999,990') AS oldest_before,
           to_char(max(age_after), 'FM9,999,999,990') AS oldest_after
    FROM senzing_tune.guard_log WHERE outcome = 'frozen'
    GROUP BY database_name ORDER BY database_name
"""
ASSISTS = """
    SELECT relation, string_agg(DISTINCT outcome, ', ' ORDER BY outcome) AS steps
    FROM senzing_tune.guard_log WHERE lane = 'assist' GROUP BY relation ORDER BY relation
"""
FREEZE_AGE = 50_000_000
STARVING_SECONDS = 3


def heading(text: str) -> None:
    print(f"\n{text}\n", flush=True)


def say(text: str) -> None:
    print(textwrap.fill(text, 96, initial_indent="   ", subsequent_indent="   "), flush=True)


def show(database: Database, query: str) -> None:
    result = database.psql("", "--pset=footer=off", "--command", query)
    for notice in result.stderr.splitlines():
        say(notice)
    print("\n" + textwrap.indent(result.stdout.rstrip(), "   "), flush=True)


def demonstrate(cluster: Cluster) -> None:
    heading("1. Create the Senzing v4 schema and tune it: SELECT senzing_tune.apply_v4_schema()")
    datastore = incident.create_datastore(cluster)
    show(datastore, TUNING)

    heading("2. Keep every autovacuum worker busy, and use up 1.59 billion transaction IDs")
    workers = incident.starve(cluster, datastore, assisted=True)
    say(f"{len(workers)} workers are on throttled tables, which stand for terabyte ones.")

    heading("3. With the guard off, everything else starves")
    time.sleep(STARVING_SECONDS)
    say(
        f"After {STARVING_SECONDS} autovacuum naptimes, {len(incident.overdue(datastore))} small"
        " relations and databases are overdue. Writes stop at age 2,144,483,647."
    )
    show(datastore, AGES)
    show(datastore, STATUS)

    heading("4. Turn the guard on: ALTER SYSTEM SET senzing_tune.guard = on")
    start = time.monotonic()
    cluster.set(guard="on")
    wait_for(lambda: not incident.overdue(datastore), show=cluster.log_tail)
    say(f"After {time.monotonic() - start:.1f} s, nothing small is overdue.")
    show(datastore, FROZEN)

    heading("5. The guard speeds up the autovacuums of the large tables, and cancels none")
    wait_for(lambda: cluster.xid_age() < FREEZE_AGE, 60, show=cluster.log_tail)
    say(f"After {time.monotonic() - start:.1f} s, the whole cluster is young.")
    show(datastore, ASSISTS)
    show(datastore, AGES)
    show(datastore, STATUS)
    if "canceling autovacuum task" in cluster.log():
        raise HarnessError("the guard should cancel no autovacuum")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pg", help="a version from 15 to 19; Debian's own by default")
    version = parser.parse_args().pg
    print("Building for a private copy of PostgreSQL (minutes, the first time)...", flush=True)
    with private_installation(version) as installation:
        with Cluster(installation, incident.SETTINGS) as cluster:
            print(f"Started a throwaway PostgreSQL {cluster.value('SHOW server_version')}.")
            demonstrate(cluster)
    print("\nThe throwaway cluster is removed.")
    return 0


if __name__ == "__main__":
    run_program(main)
