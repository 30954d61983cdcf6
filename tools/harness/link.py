"""A network link of a set speed, as a relay between two private Unix sockets."""

import shutil
import socket
import threading
import time
from contextlib import suppress
from typing import Any

from .database import PORT, Database
from .volume import MB

_SOCKET = f".s.PGSQL.{PORT}"
# After a pause the link may send this much of its time at once, which makes up for late wake-ups.
_BURST_SECONDS = 0.05


class Link:
    """Clients that connect to `far_end` reach the server, and share the link's speed.

    Only what the server sends is slowed. Set `megabytes_per_second` at any time; None lifts it.
    """

    def __init__(self, server: Database, megabytes_per_second: float | None = None) -> None:
        self.megabytes_per_second = megabytes_per_second
        self.bytes_sent = 0
        folder = server.installation.make_folder("link")
        self.far_end = Database(server.installation, folder)
        self._target = str(server.host / _SOCKET)
        self._lock = threading.Lock()
        self._busy_until = 0.0
        self._listener = socket.socket(socket.AF_UNIX)
        self._listener.bind(str(folder / _SOCKET))
        server.installation.give_to_server_user(folder / _SOCKET)
        self._listener.listen()
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self) -> "Link":
        return self

    def __exit__(self, *exception: Any) -> None:
        """A connection that is still open ends when its client or the server does."""
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
        shutil.rmtree(self.far_end.host)

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                threading.Thread(target=self._relay, args=[client], daemon=True).start()

    def _relay(self, client: socket.socket) -> None:
        with client, socket.socket(socket.AF_UNIX) as server, suppress(OSError):
            server.connect(self._target)
            replies = threading.Thread(target=self._copy, args=[client, server, False], daemon=True)
            replies.start()
            self._copy(server, client, True)
            replies.join()

    def _copy(self, source: socket.socket, target: socket.socket, is_slowed: bool) -> None:
        with suppress(OSError):
            while data := source.recv(1 << 16 if self.megabytes_per_second else 1 << 20):
                if is_slowed:
                    time.sleep(self._book(len(data)))
                target.sendall(data)
        with suppress(OSError):
            target.shutdown(socket.SHUT_RDWR)

    def _book(self, length: int) -> float:
        """Returns the seconds until the link has carried that many more bytes."""
        with self._lock:
            self.bytes_sent += length
            speed, now = self.megabytes_per_second, time.monotonic()
            if speed is None:
                return 0
            self._busy_until = max(self._busy_until, now - _BURST_SECONDS) + length / (speed * MB)
            return max(self._busy_until - now, 0)
