"""What follows a finished turn before its task is ready: a commit, the check, a fix, a review."""

from autosteer.sessions.model import Env
from autosteer.system.errors import Problem
from autosteer.tasks.board import Board
from autosteer.tasks.for_the_sandboxed import Clerk
from autosteer.tasks.handover import brief_of_check, settle_blocker
from autosteer.tasks.pull_fixes import PullFixes
from autosteer.tasks.records import AttemptRecord, TaskRecord
from autosteer.tasks.reviews import Reviews
from autosteer.tasks.survey import Sources


class FollowUps:
    def __init__(self, sources: Sources, board: Board) -> None:
        self._board = board
        self.reviews = Reviews(sources)
        self.pull_fixes = PullFixes(sources, board)
        self._sources = sources
        self._worktrees = sources.worktrees
        self._clerk = Clerk(sources.worktrees, sources.sessions)

    def wants_checks(self, project_id: str, task: TaskRecord | None) -> bool:
        """A worktree has no record of a task until something is noted about it."""
        config = self._worktrees.context.projects.settings(project_id).project
        is_wanted = config.check_after_turn or bool(task and (task.fix or task.review_with))
        is_cancelled = bool(task and task.cancelled_at)
        return is_wanted and not is_cancelled and self._worktrees.checks.is_configured(project_id)

    def take(self, task: TaskRecord, attempt: AttemptRecord) -> bool:
        """Count what the turn has changed, and check it. Return True if another turn follows."""
        sources, id = self._sources, attempt.worktree_id
        agents = sources.agents_in(id)
        last = next(iter(agents), None)
        env = self.env_of(task, id)
        if last and attempt.owes_push:
            last.await_checkpoints()  # They tell its fix from a person's files.
        if last and last.info.mode == "sandboxed" and not task.cancelled_at:
            last.await_checkpoints()
            if brief := self._clerk.after_turn(id, task.title, self.for_child(env)):
                last.send(brief, env)
                return True
        catalog = self._worktrees.context.catalog
        catalog.recount(entry := catalog.current(id))
        if not any(each.info.working for each in agents):
            settle_blocker(self._worktrees, entry, self.for_child(env))
        if not ((entry.changes or attempt.fixes) and self.wants_checks(task.project_id, task)):
            self._worktrees.checks.verify(entry)
            self._after_passing(task, id, env, has_changes=bool(entry.changes))
            return False
        check = self._worktrees.checks.run(id, self.for_child(env))
        if check.passed and attempt.fixes and not check.stale:
            sources.records.update_attempt(task.id, id, fixes=0, fixed_after=attempt.fixes)
        if check.passed and not check.stale:
            self._after_passing(task, id, env, has_changes=bool(entry.changes))
        is_wanted = not (check.passed or check.stale) and attempt.fixes < task.fix
        if not (is_wanted and last) or sources.records.get(task.id).cancelled_at:
            return False
        if any(each.info.working or each.info.closed for each in agents):
            return False  # A person has taken over.
        if not last.env:
            sources.environments.require_fit(task)
        # Counted first, so that a crash can cost a try but never add one.
        sources.records.update_attempt(task.id, id, fixes=attempt.fixes + 1, is_fixing=True)
        last.send(brief_of_check(self._worktrees, id, check), env)
        return True

    def _after_passing(self, task: TaskRecord, id: str, env: Env, has_changes: bool) -> None:
        self.pull_fixes.push_if_due(id, self.for_child(env))
        if (
            not (task.review_with and has_changes)
            or self._sources.records.get(task.id).cancelled_at
        ):
            return
        self._sources.environments.require_fit(task)
        self._board.begin(id, "Reviewing")
        try:
            self.reviews.run(id, task.review_with, env, once=True)
        except Problem as problem:  # A person who cancels only the review does without it.
            if problem.code != "cancelled" or self._sources.records.get(task.id).cancelled_at:
                raise
        finally:
            self._board.end(id)

    def env_of(self, task: TaskRecord, worktree_id: str) -> Env:
        last = next(iter(self._sources.agents_in(worktree_id)), None)
        return (last and last.env) or self._sources.environments.of(task)

    def for_child(self, env: Env) -> Env:
        return self._sources.sessions.context.environments.for_child(env)
