"""Connection strings, the engine's configuration, HYBRID, passwords and poolers."""

import json
import os
import subprocess
from contextlib import contextmanager
from types import SimpleNamespace
from urllib.parse import quote

import pytest
from client_support import (
    OWNER, QUICK, managed, node_of, nodes_of, relayed, require_password, running, tune,
)
from guard_support import FREEZE_AGE, age_of

from harness import wait_for
from harness.building import fetch

PASSWORD = "s3cr@t/p:%w#rd"
BRIEFLY = "--sample=1"
DRY_RUN = ["apply", "--dry-run"]


def url(cluster, password=quote(PASSWORD, safe=""), database=":G2"):
    return f"postgresql://{OWNER}:{password}@{quote(str(cluster.host), safe='')}:5432{database}"


def hybrid_config(core, res, libfeat):
    return {
        "PIPELINE": {"CONFIGPATH": "/etc/opt/senzing"},
        "SQL": {"BACKEND": "HYBRID", "CONNECTION": url(core)},
        "HYBRID": {"RES_FEAT_EKEY": "C1", "RES_FEAT_STAT": "C1", "LIB_FEAT": "C2"},
        "C1": {"CLUSTER_SIZE": "1", "DB_1": url(res, database="/G2/?sslmode=disable")},
        "C2": {"CLUSTER_SIZE": 1, "DB_1": url(libfeat)},
    }


@pytest.fixture
def with_password(make_cluster):
    cluster, _ = managed(make_cluster)
    require_password(cluster, PASSWORD)
    return cluster


def test_every_way_to_name_a_database(with_password, tmp_path):
    cluster = with_password
    config = json.dumps({"SQL": {"CONNECTION": url(cluster)}}, indent=2)
    saved = tmp_path / "engine.json"
    saved.write_bytes(b"\xef\xbb\xbf" + config.replace("\n", "\r\n").encode())
    (tmp_path / "services").write_text(f"[sz]\nhost={cluster.host}\ndbname=G2\nuser={OWNER}\n")
    (tmp_path / "passwords").write_text("*:*:*:*:" + PASSWORD.replace(":", "\\:"))
    (tmp_path / "passwords").chmod(0o600)
    files = {"PGSERVICEFILE": str(tmp_path / "services"), "PGPASSFILE": str(tmp_path / "passwords")}
    login = {"PGHOST": str(cluster.host), "PGUSER": OWNER, "PGPASSWORD": PASSWORD}

    for nodes, options, variables in [
        (url(cluster), [], {}),
        (url(cluster, PASSWORD, "/G2/?sslmode=disable&schema=public"), [], {}),
        (url(cluster, database=":G2/?schema=public"), [], {}),
        (f"{cluster.conninfo('G2', OWNER)} password='{PASSWORD}'", [], {}),
        ("service=sz", [], files),
        ("G2", [], login),
        ([], [], {**login, "PGDATABASE": "G2"}),
        ([], ["--engine-config", saved], {}),
        ([], [], {"SENZING_ENGINE_CONFIGURATION_JSON": config}),
        ([], [], {"SENZING_TOOLS_ENGINE_CONFIGURATION_JSON": config}),
        ("G2", ["-h", cluster.host, "-p5432", "-U", OWNER], {"PGPASSWORD": PASSWORD}),
        (url(cluster, database=":G2?SCHEMA=public&SSLMODE=disable"), [], {}),
        ("aurora" + url(cluster, database="/G2?region=us-east-1&iam_auth=false"), [], {}),
        ("aurora" + url(cluster, "stale", "/G2?iam_auth=true&region=us-east-1"), [], files),
    ]:
        result = tune(nodes, "--json", *options, *DRY_RUN, **variables)
        assert "planned" in result.stdout and "s3cr" not in result.stdout + result.stderr
    other = url(cluster, database=":G2/?schema=a%20b")
    assert 'schema "a b" does not exist' in tune(other, *DRY_RUN, exits=3).stderr


def test_no_mistake_shows_the_password(with_password):
    cluster = with_password
    login = cluster.conninfo("G2", OWNER)
    for arguments, cause in [
        (["-d", url(cluster, "s3cr-wrong")], "password authentication failed"),
        (["-d", f"{login} password=my s3cret"], "not followed by"),
        (["-d", f"{login} password='s3cret"], "unterminated"),
        (["-d", f"{login} password=a s3cret=b"], "invalid connection option"),
        (["-d", "postgresql://senzing:s3cret/G2"], "port is not a number"),
        (["-d", "mysql://senzing:s3cret@%2Fnowhere/G2"], "postgresql://"),
        (["-d", "senzing:s3cret@%2Fnowhere/G2"], "postgresql://"),
        (["-d", "postgresql://%2Fnowhere/G2?password=s3cret%zz"], "percent-encoded"),
        (["-d", "host=/nowhere;dbname=G2;Password=s3cret"], "holds a password"),
        (["-d", "host=/nowhere user= password=s3cret"], "holds a password"),
        (["-d", f"dbname={url(cluster)}"], "holds a password or a URL"),
        (["-d", "postgresql://%2Fnowhere/G2&password=s3cret"], "holds a password"),
        (["--engine-config", "host=/nowhere password=s3cret"], "name of a file"),
        ([url(cluster)], "needs -d"),
        (["--engine-config", json.dumps({"SQL": {"CONNECTION": url(cluster)}})], "name of a file"),
    ]:
        result = tune([], "--json", *arguments, "status", exits=3)
        assert cause in result.stderr and "s3cr" not in result.stdout + result.stderr


@pytest.mark.parametrize(
    "text, cause",
    [
        ('{"SQL":\n {"CONNECTION": "postgresql://a:s3cret@%2Fnowhere:5432:G2}}', "line 2"),
        ("", "not JSON"),
        ("[]", 'no section "SQL"'),
        ('{"SQL": {}}', "SQL.CONNECTION is missing"),
        ('{"SQL": {"CONNECTION": "sqlite3://na:s3cret@/tmp/G2C.db"}}', "another kind of database"),
        ('{"SQL": {"CONNECTION": "postgres://%2Fx", "BACKEND": "H"}}', 'no section "H"'),
        (
            '{"SQL": {"CONNECTION": "postgres://%2Fx", "BACKEND": "H"}, "H": {"T": "C"}, "C": {}}',
            "C.DB_1 is missing",
        ),
        (" " * 2**21, "larger than 1 MB"),
        ('{"SQL": {"CONNECTION": "postgres://%2Fx"}, "HYBRID": {"T": "C"}}', "no SQL.BACKEND"),
        ('{"SQL": {"CONNECTION": "postgres://%2Fx", "backend": "HYBRID"}}', 'the key "backend"'),
        ('{"SQL": {"CONNECTION": "postgres://%2Fx", "CONNECTION": "postgres://%2Fy"}}', "twice"),
        ('{"SQL": {"CONNECTION": "postgres://a:s3cret@%2Fx/G2?shema=a"}}', 'option "shema"'),
        ('{"SQL": {"CONNECTION": "aurorapostgresql://%2Fx/G2?iam_auth=maybe"}}', "iam_auth"),
        (
            """{"SQL": {"CONNECTION": "postgres://%2Fx", "BACKEND": "H"}, "H": {"T": "C"},
                "C": {"DB_1": "postgres://%2Fy", "DB_2": "postgres://%2Fz"}}""",
            "C.DB_2 is beyond its CLUSTER_SIZE",
        ),
    ],
    ids=range(14),
)
def test_a_wrong_configuration_gets_its_cause(tmp_path, text, cause):
    (tmp_path / "engine.json").write_text(text)
    result = tune([], "--json", "--engine-config", tmp_path / "engine.json", "status", exits=3)
    assert cause in result.stderr and "s3cr" not in result.stdout + result.stderr
    assert cause in " ".join(json.loads(result.stdout)["error"].values())


def test_a_configuration_as_it_is_saved_or_typed_gives_the_same_nodes(tmp_path):
    def host(name):
        return SimpleNamespace(host=f"/nonexistent/{name}")

    config = hybrid_config(host("core"), host("res"), host("libfeat"))
    clean = json.dumps(config, indent=2)

    def nodes(text):
        (tmp_path / "engine.json").write_bytes(text.encode())
        found = nodes_of([], "--engine-config", tmp_path / "engine.json", "status", exits=3)
        return [(node["name"], node["error"]["message"]) for node in found]

    expected = nodes(clean)
    assert [name for name, _ in expected] == ["CORE", "C1", "C2"] and "/res/" in expected[1][1]
    for text in [
        json.dumps(config, separators=(",", ":"), sort_keys=True),
        "\ufeff" + clean.replace("\n", "\r\n").replace("  ", "\t") + "\r\n\r\n",
        "// The datastore of the test system\n" + clean,
        clean.replace("/", "\\/"),
        clean.replace('"postgresql:', '" AuroraPostgreSQL:').replace('"C1",', '"C1 ",'),
    ]:
        assert nodes(text) == expected, text


def test_help_and_mistaken_options():
    assert "Examples:" in tune([], "--help").stdout
    for words, cause in [
        ([], "subcommand"),
        (["apply", "--fillfactors=full"], "standard"),
        (["guard", "--naptime=1ms"], "between 100ms and 1h"),
        (["settings", "--memory=64", "--cpus=2", "--disk=1TB"], "without a unit"),
    ]:
        assert cause in tune([], *words, exits=3).stderr


def test_one_command_serves_three_clusters_though_one_is_down(make_cluster, tmp_path):
    nodes = [managed(make_cluster, {"autovacuum": False, "fsync": False}) for _ in range(3)]
    (core, on_core), (res, on_res), (libfeat, on_libfeat) = nodes
    on_core.sql("DROP TABLE res_feat_ekey, res_feat_stat, lib_feat")
    (tmp_path / "engine.json").write_text(json.dumps(hybrid_config(core, res, libfeat)))
    config = ["--engine-config", tmp_path / "engine.json"]
    on_libfeat.sql("CREATE TABLE big AS SELECT repeat('x', 900) FROM generate_series(1, 50000)")
    for _ in range(4):
        on_libfeat.sql("SELECT count(*) FROM big; SELECT pg_stat_force_next_flush()")
    machine = ["settings", "--memory=100GB", "--cpus=60", "--disk=9TB"]
    profiles = nodes_of([], *config, *machine)
    rows = [row for node in profiles for row in node["settings"]]
    assert len({row["value"] for row in rows if row["name"] == "max_connections"}) == 1
    shares = [node["memory_bytes"] / 2**30 for node in profiles]
    assert sum(shares) == pytest.approx(100) and shares[2] > 2 * shares[0] > 10

    res.stop()
    applied = nodes_of([], *config, "apply", exits=3)
    assert [(node["name"], node["status"]) for node in applied] == [
        ("CORE", "ok"), ("C1", "unknown"), ("C2", "ok"),
    ]
    assert nodes_of([], *config, "swap", exits=3)[0]["outcome"] == "absent"
    page = tune([], *config, "report", BRIEFLY, exits=3).stdout
    assert page.count("<body>") == 1 and page.count("<h2>Node ") == page.count("<h1>") == 3

    with running([], *config, "guard", *QUICK) as guard:
        guard.wait_for("C1: warning: not guarding")
        for cluster, database in nodes[::-1]:
            if not cluster.running:
                cluster.start()
            cluster.age(FREEZE_AGE)
            wait_for(lambda: age_of(database, "pg_class") < FREEZE_AGE, show=guard.log)
    assert len(nodes_of([on_core, on_res, on_core], "status", BRIEFLY)) == 2


@contextmanager
def pooler(cluster, mode):
    """Gives the connection string of a PgBouncer on a private socket."""
    folder = cluster.installation.make_folder("pooler")
    (folder / "pgbouncer.ini").write_text(
        f"""[databases]\nG2 = host={cluster.host} user={OWNER}\n[pgbouncer]\npool_mode = {mode}
            \nauth_type = any\nlisten_addr =\nunix_socket_dir = {folder}\nlisten_port = 5432\n"""
    )
    program = os.environ.get("PGBOUNCER_BIN") or fetch("pgbouncer")
    options = cluster.installation.as_server_user()
    with subprocess.Popen([program, folder / "pgbouncer.ini"], **options) as process:
        try:
            wait_for((folder / ".s.PGSQL.5432").exists)
            yield f"host={folder} dbname=G2 user={OWNER}"
        finally:
            process.kill()


def test_a_pooler_must_keep_the_session(make_cluster):
    cluster, _ = managed(make_cluster)
    with pooler(cluster, "transaction") as pooled:
        for words in (["apply"], ["guard"]):
            assert "transaction-mode pooler" in tune(pooled, *words, exits=3).stderr
    with pooler(cluster, "session") as pooled:
        assert node_of(pooled, "apply")["steps"][0]["status"] == "applied"


@pytest.mark.parametrize("major, exits, says", [(20, 0, "is newer"), (14, 3, "is not supported")])
def test_a_newer_server_gets_a_warning_and_an_older_a_refusal(make_cluster, major, exits, says):
    cluster, _ = managed(make_cluster)
    label = b"server_version\0%d"
    with relayed(cluster, label % cluster.major, label % major) as conninfo:
        result = tune(conninfo, *DRY_RUN, exits=exits)
    assert f"PostgreSQL {major} {says}" in result.stderr
