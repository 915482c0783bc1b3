"""The user's index. Only what the user asked for comes here."""

import os
from collections.abc import Collection, Mapping, Sequence

from autosteer.git.changes import OPTIONS, Change, parse_changes
from autosteer.git.crypt import require_safe_to_store
from autosteer.git.history import empty_tree, resolve
from autosteer.git.runner import Git, literal, terminated

FROM_STDIN = ("--pathspec-from-file=-", "--pathspec-file-nul")

Entries = Mapping[str, tuple[str, ...]]
"""Each path's `MODE ID STAGE`: none if it is not in the index, and several in a conflict."""


def staged_paths(git: Git) -> set[str]:
    return set(_compare_index(git, "--name-only", "--no-renames"))


def staged_changes(git: Git) -> dict[str, Change]:
    """Read the staged changes by path.

    A rename is there under both of its paths, and a conflict is not staged yet.
    """
    changes = parse_changes(_compare_index(git, "--raw", "--numstat", "--diff-filter=u", *OPTIONS))
    return {path: change for change in changes for path in change.paths}


def unstaged_paths(git: Git) -> set[str]:
    """This asks git for numbers, since `--name-only` also lists files that were only touched."""
    options = ("--numstat", "-z", "--no-renames", "--ignore-submodules=dirty")
    rows = [line.split("\t", 2) for line in git.paths("diff-files", *options)]
    paths = {path for _, _, path in rows}
    # A binary file has no numbers, and is listed either way.
    if binary := {path for added, _, path in rows if added == "-"}:
        options = ("--porcelain", "-z", "--no-renames", "--untracked-files=no")
        paths -= binary - {line[3:] for line in git.paths("status", *options) if line[1] != " "}
    return paths


def unmerged_paths(git: Git) -> list[str]:
    return sorted({entry.partition("\t")[2] for entry in git.paths("ls-files", "-z", "--unmerged")})


def stage(git: Git, changes: Sequence[Change]) -> None:
    """Stage them as they are listed: a deleted file goes even if an ignored copy is there."""
    present = [change.path for change in changes if change.status != "deleted"]
    require_safe_to_store(git, present)
    gone = [c.old_path or c.path for c in changes if c.status in ("deleted", "renamed")]
    if gone:
        git.run("update-index", "--force-remove", "-z", "--stdin", stdin=terminated(gone))
    # Else git would remove those that a sparse checkout leaves out of the folder.
    stage_paths(git, present, "--ignore-skip-worktree-entries")


def stage_paths(git: Git, paths: Sequence[str], *options: str) -> None:
    names = terminated(path.rstrip("/") for path in paths)
    options = ("--add", "--remove", "--replace", *options)
    git.run("update-index", *options, "-z", "--stdin", stdin=names)


def unstage(git: Git, paths: Collection[str]) -> None:
    if paths:  # With none, git would take it to mean all.
        git.run("reset", "--quiet", *FROM_STDIN, stdin=terminated(literal(paths)))


def read_entries(git: Git, paths: Collection[str]) -> Entries:
    """Read the index entries of these paths, and of all that staging them would displace."""
    # Staging `a/b` displaces a staged file `a`, and staging `a` all that is staged under it.
    wanted = set(paths)
    above = {folder for path in wanted for folder in _folders(path)}
    listed = decode_entries(git.run("ls-files", "-z", "--stage"))
    return dict.fromkeys(wanted, ()) | {
        path: entries
        for path, entries in listed.items()
        if path in wanted or path in above or not wanted.isdisjoint(_folders(path))
    }


def write_entries(git: Git, entries: Entries) -> None:
    if entries:
        git.run("update-index", "-z", "--index-info", stdin=encode_entries(git, entries))
        # Entries that are written by id look changed until git has read their files.
        git.run("update-index", "-q", "--unmerged", "--refresh", ok=(0, 1))


def encode_entries(git: Git, entries: Entries) -> bytes:
    """What `update-index -z --index-info` needs to make these paths so."""
    removal = "0 " + "0" * len(empty_tree(git))
    present = (f"{entry}\t{path}" for path in entries for entry in entries[path])
    return terminated([*(f"{removal}\t{path}" for path in entries), *present])


def decode_entries(encoded: bytes) -> Entries:
    entries: dict[str, tuple[str, ...]] = {}
    for field in os.fsdecode(encoded).split("\0")[:-1]:
        entry, _, path = field.partition("\t")
        entries[path] = () if entry.startswith("0 ") else (*entries.get(path, ()), entry)
    return entries


def _compare_index(git: Git, *options: str) -> list[str]:
    head = resolve(git, "HEAD") or empty_tree(git)
    return git.paths(
        "diff-index", "--cached", "--ita-invisible-in-index", "-z", *options, head, "--"
    )


def _folders(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[:end]) for end in range(1, len(parts))]
