"""Keeps a person's keys from the moment that an agent hibernates until it can take them."""

import math
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Literal

from autosteer.events.scheduler import Scheduler
from autosteer.sessions.terminal.pty import (
    CTRL_C,
    PASTE_END,
    PASTE_START,
    UNREAD_INPUT_LIMIT,
    not_reading,
)
from autosteer.system.errors import Problem

PACE_SECONDS = 0.3  # An agent takes an Enter that comes sooner for a part of a paste.

Way = Literal["hold", "bypass", "replay"]
"""With `bypass`, new keys go to a dialog that the person can see, and the earlier ones wait."""


class HeldKeys:
    """Any thread may call it."""

    def __init__(self, scheduler: Scheduler, deliver: Callable[[bytes], None]) -> None:
        self._now = scheduler.now
        self._deliver = deliver  # It may wait for a checkpoint.
        self._timer = scheduler.timer(self._replay)
        self._lock = threading.Lock()
        self._held: list[bytes] = []
        self._is_replaying = False
        self._has_delivered = False  # some of what it held
        self._passed_at = -math.inf
        self.way: Way | None = None  # None while keys go straight through
        self.held_at = -math.inf
        self.on_held: Callable[[], None] = lambda: None

    def begin(self, unless_typed_since: float = math.inf) -> bool:
        """Hold keys from now on unless one may still be on its way, and return whether they are."""
        with self._lock:
            if not self.way and self._passed_at < unless_typed_since:
                self.way, self._has_delivered = "hold", False
            return self.way is not None

    def take(self, keys: bytes) -> bool:
        """Keep these keys, or return False if the caller is to deliver them."""
        with self._lock:
            if self.way in (None, "bypass"):
                self._passed_at = self._now()
                return False
            self.held_at = self._now()
            self._add(keys)
        self.on_held()
        return True

    def direct(self, way: Way) -> None:
        with self._lock:
            self.way = self.way and way
            if self.way == "replay" and not self._is_replaying:
                self._is_replaying = True
                self._timer.start(0)

    def end(self) -> str:
        """Stop holding, and return the text that has not been delivered."""
        with self._lock:
            held, self._held, self.way = self._held, [], None
        unwrapped = (keys.removeprefix(PASTE_START).removesuffix(PASTE_END) for keys in held)
        text = b"".join(keys for keys in unwrapped if not keys.startswith(b"\x1b"))
        lines = text.decode(errors="replace").splitlines()
        return "\n".join("".join(filter(str.isprintable, line)) for line in lines).strip()

    def _add(self, keys: bytes) -> None:
        held = self._held
        follows_text = bool(held) and _is_text(held[-1])
        if keys == CTRL_C and not self._has_delivered:  # It would clear the box, or begin to quit.
            held.clear()
        elif sum(map(len, held)) + len(keys) > UNREAD_INPUT_LIMIT:
            raise not_reading()
        elif keys == b"\x7f" and follows_text:
            held[-1:] = filter(None, [held[-1].decode(errors="replace")[:-1].encode()])
        elif follows_text and _is_text(keys):
            held[-1] += keys
        elif len(keys) > 1 and b"\r" in keys and b"\x1b" not in keys:
            # With no program to ask for that, the viewer has not marked this paste as one.
            held.append(PASTE_START + keys + PASTE_END)
        else:
            held.append(keys)

    def _replay(self) -> None:
        with self._lock:
            if self.way == "replay" and not self._held:
                self.way = None
            if self.way != "replay":
                self._is_replaying = False
                return
            keys, self._passed_at = self._held.pop(0), self._now()
            self._has_delivered = True
        try:
            with suppress(Problem):  # Nothing reads them.
                self._deliver(keys)
        finally:
            self._timer.start(PACE_SECONDS)


def _is_text(keys: bytes) -> bool:
    return keys.decode(errors="replace").isprintable()
