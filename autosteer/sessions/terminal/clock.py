"""Time, for the parts of one run of an agent terminal."""

from collections.abc import Callable
from functools import partial

from autosteer.events.scheduler import Scheduler, Timer, Work


class RunClock:
    def __init__(self, scheduler: Scheduler, post: Callable[[Work], None], look: Work) -> None:
        self.now = scheduler.now
        self.post = post
        self._scheduler = scheduler
        self._timers: list[Timer] = []
        self._next_look = self.timer(look)
        self._next_look_at = 0.0

    def timer(self, message: Work) -> Timer:
        timer = self._scheduler.timer(partial(self.post, message))
        self._timers.append(timer)
        return timer

    def passed(self, since: float, seconds: float) -> bool:
        """If that time has not passed yet, the run looks again when it has."""
        due, now = since + seconds, self.now()
        if due > now and (due < self._next_look_at or not self._next_look.running):
            self._next_look_at = due
            self._next_look.start(due - now)
        return due <= now

    def look_in(self, seconds: float) -> None:
        self.passed(self.now(), seconds)

    def close(self) -> None:
        for timer in self._timers:
            timer.cancel()
