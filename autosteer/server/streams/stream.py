"""The one streaming mechanism: a snapshot of tables, then numbered changes to their rows."""

import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import dataclass, field
from typing import Any

from pydantic_core import to_json

from autosteer.events.bus import Bus
from autosteer.server.sockets import Socket
from autosteer.system.model import Model

MAX_PENDING = 2_000

Change = dict[str, object]


def put(table: str, row: Model) -> Change:
    return {"op": "put", "table": table, "row": row}


def remove(table: str, row_id: str) -> Change:
    return {"op": "remove", "table": table, "id": row_id}


def append(table: str, row_id: str, text: str, revision: int) -> Change:
    """More `text` for a row. A client skips it if its row already has that revision."""
    return {"op": "append", "table": table, "id": row_id, "text": text, "revision": revision}


@dataclass(frozen=True)
class Stream:
    snapshot: Callable[[], Model]  # a model whose fields are the tables
    changes: dict[type, Callable[[Any], list[Change]]]  # by type of event
    while_open: AbstractContextManager[object] = field(default_factory=nullcontext)


class Backlog:
    """A client's unsent changes. When it falls too far behind, it gets a snapshot instead."""

    def __init__(self) -> None:
        self._ready = threading.Condition()
        self._changes: list[Change] | None = None
        self.closed = False

    def add(self, changes: list[Change]) -> None:
        if not changes:  # Each chat's stream hears of every chat.
            return
        with self._ready:
            if self._changes is not None:
                self._changes += changes
                if len(self._changes) > MAX_PENDING:
                    self._changes = None
                self._ready.notify()

    def close(self) -> None:
        with self._ready:
            self.closed = True
            self._ready.notify()

    def take(self) -> list[Change] | None:
        """Wait for changes. None means that a snapshot is due."""
        with self._ready:
            self._ready.wait_for(lambda: self.closed or self._changes != [])
            changes, self._changes = self._changes, []
            return changes


def serve_stream(socket: Socket, bus: Bus, stream: Stream) -> None:
    """Listening starts before the snapshot is taken, so a change may repeat but is never missed."""
    backlog = Backlog()

    def listener(convert: Callable[[Any], list[Change]]) -> Callable[[object], None]:
        return lambda event: backlog.add(convert(event))

    with ExitStack() as stack:
        for kind, convert in stream.changes.items():
            stack.callback(bus.subscribe(kind, listener(convert)))
        stack.enter_context(stream.while_open)
        socket.on_close(backlog.close)
        sequence = 0
        while (changes := backlog.take()) != [] and not backlog.closed:
            sequence += 1
            message: dict[str, object] = (
                {"type": "snapshot", "tables": stream.snapshot()}
                if changes is None
                else {"type": "changes", "changes": changes}
            )
            socket.send(to_json(message | {"seq": sequence}, by_alias=True).decode())
