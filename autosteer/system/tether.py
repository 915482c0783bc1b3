"""Ending a child when this process dies, even by SIGKILL."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

# It is sent the child's process group. Its input ends without a second line only if we have died.
_WATCH = """read group && [ "$group" ] || exit
read line || { kill -TERM "-$group" && sleep 2 && kill -KILL "-$group"; }"""
# The child sends that itself, since we may die the moment after it starts.
_ANNOUNCE = ["/bin/sh", "-c", 'echo $$ >&0; exec "$@" </dev/null', "autosteer"]


@contextmanager
def tether() -> Iterator[tuple[list[str], int]]:
    """What to put before a command, and its stdin. It must lead a session, and gets no input.

    If we die in here, its process group goes too. Else it would race the next server.
    """
    watcher = subprocess.Popen(
        ["/bin/sh", "-c", _WATCH],
        cwd="/",
        env={"PATH": "/usr/bin:/bin"},
        stdin=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    assert watcher.stdin
    try:
        yield _ANNOUNCE, watcher.stdin.fileno()
    finally:
        watcher.communicate(b"\n")
