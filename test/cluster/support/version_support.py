"""Scripts of made-up versions, for the tests of updates."""

import pytest

from compatibility.releases import current_version, script_path
from harness import CHECKOUT, wait_for

VERSION = current_version()
PREAMBLE = (CHECKOUT / "src/extension/01_library_version.sql").read_text()
INTERFACE = (CHECKOUT / "test/cluster/support/interface.sql").read_text()
SQL_VERSION = "SELECT extversion FROM pg_extension WHERE extname = 'senzing_tune'"


def pretend_version(database, version):
    database.sql(f"UPDATE pg_extension SET extversion = '{version}' WHERE extname = 'senzing_tune'")


def create_new(path):
    try:
        return open(path, "x")
    except FileExistsError:
        return None


class Scripts:
    """Tests share the installation, so those that add the same version take turns."""

    def __init__(self, installation):
        self.installation = installation
        self.current = script_path(installation, VERSION).read_text()
        self.added = []

    def add(self, text, *versions):
        path = script_path(self.installation, *versions)
        with wait_for(lambda: create_new(path), 120) as file:
            self.added.append(path)
            file.write(text)
        path.chmod(0o644)

    def add_upgrade(self, source, target, statements=""):
        self.add(PREAMBLE + statements, source, target)

    def create_older(self, database, version, script):
        self.add(script, version)
        database.sql("DROP EXTENSION senzing_tune; DROP SCHEMA senzing_tune")
        database.sql(f"CREATE EXTENSION senzing_tune VERSION '{version}'")


@pytest.fixture(name="scripts")
def scripts_fixture(installation):
    scripts = Scripts(installation)
    yield scripts
    for path in scripts.added:
        path.unlink()
