"""The Debian package, the source archive and a clone, each installed into a private server."""

import json
import os
import re
import subprocess

import pytest
from psycopg import errors

from compatibility.releases import current_version
from compatibility.samples import schema_state, tune_schema
from harness import CHECKOUT, Cluster
from harness.building import fetch, fetch_server
from package_support import (
    assert_freezes, assert_works, extension_files, make, make_for, reuse_objects, run,
)

pytestmark = pytest.mark.timeout(1800)
VERSION = current_version()


def test_meta_json_follows_pgxns_specification(unpacked):
    meta = json.loads((unpacked / "META.json").read_text())
    required = {"abstract", "maintainer", "license", "provides", "name", "version", "meta-spec"}
    optional = {"description", "generated_by", "tags", "no_index", "prereqs", "release_status"}
    assert required <= set(meta) <= required | optional and all(meta.values())
    assert meta["meta-spec"] == {"version": "1.0.0"}
    assert re.fullmatch(r"\d+\.\d+\.\d+", meta["version"])
    assert meta["version"] in (VERSION, f"{VERSION}.0")
    assert unpacked.name == f"{meta['name']}-{meta['version']}"
    provided = meta["provides"]["senzing_tune"]
    assert provided["version"] == meta["version"]
    assert (unpacked / provided["file"]).is_file() and (unpacked / provided["docfile"]).is_file()


def test_the_archive_makes_itself_again(archive, unpacked):
    assert (unpacked / make(unpacked, "dist").strip()).read_bytes() == archive.read_bytes()


def test_the_archive_installs_and_runs_its_demo_and_tests(server, unpacked):
    reuse_objects(unpacked)
    make(unpacked)
    make_for(server, unpacked, "install")
    assert_works(server)
    assert "nothing small is overdue" in make(unpacked, "demo")
    assert "regress  passed" in make(unpacked, "test", "SUITE=regress")


@pytest.mark.skipif(not (CHECKOUT / ".git").exists(), reason="this is no git checkout")
def test_a_clone_installs(server, tmp_path):
    clone = tmp_path / "clone"
    run("git", "clone", "--quiet", CHECKOUT.as_uri(), clone)
    reuse_objects(clone)
    make(clone)
    make_for(server, clone, "install")
    make_for(server, clone, "install-client")
    assert VERSION in run(server.bindir / "senzing-tune", "--version")
    assert_works(server)
    assert run("git", "status", "--porcelain", cwd=clone) == ""


def test_the_dockerfiles_build_step_installs(server, unpacked):
    reuse_objects(unpacked)
    [step] = re.findall(r"(?m)^RUN (make .*)", (unpacked / "Dockerfile").read_text())
    variables = {"PG_CONFIG": str(fetch_server(None)), "DESTDIR": f"{server.root}/install"}
    run("sh", "-c", step, cwd=unpacked, env={"PATH": os.environ["PATH"]} | variables)
    assert VERSION in run(server.bindir / "senzing-tune", "--version")
    assert_works(server)


@pytest.mark.parametrize("goal", ["client", "install-client", "deb"])
def test_a_build_names_what_is_missing_and_installs_nothing(unpacked, tmp_path, goal):
    programs = tmp_path / "programs"
    programs.mkdir()
    for name, script in {"pkg-config": "exit 1", "apt-get": f"touch {tmp_path}/called"}.items():
        (programs / name).write_text(f"#!/bin/sh\n{script}\n")
        (programs / name).chmod(0o755)
    result = subprocess.run(
        ["make", goal], cwd=unpacked, env={"PATH": f"{programs}:{os.environ['PATH']}"},
        capture_output=True, text=True,
    )
    assert result.returncode != 0 and re.search("apt-get install .*libpq-dev", result.stderr)
    assert not (tmp_path / "called").exists()


def test_what_is_compiled_together_depends_on_the_tree_alone(unpacked):
    unit = "build/cxx/src/core/unit.cpp"
    make(unpacked, unit)
    before = (unpacked / unit).read_text()
    os.utime(unpacked / "src/core/parse.cpp", (2**31, 2**31))
    make(unpacked, unit)
    assert "parse.cpp" in before and (unpacked / unit).read_text() == before


def test_the_deb_installs(server, unpacked):
    built = make(
        unpacked, "deb", UNPACKED_POSTGRESQL=str(fetch("packaging")),
        DEB_BUILD_OPTIONS="noopt noautodbgsym", DEB_CXXFLAGS_APPEND="-g0",
    )
    package, client = (unpacked / path for path in built.split())
    name = f"postgresql-{server.major}-senzing-tune"
    assert package.name.startswith(f"{name}_{VERSION}-1_")
    depends = re.sub(r" \(.*?\)", "", run("dpkg-deb", "--field", package, "Depends")).strip()
    assert set(depends.split(", ")) == {
        f"postgresql-{server.major}", "libc6", "libgcc-s1", "libstdc++6"
    }
    # No script of the package's can touch a running server.
    run("dpkg-deb", "--control", package, unpacked / "DEBIAN")
    assert {file.name for file in (unpacked / "DEBIAN").iterdir()} == {"control", "md5sums"}

    run("dpkg-deb", "--extract", package, str(server.bindir).partition("/usr/lib/postgresql/")[0])
    assert_works(server)

    assert "libpq5" in run("dpkg-deb", "--field", client, "Depends")
    run("dpkg-deb", "--extract", client, unpacked / "root")
    assert VERSION in run(unpacked / "root/usr/bin/senzing-tune", "--version")
    unit = (unpacked / "root/lib/systemd/system/senzing-tune-guard.service").read_text()
    [users] = (unpacked / "root/usr/lib/sysusers.d").iterdir()
    _, user, *_, home = users.read_text().split()
    assert f"\nUser={user}\n" in unit and f"PGPASSFILE={home}/.pgpass" in unit


def test_the_next_release_installs_under_a_running_server(server, unpacked):
    """The steps of "Updating" and "Uninstalling" in docs/install.md."""
    status = "SELECT running FROM senzing_tune.guard_status"
    update = "ALTER EXTENSION senzing_tune UPDATE"
    make_for(server, CHECKOUT, "install")
    reuse_objects(unpacked)
    control = unpacked / "senzing_tune.control"
    control.write_text(control.read_text().replace(f"'{VERSION}'", "'100.0'"))
    upgrade = unpacked / f"src/extension/upgrade/senzing_tune--{VERSION}--100.0.sql"
    upgrade.parent.mkdir(exist_ok=True)
    upgrade.write_text("CREATE VIEW senzing_tune.novelty AS SELECT 'new';\n")

    with Cluster(server) as cluster:
        cluster.create_extension()
        before = tune_schema(cluster)
        make_for(server, unpacked, "install")
        assert_freezes(cluster)
        assert cluster.value(status)
        with pytest.raises(errors.ObjectNotInPrerequisiteState, match="restart the server"):
            cluster.sql(update)
        assert "sz.res_ent\tfillfactor" in cluster.client("pg_dump").stdout

        cluster.restart()
        assert_freezes(cluster)
        assert cluster.value(status)
        assert "sz.res_ent\tfillfactor" in cluster.client("pg_dump").stdout

        cluster.sql(update)
        assert cluster.value(status) and cluster.value("TABLE senzing_tune.novelty") == "new"
        cluster.sql("SELECT senzing_tune.revert_v4_schema()")
        assert schema_state(cluster) == before

        cluster.sql("DROP EXTENSION senzing_tune; DROP SCHEMA senzing_tune")
        cluster.restart({"shared_preload_libraries": ""})
        make_for(server, unpacked, "uninstall")
        assert [file.name for file in extension_files(server)] == [f"senzing_tune--{VERSION}.sql"]
        cluster.restart()
