"""What is stored of the queue as a whole."""

import threading
from collections.abc import Mapping
from datetime import date
from functools import cached_property

from autosteer.events.bus import Bus
from autosteer.store.database import Database
from autosteer.system.model import Model, revised
from autosteer.tasks.records import RecordsChanged


class _Stored(Model):
    paused: bool = False
    added_on: date | None = None
    added: float = 0


class QueueState:
    def __init__(self, database: Database, bus: Bus) -> None:
        self._database = database
        self._bus = bus
        self._lock = threading.RLock()

    @property
    def paused(self) -> bool:
        return self._stored.paused

    def pause(self, paused: bool) -> None:
        self._change({"paused": paused})

    def added_today(self) -> float:
        stored = self._stored
        return stored.added if stored.added_on == date.today() else 0

    def add_for_today(self, dollars: float) -> None:
        with self._lock:
            self._change({"added_on": date.today(), "added": self.added_today() + dollars})

    def _change(self, changes: Mapping[str, object]) -> None:
        with self._lock:
            stored = revised(self._stored, changes)
            with self._database.write(durable=True) as connection:
                connection.execute("REPLACE INTO queue VALUES (1, ?)", (stored.model_dump_json(),))
            self._stored = stored
        self._bus.publish(RecordsChanged())

    @cached_property
    def _stored(self) -> _Stored:
        rows = self._database.read("SELECT data FROM queue")
        return _Stored.model_validate_json(rows[0][0]) if rows else _Stored()
