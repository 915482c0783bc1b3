"""Merging one worktree onto a commit, in a scratch checkout. No branch moves."""

from dataclasses import dataclass, replace
from typing import Literal

from autosteer.events.jobs import JobControl
from autosteer.git.crypt import require_encrypted_commits
from autosteer.git.divergence import Divergence
from autosteer.git.history import contains
from autosteer.git.runner import Git
from autosteer.git.three_way import tree_of
from autosteer.system.errors import Problem
from autosteer.worktrees.catalog.catalog import Entry
from autosteer.worktrees.catalog.survey import compare, divergence, is_reverted
from autosteer.worktrees.context import Context, Env
from autosteer.worktrees.merging.trials import (
    Trials,
    conflict_in,
    replay,
    require_same_history,
    squash_message,
)
from autosteer.worktrees.model import Blocker

Method = Literal["merge", "squash", "rebase"]


@dataclass(frozen=True)
class Plan:
    target: str
    method: Method
    env: Env
    into: str | None = None
    """The target, if it was named."""
    check: bool = True
    message: str | None = None
    """It is for the squash of one worktree."""


@dataclass(frozen=True)
class Step:
    entry: Entry
    """The worktree as it stood. One whose parent goes in before it has followed that already."""
    git: Git
    head: str
    onto: str
    result: str
    is_confined: bool
    """Its result has files that a sandboxed agent wrote."""
    commits: int = 0
    blocker: Blocker | None = None
    """What to note if this result fails the check."""

    @property
    def id(self) -> str:
        return self.entry.record.id


class Steps:
    def __init__(self, context: Context, trials: Trials, plan: Plan, job: JobControl) -> None:
        self._catalog = context.catalog
        self._confinement = context.confinement
        self._trials = trials
        self._plan = plan
        self._job = job

    def take(self, entry: Entry, tip: str, base: Step | None, confined: bool) -> Step:
        """`base` has brought the task that this one is stacked on.

        It is `confined` if an earlier step has brought files that a sandboxed agent wrote.
        """
        parent, method, job = self._plan.target, self._plan.method, self._job
        git, head = self._catalog.writer(entry, self._plan.env), entry.position.head
        assert head
        is_held = self._confinement.holds_branch(entry.record.project_id, parent)
        confined = confined or is_held
        is_confined = confined or entry.notes.confined
        upstream = self._catalog.listed_refs(entry.record.project_id).upstreams.get(parent)
        is_own = entry.position.parent in (parent, upstream)
        if base:
            entry = self._having_followed(entry, base)
        shown = (
            divergence(git, entry.position) if is_own else compare(git, entry.position, head, tip)
        )
        if is_own:
            _require_not_reverted(entry, git, shown, parent)
        if not shown.ahead:
            return Step(entry, git, head, tip, tip, is_confined)
        # Its own branch gets the target's files too. Those of a free target are merged by then.
        if method == "rebase" and is_held:
            self._confinement.require_may_take(entry, parent, tip)
        start = self._with_upstream_work(entry, git, tip, shown, confined) if is_own else tip
        moved = compare(git, entry.position, head, start)

        config = self._trials.config(entry)
        blocker = conflict_in(parent, head, moved, rebase=method == "rebase")
        commit, forced = head if method == "rebase" else start, moved.forced_base
        self._trials.require_hooks(entry, git, head, start, forced)
        with self._trials.start(entry, git, commit, blocker, job, confined) as trial:
            if method == "rebase":
                replay(entry, trial, start, moved, config.rebase_args)
            elif method == "squash":
                message = self._plan.message or squash_message(git, entry.name, moved.own(head))
                trial.squash(head, forced, config.merge_args, message)
            else:
                message = f"Merge branch '{entry.name}' into {parent}"
                trial.merge(head, forced, config.merge_args, message)
            result = trial.head
            if method == "merge":
                require_same_history(git, entry, start, result, parent)
        require_encrypted_commits(git, result, [start])
        if method != "rebase" and result == start:  # A squash of what it already has is empty.
            return Step(entry, git, head, tip, tip, is_confined)
        return Step(entry, git, head, tip, result, is_confined, shown.ahead, blocker)

    def _having_followed(self, entry: Entry, base: Step) -> Entry:
        stacks = self._catalog.stacks(entry.record.project_id)
        return replace(entry, position=stacks.after_merge_of(base.entry.position, entry.position))

    def _with_upstream_work(
        self, entry: Entry, git: Git, tip: str, shown: Divergence, confined: bool
    ) -> str:
        """Returns where to merge.

        What the task builds on from the parent's remote goes in first, as it is.
        """
        parent, head, remote, start = self._plan.target, entry.position.head, shown.targets[-1], tip
        if not head or contains(git, tip, remote):
            return tip
        shared = git.text("merge-base", head, remote, ok=(0, 1))
        results = (squash.result for squash in reversed(shown.squashes))
        for commit in filter(None, (shared, *results)):
            if not contains(git, remote, commit) or contains(git, start, commit):
                continue
            if contains(git, commit, start):
                start = commit
                continue
            self._trials.require_hooks(entry, git, start, commit, None)
            blocker = conflict_in(parent, head, shown, False)
            with self._trials.start(entry, git, start, blocker, self._job, confined) as trial:
                trial.merge(commit, None, [], f"Merge the remote's {parent} into {parent}")
                start = trial.head
        return start


def _require_not_reverted(entry: Entry, git: Git, shown: Divergence, parent: str) -> None:
    head = entry.position.head or ""
    is_empty = not shown.ahead or (shown.base and tree_of(git, shown.base) == tree_of(git, head))
    if is_empty and is_reverted(git, entry.position, entry.record.branch):
        raise Problem(
            f"{parent} has the commits of {entry.name}, so git has nothing left to merge, but "
            "their changes have since been taken out of those files.",
            f"If they were reverted, revert that revert in {parent} to get them back.",
        )
