"""The list of what a commit may hold, and the check that it still reads as it was shown."""

import re
from collections.abc import Mapping, Sequence
from typing import Literal

from pydantic import computed_field

from autosteer.git import staging
from autosteer.git.changes import SUBMODULE_MODE, Change
from autosteer.git.history import resolve
from autosteer.git.runner import Git, printable
from autosteer.system.errors import Problem
from autosteer.system.model import Model
from autosteer.system.words import some_of
from autosteer.worktrees.model import FileChange
from autosteer.worktrees.review.diffs import file_change

INSTALLED = re.compile(r"(.*?/)??(node_modules|\.venv|venv|__pycache__)/")


class Uncommitted(FileChange):
    """A file that is partly staged has the status and the counts of its staged part."""

    staged: Literal["no", "partly", "yes"]
    staged_stamp: str
    """Differs whenever what is staged of it does."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def dependencies(self) -> str | None:
        """The folder of installed packages that this new file is in, if any."""
        found = self.status == "added" and INSTALLED.match(self.path)
        return found[0] if found else None


class Shown(Model):
    """A row of the list, as a person saw it."""

    path: str
    old_path: str | None = None
    stamp: str
    """Its `stamp`, or for a commit of what is staged its `staged_stamp`."""


def with_index_only(git: Git, changes: Sequence[Change]) -> list[Change]:
    """Add the changes that only the index has.

    The commit that ends a merge cannot leave them out.
    """
    unlisted = staging.staged_paths(git).difference(*(change.paths for change in changes))
    others = (Change(path, "modified", 0, 0) for path in unlisted)
    return sorted([*changes, *others], key=lambda change: change.path)


def describe(git: Git, changes: Sequence[Change]) -> list[Uncommitted]:
    staged = staging.staged_changes(git) if changes else {}
    unstaged = staging.unstaged_paths(git) if staged else set()

    def row(change: Change) -> Uncommitted:
        file = dict(_file(git, change), staged_stamp=_staged_stamp(change, staged))
        parts = {staged[path] for path in change.paths if path in staged}
        if not parts:
            return Uncommitted(**file, staged="no")
        is_whole = staged.keys() >= {*change.paths} and change.path not in unstaged
        # After `git rm --cached`, the folder has a file that the commit would delete.
        if is_whole and (staged[change.path].status == "deleted") == (change.status == "deleted"):
            return Uncommitted(**file, staged="yes")
        file["added"] = sum(part.added for part in parts)
        file["deleted"] = sum(part.deleted for part in parts)
        file["status"] = change.status if change.old_path else parts.pop().status
        return Uncommitted(**file, staged="partly")

    return [row(change) for change in changes]


def to_commit(
    git: Git, changes: Sequence[Change], everything: bool, shown: Sequence[Shown] | None
) -> list[Change]:
    """Choose the files that were shown, or by default all that are there, or are staged, now."""
    if shown is not None:
        paths = {row.path for row in shown}
        return [change for change in changes if printable(change.path) in paths]
    staged = {} if everything else staging.staged_changes(git)
    return [change for change in changes if everything or _staged_stamp(change, staged)]


def require_as_shown(
    git: Git, changes: Sequence[Change], everything: bool, shown: Sequence[Shown]
) -> None:
    staged = {} if everything else staging.staged_changes(git)
    now = set()
    for change in changes:
        file = _file(git, change)
        stamp = file.stamp if everything else _staged_stamp(change, staged)
        now.add((file.path, file.old_path, stamp))
    if stale := [row.path for row in shown if (row.path, row.old_path, row.stamp) not in now]:
        have = "has changed since it was" if len(stale) == 1 else "have changed since they were"
        raise Problem(
            f"{some_of(stale, 5)} {have} listed, so nothing was committed.",
            "Look at the list again first.",
            "stale",
        )


def _file(git: Git, change: Change) -> FileChange:
    """A submodule is stamped with its commit, of which its folder's time says nothing."""
    file, folder = file_change(change, git.folder), git.folder / change.path
    if change.new_mode == SUBMODULE_MODE and (folder / ".git").exists():
        return file.model_copy(update={"stamp": resolve(git.at(folder), "HEAD") or ""})
    return file


def _staged_stamp(change: Change, staged: Mapping[str, Change]) -> str:
    parts = (staged[path] for path in change.paths if path in staged)
    return " ".join(f"{part.new_mode}.{part.new_blob[:12]}" for part in parts)
