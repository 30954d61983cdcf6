"""Fixtures for tests on real servers. `make test` builds the installation that they use."""

import itertools
import os
from contextlib import ExitStack
from pathlib import Path

import pytest

from harness import Cluster, Installation

CLUSTERS = pytest.StashKey[list]()
database_numbers = itertools.count(1)


def pytest_configure():
    if "SENZING_TUNE_INSTALLATION" not in os.environ:
        raise pytest.UsageError("run these tests with: make test SUITE=cluster ARGS='...'")


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item):
    report = (yield).get_result()
    if report.failed:
        for primary in item.stash.get(CLUSTERS, []):
            for cluster in primary.with_standbys():
                if cluster.log_file.exists():
                    report.sections.append((f"log of {cluster.folder.name}", cluster.log_tail()))


@pytest.fixture(autouse=True)
def state_of_the_command(monkeypatch, tmp_path):
    """All test clusters are copies of one, so a guard would take another's file for its own."""
    monkeypatch.delenv("STATE_DIRECTORY", raising=False)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))


@pytest.fixture(scope="session")
def installation():
    return Installation(Path(os.environ["SENZING_TUNE_INSTALLATION"]))


@pytest.fixture
def after_clusters():
    """An ExitStack for what the test's servers need until they have stopped."""
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def make_cluster(installation, request, after_clusters):
    """make_cluster(settings, preload=True, extension=True) gives a new, running cluster.

    `extension` creates the extension in the database postgres. The sampler runs only in a test
    that is marked `sampler`.
    """
    sampler = request.node.get_closest_marker("sampler") is not None
    with ExitStack() as clusters:

        def make(settings=None, preload=True, extension=True):
            cluster = Cluster(installation, settings, preload, sampler=sampler)
            request.node.stash.setdefault(CLUSTERS, []).append(cluster)
            clusters.enter_context(cluster)
            if extension:
                cluster.create_extension()
            return cluster

        yield make


@pytest.fixture
def limited_members(installation):
    if installation.major >= 19:
        pytest.skip("multixact members cannot run out from version 19")


@pytest.fixture
def cluster(make_cluster):
    """A new cluster with the preload, and the extension in the database postgres."""
    return make_cluster()


@pytest.fixture(scope="session")
def shared_cluster(installation):
    """Use it through `database`, and leave its settings and its age alone."""
    with Cluster(installation, sampler=False) as cluster:
        yield cluster


@pytest.fixture
def database(shared_cluster, request):
    """A new database with the extension, on a preloaded cluster that other tests use in turn.

    Roles that the test creates are dropped with the database.
    """
    if not shared_cluster.running:
        shared_cluster.start()
    request.node.stash.setdefault(CLUSTERS, []).append(shared_cluster)
    roles = "SELECT oid::regrole::text FROM pg_roles"
    roles_before = set(shared_cluster.column(roles))
    database = shared_cluster.create_database(f"test_{next(database_numbers)}")
    database.create_extension()
    yield database
    shared_cluster.check_no_crash()
    shared_cluster.drop_database(database.name)
    for role in set(shared_cluster.column(roles)) - roles_before:
        shared_cluster.sql(f"DROP OWNED BY {role}; DROP ROLE {role}")
