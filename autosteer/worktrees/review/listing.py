"""The files of a comparison, with what a reader needs to know before any diff is read."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from autosteer.git.blobs import read_blobs
from autosteer.git.changes import Change
from autosteer.git.runner import Git, terminated
from autosteer.worktrees.merging.conflicts import is_lock_file
from autosteer.worktrees.model import FileChange
from autosteer.worktrees.review.diffs import IMAGE_TYPES, file_change
from autosteer.worktrees.review.text import is_utf_16

Generated = Literal["lock", "generated", "minified"]
MINIFIED_ENDINGS = (".min.js", ".min.mjs", ".min.css", ".js.map", ".css.map")
BLOBS_READ, BLOB_BYTES = 100, 500_000
NUMBER = re.compile(r"([0-9]+)")


class ListedChange(FileChange):
    generated: Generated | None
    """Why it is not worth reading, if so."""
    old_blob: str


def listed(
    git: Git, objects: Git, changes: Sequence[Change], folder: Path | None
) -> list[ListedChange]:
    """`git` reads the worktree's attributes, and `objects` has the blobs."""
    if not changes:
        return []
    paths = terminated(change.path for change in changes)
    answers = git.paths("check-attr", "-z", "--stdin", "linguist-generated", stdin=paths)
    utf_16 = {path: {"utf_16": True} for path in _stored_as_utf_16(objects, changes)}
    return [
        ListedChange(
            **vars(file_change(change, folder)) | utf_16.get(change.path, {}),
            generated=_generated(change.path, attribute),
            old_blob=change.old_blob,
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


def _stored_as_utf_16(git: Git, changes: Sequence[Change]) -> list[str]:
    """Among the files that are not read from the folder. Git gives a blob only whole."""
    stored = [
        (change.path, blob)
        for change in changes
        if change.binary and Path(change.path).suffix.lower() not in IMAGE_TYPES
        if (blob := change.old_blob if change.status == "deleted" else change.new_blob)
    ][:BLOBS_READ]
    blobs = read_blobs(git, {blob for _, blob in stored}, BLOB_BYTES)
    return [path for path, blob in stored if is_utf_16(blobs.get(blob, b""))]


def _folder_order(folder: str) -> list[tuple[int, list[str]]]:
    return [*((0, _name_order(name)) for name in folder.split("/") if name), (1, [])]


def _name_order(name: str) -> list[str]:
    return [part.zfill(20) if part.isdigit() else part for part in NUMBER.split(name.casefold())]


def _generated(path: str, attribute: str) -> Generated | None:
    if attribute != "unspecified":
        return None if attribute in ("unset", "false") else "generated"
    return "lock" if is_lock_file(path) else "minified" if path.endswith(MINIFIED_ENDINGS) else None
