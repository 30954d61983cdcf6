"""What the tests of prefetching share."""

import re
from contextlib import contextmanager

ALWAYS = {"senzing_tune.debug_prefetch_backs_off": False}
SETTINGS = {"autovacuum": False, "enable_seqscan": False, "jit": False, **ALWAYS}
ROWS = 60_000


def fill_features(database, rows=ROWS):
    """Neighbouring IDs are far apart in the tables."""
    database.load_v4_schema()
    database.sql(
        f"""INSERT INTO lib_feat SELECT i, i % 14, 1, md5(i::text), NULL, repeat('v', 90), 'N'
            FROM generate_series(1, {rows}) i ORDER BY hashint4(i);
            INSERT INTO res_feat_ekey (lib_feat_id, res_ent_id, ftype_id, utype_code)
            SELECT i / 3, i / 20, i % 14, i % 3 FROM generate_series(1, {rows}) i
            ORDER BY hashint4(i)"""
    )
    database.sql("VACUUM (ANALYZE, FREEZE) lib_feat, res_feat_ekey")
    return database


def ids(count=32, step=599):
    return ", ".join(str(1 + at * step) for at in range(count))


class Watched:
    """A session that collects what each descent reports."""

    def __init__(self, session):
        self.session, self._reports = session, []
        session.add_notice_handler(lambda notice: self._reports.append(notice.message_primary))
        session.execute("SET client_min_messages = debug2")

    def run(self, statement, parameters=None, **options):
        """Returns the pages and the keys of each descent."""
        self._reports.clear()
        self.session.execute(statement, parameters, **options)
        found = (re.match(r"senzing_tune prefetched (\d+) .* (\d+) keys", x) for x in self._reports)
        return [(int(each[1]), int(each[2])) for each in found if each]

    def keys(self, statement, parameters=None, **options):
        return sum(keys for _, keys in self.run(statement, parameters, **options))


@contextmanager
def watched(database):
    with database.connect() as session:
        yield Watched(session)
