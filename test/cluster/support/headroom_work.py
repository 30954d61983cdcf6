"""Each kind of work that the headroom governs: its data, what sets it off, and when it is done.

Each writes about 130 MB of WAL, in a second or so if nothing holds it back. The data is random,
so that the profile's wal_compression leaves it that large.
"""

import base64
import random

from guard_support import FREEZE_AGE, age_of

from harness import wait_for

MEGABYTES = 128
SLOW = "autovacuum_vacuum_cost_delay = 100, autovacuum_vacuum_cost_limit = 1"
_NOISE = random.Random(0)
# A page holds four of these, all different.
_TEXTS = [base64.b64encode(_NOISE.randbytes(1400)).decode() for _ in range(8)]
_TEXTS_A_MEGABYTE = 512
_PAGE = _NOISE.randbytes(7900)


def create_unfrozen_table(database, name, megabytes, dead_rows=0, options=""):
    """The dead rows come first, and after them each row has a page to itself."""
    with database.connect() as session, session.transaction():
        session.execute(
            f"""CREATE TABLE {name} (id int, pad bytea) WITH (autovacuum_enabled = off {options});
                ALTER TABLE {name} ALTER pad SET STORAGE PLAIN;
                INSERT INTO {name} SELECT generate_series(-{dead_rows}, -1)"""
        )
        session.execute(
            f"INSERT INTO {name} SELECT generate_series(1, {megabytes} * 128), %s", [_PAGE]
        )
        session.execute(f"ALTER TABLE {name} ADD PRIMARY KEY (id)")
    database.sql(f"DELETE FROM {name} WHERE id < 0")


def _load_wide_rows(database, table, column, columns, values, megabytes):
    """A Senzing table whose `column` is so wide that few rows make a large table and index."""
    database.load_v4_schema()
    with database.connect() as session, session.transaction():
        session.execute(
            f"""ALTER TABLE {table} ALTER {column} TYPE text, SET (autovacuum_enabled = off);
                ALTER TABLE {table} ALTER {column} SET STORAGE PLAIN;
                REINDEX TABLE {table}; TRUNCATE {table}"""
        )
        session.execute(
            f"""INSERT INTO {table} ({column}, {columns})
                SELECT (%s::text[])[i %% 8 + 1], {values} FROM generate_series(1, %s) AS i""",
            [_TEXTS, megabytes * _TEXTS_A_MEGABYTE],
        )
    database.sql(f"ANALYZE {table}")


def _load_features(database, megabytes):
    columns = "lib_feat_id, res_ent_id, ftype_id"
    _load_wide_rows(database, "res_feat_ekey", "utype_code", columns, "i, i, 1", megabytes)


class Work:
    """`guard` has settings of the extension, which are the options of the command's guard too.

    Work that a person starts has a `statement` instead, and a `subcommand` if the command has one.
    """

    age = 0
    settings = {}
    guard = {}
    statement = None
    subcommand = "guard"
    # Whether autovacuum would start on the table `big` by itself.
    is_due = False

    def prepare(self, database):
        raise NotImplementedError

    def start(self, scene):
        scene.actor.start()

    def is_done(self, database):
        raise NotImplementedError


class Freeze(Work):
    """Nothing that stock PostgreSQL would be doing at this age."""

    age = 60_000_000
    tables = ["big"]

    def __init__(self, megabytes=MEGABYTES):
        self.megabytes = megabytes

    def prepare(self, database):
        for table in self.tables:
            create_unfrozen_table(database, table, self.megabytes // len(self.tables))

    def is_done(self, database):
        return all(age_of(database, table) < FREEZE_AGE for table in self.tables)


class Visit(Freeze):
    tables = ["small_1", "small_2", "small_3", "small_4"]


class FreezeNow(Visit):
    guard = {"guard": "off"}
    statement = "SELECT * FROM senzing_tune.freeze_now()"
    subcommand = None


class Rescue(Freeze):
    guard = {"rescue_age": FREEZE_AGE}


class Assist(Freeze):
    """An autovacuum past the target age, whose throttle allows it 0.7 MB a second.

    The command cannot assist. Its share in this is the settings that it advises.
    """

    age = 800_000_000
    is_due = True
    settings = {"autovacuum_vacuum_cost_delay": 100}
    guard = {"rescue_workers": 0}

    def prepare(self, database):
        # The dead rows fill the vacuum's memory early. That brings the check for the failsafe
        # that a table of over 4 GB would have.
        create_unfrozen_table(database, "big", self.megabytes, dead_rows=200_000)
        memory = "1MB" if database.installation.major < 17 else "64kB"
        self.settings = {**self.settings, "autovacuum_work_mem": memory}

    def start(self, scene):
        scene.actor.start()
        scene.release_autovacuum()


class Takeover(Freeze):
    """The table is late but short of the failsafe, and its own throttle would take an hour."""

    age = 1_520_000_000
    is_due = True
    settings = {"senzing_tune.assist": "off"}
    guard = {"takeover_age": 300_000_000}

    def prepare(self, database):
        create_unfrozen_table(database, "big", self.megabytes, options=f", {SLOW}")

    def start(self, scene):
        scene.release_autovacuum()
        vacuums = "SELECT pid FROM pg_stat_progress_vacuum WHERE relid = 'big'::regclass"
        wait_for(lambda: scene.cluster.sql(vacuums) or self.is_done(scene.cluster))
        scene.actor.start()


class Cleanup(Work):
    guard = {"index_cleanup": "senzing"}

    def prepare(self, database):
        _load_features(database, MEGABYTES * 5 // 8)
        database.sql("DELETE FROM res_feat_ekey WHERE lib_feat_id % 4 = 0")
        database.sql("VACUUM (INDEX_CLEANUP off) res_feat_ekey")

    def is_done(self, database):
        return database.value(
            "SELECT relallvisible > 0.9 * relpages FROM pg_class WHERE relname = 'res_feat_ekey'"
        )


class FinishLoad(Cleanup):
    guard = {}
    statement = "CALL senzing_tune.finish_load()"
    subcommand = "finish"


class Swap(Work):
    statement = "CALL senzing_tune.swap_covering_index()"
    subcommand = "swap"

    def __init__(self, megabytes=MEGABYTES):
        self.megabytes = megabytes

    def prepare(self, database):
        _load_features(database, self.megabytes)

    def is_done(self, database):
        """By the number of columns, since pg_get_indexdef() fails on an index being dropped."""
        return database.value(
            """SELECT array_agg(indnatts ORDER BY indnatts) = '{2, 4}' AND bool_and(indisvalid)
               FROM pg_index WHERE indrelid = 'res_feat_ekey'::regclass"""
        )


class Rebuild(Work):
    statement = "CALL senzing_tune.rebuild_id_indexes()"
    subcommand = "rebuild"
    _FILE = "SELECT pg_relation_filenode('lib_feat_sk')"

    def prepare(self, database):
        columns = "lib_feat_id, feat_hash, ftype_id, version, anonymized"
        _load_wide_rows(database, "lib_feat", "felem_values", columns, "i, i, 1, 1, 'N'", 96)
        database.sql(
            """DROP INDEX lib_feat_sk;
               CREATE UNIQUE INDEX lib_feat_sk ON lib_feat (lib_feat_id) INCLUDE (felem_values)
                 WITH (fillfactor = 50);
               ALTER INDEX lib_feat_sk RESET (fillfactor)"""
        )
        self._old_file = database.value(self._FILE)

    def is_done(self, database):
        return database.value(self._FILE) != self._old_file


# The names are those of `enum class Work`, which a test compares them with.
WORKS = {
    "visit": Visit,
    "rescue": Rescue,
    "cleanup": Cleanup,
    "assist": Assist,
    "takeover": Takeover,
    "freeze_now": FreezeNow,
    "swap": Swap,
    "rebuild": Rebuild,
    "finish_load": FinishLoad,
}
