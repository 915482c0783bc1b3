"""Copying files that are not in git to another checkout, where no commit can pick them up."""

import os
import shutil
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from autosteer.git import hidden_copies
from autosteer.git.ignored import IGNORE_FILE, ignored_among
from autosteer.git.runner import Git, printable
from autosteer.git.snapshots import in_the_way


@dataclass(frozen=True)
class LeftBehind:
    failed: list[str]
    exposed: list[str]
    """Git would not ignore these."""


def carry(
    source: Path, paths: Iterable[str], target: Git, hide: Collection[str] = ()
) -> LeftBehind:
    """Copy those that git ignores in the target, or can be made to, if they are among `hide`."""
    top = target.folder
    wanted = sorted(path for path in {*paths, *hide} if has_room(top, path))
    # A folder may ignore itself, as husky's does.
    rules = [path for path in wanted if PurePosixPath(path).name == IGNORE_FILE]
    copy_files(source, rules, top)
    for path in set(rules) - ignored_among(target, rules):
        (top / path).unlink(missing_ok=True)
    if exposed := set(hide).intersection(wanted) - ignored_among(target, wanted):
        hidden_copies.hide(target, exposed)
    safe = ignored_among(hidden_copies.hiding(target), wanted)
    failed = copy_files(source, sorted(safe), top)
    hidden_copies.remember(target, safe)
    return LeftBehind(failed, [printable(path) for path in wanted if path not in safe])


def copy_files(source: Path, paths: Iterable[str], target: Path) -> list[str]:
    """Nothing is overwritten, or written through a link. Returns what could not be copied."""
    failed = []
    # Links come last, since they may lead to the others.
    for path in sorted(paths, key=lambda path: (source / path).is_symlink()):
        if has_room(target, path):
            try:
                (target / path).parent.mkdir(parents=True, exist_ok=True)
                if (source / path).is_symlink():
                    (target / path).symlink_to(_destination(source, path, target))
                else:
                    shutil.copy2(source / path, target / path)
            except OSError:
                failed.append(printable(path))
    return failed


def _destination(source: Path, path: str, target: Path) -> Path:
    """A relative link stays as it is only if the target has its own copy of what it leads to."""
    link = source / path
    written = link.readlink()
    place = Path(os.path.normpath(link.parent / written))
    is_inside = place.is_relative_to(source)
    has_own = is_inside and os.path.lexists(target / place.relative_to(source))
    return written if has_own or written.is_absolute() or not link.exists() else place


def has_room(top: Path, path: str) -> bool:
    return not os.path.lexists(top / path) and not in_the_way(top, path, ())
