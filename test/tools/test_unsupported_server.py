"""make and CMake, against stand-ins for the pg_config of a server that cannot be built for."""

import subprocess

import pytest

from harness import CHECKOUT

VERSIONS = ["14.12", "20devel"]


def fake_pg_config(folder, version):
    program = folder / "pg_config"
    program.write_text(f"#!/bin/sh\necho 'PostgreSQL {version}'\n")
    program.chmod(0o755)
    return program


def failure_of(*command):
    result = subprocess.run(command, cwd=CHECKOUT, capture_output=True, text=True)
    assert result.returncode != 0
    return result.stdout, " ".join(result.stderr.split())


def make_failure(goal, pg_config):
    """As if nothing were built yet. A dry run, so the checkout's objects stay."""
    return failure_of("make", "--dry-run", "--always-make", goal, f"PG_CONFIG={pg_config}")


@pytest.mark.parametrize("goal", ["all", "install"])
@pytest.mark.parametrize("version", VERSIONS)
def test_make_refuses_another_version_before_it_compiles(tmp_path, version, goal):
    commands, error = make_failure(goal, fake_pg_config(tmp_path, version))
    assert f"belongs to PostgreSQL {version}, and senzing_tune needs 15 to 19" in error
    assert ".cpp" not in commands


@pytest.mark.parametrize("version", VERSIONS)
def test_cmake_refuses_another_version(tmp_path, version):
    pg_config = fake_pg_config(tmp_path, version)
    _, error = failure_of("cmake", "-B", tmp_path / "build", f"-DPG_CONFIG={pg_config}")
    assert f"belongs to PostgreSQL {version}, and senzing_tune needs 15 to 19" in error


def test_make_names_what_else_is_missing(tmp_path):
    assert "cannot run" in make_failure("install", tmp_path / "pg_config")[1]
    without_headers = fake_pg_config(tmp_path, "17.2")
    assert "postgresql-server-dev-17" in make_failure("install", without_headers)[1]
