"""Copies in a worktree that only our own rules keep out of commits.

A `.gitignore` beside them names them. Git overwrites that as soon as a commit has one of its own
there, so they are also named by an excludes file, which our git and the sessions' are told to read.
"""

import json
import os
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath

from autosteer.git.checkouts import git_dir_of
from autosteer.git.ignored import (
    IGNORE_FILE,
    OWN_IGNORE_HEADING,
    ignored_entries,
    is_own_ignore_file,
)
from autosteer.git.loose import fingerprints, mirror, remove_files
from autosteer.git.own_config import include_key
from autosteer.git.runner import Git, literal, printable
from autosteer.git.snapshots import Blob, differences, in_the_way
from autosteer.system.model import new_id

# In the worktree's git dir.
LIST = "autosteer-copies.json"
EXCLUDES = "autosteer-excludes"
CONFIG = "autosteer-excludes-config"
GAVE_WAY = "autosteer-gave-way"


def hide(git: Git, paths: Iterable[str]) -> None:
    """Ignore the files by name, so that new files beside them still count.

    A folder's own rules are not edited.
    """
    top, given = git.folder, given_copies(git.folder)
    names: dict[PurePosixPath, set[str]] = {}
    for path in map(PurePosixPath, paths):
        if path.parent.parts and "\n" not in str(path):
            names.setdefault(path.parent, set()).add(path.name)
    for folder, inside in names.items():
        rules = top / (name := str(folder / IGNORE_FILE))
        with suppress(OSError):
            if not os.path.lexists(rules):
                rules.parent.mkdir(parents=True, exist_ok=True)
                heading = os.fsencode(f"{OWN_IGNORE_HEADING}\n")
                rules.write_bytes(heading + _rules({IGNORE_FILE, *inside}))
            elif is_own_ignore_file(rules) and not _tracked(git, [name]):
                is_unedited = fingerprints(top, [name])[name] == given.get(name)
                _write(rules, rules.read_bytes().removesuffix(b"\n") + b"\n" + _rules(inside))
                if is_unedited:
                    _record(top, [name])


def remember(git: Git, copied: Iterable[str]) -> None:
    """Write down those of the new copies that we hide, and our ignore files, as they are now."""
    top = git.folder
    if hidden := {path for path in copied if _is_named_beside(top / path)}:
        rules = {str(PurePosixPath(path).with_name(IGNORE_FILE)) for path in hidden}
        _record(top, hidden | (rules - given_copies(top).keys()))
        write_excludes(git)


def save_list(top: Path, file: Path) -> None:
    """Keep the list of copies in a file that outlives the worktree's git dir."""
    if given := given_copies(top):
        _write(file, json.dumps(given).encode())


def restore_list(git: Git, file: Path) -> None:
    """Give a new git dir the list that `save_list` kept. One that has a list keeps its own."""
    git_dir = git_dir_of(git.folder)
    if git_dir and file.is_file() and not given_copies(git.folder):
        _write(git_dir / LIST, file.read_bytes())
        write_excludes(git)


def recall(git: Git, main: Path) -> None:
    """Write down the copies that a checkpoint has brought back, and that no saved list names.

    What they were at first is lost, so each counts as edited unless `main` has the same.
    """
    top, given = git.folder, given_copies(git.folder)
    if lost := [p for p in ignored_entries(git) if p not in given and _is_named_beside(top / p)]:
        _record(top, [path for path in lost if is_own_ignore_file(top / path)])
        _record(top, [path for path in lost if not is_own_ignore_file(top / path)], main)
        write_excludes(git)


def write_excludes(git: Git) -> None:
    """Git reads only one excludes file, so ours starts with the user's as that is now."""
    git_dir, given = git_dir_of(git.folder), given_copies(git.folder)
    if not (git_dir and given):
        return
    chosen = git.paths("config", "-z", "--path", "--get-all", "core.excludesFile", ok=(0, 1))
    usual = Path(git.env.get("XDG_CONFIG_HOME") or f"{git.env.get('HOME')}/.config", "git/ignore")
    theirs = [usual, *(git.folder / path for path in chosen if Path(path).name != EXCLUDES)][-1]
    rules = b""
    with suppress(OSError):
        rules = theirs.read_bytes()
    copies = (path for path in given if PurePosixPath(path).name != IGNORE_FILE)
    _write(git_dir / EXCLUDES, rules + b"\n" + _rules(copies))
    excludes_config(git.folder)


def excludes_config(folder: Path) -> Path | None:
    """Write the config that makes git read the worktree's excludes file, if it has one.

    It names that file by its whole path, which changes when the repository moves.
    """
    git_dir = git_dir_of(folder)
    if not (git_dir and (git_dir / EXCLUDES).is_file()):
        return None
    value = re.sub(r'["\\]', r"\\\g<0>", str(git_dir / EXCLUDES)).replace("\n", "\\n")
    _write(git_dir / CONFIG, os.fsencode(f'[core]\n\texcludesFile = "{value}"\n'))
    return git_dir / CONFIG


def hiding(git: Git) -> Git:
    """A git that ignores the copies, even if the `.gitignore` beside one is no longer ours."""
    rules = {(git.folder / path).with_name(IGNORE_FILE) for path in given_copies(git.folder)}
    if all(map(is_own_ignore_file, rules)):
        return git
    write_excludes(git)
    config = excludes_config(git.folder)
    return git.with_config({include_key(config): str(config)} if config else {})


def is_local_setting(path: str) -> bool:
    return ".local." in PurePosixPath(path).name


def edited_copies(git: Git, main: Path) -> list[str]:
    """List the copies with edits that neither git nor the main checkout has.

    Local settings do not count, since agents write to those by themselves.
    """
    given = given_copies(git.folder)
    now = fingerprints(git.folder, [path for path in given if not is_local_setting(path)])
    edited = [path for path in now if now[path] and now[path] != given[path]]
    edited = [path for path, there in fingerprints(main, edited).items() if there != now[path]]
    tracked = _tracked(git, edited)
    return sorted(printable(path) for path in edited if path not in tracked)


@contextmanager
def set_aside(git: Git, old: str, new: str) -> Iterator[None]:
    """Make room for a move from `old` to `new`, where it brings a file in the place of a copy.

    A copy gives way if it is unedited, or is what comes. It is put back if the move fails,
    and is kept for `give_back`.
    """
    top, given = git.folder, given_copies(git.folder)
    changes = differences(git, old, new) if given else {}
    added = {path: after for path, (before, after) in changes.items() if after and not before}
    spare = [
        path
        for path, now in fingerprints(top, added.keys() & given).items()
        if now and (now == given[path] or _holds(git, path, added[path]))
    ]
    spare += [path for path in added.keys() - given if is_own_ignore_file(top / path)]
    if git_dir := git_dir_of(top):
        remove_files(git_dir / GAVE_WAY, added.keys() & given)
        mirror(top, spare, git_dir / GAVE_WAY)
    try:
        remove_files(top, spare)
        yield
    except Exception:
        _put_back(top, spare)
        raise


def give_back(git: Git, old: str, new: str) -> None:
    """After the undoing of a move from `old` to `new`, put back the copies that gave way to it."""
    if given_copies(git.folder):
        changes = differences(git, old, new)
        _put_back(git.folder, [path for path, (before, _) in changes.items() if not before])


def _put_back(top: Path, paths: Collection[str]) -> None:
    if git_dir := git_dir_of(top):
        kept = fingerprints(git_dir / GAVE_WAY, paths)
        free = [path for path in paths if kept[path] and not in_the_way(top, path, ())]
        mirror(git_dir / GAVE_WAY, free, top)


def _tracked(git: Git, paths: Collection[str]) -> list[str]:
    return git.paths("ls-files", "-z", "--", *literal(paths)) if paths else []


def _record(top: Path, paths: Collection[str], as_in: Path | None = None) -> None:
    if git_dir := git_dir_of(top):
        given = given_copies(top) | fingerprints(as_in or top, paths)
        _write(git_dir / LIST, json.dumps(given).encode())


def _holds(git: Git, path: str, blob: Blob) -> bool:
    file = git.folder / path
    content = git.run("cat-file", "--filters", f"--path={path}", blob.id, ok=(0, 128))
    return not file.is_symlink() and file.read_bytes() == content


def given_copies(top: Path) -> dict[str, str]:
    """Each copy's fingerprint when it was made."""
    with suppress(OSError, ValueError):
        if git_dir := git_dir_of(top):
            return dict(json.loads((git_dir / LIST).read_bytes()))
    return {}


def _is_named_beside(file: Path) -> bool:
    rules = file.with_name(IGNORE_FILE)
    return is_own_ignore_file(rules) and b"\n" + _rules([file.name]) in rules.read_bytes()


def _rules(paths: Iterable[str]) -> bytes:
    escaped = (re.sub(r"([\\*?\[ ])", r"\\\1", path) for path in sorted(paths))
    return os.fsencode("".join(f"/{path}\n" for path in escaped))


def _write(file: Path, content: bytes) -> None:
    """A git that is running never reads half of it, and an unchanged one raises no file event."""
    if not file.is_file() or file.read_bytes() != content:
        whole = file.with_name(f"{file.name}.{new_id()}")
        whole.write_bytes(content)
        whole.replace(file)
