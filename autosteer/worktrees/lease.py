"""Who may write to a worktree. Turns share it, and whatever rewrites it has it alone.

A lease is held only while files and branches move, so a turn never waits for long.
"""

import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from autosteer.events.jobs import JobControl
from autosteer.system.errors import Problem


@dataclass(eq=False)
class Share:
    """A turn holds its share from its prompt until its last checkpoint is taken."""

    worktree_id: str
    session_id: str
    session_name: str
    is_ending: bool = False
    """The agent is at rest, so this is about to be released."""


@dataclass(frozen=True)
class Waiter:
    """A job that wants a lease."""

    job: JobControl
    session_id: str | None = None
    """The agent whose command it is. It borrows that one's share, and waits for no other turn,
    since that turn may be waiting for this agent."""
    step_aside: Callable[[], object] = lambda: None
    """Gives up whatever the turn that it waits for might need."""


class Leases:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._held: set[str] = set()
        self._shares: list[Share] = []

    def share(self, worktree_id: str, session_id: str, session_name: str) -> Share:
        """It does not wait. The turn must not start before `await_free` returns."""
        with self._changed:
            self._shares.append(share := Share(worktree_id, session_id, session_name))
            return share

    def has_a_turn(self, worktree_id: str) -> bool:
        with self._changed:
            return any(s.worktree_id == worktree_id and not s.is_ending for s in self._shares)

    def await_free(self, worktree_id: str) -> None:
        with self._changed:
            self._changed.wait_for(lambda: worktree_id not in self._held)

    def release(self, share: Share) -> None:
        with self._changed:
            self._shares.remove(share)
            self._changed.notify_all()

    @contextmanager
    def hold(
        self, worktree_ids: Collection[str], calm: Collection[str], waiter: Waiter | None = None
    ) -> Iterator[None]:
        """Nothing else rewrites these inside, and no turn starts in them.

        Those that must be `calm` have no turn under way either. Only a person's job waits for
        one to end; anything else is refused.
        """
        wanted = {*worktree_ids, *calm}
        if waiter:
            waiter.job.on_cancel(self._wake)
        announced = None
        while turn := self._take(wanted, calm, waiter, announced):
            if not waiter or waiter.session_id:
                raise still_working(turn.session_name)
            waiter.step_aside()
            waiter.job.wait_for(f"'{turn.session_name}' to finish its turn")
            announced = turn
        try:
            if waiter and announced:
                waiter.job.wait_for(None)
            yield
        finally:
            with self._changed:
                self._held -= wanted
                self._changed.notify_all()

    def _take(
        self,
        wanted: set[str],
        calm: Collection[str],
        waiter: Waiter | None,
        announced: Share | None,
    ) -> Share | None:
        """Returns, in place of taking them, a turn in the way that has not been announced."""
        borrower = waiter and waiter.session_id
        with self._changed:
            while True:
                if waiter:
                    waiter.job.check_cancelled()
                turns = [
                    share
                    for share in self._shares
                    if share.worktree_id in calm and share.session_id != borrower
                ]
                if not turns and self._held.isdisjoint(wanted):
                    self._held |= wanted
                    return None
                if announced not in turns and (at_work := [t for t in turns if not t.is_ending]):
                    return at_work[0]
                self._changed.wait()

    def _wake(self) -> None:
        with self._changed:
            self._changed.notify_all()


def still_working(name: str) -> Problem:
    hint = "Wait for it, or interrupt it, then try again."
    return Problem(f"'{name}' is still working in this worktree.", hint, "busy")
