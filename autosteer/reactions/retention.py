"""Bounds the traces and saved screens of closed sessions, which no trash would ever take."""

import time
from collections import Counter
from contextlib import suppress

from autosteer.sessions.context import SessionContext
from autosteer.sessions.model import SessionRemoved
from autosteer.sessions.sessions import Sessions
from autosteer.worktrees.trash.trash import Trash

KEPT_BYTES = 1_000_000_000
KEPT_DAYS = 30


class Retention:
    """Only closing a session adds to them, so that is when it looks."""

    def __init__(self, sessions: Sessions, trash: Trash, context: SessionContext) -> None:
        self._sessions = sessions
        self._trash = trash
        self._context = context
        soon = context.scheduler.timer(self._prune)
        context.bus.subscribe(SessionRemoved, lambda _: soon.start(0))

    def _prune(self) -> None:
        sizes = self._sizes()
        if sizes.total() <= KEPT_BYTES:
            return
        closed = self._context.records.closed()
        # Read last: a worktree is in the trash before its sessions are closed.
        trashed = {item.worktree_id for item in self._trash.items()}
        total, old = 0, time.time() - KEPT_DAYS * 86_400
        for record in closed:
            if record.id in sizes and record.worktree_id not in trashed:
                total += sizes[record.id]
                if total > KEPT_BYTES and record.closed_at < old:
                    self._sessions.prune(record)

    def _sizes(self) -> Counter[str]:
        """Measure each session's files."""
        home, sizes = self._context.home, Counter[str]()
        for file in (*home.traces.glob("*"), *home.terminals.glob("*")):
            with suppress(FileNotFoundError):
                sizes[file.name.partition(".")[0]] += file.stat().st_size
        return sizes
