"""Edits that `git status` does not show."""

import os

from autosteer.git.changes import SUBMODULE_MODE
from autosteer.git.runner import Git, terminated
from autosteer.git.scratch_index import scratch_index


def hidden_edits(git: Git) -> set[str]:
    """Under skip-worktree or assume-unchanged, or dropped by a filter, as notebook output is."""
    listed = (entry.split("\t", 1) for entry in git.paths("ls-files", "-z", "--stage", "-v"))
    entries = {path: facts.split(" ") for facts, path in listed}
    files = {path: facts for path, facts in entries.items() if facts[1] != SUBMODULE_MODE}
    return _unwatched(git, files) | _filtered(git, files)


def _unwatched(git: Git, files: dict[str, list[str]]) -> set[str]:
    marked = [
        f"{mode} {blob}\t{path}"
        for path, (mark, mode, blob, _) in files.items()
        if mark not in "HM" and os.path.lexists(git.folder / path)
    ]
    if not marked:
        return set()
    git = git.with_config({"core.sparseCheckout": "false", "core.ignoreStat": "false"})
    with scratch_index(git) as unmarked:
        unmarked.run("update-index", "-z", "--index-info", stdin=terminated(marked))
        return set(unmarked.paths("ls-files", "-z", "--modified"))


def _filtered(git: Git, files: dict[str, list[str]]) -> set[str]:
    """LFS is known to keep every byte, and its files are too large to read for nothing."""
    keys = git.text("config", "--name-only", "--get-regexp", r"^filter\.", ok=(0, 1)).split("\n")
    filters = {key.partition(".")[2].rpartition(".")[0] for key in keys} - {"", "lfs"}
    if not filters:
        return set()
    answers = git.paths("check-attr", "-z", "--stdin", "filter", stdin=terminated(files))
    return {
        path
        for path, name in zip(answers[::3], answers[2::3], strict=True)
        if name in filters and not _is_as_checked_out(git, path, files[path][2])
    }


def _is_as_checked_out(git: Git, path: str, blob: str) -> bool:
    file = git.folder / path
    if file.is_symlink() or not file.is_file():
        return True
    return (
        git.run("cat-file", "--filters", f"--path={path}", blob, ok=(0, 128)) == file.read_bytes()
    )
