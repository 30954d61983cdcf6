"""Encodings, a role's settings, odd names and closed streams change no result of the command."""

import socket
import subprocess

import pytest
from client_support import OWNER, QUICK, command, environment, managed, node_of, relayed, tune
from guard_support import FREEZE_AGE, age_of

from harness import wait_for

BRIEFLY = "--sample=1"
ONCE = ["guard", *QUICK, "--once"]
ODD_SETTINGS = {
    "DateStyle": "German", "IntervalStyle": "sql_standard", "TimeZone": "Asia/Kathmandu",
    "extra_float_digits": -10, "client_encoding": "SJIS", "standard_conforming_strings": "off",
    "array_nulls": "off", "quote_all_identifiers": "on", "transform_null_equals": "on",
    "statement_timeout": 200, "idle_session_timeout": 500, "client_min_messages": "debug1",
    "default_transaction_isolation": "serializable", "bytea_output": "escape",
}


@pytest.mark.parametrize(
    "encoding, name, neighbour", [("LATIN1", "données", "日本"), ("WIN1252", "own", "ÍNDICE")]
)
def test_a_database_in_another_encoding(make_cluster, encoding, name, neighbour):
    cluster, _ = managed(make_cluster, {"autovacuum": False}, tables=False)
    options = f"OWNER {OWNER} ENCODING {encoding} TEMPLATE template0 LOCALE 'C'"
    cluster.create_database(name, options)
    cluster.create_database(neighbour, f"OWNER {OWNER}")
    database = cluster.database(name, OWNER)
    database.load_v4_schema("café")
    cluster.age(FREEZE_AGE)

    assert node_of(database, "apply", "--schema=café")["steps"][0]["status"] == "applied"
    assert node_of(database, "status", BRIEFLY)["schemas"][0]["name"] == "café"
    assert f'database "{neighbour}"' in tune(database, *ONCE).stderr
    assert age_of(cluster.database(neighbour), "pg_class") < FREEZE_AGE
    assert not node_of(database, "diagnose", BRIEFLY, exits=None)["error"]


def test_a_roles_settings_change_nothing(make_cluster):
    cluster, database = managed(make_cluster, {"autovacuum": False})

    def results():
        findings = node_of(database, "diagnose", BRIEFLY, exits=None)["findings"]
        steps = node_of(database, "apply", "--dry-run")["steps"]
        profile = node_of(database, "settings", "--memory=64GB", "--cpus=8", "--disk=1TB")
        sessions = {"statement_timeout", "idle_session_timeout", "default_transaction_isolation"}
        return (
            [(finding["check_name"], finding["severity"]) for finding in findings],
            steps,
            [(row["name"], row["value"]) for row in profile["settings"]
             if row["name"] not in sessions],
        )

    plain = results()
    for name, value in ODD_SETTINGS.items():
        if name != "standard_conforming_strings" or cluster.major < 19:
            cluster.sql(f"""ALTER ROLE {OWNER} SET "{name}" = '{value}'""")

    assert results() == plain
    cluster.age(FREEZE_AGE)
    tune(database, *ONCE)
    assert age_of(cluster.database("G2"), "pg_class") < FREEZE_AGE


def test_a_closed_stream_is_not_taken_for_a_connection(make_cluster):
    cluster, database = managed(make_cluster, {"autovacuum": False})
    cluster.age(FREEZE_AGE)

    closed = ["sh", "-c", 'exec "$@" 2>&- <&-', "sh", *command(database, *ONCE)]
    subprocess.run(closed, env=environment(), check=True, timeout=60)

    assert age_of(database, "pg_class") < FREEZE_AGE and "invalid frontend" not in cluster.log()


def test_a_name_stays_text(make_cluster):
    cluster, database = managed(make_cluster, tables=False)
    name = "a\ncritical: forged\x9b31m\x1b[2J"
    database.load_v4_schema(name)

    for words in (["status", BRIEFLY], ["diagnose", BRIEFLY], ["apply", f"--schema={name}"]):
        result = tune(database, *words, exits=None)
        output = result.stdout + result.stderr
        assert "forged" in output and "\ncritical: forged" not in output and "\x9b" not in output
    assert node_of(database, "status", BRIEFLY)["schemas"][0]["name"] == name


@pytest.mark.parametrize("where", ["service file", "variable"])
def test_the_users_own_timeout_wins(installation, tmp_path, where):
    """Ours would end the wait after 10 s."""
    folder = installation.make_folder("mute")
    timeout = "connect_timeout=600\n" * (where == "service file")
    (tmp_path / "services").write_text(f"[sz]\nhost={folder}\n{timeout}")
    variables = {"PGSERVICEFILE": str(tmp_path / "services")}
    variables |= {"PGCONNECT_TIMEOUT": "600"} if where == "variable" else {}
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(f"{folder}/.s.PGSQL.5432")
        listener.listen()
        with subprocess.Popen(command("service=sz", "status"), env=environment(**variables)) as run:
            with pytest.raises(subprocess.TimeoutExpired):
                run.wait(12)
            run.terminate()


def test_a_server_may_refuse_a_nicety(make_cluster):
    cluster, _ = managed(make_cluster)
    # Any server refuses this value, as one on Windows refuses ours.
    with relayed(cluster, b"check_interval', '1s'", b"check_interval', '-9'") as conninfo:
        tune(conninfo, "apply")
    wait_for(lambda: 'parameter "client_connection_check_interval"' in cluster.log())
