"""Following one of the server's streams, across restarts and lost links."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain
from typing import Any

from autosteer.client.client import Client
from autosteer.system.errors import Problem

_RETRY_SECONDS = 1


def follow(connect: Callable[[], Client | None], path: str, *, only_new: bool) -> Iterator[Any]:
    """Yield each row once, for ever. `only_new` leaves out those that were there at the start."""
    seen: set[str] = set()  # A reconnection repeats the recent ones.
    for number, rows in enumerate(_batches(connect, path)):
        if number or not only_new:
            yield from (row for row in rows if row["id"] not in seen)
        seen.update(row["id"] for row in rows)


def rows_of(connect: Callable[[], Client | None], path: str) -> Iterator[Any]:
    """Yield each row, and again whenever it changes."""
    return chain.from_iterable(_batches(connect, path))


def _batches(connect: Callable[[], Client | None], path: str) -> Iterator[list[Any]]:
    from simple_websocket import ConnectionClosed

    while True:
        with suppress(ConnectionClosed, Problem, ValueError):
            if client := connect():
                socket = client.open_socket(path)
                while message := socket.receive():
                    update = json.loads(message)
                    rows = [row for table in update.get("tables", {}).values() for row in table]
                    yield rows + [c["row"] for c in update.get("changes", []) if c["op"] == "put"]
        time.sleep(_RETRY_SECONDS)
