"""Which files a worktree has, and which of them hold a text. Git answers both."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from autosteer.git.runner import Git, printable
from autosteer.system.errors import Problem
from autosteer.system.model import Model
from autosteer.worktrees.files import disk
from autosteer.worktrees.files.text import decode

MOST_MATCHES = 1000
BEFORE, AFTER = 12, 120


class LineMatch(Model):
    path: str
    line: int
    column: int
    before: str
    found: str
    after: str


class Matches(Model):
    matches: list[LineMatch]
    more: bool
    """There are others, past the limit or in a file that is too large to open."""


def list_files(git: Git) -> list[str]:
    """All that git does not ignore and that is in the folder, in submodules too."""
    paths: list[str] = []
    for prefix, each in _repositories(git):
        options = ("-z", "-t", "--cached", "--others", "--deleted", "--exclude-standard")
        listed = each.run("ls-files", *options).decode(errors="backslashreplace").split("\0")[:-1]
        absent = {
            entry[2:]
            for entry in listed
            if entry[0] == "R" or (entry[0] == "S" and not os.path.lexists(each.folder / entry[2:]))
        }
        absent.update(map(printable, _submodules(each)))
        names = {entry[2:] for entry in listed if entry[-1] != "/"} - absent
        paths += [printable(prefix) + name for name in names] if prefix else names
    return sorted(paths)


def search(git: Git, text: str) -> Matches:
    """The text is taken literally. Its case counts only if it has a capital."""
    if not text.strip() or not {"\0", "\n"}.isdisjoint(text):
        return Matches(matches=[], more=False)
    any_case = text == text.lower()
    pattern = re.compile(re.escape(text), re.IGNORECASE if any_case else 0)
    matches: list[LineMatch] = []
    more = False
    for path in _files_with(git, text, any_case):
        with suppress(Problem):
            if disk.starts_as_binary(git.folder, path):
                continue
            file = disk.read(git.folder, path)
            more |= bool(file and file.content is None)
            if file and file.content and (decoded := decode(file.content)):
                for match in _in_text(printable(path), decoded.plain, pattern):
                    if len(matches) == MOST_MATCHES:
                        return Matches(matches=matches, more=True)
                    matches.append(match)
    return Matches(matches=matches, more=more)


def _files_with(git: Git, text: str, any_case: bool) -> list[str]:
    """Git names only the files: its lines could be a whole minified file each.

    It names binary ones too, since its `-I` would leave out any text with the attribute `-diff`.
    """
    options = ["-z", "-l", "-F", "--no-color", "--no-recurse-submodules", *["-i"] * any_case]
    if not text.isascii():  # In other locales git knows the cases of ASCII only.
        git = git.with_variables(LC_ALL="C.UTF-8")
    paths: set[str] = set()
    for prefix, each in _repositories(git):
        found = each.paths("grep", *options, "--untracked", "-e", text, ok=(0, 1))
        # That leaves out the files that are tracked although they are ignored.
        if each.run("ls-files", "--cached", "--ignored", "--exclude-standard"):
            found += each.paths("grep", *options, "-e", text, ok=(0, 1))
        paths.update(prefix + path for path in found)
    return sorted(paths)


def _in_text(path: str, text: str, pattern: re.Pattern[str]) -> Iterator[LineMatch]:
    """The first match of each line."""
    line, start = 1, 0
    while match := pattern.search(text, start):
        line += text.count("\n", start, match.start())
        line_start = text.rfind("\n", 0, match.start()) + 1
        start = end if (end := text.find("\n", match.end())) >= 0 else len(text)
        before = text[line_start : match.start()].lstrip()
        yield LineMatch(
            path=path,
            line=line,
            column=match.start() - line_start + 1,
            before=before if len(before) <= BEFORE else f"…{before[-BEFORE:]}",
            found=match[0],
            after=text[match.end() : min(start, match.end() + AFTER)],
        )


def _repositories(git: Git, prefix: str = "") -> Iterator[tuple[str, Git]]:
    yield prefix, git
    for path in _submodules(git):
        folder = git.folder / path
        if _is_real(git.folder, path) and (folder / ".git").exists():
            yield from _repositories(git.at(folder), f"{prefix}{path}/")


def _submodules(git: Git) -> list[str]:
    if not (git.folder / ".gitmodules").is_file():
        return []
    entries = git.paths("ls-files", "-z", "--stage")
    return sorted({entry.partition("\t")[2] for entry in entries if entry.startswith("160000")})


def _is_real(root: Path, path: str) -> bool:
    return (root / path).resolve() == root.resolve() / path
