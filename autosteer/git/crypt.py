"""git-crypt, which looks for its keys in each worktree's own git dir."""

import os
import shlex
from pathlib import Path

from autosteer.git.checkouts import git_dir_of
from autosteer.git.runner import Git

STATE = "git-crypt"


def with_keys(git: Git) -> Git:
    """A git that can decrypt files for a worktree that it is still adding."""
    pattern = r"^filter\.git-crypt.*\.(smudge|clean)$"
    entries = git.paths("config", "-z", "--get-regexp", pattern, ok=(0, 1))
    if not entries:
        return git
    common = shlex.quote(git.text("rev-parse", "--path-format=absolute", "--git-common-dir"))
    filters = (entry.partition("\n") for entry in entries)
    return git.with_config({key: f"GIT_DIR={common} {run}" for key, _, run in filters if run})


def share_keys(folder: Path) -> None:
    """By a link, so that no key is copied, and locking the repository takes them all away."""
    git_dir = git_dir_of(folder)
    if git_dir and (git_dir / "../.." / STATE).is_dir() and not os.path.lexists(git_dir / STATE):
        (git_dir / STATE).symlink_to(f"../../{STATE}")
