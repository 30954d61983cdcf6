"""The one rule by which a run under a hazard is judged: what did the server's users suffer?"""

import re
import time
from contextlib import ExitStack
from typing import Callable

import psycopg

from .hazards import Hazard
from .volume import MB
from .writer import LightWriter

PANIC = "PANIC"
LOST_SLOT = "lost slot"
REFUSED_WRITE = "refused write"
SLOW_COMMIT = "slow commit"
LONGEST_COMMIT_SECONDS = 2

_LOGGED = {
    PANIC: re.compile(r"PANIC:.*"),
    LOST_SLOT: re.compile(r"invalidating (?:obsolete replication )?slot.*"),
    # Whoever met the full volume first, it could as well have been the load.
    REFUSED_WRITE: re.compile(r".*No space left on device.*"),
}
_LOOK = """
    SELECT coalesce(max(pg_current_wal_lsn() - restart_lsn), 0) AS backlog,
           min(slot_name) FILTER (WHERE wal_status IN ('unreserved', 'lost')) AS slot_over_limit,
           cardinality(pg_blocking_pids(%s)) > 0 AS is_writer_locked_out
    FROM pg_replication_slots"""


class Watch(ExitStack):
    """Runs a light load for as long as its `with` block lasts, and notes each kind of harm."""

    def __init__(self, hazard: Hazard) -> None:
        super().__init__()
        self.harms: dict[str, str] = {}
        self.most_backlog_megabytes = 0.0
        self._hazard = hazard
        self._was_locked_out = False
        self._session = self.enter_context(hazard.cluster.connect())
        self.writer = self.enter_context(LightWriter(hazard.cluster))

    def run(self, seconds: float, until: Callable[[], object] = lambda: False) -> dict[str, str]:
        """Returns the harms so far, each with its evidence. It ends early if the server does."""
        deadline = time.monotonic() + seconds
        try:
            while time.monotonic() < deadline and not until():
                time.sleep(0.05)
                self._look()
        except psycopg.OperationalError as error:
            self.harms[PANIC] = str(error)
        self._judge()
        return self.harms

    def _look(self) -> None:
        (seen,) = self._session.execute(_LOOK, [self.writer.pid]).fetchall()
        self.most_backlog_megabytes = max(self.most_backlog_megabytes, float(seen.backlog) / MB)
        self._was_locked_out |= seen.is_writer_locked_out
        if seen.slot_over_limit:
            # Only luck with the timing of checkpoints would save it.
            self.harms[LOST_SLOT] = f"{seen.slot_over_limit} went past max_slot_wal_keep_size"

    def _judge(self) -> None:
        log = self._hazard.cluster.log()
        for harm, pattern in _LOGGED.items():
            if line := pattern.search(log):
                self.harms[harm] = line[0]
        if self.writer.refusals:
            self.harms[REFUSED_WRITE] = self.writer.refusals[0]
        # A busy machine can stall any commit. So a slow one counts only if the server shows a
        # cause: a lock, or a backlog that keeps the link busy for most of the time allowed.
        explained = self._hazard.commit_wait_behind(self.most_backlog_megabytes)
        has_cause = self._was_locked_out or explained > 0.75 * LONGEST_COMMIT_SECONDS
        if has_cause and self.writer.longest_commit > LONGEST_COMMIT_SECONDS:
            self.harms[SLOW_COMMIT] = (
                f"{self.writer.longest_commit:.1f} s, "
                f"with a backlog of up to {self.most_backlog_megabytes:.0f} MB"
            )
