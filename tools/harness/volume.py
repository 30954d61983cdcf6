"""Small volumes, for filling a disk."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator

from .errors import HarnessError
from .installation import Installation
from .server import Server

MB = 1 << 20


class CannotMount(HarnessError):
    """Mounting needs root, and a container may refuse it even then."""


class Volume:
    """A tmpfs, whose size can change while a server runs on it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._ballast = path / "ballast"

    @property
    def free_megabytes(self) -> float:
        return shutil.disk_usage(self.path).free / MB

    def leave_free(self, megabytes: float) -> None:
        """Changes the size of the volume."""
        size = shutil.disk_usage(self.path).used + int(megabytes * MB)
        subprocess.run(["mount", "-o", f"remount,size={size}", self.path], check=True)

    def add_ballast(self, leaving_megabytes: float) -> None:
        """Fills the volume with a file that is not the server's."""
        with open(self._ballast, "ab") as file:
            length = int((self.free_megabytes - leaving_megabytes) * MB)
            os.posix_fallocate(file.fileno(), file.tell(), length)

    def remove_ballast(self) -> None:
        self._ballast.unlink(missing_ok=True)

    def take_over(self, server: Server, folder: str = "") -> None:
        """Moves the data directory here, or one folder of it. A running server is restarted."""
        source, target = server.datadir / folder, self.path / "moved"
        was_running = server.running
        server.stop()
        subprocess.run(["mv", source, target], check=True)
        source.symlink_to(target)
        if was_running:
            server.start()

    def make_tablespace(self, server: Server, name: str) -> None:
        server.sql(f"CREATE TABLESPACE {name} LOCATION '{self.path}'")


@contextmanager
def mounted_volume(installation: Installation) -> Iterator[Volume]:
    """A new volume with 1 GB free, which the server's user owns."""
    path = installation.make_folder("volume")
    mount = ["mount", "-t", "tmpfs", "-o", "size=1g,mode=700", "tmpfs", str(path)]
    if os.geteuid() != 0 or subprocess.run(mount).returncode != 0:
        raise CannotMount("mounting a small volume needs root")
    try:
        installation.give_to_server_user(path)
        yield Volume(path)
    finally:
        subprocess.run(["umount", "--lazy", path], check=True)
