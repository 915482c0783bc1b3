"""Handing a pull request's failed checks back to its agent, and pushing the fix with consent."""

from functools import partial

from autosteer.events.mailbox import Mailbox
from autosteer.sessions.model import Env, SessionChanged
from autosteer.system.errors import Problem
from autosteer.system.model import Failure
from autosteer.tasks import briefs
from autosteer.tasks.board import Board
from autosteer.tasks.committing import commit_turns, left_by_turns
from autosteer.tasks.records import RecordsChanged, TaskRecord
from autosteer.tasks.stages import HANDING_BACK, failed_head, is_to_hand_back
from autosteer.tasks.survey import Sources
from autosteer.worktrees.model import Worktree, WorktreeChanged


class PullFixes:
    def __init__(self, sources: Sources, board: Board) -> None:
        self._sources = sources
        self._board = board
        self._worktrees = sources.worktrees
        self._mailbox = Mailbox(sources.worktrees.context.scheduler)
        sources.worktrees.pulls.is_awaited = lambda id: bool(self._task_of(id))
        bus = sources.worktrees.context.bus
        bus.subscribe(WorktreeChanged, lambda event: self._consider(event.worktree))
        bus.subscribe(RecordsChanged, lambda _: self._consider_all())
        bus.subscribe(SessionChanged, self._on_session)

    def recover(self) -> None:
        self._worktrees.pulls.follow_awaited()
        self._consider_all()

    def push_if_due(self, worktree_id: str, env: Env) -> None:
        """Commit and push the fix, if a person has allowed that for this task. It never forces."""
        task, pulls = self._task_of(worktree_id), self._worktrees.pulls
        attempt = task.attempt(worktree_id) if task else None
        if not (task and attempt and attempt.owes_push):
            return
        worktrees, head = self._worktrees, attempt.failed_head
        has_a_fix = left_by_turns(worktrees, worktree_id) or worktrees.get(worktree_id).head != head
        if has_a_fix and not task.may_push:
            return
        if has_a_fix and (pull := pulls.read(worktree_id, env)).is_open and pull.head == head:
            if pull.state == "queued":
                cause = "The fix was not pushed, since GitHub would merge it without asking."
                raise Problem(cause, "Push it yourself.", "needs_consent")
            commit_turns(worktrees, self._sources.sessions, worktree_id, None, env)
            pulls.open(worktree_id, env, new=None)
        self._sources.records.update_attempt(task.id, worktree_id, owes_push=False)

    def _on_session(self, event: SessionChanged) -> None:
        if not event.previous or event.previous.working != event.session.working:
            self._consider_all()

    def _consider_all(self) -> None:
        for entry in self._worktrees.context.catalog.entries():
            if entry.notes.pull:
                self._consider(entry.view())

    def _consider(self, worktree: Worktree) -> None:
        if failed_head(worktree):
            self._mailbox.post(partial(self._hand_back, worktree.id))

    def _task_of(self, worktree_id: str) -> TaskRecord | None:
        task = self._sources.records.owner_of(worktree_id)
        return task if task and task.fix and not task.cancelled_at else None

    def _hand_back(self, id: str) -> None:
        sources, task = self._sources, self._task_of(id)
        if not task or not (attempt := task.attempt(id)) or attempt.last_turn != "done":
            return
        worktree = self._worktrees.get(id)
        if not is_to_hand_back(attempt, worktree, task.fix) or attempt.problem:
            return
        agents = sources.agents_in(id)
        if not agents or any(each.info.working for each in agents):
            return
        last = agents[0]
        env = last.env or sources.environments.of(task)
        # Once it is counted, and until its agent works, it would read as a fix to be pushed.
        self._board.begin(id, HANDING_BACK)
        try:
            if not last.env:
                sources.environments.require_fit(task)
            for_gh = sources.sessions.context.environments.for_child(env)
            logs = self._worktrees.pulls.failed_logs(id, for_gh)
            brief = briefs.failed_checks(logs, is_sandboxed=last.info.mode == "sandboxed")
            # Counted first, so that a crash can cost a try but never add one.
            sources.records.update_attempt(
                task.id,
                id,
                pull_fixes=attempt.pull_fixes + 1,
                failed_head=worktree.head,
                owes_push=True,
            )
            last.send(f"{brief}\n\nDo not push.", env)
        except Problem as problem:
            sources.records.update_attempt(task.id, id, problem=Failure.of(problem))
        finally:
            self._board.end(id)
