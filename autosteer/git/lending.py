"""Lending a worktree's ignored files to a scratch checkout, whose hooks need its tools and builds.

A hook may install or build, so only the files of packages are shared with the worktree.
"""

# A folder of packages has 100,000 files, for which Path is too slow.
# ruff: noqa: PTH102, PTH115, PTH118, PTH120, PTH211

import os
import re
import shlex
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from autosteer.git import confined
from autosteer.git.carrying import copy_files, has_room
from autosteer.git.ignored import IGNORE_FILE, ignored_among, ignored_entries
from autosteer.git.runner import Git
from autosteer.system.trees import remove_tree

TOOLS = ("node_modules", ".venv", "venv")
PACKAGES = (*TOOLS, "vendor")
MOST_BYTES_COPIED = 300_000_000
# Package managers replace a package's files, but rewrite their own records and caches in place.
REWRITTEN = ("bin", "composer")
# Any other folder with a dot holds what a tool generates, as `.prisma` does.
STORES = frozenset({".pnpm", ".bun", ".deno", ".store"})
# A Python environment's scripts and editable installs name the checkout by its whole path.
NAMES_CHECKOUT = re.compile(r"bin/[^/]+|.*/site-packages/(__editable__[^/]*|[^/]*\.(pth|egg-link))")
MOST_BYTES_REPOINTED = 1_000_000


@contextmanager
def lent(source: Git, target: Git) -> Iterator[None]:
    """Packages are hard-linked. Of the rest, the smallest are copied, up to a limit."""
    top, entries = source.folder, {entry.rstrip("/") for entry in ignored_entries(source)}
    entries |= {name for name in TOOLS if (top / name).is_dir()}
    entries = {entry for entry in entries if has_room(target.folder, entry)}
    packages = {e for e in entries if Path(e).name in PACKAGES and (top / e).is_dir()}
    if confined.sandbox_around(top):  # A link could lead to what its sandbox hides.
        packages = {e for e in packages if (top / e).resolve().is_relative_to(top)}
    # A confined hook must not reach, through a hard link, a worktree that is not confined.
    may_link = bool(confined.sandbox_around(top)) or not confined.sandbox_around(target.folder)
    others = _smallest(top, {e for e in entries - packages if e.partition("/")[0] not in packages})
    folders = packages | {e for e in others if (top / e).is_dir() and not (top / e).is_symlink()}
    files = ignored_among(target, sorted(others - folders))
    try:
        for folder in folders:
            _mirror(top, folder, target.folder, link=may_link and folder in packages)
        copy_files(top, files, target.folder)
        yield
    finally:
        # A hook may have put a link in the place of a folder above one.
        inside = partial(_is_inside, target.folder.resolve())
        for entry in filter(inside, folders):
            remove_tree(target.folder / entry)
        for entry in filter(inside, files):
            with suppress(OSError):
                (target.folder / entry).unlink()
    # The other side may have had files of its own in those places.
    if gone := target.run("ls-files", "-z", "--deleted"):
        target.run("checkout-index", "--index", "-z", "--stdin", stdin=gone)


def _is_inside(top: Path, entry: str) -> bool:
    return (top / entry).parent.resolve().is_relative_to(top)


def _smallest(top: Path, entries: set[str]) -> set[str]:
    chosen, left = set(), MOST_BYTES_COPIED
    for size, entry in sorted((_size(top / entry), entry) for entry in entries):
        if (left := left - size) >= 0:
            chosen.add(entry)
    return chosen


def _size(path: Path) -> int:
    """It stops counting once it is over the limit."""
    size = 0
    with suppress(OSError):
        size = path.lstat().st_size
        for entry in () if path.is_symlink() else _walk(str(path)):
            if (size := size + entry.stat(follow_symlinks=False).st_size) > MOST_BYTES_COPIED:
                break
    return size


def _walk(folder: str) -> Iterator[os.DirEntry[str]]:
    """Each folder comes before what it holds."""
    waiting = [folder]
    while waiting:
        with suppress(OSError), os.scandir(waiting.pop()) as entries:
            for entry in entries:
                yield entry
                if entry.is_dir(follow_symlinks=False):
                    waiting.append(entry.path)


def _mirror(top: Path, name: str, target: Path, link: bool) -> None:
    """The new folder ignores itself, since a hook may stage whatever it finds."""
    old, new = str(top / name), target / name
    new.mkdir(parents=True)
    is_python = (top / name / "pyvenv.cfg").is_file()
    for entry in _walk(old):
        inside = entry.path[len(old) + 1 :]
        place, folders = os.path.join(new, inside), inside.split("/")[:-1]
        with suppress(OSError):  # The agent may be at work.
            if entry.is_symlink():
                os.symlink(_destination(entry.path, top), place)
            elif entry.is_dir():
                os.mkdir(place)
            elif entry.is_file():
                if is_python and NAMES_CHECKOUT.fullmatch(inside):
                    shutil.copy2(entry.path, place)
                    _repoint(Path(place), top, target)
                else:
                    (_link if link and _is_package(folders) else shutil.copy2)(entry.path, place)
    (new / IGNORE_FILE).unlink(missing_ok=True)
    (new / IGNORE_FILE).write_text("*\n")


def _is_package(folders: list[str]) -> bool:
    is_generated = any(name[0] == "." and name not in STORES for name in folders)
    return bool(folders) and not is_generated and {folders[0], folders[-1]}.isdisjoint(REWRITTEN)


def _repoint(file: Path, top: Path, target: Path) -> None:
    """Make a text file name the other checkout."""
    if file.stat().st_size > MOST_BYTES_REPOINTED or b"\0" in (content := file.read_bytes()):
        return
    text = os.fsdecode(content)
    first, _, rest = text.partition("\n")
    if first.startswith(f"#!{top}/") and os.path.lexists(first[2:]):
        # As pip writes it for a path that is long or has spaces, which the other may.
        python = shlex.quote(str(target / Path(first[2:]).relative_to(top)))
        start, text = f"#!/bin/sh\n'''exec' {python} \"$0\" \"$@\"\n' '''\n", rest
    else:
        start = ""
    text = re.sub(rf"{re.escape(str(top))}(?![\w.-])", lambda _: str(target), text)
    file.write_bytes(os.fsencode(start + text))


def _link(old: str, new: str) -> None:
    try:
        os.link(old, new)
    except OSError:  # They are on different disks.
        shutil.copy2(old, new)


def _destination(link: str, top: Path) -> str:
    """A relative link that leaves the checkout would lead elsewhere from the other one."""
    written = os.readlink(link)
    place = os.path.normpath(os.path.join(os.path.dirname(link), written))
    return written if f"{place}/".startswith(f"{top}/") else place
