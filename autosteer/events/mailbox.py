"""One message at a time, with no thread while there is none."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import TypeVar

from autosteer.events.scheduler import Scheduler, Work

log = logging.getLogger(__name__)

Result = TypeVar("Result")


def fulfil(future: Future[Result], work: Callable[[], Result]) -> None:
    try:
        future.set_result(work())
    except Exception as error:
        future.set_exception(error)


class Mailbox:
    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler
        self._lock = threading.Lock()
        self._messages: list[Work] = []  # Each session has several, and an empty deque is large.
        self._draining = False

    def post(self, message: Work, *, hurry: bool = True) -> None:
        """A message in no hurry wakes no thread. It keeps its place, and runs with the next."""
        with self._lock:
            self._messages.append(message)
            if self._draining or not hurry:
                return
            self._draining = True
        self._scheduler.submit(self._drain)

    def run_here(self, message: Work) -> None:
        """Run it on this thread, which spares waking another, or else post it behind the others."""
        with self._lock:
            is_free = not (self._draining or self._messages)
            self._draining |= is_free
        if not is_free:
            return self.post(message)
        _run(message)
        with self._lock:
            self._draining = more = bool(self._messages)
        return self._scheduler.submit(self._drain) if more else None

    def ask(self, message: Callable[[], Result]) -> Result:
        """Post and wait for the result. Never call it from one of this mailbox's messages."""
        future: Future[Result] = Future()
        self.post(partial(fulfil, future, message))
        return future.result()

    def _drain(self) -> None:
        while True:
            with self._lock:
                if not self._messages:
                    self._draining = False
                    return
                message = self._messages.pop(0)
            _run(message)


def _run(message: Work) -> None:
    try:
        message()
    except Exception:
        log.exception("A message failed")
