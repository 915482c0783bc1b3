"""One file's changes, line by line."""

import os
import re
from itertools import pairwise
from typing import Literal

from autosteer.git.changes import MAX_TEXT_BYTES, Change, compare_file
from autosteer.git.runner import Git, printable
from autosteer.system.errors import Problem
from autosteer.worktrees.model import DiffLine, FileChange, FileDiff, Hunk

MAX_LINES = 20_000
MAX_PATCH_BYTES = 2_000_000
HUNK_HEADER = re.compile(r"(?m)^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@ ?([^\n]*)\n")
KINDS: dict[str, Literal["context", "added", "deleted"]] = {
    " ": "context",
    "+": "added",
    "-": "deleted",
}
NO_MODE = "000000"


def file_change(change: Change) -> FileChange:
    return FileChange(
        path=printable(change.path),
        old_path=change.old_path and printable(change.old_path),
        status=change.status,
        added=change.added,
        deleted=change.deleted,
        binary=change.binary,
        untracked=change.untracked,
    )


def file_diff(git: Git, base: str, path: str, old_path: str | None) -> FileDiff:
    names = [name for shown in (path, old_path) if shown for name in _spellings(shown)]
    if not names or any("\0" in n or n.startswith("/") or ".." in n.split("/") for n in names):
        raise Problem(f"{path!r} is not a path inside the worktree.", code="not_found")
    with compare_file(git, base, names) as (changes, patches):
        change = next((change for change in changes if printable(change.path) == path), None)
        if change is None:
            raise Problem(
                f"{path} has no changes.", "It may have just been changed back.", "not_found"
            )
        too_large = change.added + change.deleted > MAX_LINES or _is_huge(git, change)
        patch = b"" if too_large or change.binary else patches.read(change)
    too_large = too_large or len(patch) > MAX_PATCH_BYTES
    modes = {change.old_mode, change.new_mode}
    new_mode = len(modes) == 2 and NO_MODE not in modes
    return FileDiff(
        **dict(file_change(change)),
        too_large=too_large,
        old_mode=change.old_mode if new_mode else None,
        new_mode=change.new_mode if new_mode else None,
        hunks=[] if too_large else parse_hunks(patch.decode(errors="replace")),
    )


def parse_hunks(patch: str) -> list[Hunk]:
    """Read a patch of one file. When a file's type changes, git writes two in a row."""
    hunks = []
    headers = list(HUNK_HEADER.finditer(patch))
    ends = [*(header.start() for header in headers[1:]), len(patch)]
    for header, end in zip(headers, ends, strict=False):
        old_start, old_lines, new_start, new_lines = (int(n or 1) for n in header.groups()[:4])
        hunks.append(
            Hunk(
                old_start=old_start,
                old_lines=old_lines,
                new_start=new_start,
                new_lines=new_lines,
                heading=header[5].rstrip(),
                lines=_parse_lines(patch[header.end() : end].split("\n"), old_start, new_start),
            )
        )
    return hunks


def _parse_lines(rows: list[str], old: int, new: int) -> list[DiffLine]:
    lines = []
    for row, following in pairwise(rows):
        if row.startswith("\\"):
            continue
        if not (kind := KINDS.get(row[:1])):
            break
        lines.append(
            DiffLine(
                kind=kind,
                text=row[1:].removesuffix("\r"),
                old=None if kind == "added" else old,
                new=None if kind == "deleted" else new,
                no_newline=following.startswith("\\"),
            )
        )
        old += kind != "added"
        new += kind != "deleted"
    return lines


def _spellings(shown: str) -> set[str]:
    """`\\xff` in a shown path is a byte that is not UTF-8, or else just those four characters."""
    raw = re.sub(rb"\\x([89a-f][0-9a-f])", lambda m: bytes([int(m[1], 16)]), os.fsencode(shown))
    return {shown, os.fsdecode(raw)}


def _is_huge(git: Git, change: Change) -> bool:
    file = git.folder / change.path
    return change.binary and file.is_file() and file.stat().st_size > MAX_TEXT_BYTES
