"""The programs that a repository's own git config and hooks would have git start."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from autosteer.git.runner import Git

PROGRAM_KEYS = re.compile(
    r"core\.(fsmonitor|hookspath|sshcommand|gitproxy|askpass|alternaterefscommand)"
    r"|filter\..*\.(clean|smudge|process)"
    r"|diff\.(external|.*\.(textconv|command))"
    r"|merge\..*\.driver"
    r"|hook\..*\.command"
    r"|gc\.recentobjectshook"
    r"|trailer\..*\.(cmd|command)"
    r"|gpg\.(.*\.)?(program|defaultkeycommand)"
    r"|credential\.(.*\.)?helper"
    r"|remote\..*\.(uploadpack|receivepack|vcs)"
    r"|protocol\.(ext\.)?allow"
    r"|lfs\.(extension|customtransfer)\..*",
    re.DOTALL,
)
# What `git lfs install --local` writes, and the switches for git's built-in monitor.
STOCK_VALUES = frozenset(
    {
        "git-lfs clean -- %f",
        "git-lfs smudge -- %f",
        "git-lfs smudge --skip -- %f",
        "git-lfs filter-process",
        "git-lfs filter-process --skip",
        "true",
        "false",
        "",
    }
)
# Other hooks wait for a commit, merge or push; a checkout or a status fires these.
UNASKED_HOOKS = ("post-checkout", "post-index-change", "reference-transaction")


def repository_config(git: Git) -> list[tuple[str, str]]:
    """The keys and values that come from the repository rather than from the user."""
    fields = git.paths("config", "--list", "--includes", "--show-scope", "-z")
    return [
        entry.partition("\n")[::2]
        for scope, entry in zip(fields[::2], fields[1::2], strict=True)
        if scope in ("local", "worktree")
    ]


def configured_programs(git: Git) -> list[tuple[str, str]]:
    return [
        (key, value)
        for key, value in repository_config(git)
        if PROGRAM_KEYS.fullmatch(key) and value not in STOCK_VALUES
    ]


def unasked_hooks(git: Git) -> list[Path]:
    """The repository's hooks that run without anyone committing or pushing."""
    folder = git.hooks_folder()
    hooks = [folder / name for name in UNASKED_HOOKS]
    hooks = [hook for hook in hooks if hook.is_file() and os.access(hook, os.X_OK)]
    if not hooks or "core.hookspath" in dict(repository_config(git)):
        return hooks
    git_dir = git.folder / git.text("rev-parse", "--git-common-dir")
    if folder.resolve() == (git_dir / "hooks").resolve() or folder.is_relative_to(git.folder):
        return hooks
    return []  # The user's own config named that folder, for all repositories.


def disarm(git: Git, keys: Iterable[str]) -> Git:
    """A git that starts none of these programs, whatever it is asked to read."""
    blanks = dict.fromkeys(keys, "")
    if not blanks:
        return git
    for key in list(blanks):
        if key.startswith("filter."):
            blanks[key.rpartition(".")[0] + ".required"] = "false"
    # A partial clone fetches missing objects, through whatever its remote names.
    return git.with_config(blanks).with_variables(GIT_ALLOW_PROTOCOL="none")
