"""A real block device whose reads take as long as a network disk's, and run side by side."""

import mmap
import os
import random
import statistics
import subprocess
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Iterator

from .installation import Installation
from .volume import CannotMount, Volume
from .waiting import wait_for

_PAGE = 8192


def _run(*words: object) -> str:
    done = subprocess.run([str(word) for word in words], capture_output=True, text=True)
    if done.returncode != 0:
        raise CannotMount(f"a slow disk needs root, FUSE and loop devices: {done.stderr}")
    return done.stdout.strip()


class SlowDisk(Volume):
    """ext4 on a loop device, on a file that slow_disk.c serves from memory."""

    def __init__(self, path: Path, file: Path, device: str) -> None:
        super().__init__(path)
        self._file, self._device = file, device

    def set_latency(self, milliseconds: float) -> None:
        """What the layers take by themselves counts toward it."""
        pause = 0.0
        for _ in range(3):
            os.setxattr(self._file, "user.microseconds", b"%d" % max(pause * 1000, 0))
            pause += milliseconds - self.measure_latency()

    def measure_latency(self) -> float:
        """In milliseconds, of one read at a time."""
        times = []
        descriptor = os.open(self._device, os.O_RDONLY | os.O_DIRECT)
        with mmap.mmap(-1, _PAGE) as aligned:
            for _ in range(100):
                started = time.perf_counter()
                os.preadv(descriptor, [aligned], random.randrange(1000) * _PAGE)
                times.append(time.perf_counter() - started)
        os.close(descriptor)
        return 1000 * statistics.median(times)

    def pages_read(self) -> int:
        sectors = Path("/sys/block", Path(self._device).name, "stat").read_text().split()[2]
        return int(sectors) * 512 // _PAGE

    def empty_page_cache(self) -> None:
        for path in self.path.rglob("*"):
            try:
                with open(path, "rb") as file:
                    os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
            except (FileNotFoundError, IsADirectoryError):
                continue


@contextmanager
def slow_disk(installation: Installation, megabytes: int) -> Iterator[SlowDisk]:
    """It is fast until set_latency() is called."""
    folder = installation.make_folder("slow")
    program, served, mounted = folder / "slow_disk", folder / "served", folder / "mounted"
    served.mkdir()
    mounted.mkdir()
    flags = _run("pkg-config", "--cflags", "--libs", "fuse3").split()
    _run("cc", "-O2", "-Wall", "-o", program, Path(__file__).with_suffix(".c"), *flags)
    with ExitStack() as undo:
        options = "max_threads=128,max_idle_threads=128"
        server = subprocess.Popen([program, str(megabytes << 20), "-f", "-o", options, served])
        undo.callback(server.wait)
        undo.callback(server.terminate)  # which unmounts it
        wait_for(lambda: (served / "disk").exists() or server.poll() is not None)
        device = _run("losetup", "--find", "--show", "--direct-io=on", served / "disk")
        undo.callback(_run, "losetup", "--detach", device)
        _run("mkfs.ext4", "-q", "-O", "^has_journal", "-E", "nodiscard", "-m0", device)
        _run("mount", "-o", "noatime,noinit_itable", device, mounted)
        undo.callback(_run, "umount", mounted)
        installation.give_to_server_user(mounted)
        yield SlowDisk(mounted, served / "disk", device)
