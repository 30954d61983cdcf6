"""pg_upgrade from the oldest supported server to the newest, by the steps of docs/install.md."""

import re

import pytest

from compatibility import samples
from compatibility.releases import OLDEST_SERVER
from guard_support import FREEZE_AGE, age_of, wait_until_young
from harness import Cluster, private_installation
from version_support import INTERFACE, SQL_VERSION, pretend_version

SAVED = "SELECT s::text FROM senzing_tune.saved_state s ORDER BY 1"
# Not in the configuration files, so under pg_upgrade the guard is on and has work to do.
GUARD_OFF = ["-c", "senzing_tune.guard=off"]


@pytest.fixture
def old(installation):
    if installation.major < 18:
        pytest.skip("it upgrades to 18 or later")
    # Not Debian's, which can be a later minor release than conda-forge's 18. pg_upgrade from 15.20
    # to 18.6 fails on a column option that only the former knows.
    with private_installation(OLDEST_SERVER) as oldest, Cluster(oldest) as cluster:
        cluster.create_extension()
        yield cluster


def upgrade(old, new):
    """Returns what the two servers logged meanwhile."""
    # The two versions' initdb differ in this default.
    new.installation.run("pg_checksums", "--disable", "--no-sync", new.datadir)
    result = new.installation.run(
        "pg_upgrade", "--old-bindir", old.installation.bindir, "--old-datadir", old.datadir,
        "--new-datadir", new.datadir, "--username", new.user, "--socketdir", new.folder,
        "--no-sync", "--retain", cwd=new.folder, check=False,
    )
    [logs] = new.datadir.glob("pg_upgrade_output.d/*/log")
    log = (logs / "pg_upgrade_server.log").read_text()
    assert result.returncode == 0, result.stdout + log[-3000:]
    return log


@pytest.mark.timeout(600)  # it may have to fetch and build for the old server
def test_pg_upgrade_keeps_the_extension_and_its_saved_state(old, make_cluster):
    datastore = old.create_database("senzing")
    datastore.create_extension()
    schema_before = samples.tune_schema(datastore)
    settings_before = samples.tune_settings(old)
    saved, interface = datastore.column(SAVED), datastore.column(INTERFACE)
    outdated = old.create_database("outdated", "TEMPLATE senzing")
    pretend_version(outdated, "0.10")
    old.stop()
    old.start(options=GUARD_OFF)
    old.age(FREEZE_AGE)
    old.stop()
    new = make_cluster(extension=False)
    new.stop()

    log = upgrade(old, new)

    assert log.count("ready to accept connections") >= 2
    assert not re.search("senzing_tune (launcher|small lane|rescue lane)", log)
    assert not (new.datadir / "senzing_tune.saved_settings").exists()
    samples.copy_settings(old.datadir, new)
    new.start(options=GUARD_OFF)
    datastore = new.database("senzing")
    assert age_of(datastore, "sz.sys_vars") >= FREEZE_AGE
    assert datastore.column(SAVED) == saved
    assert datastore.column(INTERFACE) == interface
    assert new.value(SQL_VERSION, dbname="outdated") == "0.10"
    assert new.column(SAVED, dbname="outdated") == saved
    assert new.value("SHOW maintenance_work_mem") != "33MB"

    new.restart()
    wait_until_young(new)
    datastore.sql("SELECT senzing_tune.revert_v4_schema()")
    assert samples.schema_state(datastore) == schema_before
    new.sql("SELECT senzing_tune.revert_settings()")
    assert samples.settings_state(new) == settings_before
    new.restart()
    assert new.value("SHOW maintenance_work_mem") == "33MB"
