"""Finding lines again in a later version of their file."""

from collections.abc import Sequence

from autosteer.git.runner import Git
from autosteer.system.model import Model
from autosteer.worktrees.model import Hunk
from autosteer.worktrees.review.diffs import compare_texts, parse_hunks
from autosteer.worktrees.review.text import join_lines

# Patience pairs the lines that are unique first, so a repeated one stays with its function.
ALIGNING = ("--patience", "--indent-heuristic", "--unified=0", "--inter-hunk-context=0")
# As much of a line as a comment quotes.
QUOTED_CHARACTERS = 400


class Place(Model):
    first_line: int
    line: int
    changed: bool = False
    """The lines were edited or deleted, and these stand where they were."""


class Alignment:
    """Which lines of one version are which lines of another."""

    def __init__(self, git: Git, old: Sequence[str], new: Sequence[str]) -> None:
        self._old, self._new = old, new
        self._hunks = [] if old == new else _compare(git, old, new)

    def follow(self, first_line: int, line: int) -> Place:
        lines = self._old[first_line - 1 : line]
        first, last = self._span(first_line)[0], self._span(line)[1]
        if self._new[first - 1 : last] == lines and self._is_kept(first_line):
            return Place(first_line=first, line=last)
        # They were moved, if nothing else reads the same in either version.
        found = _starts(lines, self._new)
        if len(found) == 1 and len(_starts(lines, self._old)) == 1:
            return Place(first_line=found[0], line=found[0] + len(lines) - 1)
        last = max(1, min(last, len(self._new)))
        return Place(first_line=min(first, last), line=last, changed=True)

    def _is_kept(self, number: int) -> bool:
        return not any(0 <= number - hunk.old_start < hunk.old_lines for hunk in self._hunks)

    def _span(self, number: int) -> tuple[int, int]:
        """The first and last of the lines that an old one has become."""
        shift = 0
        for hunk in self._hunks:
            # An empty side is numbered by the line before it.
            if number < hunk.old_start + (not hunk.old_lines):
                break
            if number < hunk.old_start + hunk.old_lines:
                if hunk.old_lines == hunk.new_lines:
                    break
                return max(1, hunk.new_start), hunk.new_start + max(0, hunk.new_lines - 1)
            shift += hunk.new_lines - hunk.old_lines
        return number + shift, number + shift


def find_quote(quoted: Sequence[str], near: int, lines: Sequence[str]) -> Place | None:
    """For lines whose file was not kept, find the nearest that read the same."""
    starts = _starts(*([line[:QUOTED_CHARACTERS] for line in each] for each in (quoted, lines)))
    ends = [start + len(quoted) - 1 for start in starts]
    if not ends:
        return None
    end = min(ends, key=lambda end: abs(end - near))
    return Place(first_line=end - len(quoted) + 1, line=end)


def _starts(run: Sequence[str], lines: Sequence[str]) -> list[int]:
    firsts = (at for at, line in enumerate(lines) if run and line == run[0])
    return [at + 1 for at in firsts if lines[at : at + len(run)] == run]


def _compare(git: Git, old: Sequence[str], new: Sequence[str]) -> list[Hunk]:
    patch = compare_texts(git, join_lines(old), join_lines(new), *ALIGNING)
    return parse_hunks(patch.decode())
