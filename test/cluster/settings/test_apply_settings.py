"""apply_settings() and revert_settings(), with real restarts."""

import psycopg
import pytest

from harness import wait_for

DURABLE = "SELECT * FROM senzing_tune.apply_settings(memory => '1GB')"
BULK_LOAD = (
    "SELECT * FROM senzing_tune.apply_settings('bulk_load', '1GB', accept_data_loss => true)"
)
REVERT = "SELECT * FROM senzing_tune.revert_settings()"
SAFETY = ["fsync", "full_page_writes", "synchronous_commit", "wal_level", "max_wal_senders"]


def show(cluster, *names):
    return [cluster.value("SELECT current_setting(%s)", [name]) for name in names]


def files(cluster):
    """Everything in the data directory that these functions may write."""
    paths = [*cluster.datadir.glob("postgresql.auto.conf*"), *cluster.datadir.glob("*saved_sett*")]
    return {path.name: path.read_text() for path in paths}


def auto_conf_lines(cluster):
    return sorted(files(cluster)["postgresql.auto.conf"].splitlines())


def assert_refused(cluster, statement, error, message, **where):
    before = files(cluster)
    with pytest.raises(error, match=message):
        cluster.sql(statement, **where)
    assert files(cluster) == before


def test_both_goals_boot_and_durable_restores_every_safety_setting(make_cluster):
    cluster = make_cluster({"fsync": True})
    stock = show(cluster, *SAFETY)

    result = cluster.psql(BULK_LOAD)
    assert "restart" in result.stderr and "shared_buffers" in result.stderr
    wait_for(lambda: show(cluster, "synchronous_commit") == ["off"])
    cluster.restart()
    assert show(cluster, *SAFETY) == ["on", "off", "off", "minimal", "0"]
    assert show(cluster, "shared_buffers") != ["32MB"]
    wait_for(lambda: cluster.value("SELECT running FROM senzing_tune.guard_status"))
    again = cluster.sql(BULK_LOAD)
    assert "applied" not in {row.status for row in again}
    assert not any(row.needs_restart for row in again)

    cluster.sql(DURABLE)
    cluster.restart()
    assert show(cluster, *SAFETY) == stock
    assert show(cluster, "wal_init_zero") == ["on"]


def test_durable_undoes_a_bulk_load_that_still_awaits_its_restart(cluster):
    cluster.sql(BULK_LOAD)
    cluster.sql(DURABLE)
    cluster.restart()

    assert show(cluster, *SAFETY) == ["on", "on", "on", "replica", "10"]


def test_it_preloads_the_extension_beside_the_users_libraries(make_cluster):
    cluster = make_cluster({"shared_preload_libraries": "auto_explain"}, preload=False)

    cluster.sql(DURABLE)
    cluster.restart()

    libraries = show(cluster, "shared_preload_libraries")[0].replace(" ", "").split(",")
    assert {"auto_explain", "senzing_tune"} <= set(libraries)


def test_revert_restores_set_and_unset_across_restarts_and_leaves_the_users_change(cluster):
    cluster.set(maintenance_work_mem="33MB", application_name="it's \\ mine")
    before = auto_conf_lines(cluster)
    cluster.sql(BULK_LOAD)
    cluster.restart()
    cluster.sql(DURABLE)
    cluster.set(cpu_tuple_cost=0.5)
    cluster.restart()

    rows = {row.name: row for row in cluster.sql(REVERT)}

    assert auto_conf_lines(cluster) == sorted([*before, "cpu_tuple_cost = '0.5'"])
    assert rows["cpu_tuple_cost"].status == "kept"
    assert (rows["maintenance_work_mem"].status, rows["maintenance_work_mem"].new_value) == (
        "applied",
        "33MB",
    )
    assert (rows["shared_buffers"].new_value, rows["shared_buffers"].needs_restart) == (None, True)
    cluster.restart()
    assert show(cluster, "shared_buffers") == ["32MB"]
    assert list(files(cluster)) == ["postgresql.auto.conf"]
    assert "nothing to revert" in cluster.psql(REVERT).stderr


def test_data_loss_must_be_accepted_and_missing_checksums_are_pointed_out(cluster):
    assert_refused(
        cluster,
        "SELECT senzing_tune.apply_settings('bulk_load', '1GB')",
        psycopg.errors.InvalidParameterValue,
        "(?s)full_page_writes.*accept_data_loss",
    )
    if show(cluster, "data_checksums") == ["on"]:
        cluster.stop()
        cluster.installation.run("pg_checksums", "--disable", cluster.datadir)
        cluster.start()

    assert "checksums" in cluster.psql(BULK_LOAD).stderr


@pytest.mark.parametrize("user_of_wal", ["slot", "standby", "archiving"])
def test_bulk_load_is_refused_where_something_reads_the_wal(cluster, user_of_wal):
    if user_of_wal == "slot":
        cluster.sql("SELECT pg_create_physical_replication_slot('later')")
    elif user_of_wal == "standby":
        cluster.standby()
        wait_for(lambda: cluster.value("SELECT count(*) FROM pg_stat_replication"))
    else:
        cluster.restart({"archive_mode": True, "archive_command": "true"})

    assert_refused(cluster, BULK_LOAD, psycopg.errors.ObjectNotInPrerequisiteState, user_of_wal)


def test_durable_keeps_a_standby_replaying(cluster):
    standby = cluster.standby()
    wait_for(lambda: cluster.value("SELECT count(*) FROM pg_stat_replication"))

    rows = cluster.sql(
        "SELECT * FROM senzing_tune.apply_settings(memory => '2GB', connections => 150)"
    )

    [row] = [row for row in rows if row.name == "max_connections"]
    assert row.status == "skipped" and "standby" in row.detail
    cluster.restart()
    cluster.sql("CREATE TABLE after_the_restart ()")
    cluster.wait_for_replay(standby)


def test_nothing_is_written_if_the_server_would_not_boot(cluster):
    cluster.configure({"summarize_wal" if cluster.major >= 17 else "no_such_setting": True})

    assert_refused(
        cluster,
        BULK_LOAD,
        psycopg.errors.ObjectNotInPrerequisiteState,
        "would not start|summarize_wal",
    )


def test_a_profile_for_a_far_larger_machine_is_refused(cluster):
    statement = "SELECT senzing_tune.apply_settings(memory => '16TB')"

    assert_refused(cluster, statement, psycopg.errors.ObjectNotInPrerequisiteState, "Shared memory")


def test_revert_is_refused_if_the_server_would_not_boot(cluster):
    cluster.sql(DURABLE)
    cluster.configure({"shared_buffers": "4TB"})

    assert_refused(cluster, REVERT, psycopg.errors.ObjectNotInPrerequisiteState, "would not start")


def test_revert_does_not_bring_unsafe_settings_back_unnoticed(make_cluster):
    cluster = make_cluster({"full_page_writes": False})
    cluster.sql(DURABLE)
    cluster.sql("SELECT pg_create_physical_replication_slot('since')")
    assert_refused(cluster, REVERT, psycopg.errors.ObjectNotInPrerequisiteState, "full_page_writes")

    cluster.sql("SELECT pg_drop_replication_slot('since')")
    assert "can lose data in a crash: fsync = off, full_page_writes" in cluster.psql(REVERT).stderr


@pytest.mark.parametrize("statement", [DURABLE, REVERT])
def test_it_needs_a_superuser_outside_a_transaction_block(cluster, statement):
    assert_refused(
        cluster, f"BEGIN; {statement}", psycopg.errors.ActiveSqlTransaction, "transaction block"
    )

    cluster.sql("CREATE ROLE watcher LOGIN IN ROLE pg_monitor")
    assert_refused(cluster, statement, psycopg.errors.InsufficientPrivilege, "", user="watcher")

    if cluster.major >= 17:
        cluster.restart({"allow_alter_system": False})
        assert_refused(cluster, statement, psycopg.errors.FeatureNotSupported, "allow_alter_system")


def test_damaged_saved_settings_are_an_error_that_does_not_stop_the_server(cluster):
    cluster.sql(DURABLE)
    saved = cluster.datadir / "senzing_tune.saved_settings"
    saved.write_text(saved.read_text()[:-20])
    cluster.restart()

    for statement in [REVERT, DURABLE]:
        assert_refused(cluster, statement, psycopg.errors.DataCorrupted, "is damaged")


def test_a_malformed_library_list_stops_an_apply_but_not_a_revert(cluster):
    cluster.sql(DURABLE)
    with open(cluster.datadir / "postgresql.auto.conf", "a") as file:
        file.write("shared_preload_libraries = 'senzing_tune, \"unclosed'\n")

    error = psycopg.errors.ObjectNotInPrerequisiteState
    assert_refused(cluster, DURABLE, error, "not a valid list")
    cluster.sql(REVERT)
    left = files(cluster)["postgresql.auto.conf"]
    assert "shared_buffers" not in left and "unclosed" in left


def test_a_second_apply_gives_the_throttle_back_once_there_is_a_slot(cluster):
    throttle = ["autovacuum_vacuum_cost_delay", "autovacuum_vacuum_cost_limit"]
    cluster.sql("ALTER SYSTEM SET autovacuum_vacuum_cost_limit = 400")
    before = auto_conf_lines(cluster)
    cluster.sql(DURABLE)
    wait_for(lambda: show(cluster, *throttle) == ["0", "10000"])
    cluster.sql("SELECT pg_create_physical_replication_slot('for_a_standby')")

    cluster.sql(DURABLE)

    wait_for(lambda: show(cluster, *throttle) == ["2ms", "400"], 10)
    assert "applied" not in {row.status for row in cluster.sql(DURABLE)}
    cluster.sql(REVERT)
    assert auto_conf_lines(cluster) == before
