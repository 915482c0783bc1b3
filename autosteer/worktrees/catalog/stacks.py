"""A task that is based on another follows that one into its parent, and back out again."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from autosteer.git.checkouts import made_at
from autosteer.git.history import contains
from autosteer.git.reflog import was_begun_since, was_made_at, was_renamed_from
from autosteer.git.refs import Refs
from autosteer.git.runner import Git
from autosteer.projects.names import folder_name
from autosteer.worktrees.catalog.records import FormerParent, Record
from autosteer.worktrees.catalog.survey import (
    Position,
    Surveyor,
    divergence,
    has_delivered,
    is_in_parent,
    is_reverted,
)

PINS = "refs/autosteer/stack"


class Stacks:
    """One look at a project's branches. No commit is rewritten: only records change."""

    def __init__(
        self, surveyor: Surveyor, records: Iterable[Record], disarm: Callable[[Git], Git]
    ) -> None:
        self._surveyor = surveyor
        self._local = surveyor.refs.local
        self._disarm = disarm
        tasks = [record for record in records if record.parent and record.branched_at]
        self._tasks = {task.branch: task for task in tasks} | {t.own_branch: t for t in tasks}

    def is_task(self, branch: str | None) -> bool:
        """Whether we or an agent made this branch for a task, whose worktree may have gone."""
        task = self._tasks.get(branch)
        if not task or branch not in self._local or branch == self._surveyor.refs.default:
            return False
        assert branch
        if branch == task.own_branch:
            made = task.state == "live" or was_made_at(self._git, branch, task.branched_at or "")
            return made is not False
        return bool(task.identity) and was_begun_since(
            self._git, branch, made_at(task.identity or "")
        )

    def merged_task(self, branch: str | None) -> Position | None:
        """Where a task's branch stands, if it is in its parent."""
        if not branch or not self.is_task(branch):
            return None
        position = self._surveyor.locate_commit(self._tasks[branch], branch, self._local[branch])
        return position if has_delivered(self._git, position, branch) else None

    def follow(self, record: Record, head: str | None) -> Record:
        """The record, with the parent that it should have now."""
        moved = record
        while moved.former_parents and self._has_left_again(moved, head):
            *earlier, last = moved.former_parents
            moved = replace(moved, parent=last.branch, former_parents=tuple(earlier))
        passed = {record.branch, record.own_branch, moved.parent}
        while (task := self.merged_task(moved.parent)) and task.parent not in passed:
            assert moved.parent and task.head
            passed.add(task.parent)
            last = self._former(task, moved.parent, record, head)
            moved = replace(moved, parent=task.parent, former_parents=(*moved.former_parents, last))
        if moved.former_parents != record.former_parents:
            pin(self._git, moved)
        return moved

    def after_merge_of(self, task: Position, child: Position) -> Position:
        """Where a child will stand once the task that it is based on has been merged."""
        record = child.record
        assert child.parent
        last = self._former(task, child.parent, record, child.head)
        moved = replace(record, parent=task.parent, former_parents=(*record.former_parents, last))
        return replace(
            child,
            record=moved,
            parent=task.parent,
            parent_tip=task.parent_tip,
            upstream_tip=task.upstream_tip,
        )

    def _has_left_again(self, record: Record, head: str | None) -> bool:
        branch, commits, _ = record.former_parents[-1]
        if branch not in self._local:
            return False
        position = self._surveyor.locate_commit(record, branch, commits[-1])
        if is_in_parent(self._git, position):
            # A child that has taken that work out itself, or has taken in its revert, can stay.
            return is_reverted(self._git, position, branch, holder=head)
        # The child's own merge may have taken out what that had brought, which is no unmerge.
        own = head and divergence(
            self._git, self._surveyor.locate_commit(record, record.branch, head)
        )
        return not (own and any(contains(self._git, tip, commits[-1]) for tip in own.held))

    def _former(self, task: Position, branch: str, child: Record, head: str | None) -> FormerParent:
        """If the task has rewritten its commits, the child has them as they were before that."""
        assert task.head
        head, rewrites = head or child.branched_at, self._surveyor.comparer.rewrites(self._git)
        rewritten = rewrites.beneath(head, child.branch, task.head, branch) if head else None
        replaced = rewritten.source if rewritten else None
        earlier = dict.fromkeys(filter(None, (*task.relatives, replaced)))
        commits = (*(commit for commit in earlier if commit != task.head), task.head)
        return FormerParent(branch, commits, replaced)

    @cached_property
    def _git(self) -> Git:
        """A trial merge may start a merge driver."""
        return self._disarm(self._surveyor.git)


def follow_renames(git: Git, refs: Refs, records: list[Record]) -> list[Record]:
    """A branch of ours stays ours under a new name, and its children stay on it."""
    names: dict[str | None, str | None] = {}
    for record in records:
        own, branch = record.own_branch, record.branch
        if own and own != branch and own not in refs.local:
            names[own] = branch if branch and was_renamed_from(git, branch, own) else None
    return [
        replace(
            r,
            own_branch=names.get(r.own_branch, r.own_branch),
            parent=names.get(r.parent) or r.parent,
        )
        if names
        else r
        for r in records
    ]


def with_own_branch(git: Git, refs: Refs, record: Record) -> Record:
    """Store format 6 kept only the branch that is checked out, which need not be ours."""
    branch = record.branch
    if record.own_branch != "" or not branch or branch not in refs.local:
        return record
    made = was_made_at(git, branch, record.branched_at or "")
    is_ours = Path(record.path).name == folder_name(branch) if made is None else made
    return replace(record, own_branch=branch if is_ours else None)


def pin(git: Git, record: Record) -> None:
    """Keep just its former parents' commits from `git gc`: their branches may be deleted."""
    folder = f"{PINS}/{record.id}"
    wanted = {commit for former in record.former_parents for commit in former.commits}
    pinned = set(git.text("for-each-ref", "--format=%(objectname)", folder).split())
    commands = [f"delete {folder}/{commit}\n" for commit in pinned - wanted]
    for commit in wanted - pinned:
        if git.text("rev-parse", "--verify", "--quiet", f"{commit}^{{commit}}", ok=(0, 1)):
            commands.append(f"update {folder}/{commit} {commit}\n")
    if commands:
        git.run("update-ref", "--stdin", stdin="".join(commands).encode())
