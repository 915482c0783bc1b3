"""Typed events: how facts travel up the layers."""

import logging
import threading
from collections.abc import Callable
from typing import Any, TypeVar

log = logging.getLogger(__name__)

Event = TypeVar("Event")


class Bus:
    """Listeners run on the publisher's thread, so they must return at once."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._listeners: dict[type, tuple[Callable[[Any], object], ...]] = {}

    def subscribe(
        self, kind: type[Event], listener: Callable[[Event], object]
    ) -> Callable[[], None]:
        """Returns the function that ends the subscription."""
        with self._lock:
            self._listeners[kind] = (*self._listeners.get(kind, ()), listener)

        def unsubscribe() -> None:
            with self._lock:
                self._listeners[kind] = tuple(x for x in self._listeners[kind] if x is not listener)

        return unsubscribe

    def publish(self, event: object) -> None:
        for listener in self._listeners.get(type(event), ()):
            try:
                listener(event)
            except Exception:
                log.exception("A listener failed on %s", type(event).__name__)
