"""The engine's statements that have lists of keys, as parts of the script senzing.pgbench.

The shapes and the calls a record follow the pg_stat_statements dumps of senzing-garage/
aws-cloudformation-performance-testing. Each key is a parameter of its own.
"""

from typing import Sequence

FEATURES_OF_RECORD = 14
# Neighbouring IDs, as the features of one record have.
CLUSTER = 3
EKEY_COLUMNS = "lib_feat_id, utype_code, res_ent_id, obs_ent_cnt"


def _padded(keys: Sequence[str], slots: int) -> str:
    return ", ".join([*keys, *[keys[-1]] * (slots - len(keys))])


def _sometimes(percent: int, *lines: str) -> list[str]:
    return [f"\\if random(0, 99) < {percent}", *lines, "\\endif"]


def _draw_features(name: str, count: int) -> tuple[list[str], list[str]]:
    """The commands that draw the IDs, and their variables."""
    first = f"{FEATURES_OF_RECORD} * random(0, :records - 1) + random(0, 11)"
    commands = [
        f"\\set {name}{at} " + (f":{name}{at - 1} + 1" if at % CLUSTER else first)
        for at in range(count)
    ]
    return commands, [f":{name}{at}" for at in range(count)]


def _by_hash(name: str, features: Sequence[tuple[str, int]], slots: int) -> list[str]:
    """Each feature is a record's number and a type. pgbench cannot compute their hashes."""
    hashes = ", ".join(
        f"bench.hash({FEATURES_OF_RECORD} * {record}::bigint + {kind}) AS {name}{at}"
        for at, (record, kind) in enumerate(features)
    )
    rows = [f"(:{name}{at}, :type{kind})" for at, (_, kind) in enumerate(features)]
    return [
        f"SELECT {hashes} \\gset",
        f"SELECT * FROM lib_feat WHERE (feat_hash, ftype_id) IN ({_padded(rows, slots)});",
    ]


def _by_id(table: str, keys: Sequence[str], slots: int) -> str:
    return f"SELECT * FROM {table} WHERE lib_feat_id IN ({_padded(keys, slots)});"


def _by_feature(keys: Sequence[str], slots: int) -> str:
    return (
        f"SELECT {EKEY_COLUMNS} FROM res_feat_ekey"
        f" WHERE lib_feat_id IN ({_padded(keys, slots)}) AND res_ent_id <> :n;"
    )


def lookups() -> str:
    def of(record: str, first: int, last: int) -> list[tuple[str, int]]:
        return [(record, kind) for kind in range(first, last)]

    draw_few, few = _draw_features("few", 12)
    draw_some, some = _draw_features("some", 27)
    draw_many, many = _draw_features("many", 90)
    entities = [f":entity{at}" for at in range(16)]
    by_entity = (
        "SELECT lib_feat_id, utype_code, obs_ent_cnt, ftype_id, suppressed FROM res_feat_ekey"
        f" WHERE res_ent_id IN ({_padded(entities, 16)})"
    )
    types = [f":type{kind}" for kind in range(8)]
    return "\n".join([
        *(f"\\set type{kind} {kind}" for kind in range(FEATURES_OF_RECORD)),
        *(f"\\set kept{at} {FEATURES_OF_RECORD} * :old_entity + {at}" for at in range(9)),
        *draw_few, *draw_some, *draw_many,
        *_by_hash("hash", of(":n", 0, 9) + of(":old", 0, 5), 16),
        *_by_hash("hash", of(":n", 9, 14) + of(":old_relation", 0, 3), 8),
        *_sometimes(30, *_by_hash("hash", of("-:n", 0, 14) + of(":old_entity", 0, 6), 32)),
        _by_id("lib_feat", few, 16),
        _by_id("lib_feat", some, 32),
        *_sometimes(60, _by_id("lib_feat", many, 100)),
        _by_id("res_feat_stat", some[:23], 32),
        *_sometimes(80, _by_id("res_feat_stat", many[:66], 100)),
        "SELECT bench.shared_feature(:n, 14) AS shared \\gset",
        _by_feature([":shared", *few[:9]], 16),
        *_sometimes(70, _by_feature([f":kept{at}" for at in range(9)], 16)),
        *_sometimes(
            30,
            *(f"\\set entity{at} 3 * random(0, :records / 3 - 1) + 2" for at in range(16)),
            "\\if :n % 2 = 0",
            f"{by_entity};",
            "\\else",
            f"{by_entity} AND ftype_id IN ({_padded(types, 8)});",
            "\\endif",
        ),
    ])


def batch_updates() -> str:
    def update(change: str, first: int, count: int) -> str:
        rows = ", ".join(
            f"(:kept{at}::bigint, :old_entity::bigint)" for at in range(first, first + count)
        )
        return (
            f"UPDATE res_feat_ekey SET {change} FROM (VALUES {rows}) AS given (feature, entity)"
            " WHERE (lib_feat_id, res_ent_id, utype_code) = (feature, entity, '');"
        )

    suppress, count = "suppressed = 'Y'", "suppressed = 'N', obs_ent_cnt = obs_ent_cnt + 1"
    return "\n".join([
        "\\if :n % 2 = 0", update(suppress, 2, 6), "\\else", update(suppress, 2, 7), "\\endif",
        "\\if :percent < 60", update(count, 0, 2), "\\else", update(count, 0, 1), "\\endif",
    ])
