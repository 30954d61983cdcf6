"""forecast() on a running load."""

import psycopg
import pytest
from assist_support import ALL_SLOW
from diagnose_support import found, named
from load_support import progress, running_load, wait_for_pace
from volume_support import small_volume_fixture  # noqa: F401

from harness import wait_for

pytestmark = pytest.mark.sampler

WATCHER = "CREATE ROLE watcher LOGIN IN ROLE pg_monitor"


def forecast(database, records=None):
    return database.row("SELECT * FROM senzing_tune.forecast(%s::bigint)", [records])


def prepare(cluster, records):
    cluster.sql(f"CALL senzing_tune.prepare_load({records}, memory => '1GB', connections => 20)")


def test_it_says_what_it_lacks(make_cluster):
    cluster = make_cluster(preload=False)
    assert "no Senzing schema" in forecast(cluster, 10).advice
    cluster.load_v4_schema()
    assert "number of records" in forecast(cluster).advice
    assert "start_guard" in forecast(cluster, 10).advice
    prepare(cluster, 1000)
    row = forecast(cluster)
    assert "too little to go on" in row.advice
    assert row[:6] == (0, None, None, None, None, "unknown")
    with pytest.raises(psycopg.errors.InvalidParameterValue, match="records"):
        forecast(cluster, 0)


def test_it_extends_the_measured_rates_and_warns_of_the_disk_early(cluster, small_volume):
    small_volume().take_over(cluster)
    cluster.load_v4_schema()
    cluster.sql(WATCHER)
    prepare(cluster, 20_000)
    with running_load(cluster):
        wait_for_pace(cluster)
        row = forecast(cluster)
        assert (row.verdict, row.disk_lasts) == ("ok", True) and not found(cluster, "forecast")
        assert row.finish_at > cluster.value("SELECT now() + interval '1 min'")
        assert 20e6 < row.bytes_at_finish < 40e6
        assert forecast(cluster, 1).verdict == "finished"
        assert forecast(cluster, 10**12).disk_lasts is False

        cluster.sql("UPDATE senzing_tune.prepared_load SET records = 5000000")
        assert forecast(cluster).verdict == "disk_full"
        assert "Add at least" in named(cluster, "forecast").action


def test_a_stopped_load_has_no_finish_time_until_it_goes_on(cluster):
    cluster.load_v4_schema()
    prepare(cluster, 100_000)
    with running_load(cluster):
        wait_for_pace(cluster)
        with cluster.connect() as blocker, blocker.transaction():
            blocker.execute("LOCK dsrc_record")

            wait_for(lambda: "The load has stopped" in forecast(cluster).advice, interval=0.3)

            row = forecast(cluster)
            assert (row.verdict, row.finish_at) == ("unknown", None) and row.bytes_at_finish > 0
            assert forecast(cluster, 10**12).disk_lasts is False
        wait_for(lambda: forecast(cluster).verdict == "ok", interval=0.3)
        assert forecast(cluster).finish_at


def test_it_warns_of_an_age_that_will_not_last_and_names_the_change(make_cluster):
    cluster = make_cluster({**ALL_SLOW, "senzing_tune.guard": "off"})
    cluster.load_v4_schema()
    cluster.sql(WATCHER)
    cluster.sql("INSERT INTO senzing_tune.prepared_load VALUES ('public', 10000000, 'durable',"
                " NULL, NULL, NULL, NULL, NULL, NULL, now())")
    with running_load(cluster):

        def burn():
            cluster.age(200_000)
            return progress(cluster).records_loaded > 600

        wait_for(burn, 60, interval=0.2)
        row = forecast(cluster)
        assert row.verdict in ("at_risk", "wraparound") and row.peak_xid_age > 1.5e9
        assert "brings the peak to" in named(cluster, "forecast").action
        cluster.set(guard="on")
        assert forecast(cluster).peak_xid_age < 1e9
