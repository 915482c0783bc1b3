"""Waiting for a state that no event announces."""

import time


def until(probe, timeout=30):
    """The first true value of `probe()`."""
    deadline = time.monotonic() + timeout
    while not (value := probe()):
        assert time.monotonic() < deadline, f"Still {value!r} after {timeout} s"
        time.sleep(0.02)
    return value
