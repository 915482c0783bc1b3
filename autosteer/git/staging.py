"""The user's index, and committing. Only what the user asked for comes here."""

import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from autosteer.git.history import empty_tree, resolve
from autosteer.git.runner import Cancellable, Git, literal, printable, terminated
from autosteer.system.errors import Problem
from autosteer.system.words import some_of

FROM_STDIN = ("--pathspec-from-file=-", "--pathspec-file-nul")


def staged_paths(git: Git) -> set[str]:
    head = resolve(git, "HEAD") or empty_tree(git)
    options = ("--cached", "--name-only", "--no-renames", "--ita-invisible-in-index", "-z")
    return set(git.paths("diff-index", *options, head, "--"))


def unstaged_paths(git: Git) -> set[str]:
    """With numbers, since `--name-only` also lists files that were only touched."""
    options = ("--numstat", "-z", "--no-renames", "--ignore-submodules=dirty")
    return {line.split("\t", 2)[2] for line in git.paths("diff-files", *options)}


def unmerged_paths(git: Git) -> list[str]:
    return sorted({entry.partition("\t")[2] for entry in git.paths("ls-files", "-z", "--unmerged")})


def index_entries(git: Git, paths: Sequence[str], id_length: int) -> bytes:
    """What `update-index -z --index-info` needs to make these paths as they are now."""
    # Staging `a/b` displaces a staged file `a`, and staging `a` all that is staged under it.
    above = {str(parent) for path in paths for parent in Path(path).parents[:-1]}
    below = tuple(f"{path}/" for path in paths)
    tops = literal({path.partition("/")[0] for path in paths})
    listed = git.paths("ls-files", "-z", "--stage", "--", *tops)
    kept = [
        entry
        for entry in listed
        if (name := entry.partition("\t")[2]) in (*paths, *above) or name.startswith(below)
    ]
    return terminated([*(f"0 {'0' * id_length}\t{path}" for path in paths), *kept])


def stage(git: Git, paths: Sequence[str]) -> None:
    names = terminated(path.rstrip("/") for path in paths)
    git.run("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=names)


def unstage(git: Git, paths: Sequence[str]) -> None:
    git.run("reset", "--quiet", *FROM_STDIN, stdin=terminated(literal(paths)))


def commit(
    git: Git, message: str, everything: bool, job: Cancellable, report: Callable[[str], object]
) -> None:
    """Commit what is staged, or everything. If a hook refuses, the index is as it was."""
    if unmerged := unmerged_paths(git):
        raise Problem(
            f"These files still have conflicts: {some_of([printable(p) for p in unmerged])}.",
            "Resolve them, then stage them.",
            "conflict",
        )
    new = git.paths("ls-files", "-z", "--others", "--exclude-standard") if everything else []
    if nested := [printable(path) for path in new if path.endswith("/")]:
        raise Problem(
            f"{some_of(nested)} is a repository of its own, whose files a commit would leave out.",
            "Ignore it, or add it with `git submodule add`.",
        )
    if new:
        git.run("add", "--intent-to-add", *FROM_STDIN, stdin=terminated(literal(new)))
    head = resolve(git, "HEAD")
    try:
        with tempfile.NamedTemporaryFile("w", encoding="utf-8", prefix="autosteer-") as file:
            file.write(message)
            file.flush()
            options = ("--cleanup=whitespace", f"--file={file.name}", *(["--all"] * everything))
            git.work("commit", *options, job=job, report=report)
    except Exception:
        if new and resolve(git, "HEAD") == head:  # Else it was stopped only after the commit.
            git.run("update-index", "-z", "--force-remove", "--stdin", stdin=terminated(new))
        raise
