"""The watcher process's main loop."""

import json
import os
import sys
import threading
from collections.abc import Callable, Iterable
from functools import partial
from queue import SimpleQueue

from autosteer.worktrees.watcher.targets import (
    FileTarget,
    Report,
    RepositoryTarget,
    Target,
    TreeTarget,
)
from autosteer.worktrees.watcher.watches import Events, Watches

KINDS: dict[str, Callable[[str], Target]] = {
    "file": FileTarget,
    "repository": RepositoryTarget,
    "tree": TreeTarget,
}
# inotify pays for each folder, ignored ones too; FSEvents pays for each root. A single file is
# never watched by root, since the nearest folder above it may be the user's whole home.
BY_ROOT = () if sys.platform == "linux" else ("repository", "tree")


class Loop:
    def __init__(self) -> None:
        self.inbox: SimpleQueue[Callable[[], None]] = SimpleQueue()
        self._targets: dict[Report, Target] = {}
        self._to_scan: set[Report] = set()
        self._watches = {by_root: Watches(self._deliver, by_root) for by_root in (False, True)}

    def run(self) -> None:
        while True:
            if not self._to_scan:
                self.inbox.get()()
            for _ in range(self.inbox.qsize()):
                self.inbox.get()()
            if self._to_scan:
                self._scan()

    def set_targets(self, keys: list[Report]) -> None:
        self._to_scan |= set(keys) - set(self._targets)
        self._targets = {key: self._targets.get(key) or KINDS[key[0]](key[1]) for key in keys}
        self._cover()

    def _deliver(self, events: Events | None) -> None:
        self.inbox.put(partial(self._on_events, events))

    def _on_events(self, events: Events | None) -> None:
        if events is None:
            for watches in self._watches.values():
                watches.drop_all()
            self._to_scan |= set(self._targets)
            return
        for watches in self._watches.values():
            watches.forget_replaced(events)
        places = {(path, path.rpartition("/")[0] or "/") for _, path in events}
        reports: set[Report] = set()
        for key, target in self._targets.items():
            folders = target.folders
            if paths := [path for path, parent in places if parent in folders or path in folders]:
                noticed, rescan = target.notice(paths)
                reports |= noticed
                if rescan:
                    self._to_scan.add(key)
        for kind, path in reports:
            if kind == "file":  # It may be a worktree's or repository's folder coming back.
                self._to_scan |= {key for key in self._targets if path.startswith(key[1])}
            elif kind == "excludes":
                self._to_scan |= {key for key in self._targets if key[0] == "tree"}
        _send(reports)

    def _scan(self) -> None:
        for key in self._to_scan & set(self._targets):
            self._targets[key].scan()
        new = self._cover()
        # Until its watch began, anything may have happened in a folder, new folders included.
        unwatched = {key for key, t in self._targets.items() if not new.isdisjoint(t.folders)}
        self._to_scan = unwatched
        _send(unwatched)

    def _cover(self) -> set[str]:
        """Returns the folders that were not watched before."""
        new: set[str] = set()
        for by_root, watches in self._watches.items():
            wanted = (t.folders for t in self._targets.values() if (t.key[0] in BY_ROOT) == by_root)
            new |= watches.cover(set[str]().union(*wanted))
        return new


def _send(reports: Iterable[Report]) -> None:
    if listed := sorted(reports):
        try:
            print(json.dumps(listed), flush=True)
        except BrokenPipeError:  # The server has died.
            os._exit(0)


def serve() -> None:
    loop = Loop()

    def read_orders() -> None:
        for line in sys.stdin:
            keys = [(kind, path) for kind, path in json.loads(line)]
            loop.inbox.put(partial(loop.set_targets, keys))
        os._exit(0)

    threading.Thread(target=read_orders, daemon=True).start()
    loop.run()
