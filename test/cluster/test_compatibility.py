"""The promises of docs/contributing.md, held against the records in test/releases."""

import re
import shutil

import pytest
from psycopg import errors

from client_support import tune
from compatibility import samples
from compatibility.releases import RELEASES, SCRIPT
from guard_support import accepts_writes
from harness import CHECKOUT, incident, wait_for
from interface_support import ROLES, USES, create_datastore, objects, views
from version_support import INTERFACE, VERSION, scripts_fixture  # noqa: F401

RECORDS = sorted(folder for folder in RELEASES.iterdir() if folder.is_dir())
RELEASED = [folder for folder in RECORDS if (folder / SCRIPT).exists()]
UPDATE = "ALTER EXTENSION senzing_tune UPDATE"

# Release 1.0 had these in SQL. Of each row, what the update's own writes leave as it is.
REWRITTEN_VIEWS = {
    "table_health": lambda row: (*row[:8], row.vacuum_pid),
    "relation_ages": lambda row: (row.relation, row.relid, row.relkind, str(row.toast_parent)),
}

DEFINITIONS = """
    WITH objects (catalog, object, definition) AS (
        SELECT tableoid, oid, pg_get_functiondef(oid) FROM pg_proc
        WHERE pronamespace = 'senzing_tune'::regnamespace
        UNION ALL
        SELECT tableoid, oid, concat(pg_get_viewdef(oid), pg_get_indexdef(oid), reloptions)
        FROM pg_class WHERE relnamespace = 'senzing_tune'::regnamespace
        UNION ALL
        SELECT tableoid, oid, NULL FROM pg_type WHERE typnamespace = 'senzing_tune'::regnamespace
        UNION ALL
        SELECT tableoid, oid, concat(pg_get_triggerdef(oid), tgenabled) FROM pg_trigger
        WHERE starts_with(tgrelid::regclass::text, 'senzing_tune.'))
    SELECT concat_ws(' ', pg_describe_object(catalog, object, 0), definition,
                     (SELECT array_agg(description ORDER BY objsubid) FROM pg_description
                      WHERE (classoid, objoid) = (catalog, object)))
    FROM objects"""


def lines_of(file):
    return file.read_text().splitlines()


def facts_of(database):
    return {*database.column(INTERFACE), *database.column(DEFINITIONS)}


def test_every_earlier_version_has_its_record():
    upgrades = (CHECKOUT / "src/extension/upgrade").glob("*.sql")
    assert {script.stem.split("--")[1] for script in upgrades} <= {each.name for each in RELEASED}
    assert RECORDS


# One test, since two could not install the same version's script at once.
@pytest.mark.parametrize("release", RELEASED, ids=lambda folder: folder.name)
def test_a_released_version_is_served_as_it_is_and_updates(make_cluster, scripts, release):
    cluster = make_cluster({"autovacuum": False, "jit": False, "senzing_tune.guard": "off"})
    script = (release / SCRIPT).read_text()
    if release.name == VERSION:
        assert scripts.current == script, "released SQL changes only with a new version"
        return
    fresh = facts_of(cluster)
    scripts.create_older(cluster, release.name, script)
    cluster.sql(ROLES)
    create_datastore(cluster)
    released = set(objects(cluster))
    for name, use in USES.items():
        if name in released:
            cluster.sql(use.statement)

    cluster.age_to_stop_limit()
    with pytest.raises(errors.ProgramLimitExceeded):
        cluster.sql(UPDATE)
    for view in views(cluster):
        cluster.sql(f"TABLE senzing_tune.{view}")
    assert "wraparound" in cluster.column("SELECT check_name FROM senzing_tune.diagnose()")
    cluster.sql("SELECT senzing_tune.report(); SELECT senzing_tune.freeze_now()")
    wait_for(lambda: accepts_writes(cluster))

    old_rows = {view: cluster.sql(f"TABLE senzing_tune.{view}") for view in REWRITTEN_VIEWS}
    grant = "{} ALL ON ALL {} IN SCHEMA senzing_tune {} ordinary"
    for kind in ("TABLES", "FUNCTIONS"):
        cluster.sql(grant.format("GRANT", kind, "TO"))
    cluster.sql(UPDATE)
    for view in views(cluster):
        if f"view {view}" in released:
            cluster.sql(f"TABLE senzing_tune.{view}", user="ordinary")
    assert re.search(r"GRANT .*read_member_space.* TO ordinary", cluster.client("pg_dump").stdout)
    for kind in ("TABLES", "FUNCTIONS"):
        cluster.sql(grant.format("REVOKE", kind, "FROM"))
    assert not fresh ^ facts_of(cluster)
    for view, columns in REWRITTEN_VIEWS.items():
        before, after = old_rows[view], cluster.sql(f"TABLE senzing_tune.{view}")
        added = [row for row in after if "prepared_load" in str(row) and release.name == "1.0"]
        assert before and sorted(map(columns, before + added)) == sorted(map(columns, after))


OLDER = """
    DROP FUNCTION senzing_tune.cancel_job;
    REVOKE SELECT ON senzing_tune.metrics FROM pg_monitor;
    CREATE OR REPLACE VIEW senzing_tune.waits AS SELECT * FROM senzing_tune.read_waits() LIMIT 1;"""
UPGRADE = {
    "cancel_job": """
        CREATE FUNCTION senzing_tune.cancel_job(id bigint) RETURNS boolean
        LANGUAGE c AS 'MODULE_PATHNAME', 'senzing_tune_cancel_job';
        COMMENT ON FUNCTION senzing_tune.cancel_job IS {comment};""",
    "metrics": "GRANT SELECT ON senzing_tune.metrics TO pg_monitor;",
    "waits": """
        CREATE OR REPLACE VIEW senzing_tune.waits AS SELECT * FROM senzing_tune.read_waits();""",
}


@pytest.mark.parametrize("number, forgotten", enumerate([None, *UPGRADE]))
def test_the_comparison_finds_what_an_upgrade_script_forgot(database, scripts, number, forgotten):
    version = f"0.9.{number}"
    comment = database.value(
        "SELECT quote_literal(obj_description('senzing_tune.cancel_job'::regproc, 'pg_proc'))"
    )
    statements = "".join(text for name, text in UPGRADE.items() if name != forgotten)
    scripts.add_upgrade(version, VERSION, statements.format(comment=comment))

    fresh = facts_of(database)
    scripts.create_older(database, version, scripts.current + OLDER)
    database.sql(UPDATE)
    differences = fresh ^ facts_of(database)

    assert bool(differences) == bool(forgotten)
    assert all(forgotten in fact for fact in differences)


@pytest.mark.parametrize("record", RECORDS, ids=lambda folder: folder.name)
def test_a_stored_dump_restores_whole_and_reverts(cluster, record):
    dump = (record / samples.DUMP).read_text()
    rows = dump.split("COPY senzing_tune.saved_state ")[1].split("\n\\.\n")[0].splitlines()[1:]
    database = cluster.create_database("restored")
    database.psql(dump)
    assert database.value("SELECT count(*) FROM senzing_tune.saved_state") == len(rows)

    assert database.column("SELECT DISTINCT status FROM senzing_tune.revert_v4_schema()") == [
        "applied"
    ]
    assert samples.schema_state(database) == lines_of(record / samples.SCHEMA_BEFORE)


@pytest.mark.parametrize("record", RECORDS, ids=lambda folder: folder.name)
def test_stored_settings_revert(cluster, record):
    samples.copy_settings(record, cluster)
    assert cluster.column("SELECT DISTINCT status FROM senzing_tune.revert_settings()") == [
        "applied"
    ]
    assert samples.settings_state(cluster) == lines_of(record / samples.SETTINGS_BEFORE)


def records_with(name):
    chosen = [folder for folder in RECORDS if (folder / name).exists()]
    return pytest.mark.parametrize("record", chosen, ids=lambda folder: folder.name)


@pytest.mark.parametrize("is_updated", [False, True])
@records_with("program.sql")
def test_a_program_from_its_manual_runs(make_cluster, scripts, record, is_updated):
    datastore = incident.create_datastore(make_cluster(extension=False))
    scripts.create_older(datastore, record.name, (record / SCRIPT).read_text())
    if is_updated:
        datastore.sql(UPDATE)
    output = datastore.psql((record / "program.sql").read_text()).stdout
    assert "pct_of_wraparound" in output and "applied" in output


@records_with(samples.PLAIN_DUMP)
def test_the_commands_stored_state_reverts(make_cluster, record):
    cluster = make_cluster(preload=False, extension=False)
    cluster.psql((record / samples.PLAIN_DUMP).read_text())
    tune(cluster, "revert")
    assert samples.schema_state(cluster) == lines_of(record / samples.PLAIN_BEFORE)


@records_with(samples.HISTORY)
def test_the_guards_stored_files_open_whole(cluster, record):
    cluster.stop()
    for name in (samples.HISTORY, samples.CRASH):
        shutil.copyfile(record / name, cluster.datadir / name)
        cluster.installation.give_to_server_user(cluster.datadir / name)
    cluster.start()

    stored = (record / samples.HISTORY).read_text()
    wait_for(lambda: any(cluster.column("SELECT after_restart FROM senzing_tune.history")))
    restarts = cluster.column("SELECT after_restart FROM senzing_tune.history")
    assert restarts.index(True) == stored.count("\nsample ")
    assert len(cluster.sql("TABLE senzing_tune.guard_log")) == stored.count("\nlog ")
    crash = "SELECT finding FROM senzing_tune.diagnose() WHERE check_name = 'unsafe_crash'"
    assert "acknowledged may be missing" in cluster.value(crash)
