"""Keeping our own git from running, unconfined, anything that a sandboxed agent wrote.

Git itself has to write the repository, so it stays outside the sandbox. What it starts goes inside:
hooks, filters, merge drivers, and any git in a nested repository, whose config the agent chose.
"""

import os
import re
import shlex
import subprocess
import tempfile
import zlib
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from autosteer.git import confined_pre_commit
from autosteer.system.sandbox import Sandbox

Bounds = Callable[[], Sandbox]

FOLDERS: dict[Path, Bounds] = {}
"""The confined checkouts. It is the process's, so that no maker of a `Git` can forget to ask."""

PROGRAM_KEYS = r"^(filter|merge|diff|hook)\..*\.(clean|smudge|process|driver|textconv|command)$"
HOOK_NAMES = (
    "applypatch-msg commit-msg post-applypatch post-checkout post-commit post-index-change "
    "post-merge post-rewrite pre-applypatch pre-auto-gc pre-commit pre-merge-commit pre-push "
    "pre-rebase prepare-commit-msg reference-transaction"
)
# LFS keeps its objects in the git dir, and runs nothing from a checkout.
_LFS = re.compile(r"git-lfs (clean|smudge|filter-process)( --skip)?( -- %f)?")
_LFS_HOOK = re.compile(
    r"#!/bin/sh\ncommand -v git-lfs >/dev/null 2>&1 \|\| \{ (echo|printf) >&2 [^`$]*; exit 2; \}\n"
    r'git lfs [a-z-]+ "\$@"\n?'
)
_PLACEHOLDER = re.compile(r"""%%|(['"]?)(%[A-Za-z])\1""")
_SCRIPTS = {
    "confine": 'eval "exec $AUTOSTEER_WRAPPER"\' -- "$@"\'',
    "hook": """name=${0##*/}; hook=$AUTOSTEER_HOOKS/$name
case " $AUTOSTEER_LFS_HOOKS " in *" $name "*) exec git lfs "$name" "$@";; esac
[ -x "$hook" ] || exit 0
[ "$name" != pre-commit ] || exec "$AUTOSTEER_SHIMS/pre-commit" "$hook"
case $name in *-msg) AUTOSTEER_WRAPPER="$AUTOSTEER_WRAPPER"' --bind "$1" "$1"';; esac
eval "exec $AUTOSTEER_WRAPPER"' -- /bin/sh -c '\\''"$0" "$@"'\\'' "$hook" "$@"'""",
    "pre-commit": confined_pre_commit.SCRIPT,
    # Git finds this first when it starts another git, as it does to look into a submodule.
    "git": """case $(pwd -P)/ in "$AUTOSTEER_TREE"/?* | "$AUTOSTEER_PRIVATE"/*)
  eval "exec $AUTOSTEER_NESTED_WRAPPER"' -- "$AUTOSTEER_GIT" "$@"';;
esac
exec "$AUTOSTEER_GIT" "$@\"""",
}


def sandbox_around(folder: Path) -> Sandbox | None:
    for place in (folder, *folder.parents) if FOLDERS else ():
        if bounds := FOLDERS.get(place):
            return bounds()
    return None


def bounds_of_copy(sandbox: Sandbox, folder: Path) -> Sandbox:
    """Return the bounds of another checkout of its files, whose hooks are kept beside that."""
    return replace(sandbox, tree=folder, readable=(*sandbox.readable, sandbox.tree, folder.parent))


def own_git_dir(sandbox: Sandbox) -> Path | None:
    """Return where its `.git` leads, unless that has been made to lead anywhere else."""
    pointer = sandbox.tree / ".git"
    with suppress(OSError, ValueError):
        if pointer.is_file() and not pointer.is_symlink():
            git_dir = _named_in(pointer)
            is_written = any(map(git_dir.is_relative_to, (sandbox.tree, sandbox.private)))
            if not is_written and _named_in(git_dir / "gitdir") == pointer:
                return git_dir
    return None


def nested_wrapper(sandbox: Sandbox, env: Mapping[str, str]) -> list[str]:
    """It may write the git dirs of this checkout's submodules, which no unconfined git reads."""
    git_dir = own_git_dir(sandbox)
    modules = [git_dir / "modules"] if git_dir else []
    return replace(sandbox, network=False).wrapper(env, *modules)


def variables(sandbox: Sandbox, env: Mapping[str, str]) -> dict[str, str]:
    """Return those with which any git confines the gits that it starts in nested repositories."""
    shims = _shims(sandbox.home / "run", env.get("PATH", os.defpath))
    # A git that is inside already cannot see the shims, and starts its filters as they are.
    outside = ["--unsetenv", "GIT_EXEC_PATH", "--setenv", "AUTOSTEER_CONFINE", "env"]
    if index := env.get("GIT_INDEX_FILE"):
        sandbox = replace(sandbox, readable=(*sandbox.readable, Path(index).parent))
    return {
        "GIT_EXEC_PATH": str(shims / "programs"),
        "AUTOSTEER_SHIMS": str(shims),
        "AUTOSTEER_CONFINE": str(shims / "confine"),
        "AUTOSTEER_GIT": str((shims / "git").readlink()),
        "AUTOSTEER_TREE": str(sandbox.tree),
        "AUTOSTEER_PRIVATE": str(sandbox.private),
        "AUTOSTEER_WRAPPER": shlex.join([*sandbox.wrapper(env), *outside]),
        "AUTOSTEER_NESTED_WRAPPER": shlex.join([*nested_wrapper(sandbox, env), *outside]),
    }


def hook_variables(folder: Path) -> dict[str, str]:
    """`folder` has the real hooks."""
    of_lfs = (name for name in HOOK_NAMES.split() if _is_lfs_hook(folder / name))
    return {"AUTOSTEER_HOOKS": str(folder), "AUTOSTEER_LFS_HOOKS": " ".join(of_lfs)}


def programs(entries: Iterable[str]) -> dict[str, str]:
    """Return the config that runs each of these in the sandbox. They are as `config -z` lists."""
    found = dict(entry.partition("\n")[::2] for entry in entries)
    return {k: _confined(k, v) for k, v in found.items() if v and not _LFS.fullmatch(v)}


def _confined(key: str, command: str) -> str:
    """Git fills in `%f` and the like already quoted, so they become the shell's arguments."""
    passed: list[str] = []

    def as_argument(match: re.Match[str]) -> str:
        if not match[2]:
            return "%"
        passed.append(match[2])
        return f'"${{{len(passed)}}}"'

    if key.endswith((".clean", ".smudge", ".driver")):
        script = _PLACEHOLDER.sub(as_argument, command).replace("%", "%%")
    else:
        script = command if key.endswith(".process") else f'{command} "$@"'
    return " ".join(['"$AUTOSTEER_CONFINE" /bin/sh -c', shlex.quote(script), "sh", *passed])


def _is_lfs_hook(file: Path) -> bool:
    is_small = file.is_file() and file.stat().st_size < 1000
    return is_small and bool(_LFS_HOOK.fullmatch(file.read_text(errors="replace")))


def _named_in(pointer: Path) -> Path:
    with pointer.open("rb") as file:
        named = os.fsdecode(file.read(5000)).removeprefix("gitdir: ").rstrip("\r\n")
    return (pointer.parent / named).resolve()


def _shims(run: Path, path: str) -> Path:
    """Return a folder with our hooks, and with git's own programs but for `git` itself."""
    if (folder := run / "shims" / f"{zlib.crc32(os.fsencode(path)):x}").is_dir():
        return folder
    said = subprocess.run(
        ["git", "--exec-path"], env={"PATH": path}, capture_output=True, check=True
    )
    (run / "shims").mkdir(parents=True, exist_ok=True)
    real, made = Path(os.fsdecode(said.stdout[:-1])), Path(tempfile.mkdtemp(dir=run / "shims"))
    for name in ("programs", "hooks"):
        (made / name).mkdir()
    for name, script in _SCRIPTS.items():
        file = made / ("programs/git" if name == "git" else name)
        file.write_text(f"#!/bin/sh\n{script}\n")
        file.chmod(0o700)
    for program in real.iterdir():
        (made / ("git" if program.name == "git" else f"programs/{program.name}")).symlink_to(
            program
        )
    for name in HOOK_NAMES.split():
        (made / "hooks" / name).symlink_to("../hook")
    with suppress(OSError):  # Another thread has just made it.
        made.rename(folder)
    return folder
