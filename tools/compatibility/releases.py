"""Where the records of each release are, and where its scripts are installed."""

from pathlib import Path

from harness import CHECKOUT, Installation

RELEASES = CHECKOUT / "test/releases"
SCRIPT = "install.sql"
OLDEST_SERVER = "15"


def current_version() -> str:
    control = (CHECKOUT / "senzing_tune.control").read_text()
    return control.split("default_version = '")[1].split("'")[0]


def script_path(installation: Installation, *versions: str) -> Path:
    """The install script of one version, or the upgrade script between two."""
    name = "--".join(["senzing_tune", *versions])
    return Path(installation.pg_config("--sharedir")) / "extension" / f"{name}.sql"
