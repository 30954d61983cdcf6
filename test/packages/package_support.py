"""Building and installing outside the checkout, as a user does."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from harness import CHECKOUT, Cluster, wait_for
from harness.building import JOBS, fetch_server

FREEZE_AGE = 50_000_000
OUTER_MAKE = re.compile("MAKE.*|ARGS|PG")
RUNTIME = re.compile(r"(libstdc\+\+|libgcc_s|libc|libm|libdl|ld-linux[-\w]*)\.so\.\d+")


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, umask=0o022, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def make(tree, *arguments, **variables):
    """Outside a git checkout, any use of git fails."""
    environment = {
        name: value for name, value in os.environ.items() if not OUTER_MAKE.fullmatch(name)
    }
    with tempfile.TemporaryDirectory() as programs:
        if not (tree / ".git").exists():
            Path(programs, "git").symlink_to(shutil.which("false"))
        environment |= variables | {"PATH": f"{programs}:{os.environ['PATH']}"}
        return run("make", f"--jobs={JOBS}", *arguments, cwd=tree, env=environment)


def make_for(server, tree, goal):
    make(tree, goal, f"PG_CONFIG={fetch_server(None)}", f"DESTDIR={server.root}/install")


def reuse_objects(tree):
    """Saves minutes where the tree's sources are the checkout's. The deb is built from nothing."""
    if subprocess.run(["diff", "-r", CHECKOUT / "src", tree / "src"]).returncode == 0:
        objects = tree / "build/cxx"
        shutil.copytree(CHECKOUT / "build/cxx", objects)
        for pattern in ("*.gch", "*.o"):
            for file in objects.rglob(pattern):
                file.touch()


def library_of(server):
    return Path(server.pg_config("--pkglibdir")) / "senzing_tune.so"


def extension_files(server):
    scripts = Path(server.pg_config("--sharedir"), "extension").glob("senzing_tune*")
    return [file for file in (library_of(server), *scripts) if file.exists()]


def assert_freezes(cluster):
    cluster.age(FREEZE_AGE)
    wait_for(lambda: cluster.xid_age() < FREEZE_AGE, show=cluster.log_tail)


def assert_works(server):
    needed = re.findall(r"NEEDED\s+(\S+)", run("objdump", "-p", library_of(server)))
    assert needed and all(map(RUNTIME.fullmatch, needed)), needed
    with Cluster(server) as cluster:
        cluster.create_extension()
        cluster.load_v4_schema()
        statuses = cluster.column("SELECT DISTINCT status FROM senzing_tune.apply_v4_schema()")
        assert statuses == ["applied"]
        assert_freezes(cluster)
        frozen = "SELECT relation FROM senzing_tune.guard_log WHERE outcome = 'frozen'"
        wait_for(lambda: "public.res_ent" in cluster.column(frozen))
