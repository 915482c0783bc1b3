"""The conflict markers in a text, in git's `merge`, `diff3` and `zdiff3` styles."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

USUAL_SIZE = 7


class Block(NamedTuple):
    """One conflict. Its lines keep their ends."""

    start: int
    stop: int
    """The indexes of its first line, and of the line after its last."""
    ours: list[str]
    base: list[str] | None
    theirs: list[str]


def split_lines(text: str) -> list[str]:
    """Only a line feed ends a line, as for git."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def find_blocks(lines: Sequence[str], sides: Sequence[str], size: int = USUAL_SIZE) -> list[Block]:
    """List the conflicts that can be read in just one way.

    `sides` are the two texts that were merged, with plain line feeds. What they had themselves,
    such as a test's example of a conflict, is no conflict.
    """
    blocks, at = [], 0
    while at < len(lines):
        opening = _marker(lines[at], size)
        block = _block_at(lines, at, len(opening), sides) if opening.startswith("<") else None
        if block and not _is_in(lines[block.start : block.stop], sides):
            blocks.append(block)
        at = block.stop if block else at + 1
    return blocks


def leftover_lines(
    lines: Sequence[str], sides: Sequence[str], size: int = USUAL_SIZE, is_prose: bool = False
) -> list[int]:
    """The numbers of the lines with a marker that neither side had, or not so often.

    One that a side had between the same two lines is that side's own. In prose, a row of equals
    signs alone underlines a heading.
    """
    own = Counter[str]()
    for side in sides:
        own |= Counter(line.rstrip() for line in split_lines(side) if _marker(line, size))
    marked = {n: line.rstrip() for n, line in enumerate(lines, 1) if _marker(line, size)}
    extra = Counter(marked.values()) - own
    return [
        number
        for number, line in marked.items()
        if line in extra and (line[0] in "<>" or (len(line.split()[0]) == size and not is_prose))
        if not (line in own and _is_in(lines[max(number - 2, 0) : number + 1], sides))
    ]


def _marker(line: str, size: int) -> str:
    """The run of signs that makes this line a marker, if it is one."""
    if line[0] not in "<|=>":
        return ""
    run = line[: len(line) - len(line.lstrip(line[0]))]
    rest = line[len(run) :].rstrip("\r\n")
    return run if len(run) >= size and (not rest or (rest[0] == " " and run[0] != "=")) else ""


def _block_at(lines: Sequence[str], start: int, size: int, sides: Sequence[str]) -> Block | None:
    """Markers of another size belong to a conflict within this one."""
    places: dict[str, list[int]] = {"|": [], "=": []}
    for end in range(start + 1, len(lines)):
        if len(marker := _marker(lines[end], size)) != size:
            continue
        if marker[0] in "<>":
            break
        places[marker[0]].append(end)
    else:
        return None
    if marker[0] == "<" or len(places["|"]) > 1:
        return None
    base_at = places["|"][0] if places["|"] else None
    readings = [
        Block(
            start,
            end + 1,
            list(lines[start + 1 : base_at or middle]),
            list(lines[base_at + 1 : middle]) if base_at else None,
            list(lines[middle + 1 : end]),
        )
        for middle in places["="]
        if middle > (base_at or start)
    ]
    if len(readings) > 1:  # A side has such a row of its own.
        readings = [
            r for r in readings if _is_in(r.ours, sides[:1]) and _is_in(r.theirs, sides[1:])
        ]
    return readings[0] if len(readings) == 1 else None


def _is_in(lines: Sequence[str], sides: Sequence[str]) -> bool:
    text = "".join(lines).replace("\r\n", "\n")
    return any(f"\n{text}" in f"\n{side}\n" for side in sides)
