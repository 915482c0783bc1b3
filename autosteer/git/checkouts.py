"""A repository's worktrees, as git has them on record."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from autosteer.git.repository import Repository
from autosteer.git.runner import Git, printable

ENTRY = re.compile(
    r"worktree (?P<path>[^\0]*)\0(?:bare|HEAD (?P<head>[0-9a-f]+))\0"
    r"(?:branch refs/heads/(?P<branch>[^\0]*)\0|detached\0)?(?P<unfinished>locked initializing\0)?"
)

OPERATIONS = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}


@dataclass(frozen=True)
class Checkout:
    path: Path
    git_dir: Path
    """Its own, with its HEAD and index."""
    is_main: bool
    head: str | None
    branch: str | None
    identity: str
    """Stays the same when the worktree is moved, and differs for a later one of the same name."""
    unfinished: bool
    """Git is still writing its files."""
    operation: str | None
    """The rebase, merge, cherry-pick or revert that it is in the middle of."""

    @property
    def exists(self) -> bool:
        """A repository of its own in a linked worktree's place is not that worktree."""
        pointer = self.path / ".git"
        if self.is_main:
            return os.path.lexists(pointer)
        return pointer.is_file() and is_attached(self.path)


def list_checkouts(repository: Repository, env: Mapping[str, str]) -> list[Checkout]:
    listed = repository.git(env).text("worktree", "list", "--porcelain", "-z")
    main, *linked = ENTRY.finditer(listed)
    # For a submodule git names its git dir here, not its checkout.
    found = (
        [] if repository.bare else [_checkout(main, repository.root, repository.git_dir, "main")]
    )
    git_dirs = linked_git_dirs(repository)
    for entry in linked:
        path = Path(entry["path"])
        path = path if path in git_dirs else path.resolve()
        with suppress(KeyError, OSError):  # It is being added or removed right now.
            git_dir = git_dirs[path]
            if not _is_anothers(path, git_dir):
                found.append(_checkout(entry, path, git_dir, identity_of(git_dir)))
    return found


def is_attached(folder: Path) -> bool:
    """Whether its `.git` leads to its own git dir, which it does not once the repository has moved.

    Another repository in the old place may have a worktree of the same name.
    """
    git_dir = _git_dir_as_written(folder)
    if not (git_dir and (git_dir / "commondir").is_file()):
        return bool(git_dir and git_dir.is_dir())
    try:
        return _folder_named_in(git_dir / "gitdir").samefile(folder)
    except OSError:
        return False


def _folder_named_in(pointer: Path) -> Path:
    return (pointer.parent / os.fsdecode(pointer.read_bytes()).rstrip("\r\n")).parent


def _is_anothers(folder: Path, git_dir: Path) -> bool:
    """A copy of a repository has the original's worktrees on record."""
    own = _git_dir_as_written(folder)
    if not own or own == git_dir or not (own / "commondir").is_file():
        return False
    return not own.resolve().parent.samefile(git_dir.parent)


def identity_of(git_dir: Path) -> str:
    return f"{(git_dir / 'commondir').stat().st_mtime_ns}/{printable(git_dir.name)}"


def made_at(identity: str) -> int:
    """The second in which a linked worktree was made."""
    return int(identity.partition("/")[0]) // 10**9


def git_dir_of(folder: Path) -> Path | None:
    """Where a checkout's `.git` leads, if it has one."""
    git_dir = _git_dir_as_written(folder)
    return git_dir.resolve() if git_dir and git_dir != folder / ".git" else git_dir


def common_dir_of(folder: Path) -> Path | None:
    """The git dir that a checkout shares with the others, if its files make that plain."""
    if not (git_dir := git_dir_of(folder)):
        return None
    try:
        common = os.fsdecode((git_dir / "commondir").read_bytes().rstrip(b"\r\n"))
    except FileNotFoundError:
        return git_dir
    except OSError:
        return None
    # Git obeys a `.git` file or fails, but may pass over a folder for the repository around it.
    return (git_dir / common).resolve() if (folder / ".git").is_file() else None


def _git_dir_as_written(folder: Path) -> Path | None:
    """Each listing asks this of every worktree, and resolving the path would double its cost."""
    pointer = folder / ".git"
    try:
        return folder / os.fsdecode(pointer.read_bytes()).removeprefix("gitdir: ").rstrip("\r\n")
    except OSError:
        return pointer if pointer.is_dir() else None


def linked_git_dirs(repository: Repository) -> dict[Path, Path]:
    """Each linked worktree's own git dir, by the worktree's path."""
    found = {}
    with suppress(OSError):
        for git_dir in (repository.git_dir / "worktrees").iterdir():
            with suppress(OSError):
                found[_folder_named_in(git_dir / "gitdir").resolve()] = git_dir
    return found


def operation_in(git_dir: Path) -> str | None:
    files = os.listdir(git_dir)  # noqa: PTH208 (a project may have hundreds, and Path is slow)
    return next((operation for file, operation in OPERATIONS.items() if file in files), None)


def ccmanager_parent(git: Git, checkout: Checkout) -> str | None:
    file = checkout.git_dir / "config.worktree"
    if not file.is_file():
        return None
    return (
        printable(git.text("config", "-f", str(file), "ccmanager.parentBranch", ok=(0, 1))) or None
    )


def _checkout(entry: re.Match[str], path: Path, git_dir: Path, identity: str) -> Checkout:
    branch = entry["branch"] or _branch_being_rebased(git_dir)
    return Checkout(
        path=path,
        git_dir=git_dir,
        is_main=identity == "main",
        head=entry["head"] if (entry["head"] or "").strip("0") else None,
        branch=branch and printable(branch),
        identity=identity,
        unfinished=bool(entry["unfinished"]),
        operation=operation_in(git_dir),
    )


def _branch_being_rebased(git_dir: Path) -> str | None:
    for state in ("rebase-merge", "rebase-apply"):
        with suppress(OSError):
            name = os.fsdecode((git_dir / state / "head-name").read_bytes()).rstrip("\n")
            if name.startswith("refs/heads/"):
                return name.removeprefix("refs/heads/")
    return None
