"""Stopping work from another thread."""

from collections.abc import Callable

Stop = Callable[[], object]
OnCancel = Callable[[Stop], object]
"""Is handed the function that stops some work, as `Cancellation.on_cancel` is."""


class Cancellation:
    def __init__(self) -> None:
        self.cancelled = False
        self._stops: list[Stop] = []

    def on_cancel(self, stop: Stop) -> None:
        """`stop` runs at once if the cancel came first, and may run twice."""
        self._stops.append(stop)
        if self.cancelled:
            stop()

    def cancel(self) -> None:
        self.cancelled = True
        for stop in self._stops:
            stop()
