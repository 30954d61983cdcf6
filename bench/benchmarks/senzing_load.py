"""The synthetic Senzing load: its seed, its run, and what can be counted afterwards."""

from dataclasses import dataclass
from string import Template

from psycopg.sql import SQL, Identifier, Literal

from harness import Cluster, HarnessError

from . import key_lists, pgbench
from .servers import WORKLOADS, wait_for_statistics, wal_position

# From the statistics of a 100M-record load in senzing-garage/
# aws-cloudformation-performance-testing (October 2026).
PUBLISHED_RECORDS = 100_000_000
OPERATIONS = ("inserts", "updates", "deletes")
PUBLISHED = {
    "res_feat_ekey": (18.7, 8.1, 0.99),
    "lib_feat": (13.8, 0, 0),
    "res_feat_stat": (13.8, 3.0, 0),
    "obs_ent": (1, 3.6, 0),
    "res_ent": (0.66, 2.5, 0.05),
    "res_rel_ekey": (1.5, 0, 0.79),
    "res_relate": (0.75, 0.85, 0.40),
    "res_ent_okey": (1, 0.42, 0),
    "dsrc_record": (1, 0.37, 0),
    "sys_eval_queue": (0.38, 0, 0.38),
}
TOLERANCE = 0.15
LOOKUPS = 1000

_TABLE_COUNTS = """
SELECT relname, n_tup_ins, n_tup_upd, n_tup_del, n_tup_hot_upd, autovacuum_count,
  heap_blks_hit + idx_blks_hit, heap_blks_read + idx_blks_read
FROM pg_stat_user_tables JOIN pg_statio_user_tables USING (relid, relname)
WHERE relname = ANY(%s)
"""
_COUNTS = (*OPERATIONS, "HOT updates", "autovacuums", "hits", "misses")
_CLUSTER = ""

Counts = dict[tuple[str, str], int]  # by table and by what is counted


@dataclass(frozen=True)
class Size:
    seed_records: int  # a multiple of 6, and at least three times the records
    records: int
    clients: int
    shared_buffers_mb: int
    checkpoints: bool = True

    @property
    def checkpoint_every(self) -> int:
        """In records. They touch about a fifth of the pages of the index that is written most."""
        return max(self.seed_records // 400, 20) if self.checkpoints else 2**31

    @property
    def threshold_divisor(self) -> int:
        return PUBLISHED_RECORDS // self.seed_records


@dataclass(frozen=True)
class Load:
    """What one run added to the counters."""

    summary: pgbench.Summary
    counts: Counts

    def total(self, what: str, table: str | None = None) -> int:
        return sum(
            count
            for (its_table, its_kind), count in self.counts.items()
            if its_kind == what and table in (None, its_table)
        )

    def a_record(self, what: str, table: str | None = None) -> float:
        return self.total(what, table) / self.summary.transactions

    def hot_percent(self, table: str | None = None) -> float:
        return 100 * self.total("HOT updates", table) / self.total("updates", table)

    def check_against_published(self) -> None:
        for table, row in PUBLISHED.items():
            for operation, published in zip(OPERATIONS, row):
                measured = self.a_record(operation, table)
                if abs(measured - published) > TOLERANCE * published:
                    raise HarnessError(
                        f"the load makes {measured:.3g} {operation} a record on {table}, "
                        f"which is not within {TOLERANCE:.0%} of the published {published}"
                    )


def fill(size: Size, tuning: str | None, cluster: Cluster) -> None:
    """`tuning` is the arguments of apply_v4_schema(), or None for the stock schema."""
    cluster.load_v4_schema()
    cluster.sql("CREATE EXTENSION pg_visibility")
    if tuning is not None:
        cluster.sql(f"SELECT * FROM senzing_tune.apply_v4_schema({tuning})")
    cluster.psql((WORKLOADS / "senzing_seed.sql").read_text(), f"--set=records={size.seed_records}")


def scale_thresholds(cluster: Cluster, size: Size) -> None:
    """Divides every vacuum threshold that is a number of rows, the server's and the tables'."""
    names = "^autovacuum_vacuum_.*threshold$"
    with cluster.connect() as connection:
        for table, option, rows in connection.execute(
            "SELECT relname, option_name, option_value FROM pg_class,"
            " pg_options_to_table(reloptions) WHERE option_name ~ %s",
            [names],
        ).fetchall():
            scaled = Literal(int(rows) // size.threshold_divisor)
            statement = SQL("ALTER TABLE {} SET ({} = {})")
            connection.execute(statement.format(Identifier(table), Identifier(option), scaled))
    settings = cluster.sql("SELECT name, setting FROM pg_settings WHERE name ~ %s", [names])
    cluster.set({name: int(rows) // size.threshold_divisor for name, rows in settings})


def run(cluster: Cluster, size: Size, seconds: int = 0, pause_ms: int = 0, seed: int = 1) -> Load:
    """For that many seconds, or else until the size's records are loaded."""
    script = cluster.folder / "senzing.pgbench"
    parts = {"lookups": key_lists.lookups(), "batch_updates": key_lists.batch_updates()}
    script.write_text(Template((WORKLOADS / script.name).read_text()).substitute(parts))
    before = _counts(cluster)
    summary = pgbench.run(
        cluster.database(user="loader"),
        f"--file={script}",
        "--protocol=prepared",
        f"--random-seed={seed}",
        f"--client={size.clients}",
        f"--jobs={max(size.clients // 8, 1)}",
        f"--time={seconds}" if seconds else f"--transactions={size.records // size.clients}",
        f"--define=pause={pause_ms}",
        f"--define=records={size.seed_records}",
        f"--define=checkpoint_every={size.checkpoint_every}",
    )
    wait_for_statistics(cluster)
    return Load(summary, {key: count - before[key] for key, count in _counts(cluster).items()})


def _counts(cluster: Cluster) -> Counts:
    counts = {
        (table, what): count
        for table, *row in cluster.sql(_TABLE_COUNTS, [list(PUBLISHED)])
        for what, count in zip(_COUNTS, row)
    }
    counts[_CLUSTER, "WAL bytes"] = wal_position(cluster)
    counts[_CLUSTER, "page images"] = cluster.value("SELECT wal_fpi FROM pg_stat_wal")
    counts[_CLUSTER, "XIDs"] = cluster.next_xid()
    return counts


def all_visible_percent(cluster: Cluster) -> float:
    return float(
        cluster.value("SELECT 100 * avg(all_visible::int) FROM pg_visibility_map('res_feat_ekey')")
    )


def buffers_a_lookup(cluster: Cluster) -> float:
    """Of the by-feature query, for one shared feature at a time."""
    explained = cluster.value(
        f"""EXPLAIN (ANALYZE, BUFFERS, TIMING OFF, FORMAT JSON)
        SELECT found.* FROM generate_series(1, {LOOKUPS}) i, LATERAL (
          SELECT lib_feat_id, utype_code, res_ent_id, obs_ent_cnt FROM res_feat_ekey
          WHERE lib_feat_id = bench.shared_feature(i, 0) OFFSET 0) found""",
        user="loader",
    )
    plan = explained[0]["Plan"]
    return float(plan["Shared Hit Blocks"] + plan["Shared Read Blocks"]) / LOOKUPS


def vacuum_feature_keys(cluster: Cluster) -> None:
    """With the table's own vacuum_index_cleanup, as autovacuum would."""
    with cluster.connect() as connection:
        # No page becomes all-visible until its asynchronous commits are on disk.
        connection.execute("CHECKPOINT")
        # How long an autovacuum of the table may hold this one up.
        connection.execute("SET deadlock_timeout = '10ms'")
        connection.execute("VACUUM res_feat_ekey")
