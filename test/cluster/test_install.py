"""An install that is interrupted leaves every file whole, and the next one finishes it."""

import subprocess
from pathlib import Path

import pytest
from volume_support import small_volume_fixture  # noqa: F401

from harness import HarnessError
from harness.building import JOBS, build

EARLIER = b"from the earlier release"
# In the order in which they must arrive.
KINDS = ["senzing_tune.so", "senzing_tune--*.sql", "senzing_tune.control", "senzing-tune"]


def install(installation, root, goal="install"):
    options = [f"PG_CONFIG={installation.original_pg_config.readlink()}", f"DESTDIR={root}"]
    for each in (goal, f"{goal}-client"):
        build("make", f"-j{JOBS}", each, *options)


def files_under(folder):
    found = subprocess.check_output(["find", "-L", folder, "-type", "f"], text=True)
    paths = map(Path, found.splitlines())
    return {path: (path.read_bytes(), path.stat().st_mode) for path in paths}


@pytest.mark.timeout(600)  # It may have to build the command.
@pytest.mark.parametrize("kind", ["senzing_tune.so", "senzing_tune--*.sql", "senzing-tune"])
def test_a_full_disk_interrupts_it(installation, small_volume, tmp_path, kind):
    install(installation, tmp_path)
    whole = files_under(tmp_path)
    assert {mode & 0o777 for path, (_, mode) in whole.items() if path.match(kind)} == {
        0o644 if kind.endswith("sql") else 0o755
    }
    for path in whole:
        path.write_bytes(EARLIER)
    folder = next(path.parent for path in whole if path.match(kind))
    volume = small_volume()
    subprocess.run(["mv", folder, volume.path / "moved"], check=True)
    folder.symlink_to(volume.path / "moved")
    # Room for the control file, and for a part of any other.
    volume.leave_free(1 / 256)

    with pytest.raises(HarnessError):
        install(installation, tmp_path)

    left = files_under(tmp_path)
    assert left.keys() == whole.keys()
    assert not [path for path in left if left[path] != whole[path] and left[path][0] != EARLIER]
    later_kinds = KINDS[KINDS.index(kind) + 1:]
    assert all(left[path][0] == EARLIER for path in left if any(map(path.match, later_kinds)))

    volume.leave_free(100)
    install(installation, tmp_path)
    assert files_under(tmp_path) == whole


@pytest.mark.timeout(600)
def test_it_clears_a_killed_installs_drafts_and_uninstall_leaves_nothing(installation, tmp_path):
    install(installation, tmp_path)
    for path in files_under(tmp_path):
        path.with_name(f".{path.name}.draft.1").write_bytes(b"half")

    install(installation, tmp_path)
    install(installation, tmp_path, "uninstall")

    assert not files_under(tmp_path)
