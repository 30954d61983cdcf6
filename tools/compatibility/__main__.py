"""What `make record-release` runs."""

import shutil

from harness import CHECKOUT, Cluster, HarnessError, private_installation
from harness.errors import run_program

from .releases import OLDEST_SERVER, RELEASES, SCRIPT, current_version, script_path
from .samples import record_samples


def record_release() -> int:
    version = current_version()
    folder = RELEASES / version
    if (folder / SCRIPT).exists():
        raise HarnessError(f"version {version} is recorded already, and its record must stay")
    # Every supported server can read what the oldest one wrote.
    with private_installation(OLDEST_SERVER) as installation, Cluster(installation) as cluster:
        cluster.create_extension()
        folder.mkdir(exist_ok=True)
        record_samples(cluster, folder)
        shutil.copyfile(script_path(installation, version), folder / SCRIPT)
    print(f"Recorded. Commit {folder.relative_to(CHECKOUT)}.")
    return 0


run_program(record_release)
