"""What a worktree holds that is not proved to exist anywhere else."""

import filecmp
import os
import re
from collections.abc import Iterator
from pathlib import Path

from autosteer.git.changes import SUBMODULE_MODE, list_changes
from autosteer.git.checkouts import Checkout, git_dir_of
from autosteer.git.hidden import hidden_edits
from autosteer.git.hidden_copies import edited_copies
from autosteer.git.history import empty_tree
from autosteer.git.ignored import can_be_made_again, ignored_entries, is_own_ignore_file
from autosteer.git.programs import configured_programs, disarm
from autosteer.git.reflog import left_detached
from autosteer.git.relinking import REPLACED
from autosteer.git.runner import Git, printable
from autosteer.git.staging import staged_paths
from autosteer.git.standing import staged_entries
from autosteer.git.submodules import module_git_dirs
from autosteer.system.words import plural, some_of
from autosteer.worktrees.catalog.survey import Position, divergence, is_in_parent
from autosteer.worktrees.files.drafts import UnsavedEdit

ABOUT_COMMITS = re.compile(r"\d+ commits? (not in|on no) ")
"""The phrases that a later merge, or a reset of the parent, can make untrue."""


def unmerged_commits(repository: Git, position: Position, branch: str | None) -> list[str]:
    """A phrase for each kind, here and below."""
    if position.parent:
        ahead = divergence(repository, position).ahead
        return [f"{plural(ahead, 'commit')} not in {position.parent}"] * bool(ahead)
    own = position.head and _on_no_branch(repository, position.head, f"--exclude={branch}")
    return [f"{plural(own, 'commit')} on no other branch"] if own else []


def stranded_commits(repository: Git, position: Position) -> list[str]:
    """A worktree may have been merged when it was trashed, and its parent may have been reset
    since.
    """
    count = position.head and _on_no_branch(repository, position.head)
    is_stranded = count and not is_in_parent(repository, position)
    return [f"{plural(count, 'commit')} on no branch"] if count and is_stranded else []


def work_in_git_dir(repository: Git, git_dir: Path, head: str | None, has_files: bool) -> list[str]:
    found = ["a repository that had replaced its .git"] * (git_dir / REPLACED).exists()
    inside = repository.with_variables(GIT_DIR=str(git_dir))
    if count := _left_on_no_branch(inside, head):
        found.append(f"{plural(count, 'commit')} left on no branch")
    for module in module_git_dirs(git_dir):
        inner = repository.with_variables(GIT_DIR=str(module), GIT_WORK_TREE=str(module))
        if _left_on_no_branch(inner, "HEAD") or (not has_files and _has_unpushed(inner)):
            name = printable(str(module.relative_to(git_dir / "modules")))
            found.append(f"commits in the submodule {name}")
    if not has_files and (staged := staged_entries(inside, head or empty_tree(inside))):
        found.append(plural(len(staged), "staged file"))
    return found


def unvouched_files(checkout: Checkout) -> list[str]:
    """List the files of a worktree whose `.git` is gone or is another repository."""
    has_files = checkout.path.is_dir() and any(checkout.path.iterdir())
    return ["files that git can no longer compare, since its .git is gone"] * has_files


def uncommitted_work(git: Git, head: str | None) -> list[str]:
    """`head` is given, since in the trash HEAD may name a branch that has been deleted."""
    found, head = [], head or empty_tree(git)
    changed = {change.path for change in list_changes(git, head, {})}
    if files := sorted(staged_entries(git, head).keys() | changed):
        found.append(f"{plural(len(files), 'uncommitted file')} ({_named(files)})")
    if hidden := sorted(hidden_edits(git) - {*files}):
        found.append(f"{plural(len(hidden), 'edited file')} that git hides ({_named(hidden)})")
    for inner in _submodules(git):
        dirty = ("-z", "--modified", "--others", "--exclude-standard")
        has_work = _has_unpushed(inner) or inner.run("ls-files", *dirty)
        if has_work or staged_paths(inner) or hidden_edits(inner):
            name = printable(str(inner.folder.relative_to(git.folder)))
            found.append(f"work in the submodule {name}")
    return found


def unsaved_edits(edits: list[UnsavedEdit], worktree_id: str) -> list[str]:
    paths = sorted(edit.path for edit in edits if edit.worktree_id == worktree_id)
    return [f"{plural(len(paths), 'unsaved edit')} ({some_of(paths, 5)})"] * bool(paths)


def work_in_copies(edited: list[str]) -> list[str]:
    phrase = f"{plural(len(edited), 'edited file')} that git ignores ({some_of(edited, 5)})"
    return [phrase] * bool(edited)


def sort_ignored(git: Git, main: Path | None) -> tuple[list[str], list[str]]:
    """Sort the ignored entries into the only copies, and those that can be had again."""
    unique, spare = list[str](), list[str]()
    edited = edited_copies(git, main) if main else []
    for each in (git, *_submodules(git)):
        inside = each.folder.relative_to(git.folder)
        for entry in ignored_entries(each):
            path = f"{inside}/{entry}" if inside.parts else entry
            is_spare = _is_made(each.folder, entry) or (
                main and printable(path) not in edited and _is_copy(git.folder / path, main / path)
            )
            (spare if is_spare else unique).append(path)
    return unique, spare


def _is_made(folder: Path, entry: str) -> bool:
    """Someone may have committed in a clone among the dependencies. npm keeps none."""
    if not can_be_made_again(entry):
        return False
    places = () if entry.endswith("node_modules/") else (".git", "*/.git", "*/*/.git")
    return not any(any((folder / entry).glob(place)) for place in places)


def _is_copy(ours: Path, original: Path) -> bool:
    try:
        if ours.is_symlink():
            written = original.readlink()
            return ours.readlink() in (written, Path(os.path.normpath(original.parent / written)))
        if is_own_ignore_file(ours):
            return True
        # A link in the main checkout may lead to this very file.
        if original.is_symlink():
            return False
        if ours.is_dir():
            return all(_is_copy(ours / name, original / name) for name in os.listdir(ours))  # noqa: PTH208
        return filecmp.cmp(ours, original, shallow=False)
    except OSError:
        return False


def _submodules(git: Git) -> Iterator[Git]:
    """Find submodules at any depth, with a repository that was committed as if it were one."""
    for entry in git.paths("ls-files", "-z", "--stage"):
        if entry.startswith(SUBMODULE_MODE):
            folder = git.folder / entry.partition("\t")[2]
            if git_dir_of(folder):
                inner = git.at(folder)
                # Its config was never shown for trust, and comparing files would start its filters.
                yield (inner := disarm(inner, (key for key, _ in configured_programs(inner))))
                yield from _submodules(inner)


def _has_unpushed(git: Git) -> bool:
    return bool(git.run("rev-list", "-1", "--all", "--not", "--remotes", "--tags"))


def _left_on_no_branch(git: Git, head: str | None) -> int:
    left, others = left_detached(git), ("--branches", "--remotes", "--tags", *filter(None, [head]))
    return int(git.text("rev-list", "--count", *left, "--not", *others)) if left else 0


def _on_no_branch(git: Git, commit: str, *exclusions: str) -> int:
    others = (*exclusions, "--branches", "--remotes")
    return int(git.text("rev-list", "--count", commit, "--not", *others))


def _named(paths: list[str]) -> str:
    return some_of([printable(path) for path in paths], 5)
