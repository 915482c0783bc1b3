"""Merge all ready: which tasks that takes, and why it leaves out the others."""

from collections.abc import Mapping

from autosteer.sessions.model import Env
from autosteer.system.errors import Problem
from autosteer.system.model import Failure, Model
from autosteer.system.words import plural
from autosteer.tasks.merging import Merge, Merging, Outcome, Seen
from autosteer.tasks.survey import Sources
from autosteer.tasks.task import Task
from autosteer.tasks.tasks import Tasks
from autosteer.worktrees.merging.steps import Method
from autosteer.worktrees.review.uncommitted import Shown


class Candidate(Model):
    task_id: str
    title: str
    worktree_id: str
    seen: Seen
    into: str | None = None
    """The branch that it ends in."""
    base_id: str | None = None
    """The worktree that it is stacked on, which must go with it."""
    left_out: str = ""
    """Why it cannot go."""
    altered: list[str] = []
    """The files of the check itself that it changes. With any, it goes only if it is chosen."""
    is_usual: bool = False
    """It goes unless a person chooses otherwise."""


class MergeReady(Model):
    project_id: str
    method: Method = "merge"
    seen: dict[str, Seen] | None = None  # those that were chosen; by default, the usual ones


class Ready:
    def __init__(self, sources: Sources, tasks: Tasks) -> None:
        self._worktrees = sources.worktrees
        self._board = tasks.board
        self._merging = Merging(sources, tasks)

    def candidates(self, project_id: str) -> list[Candidate]:
        """List the ready tasks that have something to merge, each after its base."""
        ready = [task for task in self._board.of_project(project_id) if task.stage == "ready"]
        by_branch = {each.branch: task for task in ready for each in task.attempts if each.branch}
        found: dict[str, Candidate | None] = {}
        listed: list[Candidate] = []

        def describe(task: Task) -> Candidate | None:
            if task.id not in found:
                found[task.id] = None  # Parents that were set by hand may form a ring.
                position = self._worktrees.context.catalog.entry(_worktree_of(task)).position
                below = by_branch.get(position.parent or "") if position.parent_is_task else None
                found[task.id] = candidate = self._describe(
                    task, describe(below) if below else None
                )
                listed.append(candidate)
            return found[task.id]

        for task in ready:
            if any(self._worktrees.get(each.worktree_id).files for each in task.attempts):
                describe(task)
        return listed

    def merge(self, wanted: MergeReady, env: Env) -> list[Outcome]:
        now = {each.worktree_id: each for each in self.candidates(wanted.project_id)}
        usual = {id: each.seen for id, each in now.items() if each.is_usual}
        chosen = usual if wanted.seen is None else wanted.seen
        going: dict[str, Candidate] = {}
        for id, each in now.items():
            if id in chosen and not each.left_out and each.base_id in (None, *going):
                going[id] = each
        refused = [
            Outcome(worktree_id=id, error=Failure.of(self._refusal(id, now)))
            for id in chosen
            if id not in going
        ]
        merge = Merge(worktree_ids=[*going], method=wanted.method, confirmed=True, seen=chosen)
        titles = {id: each.title for id, each in going.items()}
        return [*self._merging.merge(merge, env, None, titles), *refused]

    def _describe(self, task: Task, base: Candidate | None) -> Candidate:
        worktrees, id = self._worktrees, _worktree_of(task)
        entry = worktrees.context.catalog.entry(id)
        position, into, left_out = entry.position, None, ""
        loose, altered = list[Shown](), list[str]()
        try:
            into, altered = worktrees.merger.target(id), worktrees.checks.altered(entry)
            files = worktrees.review.uncommitted(id)
            loose = [Shown(path=f.path, old_path=f.old_path, stamp=f.stamp) for f in files]
        except Problem as problem:
            left_out = problem.message
        if (count := len(task.attempts) + len(task.planned)) > 1:
            left_out = f"It has {plural(count, 'attempt')}. Keep one first."
        elif position.parent_is_task and (not base or base.left_out):
            left_out = f"It is stacked on {position.parent}, which cannot be merged yet."
        return Candidate(
            task_id=task.id,
            title=task.title,
            worktree_id=id,
            seen=Seen(head=position.head, parent=position.parent, uncommitted=loose),
            into=base.into if base else into,
            base_id=base.worktree_id if base else None,
            left_out=left_out,
            altered=altered,
            is_usual=not (left_out or altered) and (not base or base.is_usual),
        )

    def _refusal(self, id: str, now: Mapping[str, Candidate]) -> Problem:
        name = self._worktrees.context.catalog.entry(id).name
        if id not in now:
            return Problem(f"{name} is no longer ready.", "Look at it again first.", "stale")
        why = now[id].left_out or f"It is stacked on {now[id].seen.parent}, which was left out."
        return Problem(f"{name} was not merged. {why}", code="held_up")


def _worktree_of(task: Task) -> str:
    return task.attempts[0].worktree_id
