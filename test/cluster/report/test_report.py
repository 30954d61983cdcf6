"""report() and the metrics view, read by a member of pg_monitor."""

from html.parser import HTMLParser

import psycopg
import pytest

from harness import incident, wait_for
from harness.paths import V4_SCHEMA
from load_support import NO_DISK_WAITS, RECORD, running_load, wait_for_pace

MONITOR = "CREATE ROLE monitor LOGIN IN ROLE pg_monitor"
PLOTS = {
    "XID age", "Throughput", "Size", "Running vacuums", "Autovacuum workers", "Guard actions",
    "Waits",
}
TAGS = set(
    "html meta style title body header h1 h2 p span b br code small article div dl dt dd "
    "figure figcaption svg path text circle table tr th td".split()
)


class Page(HTMLParser):
    """The report as psql saves it. It must hold nothing that runs or loads anything."""

    def __init__(self, database):
        super().__init__()
        self.open_tags, self.texts, self.plots = [], [], []
        self.last_class = None
        html = database.psql("", "-Atc", "SELECT senzing_tune.report()", user="monitor").stdout
        assert html.startswith("<!DOCTYPE html>") and html.isascii()
        assert "url(" not in html and "@import" not in html
        self.feed(html)
        assert not self.open_tags
        self.text = " ".join(text for _, text in self.texts)
        (self.verdict,) = self.within("h1")

    def handle_starttag(self, tag, attributes):
        assert tag in TAGS
        assert not any(name in ("src", "href") or name.startswith("on") for name, _ in attributes)
        if tag == "svg":
            self.plots.append(dict(attributes)["aria-label"])
        if tag not in ("meta", "br"):
            self.open_tags.append(tag)
        self.last_class = dict(attributes).get("class")

    def handle_endtag(self, tag):
        assert self.open_tags.pop() == tag
        self.last_class = None

    def handle_data(self, text):
        self.texts.append(((*self.open_tags, self.last_class), text))

    def within(self, tag):
        return [text for tags, text in self.texts if tag in tags]


def metrics(database):
    return database.row("TABLE senzing_tune.metrics", user="monitor")


def wait_for_history(database):
    wait_for(lambda: database.value("SELECT count(size_bytes) > 1 FROM senzing_tune.history"))


@pytest.mark.sampler
def test_healthy_datastore_locked_tables_and_standby(cluster):
    cluster.sql(f"{MONITOR}; CREATE ROLE ordinary LOGIN")
    datastore = incident.create_datastore(cluster)
    datastore.sql("SELECT * FROM senzing_tune.apply_v4_schema()")
    cluster.set(fsync=True)
    wait_for_history(datastore)
    page = Page(datastore)
    assert page.verdict == "Healthy", page.within("article")
    assert set(page.plots) == PLOTS
    assert "public.res_feat_ekey" in page.within("td")
    row = metrics(datastore)
    assert (row.preloaded, row.guard_running, row.standby, row.guard_observing) == (1, 1, 0, 0)
    assert row.guard_naptime_seconds == 0.1

    for query in ("SELECT senzing_tune.report()", "TABLE senzing_tune.metrics"):
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            datastore.sql(query, user="ordinary")

    cluster.sql("ALTER ROLE monitor SET lock_timeout = '2s'")
    tables = datastore.column("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
    with datastore.connect() as locker, locker.transaction():
        locker.execute(f"LOCK {', '.join(tables)}")
        page = Page(datastore)
        assert "public.res_feat_ekey" in page.within("td")
        assert "transaction" not in page.within("td")  # too young to be listed as a holder
        assert metrics(datastore).guard_running == 1

    cluster.set(fsync=False)
    standby = cluster.standby().database(datastore.name)
    page = Page(standby)
    assert "This is a standby" in page.text and "public.res_feat_ekey" in page.within("td")
    row = metrics(standby)
    assert (row.standby, row.guard_running, row.xid_age) == (1, 0, cluster.xid_age())


def test_starved_and_then_stopped(make_cluster):
    cluster = make_cluster(incident.SETTINGS)
    cluster.sql(MONITOR)
    datastore = incident.create_datastore(cluster)
    incident.starve(cluster, datastore)
    wait_for(lambda: metrics(datastore).autovacuum_starved_seconds > 1)
    next_xid = cluster.next_xid()
    page = Page(datastore)
    assert page.verdict in ("Needs attention", "Act now")
    assert {"74.0%", "XID age 1,590,000,000", "3 of 3", "off"} <= set(page.within("dd"))
    checks = datastore.column("SELECT check_name FROM senzing_tune.diagnose()")
    assert checks[0] in page.within("article")[:3]
    row = metrics(datastore)
    assert (row.xid_age, row.guard_running) == (incident.INCIDENT_AGE, 0)
    assert row.wraparound_ratio == incident.INCIDENT_AGE / 2**31
    assert cluster.next_xid() == next_xid

    cluster.age_to_stop_limit()
    assert Page(datastore).verdict == "Writes have stopped"
    assert metrics(datastore).time_to_stop_seconds == 0


def test_empty_history(make_cluster):
    cluster = make_cluster({"max_worker_processes": 0})  # the launcher never starts
    cluster.sql(MONITOR)
    page = Page(cluster)
    assert cluster.value("SELECT count(*) FROM senzing_tune.history") == 0
    assert page.plots == ["XID age"] and "no history to plot yet" in page.text
    assert "no Senzing schema" in page.text
    assert page.verdict != "Healthy" and "not running" in page.within("dd")
    row = metrics(cluster)
    assert (row.preloaded, row.guard_running, row.guard_silence_seconds) == (1, 0, None)


def test_without_the_preload(make_cluster):
    cluster = make_cluster({"autovacuum": False}, preload=False)
    cluster.sql(MONITOR)
    with cluster.connect() as holder, holder.transaction():
        holder.execute("SELECT pg_current_xact_id()")
        cluster.age(60_000_000)
        page = Page(cluster)
        row = metrics(cluster)
    assert page.verdict != "Healthy" and page.plots == ["XID age"]
    assert "No guard is running" in " ".join(page.within("header"))
    assert "transaction" in page.within("td")
    assert (row.preloaded, row.guard_running, row.xid_age) == (0, 0, cluster.xid_age())
    assert row.oldest_holder_age >= 60_000_000
    assert row.xids_per_second is row.guard_silence_seconds is None
    assert row.autovacuum_starved_seconds is row.autovacuum_workers_busy is None


@pytest.mark.parametrize(
    "encoding, raw, shown",
    [
        ("UTF8", r"\xc3\xa9", "é"),
        ("LATIN2", r"\xb3", "ł"),
        ("WIN1252", r"\x81", r"\x81"),  # has no equivalent in Unicode
        ("SQL_ASCII", r"\xff", r"\xff"),
    ],
)
def test_names_stay_text(cluster, encoding, raw, shown):
    cluster.sql(MONITOR)
    markup = "</td><i a='1'>&amp;"
    database = cluster.create_database("d", f"TEMPLATE template0 ENCODING {encoding} LOCALE 'C'")
    database.psql(
        f"""
        CREATE EXTENSION senzing_tune;
        {V4_SCHEMA.read_text()}
        DO $$BEGIN
            EXECUTE format('ALTER SCHEMA public RENAME TO %I', $q${markup}$q$ || E'{raw}');
        END$$;
        """
    )
    assert f"{markup}{shown}" in Page(database).within("td")


@pytest.mark.sampler
def test_a_running_load_its_stall_and_a_restart(make_cluster):
    cluster = make_cluster({"cluster_name": "loader <1>", "fsync": True})
    cluster.sql(MONITOR)
    cluster.load_v4_schema()
    cluster.sql("CALL senzing_tune.prepare_load(1000000, memory => '1GB', connections => 20)")
    cluster.restart()
    with running_load(cluster, NO_DISK_WAITS + RECORD):
        wait_for_pace(cluster)
        page = Page(cluster)
        assert page.verdict == "Healthy", page.within("article")
        assert "loader <1>" in page.text and "5432" in page.text
        assert page.text.index("1,000,000") < page.text.index("XID age")
        with cluster.connect() as blocker, blocker.transaction():
            blocker.execute("LOCK dsrc_record")
            for text in ("Effect (load_stalled)", "The load has stopped: it"):
                wait_for(lambda: text in Page(cluster).text, interval=0.5)
            page = Page(cluster)
    assert page.verdict == "Act now" and "the load has stopped" in page.within("dd")
    assert page.within("action")[0].startswith("SELECT pg_terminate_backend")

    cluster.sql("SELECT senzing_tune.revert_settings()")
    cluster.restart()
    wait_for(lambda: "restart" in Page(cluster).within("text"))
