"""Random tables and lookups give the same rows and plans with prefetching on and off."""

import random

import pytest
from prefetch_support import SETTINGS, watched

from harness import Cluster

# Each makes a value from a whole number.
TYPES = {
    "bigint": "({})::bigint",
    "smallint": "(({}) % 30000)::smallint",
    "numeric": "({})::numeric / 7",
    "float8": "({})::float8 / 4",
    "text": "md5(({})::text)",
    'text COLLATE "POSIX"': "repeat(upper(md5(({})::text)), 9)",
    'varchar(40) COLLATE "und-x-icu"': "initcap(md5(({})::text))",
    "char(12)": "({})::text::char(12)",
    "name": "md5(({})::text)::name",
    "uuid": "md5(({})::text)::uuid",
    "date": "'2000-01-01'::date + ({})::int",
    "bytea": "int8send({})",
    "int4range": "int4range(0, ({})::int + 1)",
}
OTHER_TYPE = {"bigint": "int", "smallint": "bigint", "date": "timestamp", "name": "text"}
ROWS = 6000


@pytest.fixture(scope="module", name="server")
def server_fixture(installation):
    settings = {**SETTINGS, "shared_buffers": "1MB"}
    with Cluster(installation, settings, sampler=False) as cluster:
        yield cluster


class Table:
    def __init__(self, dice):
        self.dice = dice
        self.types = [dice.choice(list(TYPES)) for _ in range(3)]
        self.spreads = [dice.choice([3, 60, ROWS]) for _ in range(3)]

    def create(self):
        dice = self.dice
        columns = ", ".join(f"c{at} {kind}" for at, kind in enumerate(self.types))
        values = ", ".join(
            TYPES[kind].format(f"nullif(abs(hashint4(i + {at})) % {spread}, 2)")
            for at, (kind, spread) in enumerate(zip(self.types, self.spreads))
        )
        order = ["", "DESC", "NULLS FIRST", "DESC NULLS LAST"]
        keys = ", ".join(f"c{at} {dice.choice(order)}" for at in range(dice.randint(1, 3)))
        extra = dice.choice(["", "INCLUDE (id)", "WITH (deduplicate_items = off, fillfactor = 10)"])
        partial = dice.choice(["", "WHERE id % 3 > 0"])
        return f"""CREATE {dice.choice(["", "TEMPORARY", "UNLOGGED"])} TABLE t (id int, {columns});
                   INSERT INTO t SELECT i, {values} FROM generate_series(1, {ROWS}) i;
                   CREATE INDEX ON t ({keys}) {extra} {partial}; CREATE INDEX ON t (c1);
                   DELETE FROM t WHERE id % 5 = 0; ANALYZE t"""

    def value(self, at):
        number = self.dice.choice([self.dice.randrange(self.spreads[at] + 2)] * 9 + ["NULL::int"])
        return TYPES[self.types[at]].format(number)

    def condition(self, at):
        dice = self.dice
        cast = "::" + OTHER_TYPE[self.types[at]] if self.types[at] in OTHER_TYPE else ""
        cast *= dice.randrange(2)
        listed = ", ".join(f"({self.value(at)}){cast}" for _ in range(dice.choice([1, 2, 8, 40])))
        return f"c{at} " + dice.choice([
            f"IN ({listed})", f"= ANY (ARRAY[{listed}])",
            f"= ANY ((SELECT ARRAY[{listed}]) || '{{}}')",
            f"= ({self.value(at)}){cast}", f"IN ({listed})", f"> {self.value(at)}", "IS NULL",
        ])

    def lookup(self):
        dice = self.dice
        columns = [[0], [0], [0, 1], [0, 2], [0, 1, 2], [1]]
        arms = [
            " AND ".join(map(self.condition, dice.choice(columns)))
            for _ in range(dice.choice([1, 1, 3]))
        ]
        return f"""SELECT {dice.choice(["*", "c0", "count(*)"])} FROM t
                   WHERE id % 3 > 0 AND ({" OR ".join(arms)})"""


@pytest.mark.parametrize("seed", range(30))
def test_the_same_rows(server, seed):
    table = Table(random.Random(seed))
    descents = 0
    with watched(server) as backend:
        session = backend.session
        session.execute("DROP TABLE IF EXISTS t")
        session.execute(table.create())
        if seed % 2:
            session.execute("VACUUM t")

        def outcome(lookup, mode):
            session.execute(f"SET senzing_tune.prefetch = '{mode}'")
            return [session.execute(f"{verb} {lookup}").fetchall() for verb in ("", "EXPLAIN")]

        for _ in range(40):
            session.execute(f"SET enable_bitmapscan = {table.dice.choice(['on', 'off'])}")
            lookup = table.lookup()
            assert outcome(lookup, "off") == outcome(lookup, "all"), lookup
            descents += backend.keys(lookup) > 0
    assert descents > 0 or "int4range" in table.types[:2]
