"""A scheduler with no threads, whose clock moves only when a test says so."""

from autosteer.events.scheduler import Scheduler


class FakeScheduler(Scheduler):
    def __init__(self):
        self._now = 1000.0
        self._due = {}

    def now(self):
        return self._now

    def submit(self, work):
        work()

    def set_due(self, timer, due):
        self._due.pop(timer, None)
        if due is not None:
            self._due[timer] = due

    def advance(self, seconds):
        """Runs each timer that comes due on the way, at its own time."""
        end = self._now + seconds
        while due := [timer for timer, at in self._due.items() if at <= end]:
            timer = min(due, key=self._due.get)
            self._now = max(self._now, self._due.pop(timer))
            timer.work()
        self._now = end

    @property
    def is_quiet(self):
        return not self._due
