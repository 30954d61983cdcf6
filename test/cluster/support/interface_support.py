"""The extension's objects as the catalog lists them, and a real use of each."""

from typing import NamedTuple

EVERYONE = {"postgres", "watcher", "owner", "ordinary"}
MONITORS = {"postgres", "watcher"}
OWNERS = {"postgres", "owner"}
SUPERUSERS = {"postgres"}

ROLES = """CREATE ROLE watcher LOGIN IN ROLE pg_monitor;
           CREATE ROLE owner LOGIN;
           CREATE ROLE ordinary LOGIN"""

_OBJECTS = r"""
    SELECT o.type || ' ' || regexp_replace(o.identity, '^senzing_tune\.([^(]*).*', '\1')
    FROM pg_depend, pg_identify_object(classid, objid, 0) o
    WHERE deptype = 'e' AND refobjid = (SELECT oid FROM pg_extension WHERE extname = 'senzing_tune')
      AND objid NOT IN (SELECT typarray FROM pg_type
                        UNION SELECT reltype FROM pg_class WHERE relkind <> 'c')"""


def objects(database):
    """Named as in USES. Overloads of one name come more than once."""
    return sorted(database.column(_OBJECTS))


def views(database):
    return [name.removeprefix("view ") for name in objects(database) if name.startswith("view ")]


class Use(NamedTuple):
    statement: str
    roles: set


def _select(relation, roles):
    return Use(f"SELECT * FROM senzing_tune.{relation}", roles)


def _function(name, roles, arguments=""):
    return {f"function {name}": Use(f"SELECT senzing_tune.{name}({arguments})", roles)}


def _view(name, roles, backed_by=None):
    function = _function(backed_by, roles) if backed_by else {}
    return {f"view {name}": _select(name, roles), **function}


def _type(name):
    statement = f"CREATE TEMP TABLE typed (c senzing_tune.{name}) ON COMMIT DROP"
    return {f"type {name}": Use(statement, EVERYONE)}


_MACHINE = "memory => '1GB', connections => 20"
_TABLE = "'sz.res_ent'::senzing_tune.table_name"

# For a database in which `owner` has the Senzing tables in schema sz. In this order the swap has
# work to do, and leaves the job that cancel_job() names. No statement depends on the search_path.
USES = {
    "procedure swap_covering_index": Use("CALL senzing_tune.swap_covering_index('sz')", OWNERS),
    "procedure rebuild_id_indexes": Use("CALL senzing_tune.rebuild_id_indexes('sz')", OWNERS),
    **_view("index_health", MONITORS, "read_index_health"),
    **_function("read_holdup", MONITORS),
    **_function("cancel_job", OWNERS, "1"),
    **_view("jobs", EVERYONE, "read_jobs"),
    **_function("apply_fillfactors", OWNERS, "'sz'"),
    **_function("apply_autovacuum_classes", OWNERS, "'sz'"),
    **_function("revert_v4_schema", OWNERS, "'sz'"),
    **_function("apply_covering_index", OWNERS, "'sz'"),
    **_function("apply_v4_schema", OWNERS, "feature_store => true"),
    "table saved_state": _select("saved_state", EVERYONE),
    **_function("admit_saved_state", OWNERS, f"{_TABLE}, 'fillfactor', NULL, '50'"),
    "function skip_row": Use(
        """CREATE TEMP TABLE skipped () ON COMMIT DROP;
           CREATE TRIGGER skip BEFORE INSERT ON pg_temp.skipped
             FOR EACH ROW EXECUTE FUNCTION senzing_tune.skip_row()""",
        SUPERUSERS,
    ),
    **_function("table_name_in", EVERYONE, "'sz.res_ent'"),
    **_function("table_name_out", EVERYONE, _TABLE),
    **_type("table_name"),
    **_type("schema_step"),
    **_type("setting_step"),
    "cast (senzing_tune.table_name AS pg_catalog.oid)": Use(
        f"SELECT {_TABLE}::pg_catalog.oid", EVERYONE
    ),
    "cast (pg_catalog.oid AS senzing_tune.table_name)": Use(
        "SELECT '1259'::pg_catalog.oid::senzing_tune.table_name", EVERYONE
    ),
    **_view("database_ages", MONITORS, "read_database_ages"),
    **_view("relation_ages", MONITORS, "read_relation_ages"),
    **_view("xmin_holders", MONITORS, "read_xmin_holders"),
    **_function("read_member_space", MONITORS),
    **_view("guard_status", MONITORS, "read_guard_status"),
    **_view("guard_log", MONITORS, "read_guard_log"),
    **_view("vacuums", MONITORS, "read_vacuums"),
    **_function("read_assists", MONITORS),
    **_view("waits", MONITORS, "read_waits"),
    **_view("io", MONITORS, "read_io"),
    **_view("history", MONITORS, "read_history"),
    **_view("table_health", MONITORS, "read_table_health"),
    **_view("load_progress", MONITORS, "read_load_progress"),
    **_view("metrics", MONITORS),
    **_function("heap_bytes", MONITORS, "'1259'"),
    **_function("is_preloaded", MONITORS),
    **_function("diagnose", MONITORS),
    **_function("report", MONITORS),
    **_function("forecast", MONITORS, "1000"),
    **_view("top_statements", MONITORS, "read_top_statements"),
    **_function("clear_crashes", SUPERUSERS),
    **_function("freeze_now", SUPERUSERS),
    **_function("preflight", SUPERUSERS),
    **_function("recommend_settings", SUPERUSERS, _MACHINE),
    **_function("apply_settings", SUPERUSERS, _MACHINE),
    "procedure prepare_load": Use(f"CALL senzing_tune.prepare_load({_MACHINE})", SUPERUSERS),
    "procedure finish_load": Use("CALL senzing_tune.finish_load()", SUPERUSERS),
    "table prepared_load": _select("prepared_load", MONITORS),
    **_function("revert_settings", SUPERUSERS),
    **_function("start_guard", SUPERUSERS),
    **_function("is_started", MONITORS),
    # A preloaded guard cannot be stopped.
    "function stop_guard": Use(
        """DO $$ BEGIN PERFORM senzing_tune.stop_guard();
           EXCEPTION WHEN object_not_in_prerequisite_state THEN END $$""",
        SUPERUSERS,
    ),
}


def create_datastore(database):
    database.sql("CREATE SCHEMA sz AUTHORIZATION owner; GRANT USAGE ON SCHEMA sz TO PUBLIC")
    database.load_v4_schema("sz", user="owner")
