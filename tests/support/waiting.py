"""Waiting for a state that no event announces."""

import time


def until(probe, timeout=30):
    """The first true value of `probe()`."""
    deadline, pause = time.monotonic() + timeout, 0.02
    while not (value := probe()):
        assert time.monotonic() < deadline, f"Still {value!r} after {timeout} s"
        time.sleep(pause)
        pause = min(pause * 1.2, 0.1)  # A probe takes CPU from what it waits for.
    return value
