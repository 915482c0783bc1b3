"""Making a folder a worktree again, after its `.git` or the whole of it was deleted."""

import os
from pathlib import Path

from autosteer.git.checkouts import git_dir_of
from autosteer.git.runner import Git
from autosteer.system.model import new_id
from autosteer.system.trees import remove_tree

REPLACED = "autosteer-replaced-git"
"""In a worktree's git dir, the repositories that were made in the place of its `.git`."""


def link(folder: Path, git_dir: Path) -> None:
    pointer = folder / ".git"
    if pointer.is_dir() or pointer.is_symlink():
        (git_dir / REPLACED).mkdir(exist_ok=True)
        pointer.rename(git_dir / REPLACED / new_id())
    pointer.write_bytes(b"gitdir: " + bytes(git_dir) + b"\n")


def link_submodule(git: Git, folder: Path, git_dir: Path) -> None:
    (folder / ".git").write_bytes(os.fsencode(f"gitdir: {os.path.relpath(git_dir, folder)}\n"))
    back = os.path.relpath(folder, git_dir)
    git.run("config", "--file", str(git_dir / "config"), "core.worktree", back)


def relink_submodules(git: Git, git_dir: Path) -> None:
    """Their links are relative, so they break when a worktree or its git dir moves alone."""
    options = ("-z", "--file", ".gitmodules", "--get-regexp", r"^submodule\..*\.path$")
    for key, _, path in (e.partition("\n") for e in git.paths("config", *options, ok=(0, 1))):
        name = key.removeprefix("submodule.").removesuffix(".path")
        folder, own = git.folder / path, git_dir / "modules" / name
        is_inside = ".." not in (*name.split("/"), *path.split("/")) and not path.startswith("/")
        if is_inside and (folder / ".git").is_file() and (own / "config").is_file():
            link_submodule(git, folder, own)
            relink_submodules(git.at(folder), own)


def add_git_dir(git: Git, folder: Path, scratch: Path, what: list[str]) -> Path:
    """A new git dir for a folder that may have files, where `git worktree add` refuses to go.

    `what` is the branch or commit to check out, after any options.
    """
    empty = scratch / new_id() / folder.name
    try:
        git.run("worktree", "add", "--no-checkout", *what[:-1], "--", str(empty), what[-1])
        git_dir = git_dir_of(empty)
        assert git_dir
        git.at(empty).run("read-tree", "HEAD")
        (git_dir / "gitdir").write_bytes(bytes(folder / ".git") + b"\n")
    finally:
        remove_tree(empty.parent)
    return git_dir
