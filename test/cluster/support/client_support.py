"""Running senzing-tune as the tables' owner, on a server without the library."""

import json
import os
import select
import socket
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from psycopg import sql

from harness import wait_for

OWNER = "senzing"
QUICK = ["--naptime=100ms", "--small-relation-size=1MB"]


def managed(make_cluster, settings=None, tables=True):
    """A cluster, and the database G2 of a role that is no superuser."""
    cluster = make_cluster({"fsync": True, **(settings or {})}, preload=False, extension=False)
    cluster.sql(f"CREATE ROLE {OWNER} LOGIN IN ROLE pg_monitor")
    cluster.create_database("G2", f"OWNER {OWNER}")
    database = cluster.database("G2", OWNER)
    if tables:
        database.load_v4_schema()
    return cluster, database


@pytest.fixture(name="service")
def service_fixture(make_cluster):
    return managed(make_cluster)[1]


def require_password(cluster, password, rules=""):
    """Returns once the server asks the owner for it. `rules` come first in pg_hba.conf."""
    set_password(cluster, password)
    rules += f"local all {OWNER} scram-sha-256\nlocal all all trust\nlocal replication all trust\n"
    (cluster.datadir / "pg_hba.conf").write_text(rules)
    cluster.reload()


def set_password(cluster, password):
    cluster.sql(sql.SQL(f"ALTER ROLE {OWNER} PASSWORD {{}}").format(password))


def command(nodes, *arguments):
    nodes = nodes if isinstance(nodes, list) else [nodes]
    conninfos = [node if isinstance(node, str) else node.conninfo() for node in nodes]
    options = [word for conninfo in conninfos for word in ("-d", conninfo)]
    return [os.environ["SENZING_TUNE_CLIENT"], *options, *arguments]


def environment(**variables):
    """Never the user's own server: the default socket folder is one that does not exist."""
    inherited = {name: value for name, value in os.environ.items() if "ENGINE_CONF" not in name}
    return {**inherited, "PGHOST": "/nonexistent", "LC_ALL": "C.UTF-8", **variables}


def tune(nodes, *arguments, exits=0, **variables):
    result = subprocess.run(
        command(nodes, *arguments), capture_output=True, text=True, env=environment(**variables)
    )
    assert exits in (None, result.returncode), result.stdout + result.stderr
    assert "\x1b" not in result.stdout + result.stderr and "Sanitizer" not in result.stderr
    return result


def nodes_of(nodes, *arguments, **options):
    return json.loads(tune(nodes, "--json", *arguments, **options).stdout)["nodes"]


def node_of(database, *arguments, **options):
    (node,) = nodes_of(database, *arguments, **options)
    return node


@contextmanager
def relayed(cluster, old, new):
    """Gives a connection string for one session, in whose messages `old` becomes `new`."""

    def relay():
        with listener.accept()[0] as client, socket.socket(socket.AF_UNIX) as server:
            server.connect(f"{cluster.host}/.s.PGSQL.5432")
            while data := (source := select.select([client, server], [], [])[0][0]).recv(1 << 16):
                (client if source is server else server).sendall(data.replace(old, new))

    folder = cluster.installation.make_folder("relay")
    with ThreadPoolExecutor() as pool, socket.socket(socket.AF_UNIX) as listener:
        listener.bind(f"{folder}/.s.PGSQL.5432")
        listener.listen()
        listener.settimeout(30)
        pool.submit(relay)
        yield f"host={folder} dbname=G2 user={OWNER}"


class Running:
    def __init__(self, process, log):
        self.process, self._log = process, log

    def log(self):
        return os.pread(self._log.fileno(), 1 << 20, 0).decode()

    def wait_for(self, text, count=1):
        wait_for(lambda: self.log().count(text) >= count, 60, text, self.log)

    def end(self, signal):
        self.process.send_signal(signal)
        return self.process.wait(30)


@contextmanager
def running(nodes, *arguments, **variables):
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(
            command(nodes, *arguments), stdout=log, stderr=log, env=environment(**variables)
        )
        try:
            yield Running(process, log)
        finally:
            process.kill()
            process.wait()
            print(Running(process, log).log())
