"""Notes in each task's record how its turns went and whether it is merged, and settles a turn."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from autosteer.events.mailbox import Mailbox
from autosteer.sessions.model import SessionInfo, TurnEnded, TurnStarted
from autosteer.system.errors import Problem, as_problem
from autosteer.system.model import Failure
from autosteer.tasks.board import Board
from autosteer.tasks.checking_ahead import CheckingAhead
from autosteer.tasks.follow_ups import FollowUps
from autosteer.tasks.records import AttemptChanges, AttemptRecord, TaskRecord
from autosteer.tasks.survey import Sources, is_counted
from autosteer.worktrees.merging.moves import UnmergedAlong
from autosteer.worktrees.model import Worktree, WorktreeChanged

log = logging.getLogger(__name__)


class TurnLog:
    def __init__(self, sources: Sources, board: Board) -> None:
        self._records = sources.records
        self._worktrees = sources.worktrees
        self._sessions = sources.sessions
        self._board = board
        self._follow_ups = FollowUps(sources, board)
        self.reviews, self.pull_fixes = self._follow_ups.reviews, self._follow_ups.pull_fixes
        self._ahead = CheckingAhead(sources, board, self._follow_ups)
        self._following: dict[str, bool] = {}  # by worktree: whether another turn has begun since
        self._is_closing = False
        context = sources.worktrees.context
        self._scheduler = context.scheduler
        self._mailbox = Mailbox(context.scheduler)
        self._began: dict[str, tuple[str, float]] = {}  # by session: its worktree, and when
        self._merged: dict[str, bool] = {}
        context.bus.subscribe(TurnStarted, self._on_started)
        context.bus.subscribe(TurnEnded, self._on_ended)
        context.bus.subscribe(WorktreeChanged, lambda event: self._on_worktree(event.worktree))
        context.bus.subscribe(UnmergedAlong, self._on_unmerged)

    def recover(self) -> None:
        """Call it once the sessions are loaded."""
        self._post(self._recover)
        self._post(self.pull_fixes.recover)

    def try_again(self, worktree_id: str) -> None:
        """Go on with what should have followed its last turn, if that could not be done."""
        self._post(partial(self._try_again, worktree_id))

    def close(self) -> None:
        """What is cut short from now on stays unsettled, for the next server."""
        self._is_closing = True
        self._ahead.close()

    def catch_up(self) -> None:
        """Return once all that has happened so far is noted."""
        self._mailbox.ask(lambda: None)

    def _on_started(self, event: TurnStarted) -> None:
        self._post(partial(self._start, event.session, time.time()))

    def _on_ended(self, event: TurnEnded) -> None:
        self._post(partial(self._end, event, time.time()))

    def _on_worktree(self, worktree: Worktree) -> None:
        if is_counted(worktree) and self._merged.get(worktree.id) != worktree.merged:
            self._merged[worktree.id] = worktree.merged
            self._post(partial(self._note_merge, worktree))

    def _on_unmerged(self, event: UnmergedAlong) -> None:
        """A worktree that has been removed is not counted again, so nothing else would tell."""
        for id in event.worktree_ids:
            self._merged.pop(id, None)
            if task := self._records.owner_of(id):
                self._post(partial(self._records.update_attempt, task.id, id, merged_into=None))

    def _post(self, note: Callable[[], None]) -> None:
        def unless_gone() -> None:
            with suppress(Problem):  # Its task has been deleted, or the disk is full.
                note()

        self._mailbox.post(unless_gone)

    def _task_of(self, worktree_id: str) -> TaskRecord | None:
        worktree = self._worktrees.context.catalog.entry(worktree_id).view()
        return None if worktree.is_main else self._records.adopt(worktree)

    def _start(self, info: SessionInfo, at: float) -> None:
        self._began[info.id] = info.worktree_id, at
        if info.worktree_id in self._following:
            self._following[info.worktree_id] = True
        if task := self._task_of(info.worktree_id):
            changes: AttemptChanges = {"last_turn": "unsettled", "problem": None, "stopped": []}
            self._records.update_attempt(task.id, info.worktree_id, **changes)
            if task.cancelled_at and task.cancelled_at < at:  # A person has taken it up again.
                self._records.update(task.id, cancelled_at=None)

    def _end(self, event: TurnEnded, at: float) -> None:
        worktree_id, began = self._began.get(event.session.id, (event.session.worktree_id, at))
        try:
            task = self._task_of(worktree_id)
            if task and (attempt := task.attempt(worktree_id)):
                changes: AttemptChanges = {"seconds": attempt.seconds + at - began}
                # A program that we cannot read, or that has left, does not say how it went.
                is_over = event.session.state in ("exited", "unknown") and event.outcome != "failed"
                if event.outcome == "done" or is_over:
                    changes |= {"limit_tries": 0, "is_fixing": False, "last_turn": "unsettled"}
                else:
                    stopped = [*dict.fromkeys([*attempt.stopped, event.session.id])]
                    changes |= {"last_turn": "stopped", "stopped": stopped}
                self._records.update_attempt(task.id, worktree_id, **changes)
        finally:
            self._began.pop(event.session.id, None)
        self._settle(worktree_id)

    def _try_again(self, worktree_id: str) -> None:
        task = self._records.owner_of(worktree_id)
        attempt = task and task.attempt(worktree_id)
        if task and attempt and attempt.last_turn == "unsettled":
            self._records.update_attempt(task.id, worktree_id, problem=None)
            self._settle(worktree_id)

    def _settle(self, worktree_id: str) -> None:
        task = self._records.owner_of(worktree_id)
        attempt = task and task.attempt(worktree_id)
        is_busy = worktree_id in {*self._following, *(id for id, _ in self._began.values())}
        if not (task and attempt) or attempt.last_turn != "unsettled" or attempt.problem:
            return
        if is_busy or self._is_closing:
            return
        is_confined = self._worktrees.context.confinement.holds(worktree_id)
        is_owed = task.review_with or attempt.owes_push
        wants_checks = self._follow_ups.wants_checks(task.project_id, task)
        if is_confined or is_owed or self._board.is_watched or wants_checks:
            self._following[worktree_id] = False
            self._scheduler.submit(partial(self._follow_up, task, attempt))
        else:
            self._records.update_attempt(task.id, worktree_id, last_turn="done")

    def _follow_up(self, task: TaskRecord, attempt: AttemptRecord) -> None:
        """This runs on a thread of its own."""
        changes: AttemptChanges
        try:
            has_a_turn = self._follow_ups.take(task, attempt)
            # It reads as stopped only if that turn never begins.
            changes = {"last_turn": "stopped" if has_a_turn else "done"}
        except Exception as error:
            problem = as_problem(error)
            if problem.code == "internal" and not self._is_closing:
                log.exception("What follows a turn has failed")
            changes = {"problem": Failure.of(problem)}
        self._post(partial(self._followed_up, task.id, attempt.worktree_id, changes))

    def _followed_up(self, task_id: str, worktree_id: str, changes: AttemptChanges) -> None:
        if self._following.pop(worktree_id):
            self._settle(worktree_id)
        elif not self._is_closing:
            self._records.update_attempt(task_id, worktree_id, **changes)
            self._ahead.after_turn(worktree_id)

    def _recover(self) -> None:
        """Settle the turns that ended just before the last server did, or were cut off by that."""
        cut_off = [info for info in self._sessions.infos() if info.cut_off]
        for task_id, worktree_id in self._records.unsettled():
            if stopped := [info.id for info in cut_off if info.worktree_id == worktree_id]:
                changes: AttemptChanges = {"last_turn": "stopped", "stopped": stopped}
                self._records.update_attempt(task_id, worktree_id, **changes)
            else:
                self._settle(worktree_id)

    def _note_merge(self, worktree: Worktree) -> None:
        if (
            task := self._task_of(worktree.id)
            if worktree.merged
            else self._records.owner_of(worktree.id)
        ):
            changes: AttemptChanges = {"merged_into": None}
            if worktree.merged:
                changes = {"merged_into": worktree.parent, "merged_head": worktree.head}
            self._records.update_attempt(task.id, worktree.id, **changes)
            if worktree.merged and (before := task.attempt(worktree.id)) and not before.merged_into:
                for session in self._sessions.all():
                    if (info := session.info).worktree_id != worktree.id:
                        continue
                    if info.over_budget:
                        session.hand_on()  # Else more budget would set it to work again.
                    elif info.unseen and not (info.error or info.cut_off):
                        session.update_later(unseen=False)  # It would read as ready to review.
