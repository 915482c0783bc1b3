"""Changes to one file, as an agent proposes or reports them."""

import re
from collections.abc import Iterable
from pathlib import Path

from autosteer.system.model import Model

MOST_BYTES = 2_000_000

_HUNK_HEAD = re.compile(r"@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@")


class PatchHunk(Model):
    old_start: int
    new_start: int
    lines: list[str]  # each starts with "+", "-", " " or "\"


class ProposedChange(Model):
    creates: bool
    patch: list[PatchHunk]


def hunks_between(before: str, after: str) -> list[PatchHunk]:
    import pygit2  # Only now, so that the server starts sooner.

    old, new = before.encode(), after.encode()
    return [
        PatchHunk(
            old_start=hunk.old_start,
            new_start=hunk.new_start,
            lines=[
                line.origin + line.content.removesuffix("\n")
                for line in hunk.lines
                if line.origin in "+- "
            ],
        )
        for hunk in pygit2.Patch.create_from(old, new).hunks
    ]


def hunks_in(diff: str) -> list[PatchHunk]:
    """Read a unified diff. Only a hunk's counts tell its lines from the next file's heading."""
    hunks: list[PatchHunk] = []
    old = new = 0
    for line in diff.removesuffix("\n").split("\n"):
        if head := _HUNK_HEAD.match(line):
            old_start, old, new_start, new = (int(number or 1) for number in head.groups())
            hunks.append(PatchHunk(old_start=old_start, new_start=new_start, lines=[]))
        elif (old > 0 or new > 0) and (line := line or " ")[0] in "+- ":
            hunks[-1].lines.append(line)
            old, new = old - (line[0] != "+"), new - (line[0] != "-")
    return hunks


def count_lines(patch: Iterable[PatchHunk], sign: str) -> int:
    return sum(line.startswith(sign) for hunk in patch for line in hunk.lines)


def text_on_disk(file: Path) -> str | None:
    """Return None if there is no file. One that no patch can show raises ValueError or OSError."""
    if not file.exists():
        return None
    if (
        not file.is_file()
        or file.stat().st_size > MOST_BYTES
        or "\0" in (text := file.read_text("utf-8"))
    ):
        raise ValueError(file)
    return text
