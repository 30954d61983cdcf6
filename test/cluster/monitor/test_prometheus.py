"""packaging/prometheus, with Debian's Prometheus and both exporters."""

import http.client
import json
import math
import os
import re
import subprocess
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import urlencode

import pytest
from psycopg.conninfo import conninfo_to_dict

from docs_support import examples, sections
from harness import CHECKOUT, incident, wait_for
from harness.building import fetch
from load_support import running_load

PACKAGING = CHECKOUT / "packaging/prometheus"
ALERT_METRICS = set(re.findall(r"senzing_tune_\w+", (PACKAGING / "alerts.yaml").read_text()))
SOMETIMES = {"LittleTimeLeft", "CriticalFinding", "WarningFinding"}


@pytest.fixture(scope="module")
def programs():
    return Path(os.environ.get("PROMETHEUS_BIN") or fetch("prometheus"))


def listening_port(pid):
    """The port that the kernel chose for that process, so that no other is ever scraped."""
    sockets = {os.path.realpath(fd).rpartition("/")[2] for fd in Path(f"/proc/{pid}/fd").iterdir()}
    for line in Path(f"/proc/{pid}/net/tcp").read_text().splitlines():
        fields = line.split()
        if f"socket:[{fields[9]}]" in sockets:
            return int(fields[1].partition(":")[2], 16)
    return None


@contextmanager
def serving(command, **environment):
    """Runs the server on loopback, and gives its port."""
    process = subprocess.Popen([*command, "--web.listen-address=127.0.0.1:0"], env=environment)
    try:
        yield wait_for(lambda: listening_port(process.pid))
    finally:
        process.kill()
        process.wait()


def get(port, path):
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=30)) as connection:
        connection.request("GET", path)
        response = connection.getresponse()
        return response.read().decode() if response.status == 200 else ""


@contextmanager
def exporter(programs, database):
    """Gives a function that scrapes it: {name with labels: value}, without the label `server`."""
    database.sql("CREATE ROLE prometheus LOGIN IN ROLE pg_monitor")
    _, documented = examples(sections(CHECKOUT / "docs/monitoring.md")["prometheus"], "sh")
    command = [
        programs / "prometheus-postgres-exporter",
        f"--extend.query-path={PACKAGING / 'queries.yaml'}",
        *re.findall(r"--(?:disable|no)-\S+", documented),
    ]

    def scrape():
        text = get(port, "/metrics")
        text = re.sub(r'\{server="[^"]*"\}|server="[^"]*",|,server="[^"]*"', "", text)
        values = {name: float(n) for name, n in re.findall(r"^(\w.*) (\S+)$", text, re.MULTILINE)}
        assert values["pg_up"] == 1 and values["pg_exporter_last_scrape_error"] == 0
        return values

    with serving(command, DATA_SOURCE_NAME=database.conninfo(user="prometheus")) as port:
        yield scrape


def copy_config(name, folder, replacements):
    text = (PACKAGING / name).read_text()
    for pattern, replacement in replacements.items():
        text, count = re.subn(pattern, replacement, text)
        assert count == 1, pattern
    (folder / name).write_text(text)
    return folder / name


@contextmanager
def prometheus_over_sql_exporter(programs, database, folder):
    """The shipped files, only faster. Gives a function that lists a query's results."""
    database.sql("CREATE ROLE prometheus LOGIN IN ROLE pg_monitor")
    where = conninfo_to_dict(database.conninfo(user="prometheus"))
    url = f"postgres://prometheus@/{where.pop('dbname')}?{urlencode(where)}&sslmode=disable"
    queries = copy_config("sql_exporter.yaml", folder, {'postgres://[^"]*': url, "15s": "1s"})
    copy_config("alerts.yaml", folder, {})
    copy_config("sql_exporter_alerts.yaml", folder, {"> 300": "> 3"})
    program = Path(os.environ.get("PROMETHEUS_BIN") or fetch("sql-exporter"))

    def query(expression):
        text = get(port, "/api/v1/query?" + urlencode({"query": expression}))
        return json.loads(text)["data"]["result"] if text else []

    with serving([program / "prometheus-sql-exporter", f"-config.file={queries}"]) as target:
        faster = {"15s": "500ms", "(?m)^(?=rule_files)": "global: {evaluation_interval: 500ms}\n"}
        config = copy_config(
            "sql_exporter_prometheus.yaml", folder, {":9237": f":{target}", **faster}
        )
        options = [f"--config.file={config}", f"--storage.tsdb.path={folder / 'data'}"]
        with serving([programs / "prometheus", *options]) as port:
            yield query


def test_alert_rules(programs):
    tests = CHECKOUT / "test/fixtures/alerts_test.yaml"
    subprocess.run([programs / "promtool", "test", "rules", tests], check=True)


@pytest.mark.sampler
def test_exporter_scrapes_a_datastore(programs, cluster):
    datastore = incident.create_datastore(cluster)
    with exporter(programs, datastore) as scrape, datastore.connect() as holder:
        holder.execute("BEGIN; SELECT pg_current_xact_id()")
        cluster.age_to(incident.INCIDENT_AGE)
        think_time = 'senzing_tune_wait_backends{wait_event="ClientRead",wait_event_type="Client"}'
        wait_for(lambda: scrape().get(think_time, 0) > 0)
        values = scrape()
        assert values["senzing_tune_xid_age"] == pytest.approx(cluster.xid_age(), abs=10_000)

    assert ALERT_METRICS <= {name.partition("{")[0] for name in values}
    columns = datastore.row("TABLE senzing_tune.metrics")._fields
    assert {f"senzing_tune_{column}" for column in columns} <= set(values)
    assert values["senzing_tune_wraparound_ratio"] > 0.7
    assert values["senzing_tune_oldest_holder_age"] > 50e6
    assert values["senzing_tune_guard_running"] == 1
    assert values['senzing_tune_table_size_bytes{schema_name="public",table_name="obs_ent"}'] > 0
    assert values['senzing_tune_load_disk_free_bytes{schema_name="public"}'] > 0
    assert "senzing_tune_io_hit_ratio" in values
    described = re.findall(r"^    - (\w+):", (PACKAGING / "queries.yaml").read_text(), re.MULTILINE)
    assert set(columns) <= set(described)


def test_exporter_without_the_preload(programs, make_cluster):
    cluster = make_cluster(preload=False)
    with exporter(programs, cluster) as scrape:
        values = scrape()
    assert ALERT_METRICS <= {name.partition("{")[0] for name in values}
    assert values["senzing_tune_xid_age"] == cluster.xid_age()
    assert values["senzing_tune_guard_running"] == 0
    assert math.isnan(values["senzing_tune_time_to_stop_seconds"])


@pytest.mark.parametrize("preload", [True, False])
def test_sql_exporter_feeds_the_same_alerts(programs, make_cluster, tmp_path, preload):
    cluster = make_cluster(preload=preload)
    cluster.load_v4_schema()
    with prometheus_over_sql_exporter(programs, cluster, tmp_path) as query:

        def alerts():
            names = {row["metric"]["alertname"] for row in query("ALERTS")}
            return {name.removeprefix("SenzingTune") for name in names}

        with cluster.connect() as holder:
            holder.execute("BEGIN; SELECT pg_current_xact_id()")
            cluster.age_to(incident.INCIDENT_AGE)
            expected = {"WraparoundAlert", "HorizonHeld"} | (set() if preload else {"GuardSilent"})
            wait_for(lambda: alerts() - SOMETIMES == expected, 60, show=alerts)
            (age,) = query("senzing_tune_xid_age")
            assert float(age["value"][1]) == pytest.approx(cluster.xid_age(), abs=10_000)

            def missing():
                rows = query('{__name__=~"senzing_tune_.*"}')
                return postgres_exporters - {row["metric"]["__name__"] for row in rows}

            queries = (PACKAGING / "queries.yaml").read_text()
            postgres_exporters = {
                f"{prefix}_{column}"
                for prefix, body in re.findall(r"^(\w+):\n((?: .*\n)+)", queries, re.MULTILINE)
                for column in re.findall(r"- (\w+): \{usage: (?:GAUGE|COUNTER)", body)
                if preload or prefix not in ("senzing_tune_wait", "senzing_tune_io")
            } - {"senzing_tune_held_back_by"}  # It has a row only while work is held back.
            assert ALERT_METRICS <= postgres_exporters
            wait_for(lambda: not missing(), show=missing)
            assert not query("sql_exporter_last_scrape_failed > 0")

        revoke = "REVOKE EXECUTE ON FUNCTION senzing_tune.diagnose FROM pg_monitor"
        cluster.sql(revoke)
        wait_for(lambda: query('ALERTS{alertname=~".*Stale", query="senzing_tune_diagnose"}'))
        cluster.sql("GRANT EXECUTE ON FUNCTION senzing_tune.diagnose TO pg_monitor")
        wait_for(lambda: "MetricsStale" not in alerts(), show=alerts)

        cluster.stop()
        wait_for(lambda: "MetricsStale" in alerts(), show=alerts)


@pytest.mark.sampler
def test_a_blocker_pages_and_every_query_of_the_dashboard_answers(programs, cluster, tmp_path):
    cluster.load_v4_schema()
    dashboard = json.loads((PACKAGING / "grafana_dashboard.json").read_text())
    queries = [target["expr"] for panel in dashboard["panels"] for target in panel["targets"]]
    with prometheus_over_sql_exporter(programs, cluster, tmp_path) as query, running_load(cluster):

        def unanswered():
            return [each for each in queries if not query(each.replace("$instance", ".*"))]

        def pages():
            return query('ALERTS{severity="critical", check_name="lock_wait"}')

        wait_for(lambda: queries and not unanswered(), 60, show=unanswered, interval=0.5)
        assert not pages()
        with cluster.connect() as blocker, blocker.transaction():
            blocker.execute("LOCK dsrc_record")
            wait_for(pages, 60, interval=0.5)
        wait_for(lambda: not pages(), interval=0.5)
