"""Each action works for whoever is told it: in SQL and through the command, whatever the role."""

import re
from contextlib import ExitStack, closing
from types import SimpleNamespace

import pytest
from advice_support import follow, runner_of, steps_of
from client_support import OWNER, node_of
from diagnose_support import DURABLE, FILL_ENTITIES, FILL_FEATURES, FLUSH, SCHEMA, S, diagnose
from load_support import running_load
from psycopg import errors

from harness import CHECKOUT, wait_for

SETTINGS = {
    **DURABLE, "max_prepared_transactions": 1, "max_wal_size": "32MB", "min_wal_size": "32MB",
    "autovacuum_naptime": "1h", "autovacuum_freeze_max_age": 2_000_000_000,
}
ID_BLOCKS = f"""
    INSERT INTO {S}.res_feat_stat
    SELECT n % 8 * 100000 + n / 8, 1, 0 FROM generate_series(0, 79999) n{FLUSH};
    ANALYZE {S}.res_feat_stat"""


class Scene(ExitStack):
    def __init__(self, cluster):
        super().__init__()
        self.cluster, self.owner = cluster, cluster.database(user=OWNER)

    def session(self, statement, waits=False):
        session = self.enter_context(closing(self.owner.connect()))
        if waits:
            session.pgconn.send_query(statement.encode())
        else:
            session.execute(statement)


def vacuumed_without_cleanup(scene):
    update = f"UPDATE {S}.res_feat_ekey SET obs_ent_cnt = 2 WHERE res_ent_id % 50 = 0"
    scene.owner.sql(update + FLUSH)
    scene.owner.sql(f"VACUUM {S}.res_feat_ekey")


def half_deleted(scene):
    scene.owner.sql(FILL_ENTITIES + FLUSH)
    scene.owner.sql(f"DELETE FROM {S}.res_ent WHERE res_ent_id % 2 = 0{FLUSH}")


def failed_build(scene):
    scene.session(f"BEGIN; DELETE FROM {S}.obs_ent")
    with scene.owner.connect() as builder, pytest.raises(errors.LockNotAvailable):
        builder.execute("SET lock_timeout = '50ms'")
        builder.execute(f"CREATE INDEX CONCURRENTLY ON {S}.obs_ent (dsrc_id)")
    scene.close()


def old(statement):
    def plant(scene):
        scene.session(statement)
        scene.cluster.age(60_000_000)

    return plant


def blocked(lock, statement):
    def plant(scene):
        scene.session(lock)
        scene.session(statement, waits=True)

    return plant


def scanned(scene):
    scene.owner.sql(f"ALTER ROLE {OWNER} SET enable_indexscan = off")
    scene.owner.sql(f"ALTER ROLE {OWNER} SET enable_bitmapscan = off")
    lookup = f"SELECT * FROM {S}.res_ent WHERE res_ent_id = 5"
    scene.enter_context(running_load(scene.owner, lookup, clients=1, rate=30, reconnects=True))


def unread_slot(scene):
    scene.cluster.sql("SELECT pg_create_physical_replication_slot('unread', true)")
    for _ in range(6):
        scene.cluster.sql("SELECT pg_logical_emit_message(false, '', ''), pg_switch_wal()")


def absent_standby(scene):
    scene.cluster.set(synchronous_standby_names="absent")
    scene.session(f"INSERT INTO {S}.sys_status VALUES ('waits')", waits=True)
    waits = "SELECT wait_event FROM pg_stat_activity"
    wait_for(lambda: "SyncRep" in scene.cluster.column(waits))


def as_owner(statement):
    return lambda scene: scene.owner.sql(statement)


# In this order each fault is planted on what the last one's cure has left.
FAULTS = [
    ("tuning_missing", as_owner(FILL_FEATURES + FLUSH)),
    ("feature_store", lambda scene: None),
    ("tuning_drift", as_owner(f"ALTER TABLE {S}.obs_ent SET (fillfactor = 50)")),
    ("tuning_drift", as_owner(f"DROP INDEX {S}.res_feat_ekey_sk")),
    ("visibility_map", vacuumed_without_cleanup),
    ("bloat", half_deleted),
    ("sparse_index", as_owner(ID_BLOCKS)),
    ("invalid_index", failed_build),
    ("unlogged_table", as_owner(f"ALTER TABLE {S}.res_relate SET UNLOGGED")),
    ("data_loss_setting", as_owner(f"ALTER ROLE {OWNER} SET synchronous_commit = off")),
    ("horizon_held", old("BEGIN; SELECT pg_current_xact_id()")),
    ("horizon_held", old("BEGIN; SELECT pg_current_xact_id(); PREPARE TRANSACTION 'it''s'")),
    ("idle_blocker", blocked("SELECT pg_advisory_lock(1)", "SELECT pg_advisory_lock(1)")),
    ("lock_wait", blocked(f"BEGIN; LOCK {S}.res_ent", f"TABLE {S}.res_ent LIMIT 1")),
    ("sequential_scans", scanned),
    ("wal_kept", unread_slot),
    ("autovacuum_off", lambda scene: scene.cluster.set(autovacuum=False)),
    ("synchronous_standby", absent_standby),
]
# A managed service has no superuser to ask, so the command says these in words.
OF_THE_SERVER = {"autovacuum_off", "synchronous_standby"}


def findings(cluster, front_end, reader):
    if front_end == "sql":
        return diagnose(cluster, reader)
    node = node_of(cluster.database(user=reader), "diagnose", "--sample=1", exits=None)
    return [SimpleNamespace(**finding) for finding in node["findings"]]


@pytest.mark.sampler
@pytest.mark.timeout(600)
@pytest.mark.parametrize(
    "front_end, reader", [("sql", "watcher"), ("sql", OWNER), ("command", OWNER), ("command", None)]
)
def test_the_role_that_is_told_an_action_can_run_it_and_the_finding_goes(
    make_cluster, front_end, reader
):
    cluster = make_cluster(SETTINGS, preload=front_end == "sql", extension=front_end == "sql")
    reader = reader or cluster.user
    cluster.sql(
        f"""CREATE ROLE watcher LOGIN IN ROLE pg_monitor;
            CREATE ROLE {OWNER} LOGIN IN ROLE pg_monitor;
            GRANT CREATE ON DATABASE postgres TO {OWNER}"""
    )
    cluster.database(user=OWNER).load_v4_schema(SCHEMA)

    for check, plant in FAULTS:

        def of_check():
            return [row for row in findings(cluster, front_end, reader) if row.check_name == check]

        with Scene(cluster) as scene:
            plant(scene)
            action = wait_for(of_check, 60, check, interval=0.3)[0].action
            if (front_end, reader) == ("command", OWNER) and check in OF_THE_SERVER:
                assert steps_of(action) == ([], "") and "provider" in action
                cluster.set(autovacuum=None, synchronous_standby_names=None)
            else:
                # Nobody is sent to another role for what is its own.
                is_own = reader == cluster.user or (
                    reader == OWNER and check not in (*OF_THE_SERVER, "wal_kept")
                )
                assert (runner_of(action, reader, cluster.user) == reader) == is_own, action
                follow(cluster, action, reader)
            wait_for(lambda: not of_check(), 60, action, of_check, interval=0.3)


def test_every_check_with_a_step_has_a_test_that_runs_it():
    # The others' actions are steps outside the database, or choices that only a DBA can make.
    in_words = re.compile("brake|held_back|no_senzing_tables|redo_queue|fillfactor|bottleneck_.*")
    rules = (CHECKOUT / "src/core/diagnose/diagnose.cpp").read_text()
    checks = set(re.findall(r'\{"(\w+)",\s+check_', rules))
    tests = "".join(file.read_text() for file in (CHECKOUT / "test/cluster").rglob("test_*.py"))
    tested = set(re.findall(r"\w+", " ".join(re.findall(r"^@cures\((.*)\)$", tests, re.M))))
    assert tested | set(dict(FAULTS)) == {each for each in checks if not in_words.fullmatch(each)}
