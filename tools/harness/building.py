"""Fetches servers and runs builds."""

import fcntl
import os
import subprocess
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator

from .errors import HarnessError
from .paths import BUILD, CHECKOUT

JOBS = len(os.sched_getaffinity(0))


def fetch(*what: str) -> Path:
    result = subprocess.run([CHECKOUT / "tools/fetch", *what], stdout=subprocess.PIPE, text=True)
    if result.returncode != 0:
        raise HarnessError(f"could not get the {what[0]} files")
    return Path(result.stdout.strip())


def fetch_server(version: str | None) -> Path:
    """The pg_config of that version, or of Debian's own server for None."""
    return fetch("server", version) if version else fetch("server")


def build(*command: str | Path) -> None:
    """Runs a build command in the checkout, showing only its warnings and errors."""
    # The make that started us must not pass on its job server or its variables.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("MAKE")}
    with _build_lock():
        result = subprocess.run(
            command, cwd=CHECKOUT, env=environment, stdout=subprocess.DEVNULL, umask=0o022
        )
    if result.returncode != 0:
        raise HarnessError("the build failed")


def build_client() -> Path:
    build("make", f"-j{JOBS}", "client")
    return BUILD / "senzing-tune"


def configure_cmake(folder: Path, *options: str) -> None:
    werror = "ON" if os.environ.get("WERROR") else "OFF"
    build("cmake", "-S", CHECKOUT, "-B", folder, f"-DWERROR={werror}", *options)


@contextmanager
def _build_lock() -> Iterator[None]:
    """Runs on different versions share the C++ objects."""
    BUILD.mkdir(exist_ok=True)
    with open(BUILD / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
