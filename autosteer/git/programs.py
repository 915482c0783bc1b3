"""The programs that a repository's own git config and hooks would have git start."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from autosteer.git.checkouts import common_dir_of
from autosteer.git.confined import sandbox_around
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
CHECKOUT_HOOKS = ("post-checkout", "post-index-change", "reference-transaction")
FAST_FORWARD_HOOKS = ("post-merge", "post-index-change", "reference-transaction")
# All that a commit, merge, rebase or push can fire on this side.
HOOKS = (
    *CHECKOUT_HOOKS,
    "pre-commit",
    "pre-merge-commit",
    "prepare-commit-msg",
    "commit-msg",
    "post-commit",
    "post-merge",
    "pre-rebase",
    "post-rewrite",
    "applypatch-msg",
    "pre-applypatch",
    "post-applypatch",
    "pre-push",
    "pre-auto-gc",
)
CONFIGS_KEPT = 2_000

_configs: dict[Path, tuple[bytes, list[tuple[str, str]]]] = {}


def repository_config(git: Git) -> list[tuple[str, str]]:
    """The keys and values that come from the repository rather than from the user.

    Trust asks for them before nearly every command, so git is asked only when they have changed.
    """
    file = _config_file(git)
    text = _whole_config(file)
    if file and (known := _configs.get(file)) and known[0] == text:
        return known[1]
    fields = git.paths("config", "--list", "--includes", "--show-scope", "--show-origin", "-z")
    own = [
        (origin.removeprefix("file:"), entry)
        for scope, origin, entry in zip(fields[::3], fields[1::3], fields[2::3], strict=True)
        if scope in ("local", "worktree")
    ]
    entries = [entry.partition("\n")[::2] for _, entry in own]
    # Git passes over the file while a repository is damaged, or is another user's.
    was_read = own and file and (git.folder / own[0][0]).resolve() == file.resolve()
    if file and text and was_read and text == _whole_config(file):
        if len(_configs) >= CONFIGS_KEPT:
            _configs.clear()
        _configs[file] = text, entries
    return entries


def _config_file(git: Git) -> Path | None:
    if "GIT_DIR" in git.variables or sandbox_around(git.folder):
        return None
    common = common_dir_of(git.folder)
    return common / "config" if common else None


def _whole_config(file: Path | None) -> bytes | None:
    """Return what a repository's config file holds, if nothing else can add to that."""
    try:
        text = file.read_bytes() if file else b""
    except OSError:
        return None
    return None if re.search(rb"include|worktreeconfig", text, re.IGNORECASE) else text


def configured_programs(git: Git) -> list[tuple[str, str]]:
    return [
        (key, value)
        for key, value in repository_config(git)
        if PROGRAM_KEYS.fullmatch(key) and value not in STOCK_VALUES
    ]


def submodules(git: Git) -> Iterator[tuple[str, Git]]:
    """Each repository that is checked out inside this one, at any depth, with its path."""
    for link in re.findall(rb"(?:\A|\0)160000 [^\t]*\t([^\0]*)", git.run("ls-files", "-sz")):
        name = os.fsdecode(link)
        inner = git.at(git.folder / name)
        # With a broken `.git`, git would find the outer repository again.
        has_git = (inner.folder / ".git").exists() and not inner.folder.is_symlink()
        if has_git and inner.run("rev-parse", "--show-cdup", ok=(0, 128)) == b"\n":
            yield name, inner
            yield from ((f"{name}/{below}", each) for below, each in submodules(inner))


def repository_hooks(git: Git, names: Iterable[str]) -> list[Path]:
    """List those of these hooks that would run, unless they are the user's own."""
    folder = git.hooks_folder()
    hooks = [folder / name for name in names]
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
