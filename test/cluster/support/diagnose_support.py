"""Finding a fault with diagnose(), and curing it with the finding's own action."""

import functools

from advice_support import follow
from guard_support import accepts_writes
from harness import wait_for

SCHEMA = 'O\'dd; "Name"'
S = '"O\'dd; ""Name"""'
# The harness turns fsync off, which is a finding.
DURABLE = {"fsync": True}
# So is a load on initdb's cache.
ROOMY = {"shared_buffers": "160MB"}
FLUSH = "; SELECT pg_stat_force_next_flush()"
FILL_ENTITIES = (
    f"INSERT INTO {S}.res_ent (res_ent_id, locking_id) SELECT generate_series(1, 40000), 0"
)
FILL_FEATURES = f"""
    INSERT INTO {S}.res_feat_ekey (res_ent_id, lib_feat_id, obs_ent_cnt, ftype_id, utype_code)
    SELECT n, n, 1, 1, '' FROM generate_series(1, 100000) AS n"""

cured = set()


def tuned(database):
    database.load_v4_schema(SCHEMA)
    database.sql("SELECT senzing_tune.apply_v4_schema(feature_store => true)")
    database.sql("CREATE ROLE watcher LOGIN IN ROLE pg_monitor")
    return database


def diagnose(database, user="watcher"):
    return database.sql("SELECT * FROM senzing_tune.diagnose()", user=user)


def found(database, check, **who):
    return [row for row in diagnose(database, **who) if row.check_name == check]


def found_or_effect(database, check, **who):
    """Also where it is the effect of another finding."""
    rows = diagnose(database, **who)
    return [row for row in rows if row.check_name == check or f"Effect ({check})" in row.finding]


def named(database, check, timeout=10, **who):
    rows = wait_for(
        lambda: found(database, check, **who), timeout, check,
        lambda: diagnose(database, **who), 0.2,
    )
    assert len(rows) == 1
    return rows[0]


def cures(*checks):
    """Marks a test that must pass each of those checks' findings to cure()."""

    def mark(test):
        @functools.wraps(test)
        def checked(**fixtures):
            cured.clear()
            test(**fixtures)
            assert cured >= set(checks)

        return checked

    return mark


def statement_in(finding):
    """The whole action, or the SQL that a step in words ends with."""
    return finding.action.rpartition("un: ")[2]


def cure(database, finding, **where):
    """As the role that `watcher` was told to ask, or else as itself."""
    follow(database, finding.action, "watcher", **where)
    stays_gone(database, finding)


def stays_gone(database, finding):
    """A vacuum can reset a count without removing its cause, so count again and look again."""
    check = finding.check_name
    wait_for(lambda: not found(database, check), 20, finding.action, lambda: diagnose(database))
    wait_for(lambda: accepts_writes(database))
    database.sql("SELECT pg_reload_conf()")
    for table in database.column("SELECT relation FROM senzing_tune.table_health"):
        database.sql(f"ANALYZE (SKIP_LOCKED) {table}")
    assert not found(database, check)
    cured.add(check)


def warnings(database):
    return [row for row in diagnose(database) if row.severity != "info"]
