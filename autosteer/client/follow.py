"""Following one of the server's streams, across restarts and lost links."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from autosteer.client.client import Client
from autosteer.system.errors import Problem

_RETRY_S = 1


def follow(connect: Callable[[], Client | None], path: str) -> Iterator[Any]:
    """Every row that the stream sends, for ever."""
    from simple_websocket import ConnectionClosed

    while True:
        with suppress(ConnectionClosed, Problem, ValueError):
            if client := connect():
                socket = client.open_socket(path)
                while message := socket.receive():
                    update = json.loads(message)
                    for rows in update.get("tables", {}).values():
                        yield from rows
                    yield from (c["row"] for c in update.get("changes", []) if c["op"] == "put")
        time.sleep(_RETRY_S)
