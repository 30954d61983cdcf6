"""A light load, which shows what an application would have suffered."""

import threading
import time
from contextlib import suppress
from typing import Any

import psycopg

from .database import Database

_PAUSE_SECONDS = 0.05
# Each row takes a new page, so a full data volume refuses the very next one.
_CREATE_TABLE = """CREATE TABLE light_writes (padding text)
                   WITH (fillfactor = 10, autovacuum_enabled = off)"""
_INSERT = "INSERT INTO light_writes VALUES (repeat('x', 500))"


def create_writers_table(database: Database) -> None:
    """Comes before the hazard begins, under which this commit might never end."""
    database.sql(_CREATE_TABLE)


class LightWriter:
    """Commits one row twenty times a second for as long as its `with` block lasts."""

    def __init__(self, database: Database) -> None:
        self.commits = 0
        self.refusals: list[str] = []
        self._longest = 0.0
        self._waiting_since: float | None = None
        self._session = database.connect()
        self.pid = self._session.info.backend_pid
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._write, daemon=True)

    def __enter__(self) -> "LightWriter":
        self._thread.start()
        return self

    def __exit__(self, *exception: Any) -> None:
        self._stopping.set()
        self._thread.join(0.2)
        while self._thread.is_alive():  # its commit waits for a standby
            with suppress(psycopg.Error):
                self._session.cancel()
            self._thread.join(0.2)
        self._session.close()

    @property
    def longest_commit(self) -> float:
        """In seconds. A commit that is still waiting counts too."""
        since = self._waiting_since
        return max(self._longest, time.monotonic() - since if since else 0)

    def _write(self) -> None:
        while not self._session.closed and not self._stopping.wait(_PAUSE_SECONDS):
            self._waiting_since = time.monotonic()
            try:
                self._session.execute(_INSERT)
                self.commits += 1
            except psycopg.Error as error:
                if not self._stopping.is_set():
                    self.refusals.append(str(error))
            self._longest = self.longest_commit
            self._waiting_since = None
