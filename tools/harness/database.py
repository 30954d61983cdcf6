"""Talking to one database."""

import subprocess
from collections import namedtuple
from functools import lru_cache
from pathlib import Path
from typing import Any, Callable, Mapping, Sequence

import psycopg
from psycopg.conninfo import make_conninfo
from psycopg.sql import SQL, Composed, Identifier

from .errors import HarnessError
from .installation import SUPERUSER, Installation
from .paths import V4_SCHEMA

PORT = 5432  # only names the socket file: each cluster has a socket folder of its own

Query = str | SQL | Composed
Parameters = Sequence[Any] | Mapping[str, Any] | None


class Database:
    """A database and the role to connect as. `dbname=` and `user=` override them for one call."""

    def __init__(
        self, installation: Installation, host: Path, name: str = "postgres", user: str = SUPERUSER
    ) -> None:
        self.installation = installation
        self.host = host
        self.name = name
        self.user = user

    def database(self, dbname: str | None = None, user: str | None = None) -> "Database":
        """Another database of the same cluster, or the same one as another role."""
        return Database(self.installation, self.host, dbname or self.name, user or self.user)

    def conninfo(self, dbname: str | None = None, user: str | None = None) -> str:
        return make_conninfo(
            host=str(self.host), port=PORT, dbname=dbname or self.name, user=user or self.user
        )

    def connect(
        self, dbname: str | None = None, user: str | None = None, **options: Any
    ) -> psycopg.Connection[Any]:
        """A connection in autocommit. Rows are tuples whose columns are attributes too."""
        options = {
            "autocommit": True, "row_factory": _named_rows, "prepare_threshold": None, **options
        }
        return psycopg.connect(self.conninfo(dbname, user), **options)

    def sql(self, query: Query, parameters: Parameters = None, **where: str) -> list[Any]:
        """Runs the query on a new connection, and returns the rows of its last statement."""
        with self.connect(**where) as connection:
            cursor = connection.execute(query, parameters)
            while cursor.nextset():
                pass
            return cursor.fetchall() if cursor.description else []

    def row(self, query: Query, parameters: Parameters = None, **where: str) -> Any:
        """The query's only row."""
        rows = self.sql(query, parameters, **where)
        assert len(rows) == 1, f"expected one row, got {rows} from: {query}"
        return rows[0]

    def value(self, query: Query, parameters: Parameters = None, **where: str) -> Any:
        """The first column of the query's first row, or None if there is no row."""
        rows = self.sql(query, parameters, **where)
        return rows[0][0] if rows else None

    def column(self, query: Query, parameters: Parameters = None, **where: str) -> list[Any]:
        """The first column of every row."""
        return [row[0] for row in self.sql(query, parameters, **where)]

    def client_environment(
        self, dbname: str | None = None, user: str | None = None
    ) -> dict[str, str]:
        """Points any libpq program, such as pg_dump or pgbench, at this database."""
        return self.installation.environment() | {
            "PGHOST": str(self.host),
            "PGPORT": str(PORT),
            "PGDATABASE": dbname or self.name,
            "PGUSER": user or self.user,
        }

    def client(
        self, program: str, *arguments: str | Path, input: str = "", check: bool = True,
        **where: str,
    ) -> subprocess.CompletedProcess[str]:
        """Runs a client program against this database, as the caller, who can read the checkout."""
        result = subprocess.run(
            [self.installation.bindir / program, *arguments],
            env=self.client_environment(**where), input=input, capture_output=True, text=True,
        )
        if check and result.returncode != 0:
            raise HarnessError(f"{program} failed:\n{result.stdout}{result.stderr}")
        return result

    def psql(
        self, script: str = "", *options: str | Path, check: bool = True, **where: str
    ) -> subprocess.CompletedProcess[str]:
        """Feeds psql a script, stopping at the first error. Notices are in the result's stderr."""
        return self.client(
            "psql", "-Xq", "-v", "ON_ERROR_STOP=1", *options, input=script, check=check, **where
        )

    def create_extension(self, **where: str) -> None:
        self.sql("CREATE EXTENSION senzing_tune", None, **where)

    def load_v4_schema(self, schema: str = "public", **where: str) -> None:
        """Creates the stock Senzing v4 tables, and the schema if it is missing."""
        with self.connect(**where) as connection, connection.transaction():
            if not connection.execute(
                "SELECT 1 FROM pg_namespace WHERE nspname = %s", [schema]
            ).fetchone():
                connection.execute(SQL("CREATE SCHEMA {}").format(Identifier(schema)))
            connection.execute(SQL("SET LOCAL search_path = {}").format(Identifier(schema)))
            connection.execute(V4_SCHEMA.read_bytes())


def _named_rows(cursor: psycopg.Cursor[Any]) -> Callable[[Sequence[Any]], Any]:
    """psycopg's own namedtuple_row fails on two columns of one name."""
    return _row_maker(tuple(column.name for column in cursor.description or ()))


@lru_cache(maxsize=None)
def _row_maker(names: tuple[str, ...]) -> Callable[[Sequence[Any]], Any]:
    return namedtuple("Row", names, rename=True)._make  # type: ignore[attr-defined, no-any-return]
