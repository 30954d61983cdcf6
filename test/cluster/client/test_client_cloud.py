"""The path that opens docs/command.md, on three nodes with an Aurora-style configuration."""

import json
import os
import re
import subprocess
from contextlib import ExitStack
from urllib.parse import quote

from client_support import (
    OWNER, QUICK, managed, node_of, nodes_of, require_password, running, tune,
)
from guard_support import FREEZE_AGE, age_of
from load_support import running_load

from harness import wait_for
from harness.paths import CHECKOUT

# A real token is a signed URL, with a colon in it.
TOKEN = "db.example.com:5432/?Action=connect&DBUser=senzing&X-Amz-Signature=a%2Fb"
FEATURES = """
    \\set id random(1, 1000000000000)
    INSERT INTO res_feat_ekey (lib_feat_id, res_ent_id, ftype_id, utype_code)
    VALUES (:id, :id, 1, '');
"""
OPTIONS = "SELECT reloptions::text FROM pg_class WHERE relname = 'res_feat_ekey'"


def write_tokens(home, hosts):
    """Runs the manual's script, with a stand-in for Amazon's command."""
    (home / "aws").write_text(f"#!/bin/sh\necho '{TOKEN}'\n")
    (home / "aws").chmod(0o755)
    manual = (CHECKOUT / "docs/command.md").read_text()
    script = re.search(r"```sh\n(set -eu.*?)```", manual, re.DOTALL)[1]
    script = re.sub(r"(?<=for host in ).*(?=;)", " ".join(map(str, hosts)), script)
    variables = {"HOME": str(home), "PATH": f"{home}:{os.environ['PATH']}"}
    subprocess.run(["sh", "-c", script], env=variables, check=True)


def url(*servers):
    hosts = ",".join(f"{quote(str(server.host), safe='')}:5432" for server in servers)
    return f"aurorapostgresql://{OWNER}@{hosts}/G2?iam_auth=true&region=us-east-1"


def test_a_hybrid_datastore_from_its_settings_to_the_end_of_its_load(make_cluster, tmp_path):
    core, res, libfeat = (
        managed(make_cluster, {"autovacuum": False, "fsync": False})[0] for _ in range(3)
    )
    for cluster in (core, res, libfeat):
        version = "CREATE FUNCTION pg_catalog.aurora_version() RETURNS text RETURN '16'"
        cluster.sql(version, dbname="G2")
        require_password(cluster, TOKEN)
    reader = res.standby()
    config = {
        "SQL": {"BACKEND": "HYBRID", "CONNECTION": url(core)},
        "C1": {"CLUSTER_SIZE": "1", "DB_1": url(reader, res)},
        "C2": {"CLUSTER_SIZE": "1", "DB_1": url(libfeat)},
        "HYBRID": {"RES_FEAT_EKEY": "C1", "RES_FEAT_STAT": "C1", "LIB_FEAT": "C2"},
    }
    variables = {
        "SENZING_ENGINE_CONFIGURATION_JSON": json.dumps(config),
        "PGPASSFILE": str(tmp_path / ".pgpass"),
    }

    def nodes(*words, **options):
        found = nodes_of([], *words, **variables, **options)
        assert [node["name"] for node in found] == ["CORE", "C1", "C2"]
        return found

    assert all("no IAM token" in node["error"]["message"] for node in nodes("status", exits=3))
    write_tokens(tmp_path, [cluster.host for cluster in (core, res, reader, libfeat)])

    machine = ["--provider=aurora", "--memory=512GB", "--cpus=64", "--records=1000000000"]
    for node in nodes("settings", *machine, "--connections=400"):
        rows = {row["name"]: row["value"] for row in node["settings"]}
        assert int(rows["max_connections"]) > 400 and "shared_buffers" in node["left_out"]
    nodes("apply")
    assert "vacuum_index_cleanup=off" in res.value(OPTIONS, dbname="G2")

    with running([], "guard", *QUICK, **variables) as guard, ExitStack() as loads:
        guard.wait_for("notice: guarding", 3)
        loads.enter_context(running_load(core.database("G2")))
        with running_load(res.database("G2"), FEATURES):
            wait_for(lambda: reader.value("SELECT count(*) FROM res_feat_ekey", dbname="G2"))
            res.stop()
        reader.promote()
        loads.enter_context(running_load(reader.database("G2"), FEATURES))
        for cluster in (core, reader, libfeat):
            cluster.age(FREEZE_AGE)
            database = cluster.database("G2")
            wait_for(lambda: age_of(database, "pg_class") < FREEZE_AGE, show=guard.log)

        forecasts = nodes("forecast", "--records=1000000", "--sample=4")

    assert [node["verdict"] for node in forecasts] == ["ok"] * 3
    assert len({node["records_loaded"] for node in forecasts}) == 1
    sizes = [node["bytes_at_finish"] for node in forecasts]
    assert sizes[0] > sizes[1] > 10_000_000 and forecasts[0]["peak_xid_age"] > 0

    nodes("finish", "--dry-run", exits=1)
    assert "vacuum_index_cleanup=off" in reader.value(OPTIONS, dbname="G2")
    finished = nodes("finish", exits=1)
    assert "vacuum_index_cleanup=off" not in reader.value(OPTIONS, dbname="G2")
    assert "public.res_feat_ekey" in finished[1]["vacuumed"]
    assert all("fsync" in node["left_to_do"][0] for node in finished)


def test_a_forecast_sees_the_node_whose_disk_will_not_last(make_cluster):
    _, database = managed(make_cluster, {"max_wal_size": "64MB", "min_wal_size": "32MB"})
    forecast = ["forecast", "--records=100000000", "--sample=3"]
    with running_load(database):
        assert node_of(database, *forecast, "--free-disk=100TB", exits=None)["disk_lasts"]
        assert node_of(database, *forecast, "--free-disk=5GB", exits=2)["disk_lasts"] is False
        assert node_of(database, *forecast, exits=None)["disk_lasts"] is None
    assert "names no node" in tune(database, *forecast, "--free-disk=C9=1GB", exits=3).stderr


def test_finish_cleans_the_feature_tables_and_leaves_the_fillfactors(make_cluster):
    _, database = managed(make_cluster, {"autovacuum": False})
    tune(database, "apply")
    database.sql(
        """INSERT INTO res_feat_ekey (lib_feat_id, res_ent_id, ftype_id, utype_code)
           SELECT i, i, 1, '' FROM generate_series(1, 20000) AS i"""
    )
    database.sql("DELETE FROM res_feat_ekey WHERE lib_feat_id % 2 = 0")
    fillfactors = "SELECT array_agg(o ORDER BY oid) FROM pg_class, unnest(reloptions) AS o"
    fillfactors += " WHERE o LIKE 'fillfactor%'"
    before = database.value(fillfactors)

    assert node_of(database, "finish", "--free-disk=1TB")["left_to_do"] == []

    is_clean = "SELECT relallvisible = relpages FROM pg_class WHERE relname = 'res_feat_ekey'"
    assert database.value(is_clean) and database.value(fillfactors) == before
