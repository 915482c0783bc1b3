"""Keeping a changing set of folders watched, with a library whose watchers cannot be changed.

Folders are watched in groups. A new folder joins the last group, which is small and therefore
quick to build again.
"""

import logging
import os
import threading
from collections.abc import Callable

# The public `watch` does not tell when its watches have begun, which a scan has to wait for.
from watchfiles._rust_notify import RustNotify, WatchfilesRustInternalError

from autosteer.system import wsl

log = logging.getLogger(__name__)

Events = set[tuple[int, str]]
Deliver = Callable[[Events | None], object]
MODIFIED = 2  # as the library numbers it, between added and deleted

SMALL_GROUP = 500
MAX_GROUPS = 5
QUIET_MS = 70  # Also how often a group wakes when nothing happens.
LONGEST_BATCH_MS = 250
POLL_MS = 3000


class Group:
    def __init__(self, folders: set[str], deliver: Deliver, by_root: bool) -> None:
        """`deliver` gets None when the group has broken and events may have been lost."""
        self.folders = folders
        self._deliver = deliver
        self._stopping = False
        eventless = set(filter(wsl.on_windows_drive, folders))
        for part, poll in ((folders - eventless, False), (eventless, True)):
            if part:
                notify = _start(part, poll, by_root)
                threading.Thread(target=self._run, args=(notify,), daemon=True).start()

    def stop(self) -> None:
        self._stopping = True

    def _run(self, notify: RustNotify) -> None:
        last_round = False
        try:
            while not last_round:  # One more round hands over what came before the stop.
                last_round = self._stopping
                events = notify.watch(LONGEST_BATCH_MS, QUIET_MS, 1000, None)
                if isinstance(events, set):
                    self._deliver(events)
        except (WatchfilesRustInternalError, OSError):  # Such as a name that is not UTF-8.
            self._deliver(None)
        finally:
            notify.close()


class Watches:
    def __init__(self, deliver: Deliver, by_root: bool = False) -> None:
        """`by_root` watches the topmost folders with all that is below them, wanted or not."""
        self._by_root = by_root
        self._deliver = deliver
        self._groups: list[Group] = []

    def cover(self, wanted: set[str]) -> set[str]:
        """Watch these folders, and return those that were not watched before."""
        watched = set[str]().union(*(group.folders for group in self._groups))
        new = wanted - watched
        if len(watched) > 2 * len(wanted) + SMALL_GROUP or (
            new and len(self._groups) >= MAX_GROUPS
        ):
            self._replace(0, wanted)
        elif new and self._groups and len(self._groups[-1].folders) < SMALL_GROUP:
            self._replace(len(self._groups) - 1, new | (self._groups[-1].folders & wanted))
        elif new:
            self._replace(len(self._groups), new)
        return new

    def forget_replaced(self, events: Events) -> None:
        """A watch does not carry over to a folder that was deleted or moved and made again."""
        moved = {path for kind, path in events if kind != MODIFIED}
        lost = [path for path in moved if any(path in group.folders for group in self._groups)]
        if prefixes := tuple(path + "/" for path in lost):
            for group in self._groups:
                group.folders = {f for f in group.folders if not (f + "/").startswith(prefixes)}

    def drop_all(self) -> None:
        self._replace(0, set())

    def _replace(self, first: int, folders: set[str]) -> None:
        old = self._groups[first:]
        self._groups[first:] = (
            [Group(set(folders), self._deliver, self._by_root)] if folders else []
        )
        for group in old:
            group.stop()


def _start(folders: set[str], poll: bool, by_root: bool) -> RustNotify:
    paths = [folder for folder in folders if not any("\udc80" <= c <= "\udcff" for c in folder)]
    if by_root:
        paths = [folder for folder in paths if folder.rpartition("/")[0] not in folders]
    while True:
        try:  # Told to skip failures, the library would also skip all that is past inotify's limit.
            return RustNotify(paths, False, poll, POLL_MS, by_root, poll)
        except (OSError, WatchfilesRustInternalError) as error:
            readable = [path for path in paths if os.access(f"{path}/.", os.R_OK)]
            if readable == paths and not isinstance(error, FileNotFoundError):
                if poll:
                    raise
                log.warning("Polling %d folders, which cannot be watched: %s", len(paths), error)
                poll = True
            paths = readable
