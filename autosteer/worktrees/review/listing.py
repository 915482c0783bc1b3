"""The files of a comparison, with what a reader needs to know before any diff is read."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from autosteer.git.changes import SUBMODULE_MODE, Change
from autosteer.git.runner import Git, terminated
from autosteer.worktrees.merging.conflicts import is_lock_file
from autosteer.worktrees.model import FileChange
from autosteer.worktrees.review.diffs import file_change

Generated = Literal["lock", "generated", "minified"]
MINIFIED_ENDINGS = (".min.js", ".min.mjs", ".min.css", ".js.map", ".css.map")
NUMBER = re.compile(r"([0-9]+)")


class ListedChange(FileChange):
    generated: Generated | None
    """Why it is not worth reading, if so."""
    basis: str
    """Differs whenever its diff may have changed though its stamp has not."""


def listed(
    git: Git, changes: Sequence[Change], folder: Path | None, revision: int
) -> list[ListedChange]:
    """`git` reads the worktree's attributes."""
    paths = terminated(change.path for change in changes)
    answers = git.paths("check-attr", "-z", "--stdin", "linguist-generated", stdin=paths)
    return [
        ListedChange(
            **vars(file_change(change, folder)),
            generated=_generated(change.path, attribute),
            # A submodule's folder says nothing of its commit.
            basis=str(revision) if change.new_mode == SUBMODULE_MODE else change.old_blob[:12],
        )
        for change, attribute in zip(changes, answers[2::3], strict=True)
    ]


def first_in_tree(changes: Sequence[Change], count: int) -> list[Change]:
    """Those that a tree shows first. It has folders before files, and numbers in their order."""
    folders = defaultdict[str, list[Change]](list)
    for change in changes:
        folders[change.path.rpartition("/")[0]].append(change)
    found = list[Change]()
    for folder in sorted(folders, key=_folder_order):
        if len(found) < count:
            found += sorted(folders[folder], key=lambda change: _name_order(change.path))
    return found[:count]


def _folder_order(folder: str) -> list[tuple[int, list[str]]]:
    return [*((0, _name_order(name)) for name in folder.split("/") if name), (1, [])]


def _name_order(name: str) -> list[str]:
    return [part.zfill(20) if part.isdigit() else part for part in NUMBER.split(name.casefold())]


def _generated(path: str, attribute: str) -> Generated | None:
    if attribute != "unspecified":
        return None if attribute in ("unset", "false") else "generated"
    return "lock" if is_lock_file(path) else "minified" if path.endswith(MINIFIED_ENDINGS) else None
