"""git-crypt, which looks for its keys in each worktree's own git dir."""

import os
import re
import shlex
from pathlib import Path

from autosteer.git.checkouts import git_dir_of
from autosteer.git.runner import Git, printable
from autosteer.system.errors import Problem
from autosteer.system.words import some_of

STATE = "git-crypt"
GUARD = "autosteer-git-crypt"
"""In a worktree's git dir, config that makes git fail where it would skip a missing filter."""
ENCRYPTED = b"\0GITCRYPT\0"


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
    """Share the keys by a link, so that no key is copied, and locking the repository takes them all
    away.
    """
    git_dir = git_dir_of(folder)
    if git_dir and (git_dir / "../.." / STATE).is_dir() and not os.path.lexists(git_dir / STATE):
        (git_dir / STATE).symlink_to(f"../../{STATE}")
    if git_dir:
        _note_keys(git_dir)


def guard_variables(folder: Path) -> dict[str, str]:
    """With these, nobody's git stores that worktree's files in clear after `git-crypt lock`.

    They apply to no other checkout. GIT_CONFIG_COUNT would not do: Codex can drop a variable that
    has KEY in its name.
    """
    git_dir = git_dir_of(folder)
    if not (git_dir and _note_keys(git_dir)):
        return {}
    pattern = re.sub(r"[\\*?\[]", r"\\\g<0>", str(git_dir))
    words = (f"includeIf.gitdir:{pattern}.path", str(git_dir / GUARD))
    quoted = ("'" + word.replace("'", "'\\''") + "'" for word in words)
    return {"GIT_CONFIG_PARAMETERS": "=".join(quoted)}


def _note_keys(git_dir: Path) -> bool:
    """Whether the worktree has ever had a key. Locking deletes them, so they are written down."""
    guard, is_shared = git_dir / GUARD, (git_dir / STATE).is_symlink()
    for key in (git_dir / STATE).glob("keys/*") if is_shared else ():
        name = STATE if key.name == "default" else f"{STATE}-{key.name}"
        section = f'[filter "{name}"]\n\trequired = true\n'
        if re.fullmatch(r"[\w-]+", name):
            with guard.open("a+") as file:
                file.seek(0)
                if section not in file.read():
                    file.write(section)
    return guard.is_file()


def require_unlocked(git: Git) -> None:
    """`git-crypt lock` leaves other worktrees decrypted, with no filter to encrypt them again."""
    git_dir = git_dir_of(git.folder)
    if not (git_dir and (git_dir / STATE).is_symlink()):
        return
    files = git.run("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    answer = git.paths("check-attr", "-z", "--stdin", "filter", stdin=files)
    filters = dict(zip(answer[::3], answer[2::3], strict=True))
    used = {name for name in filters.values() if name.startswith(STATE)}
    locked = {name for name in used if not git.text("config", f"filter.{name}.clean", ok=(0, 1))}
    unguarded = (path for path, name in filters.items() if name in locked)
    if clear := [printable(path) for path in unguarded if _is_clear(git.folder / path)]:
        raise Problem(
            f"The repository is locked, so git would store {some_of(clear, 5)} unencrypted.",
            "Run `git-crypt unlock` in the main checkout first.",
        )


def _is_clear(file: Path) -> bool:
    if not file.is_file():
        return False
    with file.open("rb") as stream:
        return stream.read(len(ENCRYPTED)) not in (ENCRYPTED, b"")
