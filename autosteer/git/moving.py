"""Moving a branch together with its checkout's files, and tidying up if git stopped halfway."""

import os
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from autosteer.git.changes import SUBMODULE_MODE
from autosteer.git.checkouts import Checkout, git_dir_of
from autosteer.git.history import contains
from autosteer.git.loose import refresh_index
from autosteer.git.merging import CHECKOUT_SECONDS, CONTAINED
from autosteer.git.runner import Git, GitError, printable, terminated
from autosteer.git.scratch_index import scratch_index
from autosteer.git.snapshots import Blob, differences, in_the_way, put_files, set_entries
from autosteer.git.stale_locks import FILE_CLOCK_SECONDS
from autosteer.system.errors import Problem
from autosteer.system.processes import UNREADABLE

Edits = Mapping[str, tuple[Blob | None, Blob | None]]

FILES_NAMED = 20
FAST_FORWARD = ("--ff-only", "--no-overwrite-ignore", "--no-squash", "--no-verify-signatures")


class InTheWay(Problem):
    """Uncommitted files keep a branch from moving."""

    def __init__(self, message: str, hint: str, files: Sequence[str]) -> None:
        super().__init__(message, hint, "dirty")
        self.files = files


def require_room(git: Git, old: str, new: str, holder: Checkout, given: Collection[str]) -> None:
    """Refuse what git would do to the checkout without a word.

    The deletion of a `given` path has gone into the work that comes, so it may give way.
    """
    git = git.at(holder.path)
    edits = differences(git, old, new)
    if deleted := _deleted_and_edited(git, {p: e for p, e in edits.items() if p not in given}):
        raise files_in_the_way(holder, deleted)
    # Where a file or link takes the place of a submodule or a folder above it, git deletes it all.
    files = {path for path, (_, now) in edits.items() if now and now.mode != SUBMODULE_MODE}
    submodules = (path for path, (was, _) in edits.items() if was and was.mode == SUBMODULE_MODE)
    covered = (p for p in submodules if not files.isdisjoint(map(str, (p, *Path(p).parents))))
    _require_no_submodule(git, edits, [f"{printable(path)}/" for path in covered])


def move_branch(git: Git, ref: str, old: str, new: str, holder: Checkout | None, why: str) -> None:
    """Move a branch, with the files of the worktree that has it. No edit there is lost."""
    if old == new:
        return
    git = git.with_variables(GIT_REFLOG_ACTION=why).with_config(CONTAINED)
    if holder is None:
        git.run("update-ref", "-m", why, ref, new, old)
        return
    git = git.at(holder.path).within(CHECKOUT_SECONDS)
    if holder.operation:
        raise Problem(
            f"A {holder.operation} is under way in {holder.path}.",
            "Nothing was changed. Finish it or abort it first.",
            "busy",
        )
    said: list[str] = []  # The error holds only the last lines.
    try:
        if contains(git, new, old):
            # A cancel in the middle of writing files would leave half of them.
            git.work("merge", *FAST_FORWARD, "--quiet", new, job=None, report=said.append)
        else:
            _switch_tree(git, ref, old, new, why)
    except GitError as error:
        if error.code == "git_stopped":
            raise
        lines = said or error.message.split("\n")
        files = [line.strip() for line in lines if line.startswith("\t")]
        _require_no_submodule(git, differences(git, old, new), files)
        raise files_in_the_way(holder, files, error.message) from None


def files_in_the_way(holder: Checkout, files: Sequence[str], otherwise: str = "") -> Problem:
    # Git cuts its own list short at 4 KB, so the rest cannot be counted.
    names = ", ".join(files[:FILES_NAMED]) + " and more" * (len(files) > FILES_NAMED)
    named = f"Uncommitted files in {holder.path} are in the way: {names}." if files else ""
    hint = "Nothing was changed. Commit or discard the changes there, then try again."
    return InTheWay(named or otherwise, hint, files)


def _deleted_and_edited(git: Git, edits: Edits) -> list[str]:
    """Git would write these again, and so undo a deletion or rename that is not staged."""
    both = (
        path for path, (was, now) in edits.items() if was and now and now.mode != SUBMODULE_MODE
    )
    absent = {path for path in both if not os.path.lexists(git.folder / path)}
    deleted = git.paths("ls-files", "-z", "--deleted") if absent else []
    return [printable(path) for path in deleted if path in absent]


def _require_no_submodule(git: Git, edits: Edits, files: Sequence[str]) -> None:
    """Refuse if any of the files is inside a submodule that is checked out and is to go."""
    for path, sides in edits.items():
        was_one, stays_one = (blob and blob.mode == SUBMODULE_MODE for blob in sides)
        if was_one and not stays_one and git_dir_of(git.folder / path):
            name = printable(path)
            if any(file.startswith(f"{name}/") for file in files):
                raise InTheWay(
                    f"The submodule {name} in {git.folder} is in the way of plain files.",
                    f"Nothing was changed. Move the folder {name} out of that checkout, which "
                    "keeps its ignored files too, then try again.",
                    [name],
                )


def is_moving_to(commit: str) -> bool:
    """Whether a git is still at it, such as one that outlived the last server."""
    for process in psutil.process_iter():
        with suppress(*UNREADABLE):
            words = set(process.cmdline() if process.name() == "git" else ())
            if commit in words and words & {"merge", "read-tree", "update-ref"}:
                return True
    return False


def take_back_files(git: Git, old: str, new: str, began: float) -> None:
    """Undo what git wrote on its way to `new`, where the branch has stayed at `old`.

    A file is git's doing only if it was touched since `began` and is gone, or holds all or the
    start of what `new` has. So this loses nothing that is not in one of the two commits.
    """
    git, changes = git.within(CHECKOUT_SECONDS), differences(git, old, new)
    if changes.keys().isdisjoint(_staged(git, new)):  # It got as far as the index.
        git.run("read-tree", "-i", "-m", new, old)
    for path in _staged(git, old):
        changes.pop(path, None)
    refresh_index(git)
    edited = set(git.paths("diff-files", "-z", "--name-only", "--ignore-submodules"))
    touched = {
        path: after
        for path, (before, after) in changes.items()
        if (before is None or path in edited) and _touched_since(git.folder, path, began)
    }
    written = _written(git, {path: blob for path, blob in touched.items() if blob})
    put_files(git, dict.fromkeys(written))
    gone = [path for path in touched.keys() & edited if not in_the_way(git.folder, path, ())]
    git.run("checkout-index", "--force", "--index", "-z", "--stdin", stdin=terminated(gone))


def _staged(git: Git, commit: str) -> list[str]:
    return git.paths("diff-index", "--cached", "-z", "--name-only", commit, "--")


def _touched_since(folder: Path, path: str, began: float) -> bool:
    """For a file that is gone, the folder that it was in tells."""
    for place in (Path(path), *Path(path).parents):
        with suppress(FileNotFoundError, NotADirectoryError):
            return (folder / place).lstat().st_ctime >= began - FILE_CLOCK_SECONDS
    return False


def _written(git: Git, incoming: Mapping[str, Blob]) -> list[str]:
    """List the paths whose file holds all or the start of what was coming."""
    there = {
        path: blob
        for path, blob in incoming.items()
        if ((file := git.folder / path).is_symlink() or file.is_file())
        and not in_the_way(git.folder, path, {path})
    }
    with scratch_index(git) as private:
        set_entries(private, there)
        refresh_index(private)
        different = set(private.paths("diff-files", "-z", "--name-only"))
    return [
        path for path, blob in there.items() if path not in different or _begun(git, path, blob)
    ]


def _begun(git: Git, path: str, blob: Blob) -> bool:
    if (git.folder / path).is_symlink():
        return False
    start, smudged = (git.folder / path).read_bytes(), ("--filters", f"--path={path}", blob.id)
    return not start or git.run("cat-file", *smudged).startswith(start)


def _switch_tree(git: Git, ref: str, old: str, new: str, why: str) -> None:
    changes = differences(git, old, new)
    # `read-tree` would overwrite an ignored file without a word.
    added = (path for path, (before, _) in changes.items() if before is None)
    if taken := [path for path in added if in_the_way(git.folder, path, changes.keys() - {path})]:
        raise GitError("".join(f"\n\t{printable(path)}" for path in taken))
    refresh_index(git)
    git.run("read-tree", "-m", "-u", old, new)
    try:
        git.run("update-ref", "-m", why, ref, new, old)
    except GitError:
        with suppress(GitError):
            git.run("read-tree", "-m", "-u", new, old)
        raise
