"""Where a checkout's HEAD and index stand, which its files do not show."""

import json
from typing import NamedTuple

from autosteer.git.changes import NO_MODE
from autosteer.git.checkouts import git_dir_of, operation_in
from autosteer.git.history import empty_tree, resolve
from autosteer.git.runner import Git
from autosteer.git.submodules import submodule_heads

UNMERGED = "unmerged"


class Standing(NamedTuple):
    head: str | None
    ref: str | None
    """The branch's full name, or HEAD if it is detached. None if that was not recorded."""
    operation: str | None = None
    merging: str | None = None
    """The commit that an unfinished merge is bringing in."""
    staged: dict[str, str] = {}
    """Each index entry that differs from HEAD's: `MODE ID STAGE`, `unmerged`, or empty if gone."""
    parents: list[str] = []
    """Where the parent was, here and on its remote."""
    submodules: dict[str, str] = {}
    """The commit that each has checked out."""

    @property
    def commits(self) -> list[str]:
        return [commit for commit in (self.head, self.merging) if commit]

    def to_json(self) -> str:
        return json.dumps(self)

    @classmethod
    def from_json(cls, text: str) -> "Standing":
        return cls(*json.loads(text))


def read_standing(git: Git) -> Standing:
    found = git.text("rev-parse", "HEAD", "--symbolic-full-name", "HEAD", "--", ok=(0, 128)).split()
    head, ref = (found[0], found[1]) if len(found) == 3 else (None, None)
    git_dir = git_dir_of(git.folder)
    operation = operation_in(git_dir) if git_dir else None
    merging = resolve(git, "MERGE_HEAD") if operation else None
    staged = staged_entries(git, head or empty_tree(git))
    return Standing(head, ref, operation, merging, staged, submodules=submodule_heads(git))


def staged_entries(git: Git, commit: str) -> dict[str, str]:
    fields = git.paths("diff-index", "--cached", "--raw", "-z", "--no-renames", commit, "--")
    staged = {}
    for details, path in zip(fields[::2], fields[1::2], strict=True):
        _, mode, _, blob, status = details.split(" ")
        entry = "" if mode == NO_MODE else f"{mode} {blob} 0"
        staged[path] = UNMERGED if status == "U" else entry
    return staged
