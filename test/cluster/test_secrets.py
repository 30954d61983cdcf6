"""No output shows a literal of a utility statement, or a password that came by a slip."""

import pytest
from client_support import tune

SECRET = "hunter2"
UTILITIES = [
    f"ALTER ROLE someone PASSWORD '{SECRET}'",
    f"/* it's {SECRET} */ ALTER ROLE someone PASSWORD E'\\'{SECRET}'",
    f"CREATE ROLE another PASSWORD $x${SECRET}$x$",
    f"DO $$ BEGIN PERFORM '{SECRET}'; END $$",
    f"ALTER ROLE someone SET app.key TO {SECRET}",
    f'ALTER ROLE someone SET app.key = "{SECRET}"',
    f"COMMENT ON ROLE someone IS U&'{SECRET}'",
    f"EXPLAIN SELECT '{SECRET}'",
]


@pytest.mark.parametrize("extension", [True, False])
def test_a_utility_statement_is_shown_without_its_literals(make_cluster, extension):
    settings = {"shared_preload_libraries": "pg_stat_statements"}
    cluster = make_cluster(settings, preload=False, extension=extension)
    cluster.sql("CREATE EXTENSION pg_stat_statements; CREATE ROLE someone")
    cluster.sql("SELECT pg_stat_statements_reset()")
    for statement in UTILITIES:
        cluster.sql(statement)
    assert SECRET in "".join(cluster.column("SELECT query FROM pg_stat_statements"))

    shown = tune(cluster, "report", "--sample=1", exits=None).stdout
    if extension:
        shown += "\n".join(cluster.column("SELECT query FROM senzing_tune.top_statements"))
        assert "ALTER ROLE someone PASSWORD ..." in shown

    assert SECRET not in shown


@pytest.mark.parametrize(
    "arguments, variables",
    [
        (["status"], {"PGDATABASE": f"postgresql://me:{SECRET}@localhost/g2"}),
        (["status"], {"PGDATABASE": f"dbname=g2 password={SECRET}"}),
        (["status"], {"PGHOST": f"me:{SECRET}@localhost"}),
        (["status"], {"PGUSER": f"postgres://me:{SECRET}@localhost"}),
        ([f"PGPASSWORD={SECRET}", "status"], {}),
        (["status", f"PGPASSWORD={SECRET}"], {}),
        (["-W", SECRET, "status"], {}),
        (["status", f"-W{SECRET}"], {}),
        (["status", "--password", SECRET], {}),
        (["status", f"--pass={SECRET}"], {}),
        (["status", SECRET], {}),
    ],
)
def test_a_password_that_comes_by_a_slip_is_not_echoed(database, arguments, variables):
    where = {"PGHOST": str(database.host), "PGUSER": database.user}
    result = tune([], *arguments, exits=3, **{**where, **variables})
    assert "error:" in result.stderr and SECRET not in result.stdout + result.stderr
