"""What a worktree's changes can be compared with, and the two sides that follow from it."""

import re
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import Field

from autosteer.git.changes import PatchReader, compare_folder, compare_trees
from autosteer.git.history import empty_tree, require_whole_history, resolve
from autosteer.git.runner import Git
from autosteer.system.errors import Problem
from autosteer.system.model import Model
from autosteer.worktrees.review.diffs import real_paths

Scope = Literal["parent", "uncommitted", "review", "commit", "revision", "worktree"]
RANGE = re.compile(r"(.*?)(\.{2,3})(.*)")


class Comparison(Model):
    worktree_id: str
    scope: Scope = "parent"
    """`review` is what has changed since it was reviewed, and `commit` what one commit changed."""
    target: str = Field(default="", max_length=1000, pattern=r"^[^\x00]*$")
    """The commit, the revision or range, or the id of the other worktree."""
    step_id: str | None = None
    """Show what this one turn changed instead."""

    @property
    def is_with_own_history(self) -> bool:
        """Only then can the files be changed back to the other side."""
        return not self.step_id and self.scope in ("parent", "uncommitted")


class FileRef(Model):
    path: str
    old_path: str | None = None
    whole: bool = False
    """Every unchanged line is wanted too."""

    @property
    def paths(self) -> list[str]:
        return real_paths(self.path, self.old_path)


class FileComparison(Comparison, FileRef):
    ignore_whitespace: bool = False


class FilesComparison(Comparison):
    files: list[FileRef] = Field(max_length=200)
    ignore_whitespace: bool = False


class Sides(NamedTuple):
    git: Git
    old: str
    new: str | None = None
    """None for the files in the folder."""

    @property
    def folder(self) -> Path | None:
        return None if self.new else self.git.folder

    @contextmanager
    def compare(self, index: Path | None, paths: Sequence[str] = ()) -> Iterator[PatchReader]:
        """`index` is the worktree's own."""
        reader: AbstractContextManager[PatchReader]
        if self.new:
            reader = nullcontext(compare_trees(self.git, self.old, self.new, paths))
        else:
            reader = compare_folder(self.git, self.old, index, paths)
        with reader as patches:
            yield patches


def of_commit(git: Git, name: str) -> Sides:
    """A merge is compared with its first parent."""
    commit = _commit(git, name)
    return Sides(git, resolve(git, f"{commit}^") or empty_tree(git), commit)


def of_revision(git: Git, name: str) -> Sides:
    """One commit is compared with the files. `A..B` and `A...B` mean what they do to `git diff`."""
    if not (found := RANGE.fullmatch(name)):
        return Sides(git, _commit(git, name))
    old, new = (_commit(git, end or "HEAD") for end in (found[1], found[3]))
    if found[2] == "..." and not (old := git.text("merge-base", old, new, ok=(0, 1))):
        require_whole_history(git)
        hint = "With two dots, their files are compared."
        raise Problem(f"The ends of {name} have no commit in common.", hint, "not_found")
    return Sides(git, old, new)


def ends_of(git: Git, name: str) -> tuple[str | None, ...]:
    """The commits that a revision or a range names at the moment."""
    found = RANGE.fullmatch(name)
    ends = (found[1], found[3]) if found else (name,)
    return tuple(resolve(git, end or "HEAD") for end in ends)


def _commit(git: Git, name: str) -> str:
    if commit := resolve(git, name):
        return commit
    hint = "Name a branch, a tag, a commit, or a range such as main..HEAD."
    raise Problem(f"There is no commit {name!r}.", hint, "not_found")
