"""Committing a list of changes and nothing else, whatever the index has or gains meanwhile."""

import tempfile
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from autosteer.git import staging
from autosteer.git.changes import Change
from autosteer.git.crypt import require_encrypted_index
from autosteer.git.history import empty_tree, resolve
from autosteer.git.runner import Cancellable, Git, literal, printable, terminated
from autosteer.git.scratch_index import scratch_index
from autosteer.git.snapshots import differences
from autosteer.system.errors import Problem
from autosteer.system.words import some_of

# A filter such as LFS copies each file as it is staged.
STAGING_SECONDS = 3600


def require_resolved(git: Git) -> None:
    if unmerged := staging.unmerged_paths(git):
        raise Problem(
            f"These files still have conflicts: {_named(unmerged)}.",
            "Resolve them, then stage them.",
            "conflict",
        )


@contextmanager
def staged_for_commit(git: Git, changes: Sequence[Change]) -> Iterator[None]:
    """Stage these. On a failure, those that no commit has taken go back to how they were."""
    if nested := [change.path for change in changes if change.path.endswith("/")]:
        raise Problem(
            f"{_named(nested)} is a repository of its own, whose files a commit would leave out.",
            "Ignore it, or add it with `git submodule add`.",
        )
    head = _head(git)
    before = staging.read_entries(git, [path for change in changes for path in change.paths])
    intended = before.keys() & git.paths("diff-files", "-z", "--name-only", "--diff-filter=A")
    try:
        staging.stage(git.within(STAGING_SECONDS), changes)
        yield
    except Exception:
        # It may have been stopped only after the commit, or an agent may have made one.
        left = before.keys() - differences(git, head, _head(git))
        now, intended = staging.read_entries(git, left), intended & left
        wanted = {path: () if path in intended else before[path] for path in left}
        # Writing an entry drops its flags, such as that of a sparse checkout.
        staging.write_entries(git, {p: wanted[p] for p in wanted if wanted[p] != now[p]})
        if intended:
            options = ("--intent-to-add", "--force", *staging.FROM_STDIN)
            git.run("add", *options, stdin=terminated(literal(intended)), ok=(0, 128))
        raise


@contextmanager
def index_of_only(git: Git, paths: Collection[str], operation: str | None) -> Iterator[Git]:
    """A git with a copy of the index that nobody else writes, and only these paths staged."""
    index = git.text("rev-parse", "--path-format=absolute", "--git-path", "index")
    head = _head(git)
    with scratch_index(git, copy_of=Path(index)) as own:
        others = sorted(staging.staged_paths(own).difference(paths))
        if others and operation:  # The commit would silently revert what the other side brought.
            raise Problem(
                f"The {operation} under way has staged files that were not listed: "
                f"{_named(others)}. Nothing was committed.",
                "Look at the list again first.",
                "stale",
            )
        staging.unstage(own, others)
        tree = own.text("write-tree")
        if _head(git) != head:
            raise Problem("Another commit was made just now.", "Look at the list again.", "stale")
        try:
            yield own
        finally:
            if (now := _head(git)) != head:
                # What a hook formatted and staged has reached only the copy. Where the copy
                # differs from the new commit, that commit is someone else's.
                hooked = differences(git, tree, now).keys() - staging.staged_paths(own)
                staging.unstage(git, hooked)


def commit(git: Git, message: str, job: Cancellable, report: Callable[[str], object]) -> None:
    require_encrypted_index(git)
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", prefix="autosteer-") as file:
        file.write(message)
        file.flush()
        git.work("commit", "--cleanup=whitespace", f"--file={file.name}", job=job, report=report)


def _head(git: Git) -> str:
    return resolve(git, "HEAD") or empty_tree(git)


def _named(paths: Sequence[str]) -> str:
    return some_of([printable(path) for path in paths])
