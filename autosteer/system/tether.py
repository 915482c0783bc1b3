"""Ending a child when this process dies, even by SIGKILL."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

# Its input ends without a line only if we have died.
_WATCH = 'read line || { kill -TERM "-$0" && sleep 2 && kill -KILL "-$0"; }'


@contextmanager
def tethered(group: int) -> Iterator[None]:
    """If we die in here, that process group goes too. Else it would race the next server."""
    watcher = subprocess.Popen(
        ["/bin/sh", "-c", _WATCH, str(group)],
        cwd="/",
        env={"PATH": "/usr/bin:/bin"},
        stdin=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    try:
        yield
    finally:
        watcher.communicate(b"\n")
