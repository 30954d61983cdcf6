"""A private copy of a PostgreSQL installation, with the extension and the test libraries in it."""

import json
import os
import pwd
import re
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any, Iterator

from .building import JOBS, build, fetch_server
from .errors import HarnessError
from .paths import AGING_FUNCTIONS

SUPERUSER = "postgres"


class Installation:
    """Everything of one run lives under `root`: the programs, the template and the clusters."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.bindir = (root / "bin").resolve()
        # That of the server which was copied. The build's objects belong to it.
        self.original_pg_config = root / "original-pg_config"
        self.template = root / "template/data"
        # In a file, since pytest's processes know the installation only by its root.
        self._server_environment = root / "server-environment.json"
        # The server refuses to run as root.
        self._account = pwd.getpwnam("nobody") if os.geteuid() == 0 else None

    @cached_property
    def major(self) -> int:
        return int((self.template / "PG_VERSION").read_text())

    def pg_config(self, option: str) -> str:
        """Such as pg_config("--pkglibdir"). The paths are those of the private copy."""
        return self.run("pg_config", option).stdout.strip()

    def environment(self) -> dict[str, str]:
        """Puts this installation's programs first."""
        environment = dict(os.environ, PATH=f"{self.bindir}:{os.environ['PATH']}", LC_ALL="C.UTF-8")
        if (self.root / "libpq").exists():
            environment["LD_LIBRARY_PATH"] = str(self.root / "libpq")
        return environment

    def set_server_environment(self, variables: dict[str, str]) -> None:
        """Adds to the environment of every program that runs as the server's user."""
        self._server_environment.write_text(json.dumps(variables))

    def as_server_user(self) -> dict[str, Any]:
        """Arguments for subprocess that run a program as the owner of the data directories."""
        options: dict[str, Any] = {"env": self.environment(), "cwd": self.root}
        if self._server_environment.exists():
            options["env"] |= json.loads(self._server_environment.read_text())
        if self._account:
            options.update(user=self._account.pw_uid, group=self._account.pw_gid, extra_groups=[])
        return options

    def run(
        self, program: str, *arguments: str | Path, check: bool = True, **options: Any
    ) -> subprocess.CompletedProcess[str]:
        """Runs one of PostgreSQL's programs, or any by absolute path, as the server's user."""
        options = self.as_server_user() | options
        result = subprocess.run(
            [self.bindir / program, *arguments], capture_output=True, text=True, **options
        )
        if check and result.returncode != 0:
            raise HarnessError(f"{program} failed:\n{result.stdout}{result.stderr}")
        return result

    def make_folder(self, prefix: str) -> Path:
        """A new folder that only the server's user, and root, can enter."""
        folder = Path(tempfile.mkdtemp(prefix=f"{prefix}-", dir=self.root))
        self.give_to_server_user(folder)
        return folder

    def give_to_server_user(self, path: Path) -> None:
        if self._account:
            os.chown(path, self._account.pw_uid, self._account.pw_gid)

    def _make_template(self) -> None:
        self.template.parent.mkdir()
        self.give_to_server_user(self.template.parent)
        self.run(
            "initdb", "--pgdata", self.template, "--username", SUPERUSER, "--auth=trust",
            "--encoding=UTF8", "--locale=C", "--no-sync",
        )
        self.run(
            "postgres", "--single", "-F", "-j", "-c", "exit_on_error=on", "-D", self.template,
            "postgres", input=AGING_FUNCTIONS.read_text(),
        )


@contextmanager
def private_installation(version: str | None = None) -> Iterator[Installation]:
    """Builds the extension for that version, or with None for Debian's own server."""
    _forget_users_server()
    pg_config = fetch_server(version)
    root = Path(tempfile.mkdtemp(prefix="senzing_tune-")).resolve()
    umask = os.umask(0o022)
    try:
        root.chmod(0o755)
        _copy_installation(pg_config, root)
        build(
            "make", f"-j{JOBS}", "install-for-tests", f"PG_CONFIG={pg_config}",
            f"DESTDIR={root}/install",
        )
        installation = Installation(root)
        installation.original_pg_config.symlink_to(pg_config)
        if not Path(installation.pg_config("--pkglibdir")).is_relative_to(root):
            raise HarnessError(f"PostgreSQL cannot be moved to {root}: try a shorter TMPDIR")
        installation._make_template()
        yield installation
    finally:
        os.umask(umask)
        _stop_forgotten_servers(root)
        shutil.rmtree(root, ignore_errors=True)


def _forget_users_server() -> None:
    """libpq's variables, such as PGHOSTADDR, could send a client to a server that is not ours."""
    for name in list(os.environ):
        if re.fullmatch("PG[A-Z]+", name):
            del os.environ[name]


def _copy_installation(pg_config: Path, root: Path) -> None:
    """Keeps the whole path, since Debian's programs find their files relative to themselves.

    Files are hard links into the cache. install(1) replaces a file and never writes through it.
    """
    options = ["--bindir", "--pkglibdir", "--sharedir", "--libdir"]
    output = subprocess.check_output([pg_config, *options], text=True)
    bindir, pkglibdir, sharedir, libdir = map(Path, output.splitlines())

    def copy_of(folder: Path) -> Path:
        return root / "install" / folder.relative_to("/")

    unused = shutil.ignore_patterns("terminfo", "man", "doc", "bitcode")
    for folder in (bindir, pkglibdir, sharedir):
        shutil.copytree(folder, copy_of(folder), symlinks=True, ignore=unused, copy_function=_link)
    for program in ("postgres", "pg_config"):
        _repoint(copy_of(bindir) / program, {old: copy_of(old) for old in (pkglibdir, sharedir)})
    (root / "bin").symlink_to(copy_of(bindir))
    # A server that came with its own C library finds its libraries by itself.
    if libdir != pkglibdir and not (libdir / "libc.so.6").exists():
        (root / "libpq").symlink_to(libdir)


def _repoint(program: Path, moves: dict[Path, Path]) -> None:
    """conda-forge's programs know their folders only by absolute paths, which conda writes into
    zero-padded strings when it installs them. This writes the new paths in the same way."""
    content = program.read_bytes()
    for old, new in moves.items():
        path = bytes(new) + b"\0"
        content = content.replace(bytes(old).ljust(len(path), b"\0"), path)
    program.unlink()
    program.write_bytes(content)
    program.chmod(0o755)


def _link(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)


def _stop_forgotten_servers(root: Path) -> None:
    """A test process that was killed leaves its servers behind."""
    for pid_file in root.glob("*/data/postmaster.pid"):
        with suppress(OSError, ValueError):
            pid = int(pid_file.read_text().partition("\n")[0])
            if bytes(pid_file.parent) in Path(f"/proc/{pid}/cmdline").read_bytes():
                os.kill(pid, signal.SIGQUIT)
