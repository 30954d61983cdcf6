"""status, diagnose, report and settings."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from client_support import managed, node_of, tune
from client_support import service_fixture  # noqa: F401
from diagnose_support import FLUSH
from load_support import running_load

from harness import wait_for

BRIEFLY = "--sample=1"
MACHINE = ["settings", "--memory=512GB", "--cpus=64", "--disk=20TB"]


def profile(database, *options):
    node = node_of(database, *MACHINE, *options)
    return {row["name"]: row["value"] for row in node["settings"]}


def test_status_has_rates_stable_keys_and_the_monitoring_exit_codes(make_cluster):
    cluster, database = managed(make_cluster)
    with running_load(database):
        node = node_of(database, "status", "--sample=3")
    assert list(node) == [
        "name", "status", "error", "level", "oldest_database", "xid_age", "multixact_age",
        "xids_per_second", "seconds_to_stop", "standby", "guard", "autovacuum_workers_busy",
        "autovacuum_workers_max", "schemas", "held_back_by",
    ]
    assert node["xids_per_second"] > 0 and node["schemas"][0]["records_per_second"] > 0

    with cluster.connect() as holder, holder.transaction():
        holder.execute("SELECT pg_current_xact_id()")
        cluster.age_to(1_600_000_000)
        assert "Level alert" in tune(database, "status", BRIEFLY, exits=1).stdout
        cluster.age_to_stop_limit()
        assert node_of(database, "status", BRIEFLY, exits=2)["xid_age"] == cluster.xid_age()
        worst = node_of(database, "diagnose", BRIEFLY, exits=2)["findings"][0]
        assert f"pg_terminate_backend({holder.info.backend_pid})" in worst["action"]
    cluster.stop()
    assert node_of(database, "status", exits=3)["error"]["message"]


def test_settings_need_no_server_and_agree_with_a_new_one(make_cluster):
    cluster, database = managed(make_cluster)
    machine = [*MACHINE, "--connections=300", "--provider=rds"]
    offline = node_of([], *machine, f"--server-version={cluster.major}")["settings"]
    offline = {row["name"]: row["value"] for row in offline}
    online = profile(database, *machine[len(MACHINE):])
    # Providers build their servers with lz4, and not every test server has it.
    rest = {name: value for name, value in offline.items() if name in online or value != "lz4"}
    assert len(offline) > 20 and rest == online


def test_settings_size_the_disk():
    machine = ["settings", "--server-version=18", "--memory=512GB", "--cpus=64"]
    node = node_of([], *machine, "--records=1000000000")
    assert 10**13 <= node["datastore_bytes_least"] < node["datastore_bytes_most"]
    assert node_of([], *machine, "--records=1000000000", "--disk=1TB", exits=1)["disk_warning"]


def test_the_rows_for_aurora_fit_beside_its_own_cache(make_cluster):
    _, database = managed(make_cluster, {"shared_buffers": "1536MB"})

    def memory_for_vacuum(memory):
        options = ["settings", f"--memory={memory}", "--cpus=2", "--disk=1TB", "--provider=aurora"]
        rows = {row["name"]: row["value"] for row in node_of(database, *options)["settings"]}
        assert "shared_buffers" not in rows
        return int(rows["maintenance_work_mem"]) * int(rows["autovacuum_max_workers"]) / 1024

    assert memory_for_vacuum("2500MB") < 2500 - 1536 - 250
    refusal = tune(database, "settings", "--memory=1GB", "--cpus=2", "--disk=1TB",
                   "--provider=aurora", exits=3).stderr
    assert "own cache of 1.5 GB would not fit" in refusal


def test_the_findings_are_the_extensions(make_cluster):
    cluster, database = managed(make_cluster, {"autovacuum": False, "synchronous_commit": False})
    tune(database, "apply")
    database.sql(
        """ALTER TABLE obs_ent RESET (fillfactor);
           INSERT INTO res_ent (res_ent_id, locking_id) SELECT generate_series(1, 40000), 0;
           DELETE FROM res_ent WHERE res_ent_id % 2 = 0;
           INSERT INTO res_feat_stat SELECT n % 8 * 100000 + n / 8, 1, 0
           FROM generate_series(0, 79999) n""" + FLUSH
    )
    with ThreadPoolExecutor() as pool, database.connect() as holder, holder.transaction():
        holder.execute("LOCK dsrc_record")
        cluster.age(60_000_000)
        pool.submit(database.sql, "TABLE dsrc_record")

        def findings():
            rows = node_of(database, "diagnose", BRIEFLY, exits=1)["findings"]
            return [row for row in rows if not row["check_name"].startswith("bottleneck")]

        wait_for(lambda: "lock_wait" in [row["check_name"] for row in findings()])
        ours = findings()
        cluster.create_extension(dbname="G2")
        theirs = database.sql("SELECT * FROM senzing_tune.diagnose()")
        assert [row["action"] for row in findings()] == [row.action for row in theirs]

    assert {"lock_wait", "tuning_drift", "data_loss_setting", "sparse_index"} <= {
        row["check_name"] for row in ours
    }
    assert any("Effect (horizon_held)" in row["finding"] for row in ours)
    assert [(row["severity"], row["check_name"]) for row in ours] == [row[:2] for row in theirs]
    for own, other in zip(ours, theirs):
        assert "senzing_tune." not in own["action"] + own["finding"]
        if "senzing_tune" not in other.action and "ALTER SYSTEM" not in other.action:
            assert (own["object"], own["action"]) == (other.object, other.action)


def test_the_report_is_one_page_in_which_names_stay_text(service):
    service.sql('ALTER SCHEMA public RENAME TO "<i>\x1b\'s"')
    page = tune(service, "report", BRIEFLY, exits=1).stdout
    assert page.startswith("<!DOCTYPE html>") and "Needs attention" in page
    assert "res_feat_ekey" in page and "<i>" not in page
    assert "apply --schema='<i>?'\\''s'" in tune(service, "diagnose", BRIEFLY, exits=1).stdout


def test_they_ask_for_pg_monitor(make_cluster):
    cluster, database = managed(make_cluster)
    cluster.sql(f"REVOKE pg_monitor FROM {database.user}")
    for words in (["status"], ["diagnose"], ["guard", "--once"], ["swap"], MACHINE):
        assert "GRANT pg_monitor TO senzing" in tune(database, *words, exits=3).stderr


def test_the_profile_is_the_extensions_but_for_the_throttle(make_cluster):
    cluster, database = managed(make_cluster)
    ours = profile(database, "--storage=ssd", "--filesystem=ext4")
    del ours["autovacuum_vacuum_cost_delay"], ours["autovacuum_vacuum_cost_limit"]
    cluster.create_extension()
    theirs = dict(
        cluster.sql(
            """SELECT name, recommended_value FROM senzing_tune.recommend_settings(
                 'durable', '512GB', 64, 'ssd', 'ext4', disk => '20TB')"""
        )
    )
    assert len(ours) > 40 and ours == {name: theirs[name] for name in ours}

    small = tune(database, "settings", "--memory=1GB", "--cpus=2", "--disk=20GB").stdout
    (cluster.datadir / "postgresql.auto.conf").write_text(small)
    cluster.restart()
    assert cluster.value("SHOW shared_buffers") == "256MB"


def test_without_the_preload_the_profile_keeps_the_throttle(make_cluster):
    cluster, database = managed(make_cluster)
    speed = ["autovacuum_vacuum_cost_delay", "autovacuum_vacuum_cost_limit", "vacuum_failsafe_age"]

    def advised(*options):
        return list(map(profile(database, *options).get, speed))

    assert advised("--provider=rds") == ["2", "-1", None]
    assert advised() == ["2ms", "-1", None]
    cluster.restart(dict(zip(speed, [0, 10_000, 600_000_000])))
    assert advised() == ["2ms", "-1", "1600000000"]


@pytest.mark.parametrize(
    "provider, jit, locked",
    [
        ("rds", "0", "full_page_writes"),
        ("aurora", "0", "max_wal_size"),
        ("cloud-sql", None, "synchronous_commit"),
        ("azure", "off", "maintenance_io_concurrency"),
    ],
)
def test_a_providers_profile_has_its_units_and_none_that_it_locks(service, provider, jit, locked):
    plain, rows = profile(service), profile(service, f"--provider={provider}")
    assert rows.get("jit") == jit and locked in plain and locked not in rows
    assert rows["idle_in_transaction_session_timeout"] == "300000"
    assert rows["autovacuum_work_mem"] == ("2097151" if provider == "azure" else "2097152")
    assert rows.get("shared_buffers") == (None if provider == "aurora" else str(175 * 2**17))
