"""git-crypt, which looks for its keys in each worktree's own git dir."""

import os
import re
import shlex
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from autosteer.git.checkouts import common_dir_of, git_dir_of
from autosteer.git.history import empty_tree, resolve
from autosteer.git.runner import Git, printable, terminated
from autosteer.git.scratch_index import scratch_index
from autosteer.git.snapshots import Blob, differences
from autosteer.system.errors import Problem
from autosteer.system.words import some_of

STATE = "git-crypt"
GUARD = "autosteer-git-crypt"
"""In a worktree's git dir, config that makes git fail where it would skip a missing filter."""
ENCRYPTED = b"\0GITCRYPT\0"


def with_keys(git: Git) -> Git:
    """A git that can decrypt files for a worktree that it is still adding."""
    if (shared := common_dir_of(git.folder)) and not (shared / STATE).is_dir():
        return git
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
    if git_dir and (git_dir / "../.." / STATE).is_dir() and (git_dir / "commondir").is_file():
        with suppress(FileExistsError):
            (git_dir / STATE).symlink_to(f"../../{STATE}")
        _note_keys(git_dir)


def expect_keys(git: Git) -> None:
    """A new worktree may get its keys only after its sessions have started, which need a guard."""
    if (git_dir := git_dir_of(git.folder)) and _is_mentioned(git):
        (git_dir / GUARD).touch()


def guard(folder: Path) -> Path | None:
    """With this config, nobody's git stores a worktree's files in clear after `git-crypt lock`."""
    git_dir = git_dir_of(folder)
    has_guard = git_dir and (_note_keys(git_dir) or _owns_keys(git_dir))
    return git_dir / GUARD if git_dir and has_guard else None


def _owns_keys(git_dir: Path) -> bool:
    """Whether it is a main checkout that has been unlocked. Locking leaves the keys' folder."""
    return (git_dir / STATE).is_dir() and not (git_dir / STATE).is_symlink()


def _requiring(name: str) -> str:
    return f'[filter "{name}"]\n\trequired = true\n' if re.fullmatch(r"[\w-]+", name) else ""


def _note_keys(git_dir: Path) -> bool:
    """Whether the worktree has a guard. Locking deletes the keys, so they are written down."""
    config, is_shared = git_dir / GUARD, (git_dir / STATE).is_symlink()
    for key in (git_dir / STATE).glob("keys/*") if is_shared else ():
        name = STATE if key.name == "default" else f"{STATE}-{key.name}"
        if section := _requiring(name):
            with config.open("a+") as file:
                file.seek(0)
                if section not in file.read():
                    file.write(section)
    return config.is_file()


def catch_up(git: Git) -> None:
    """Decrypt the files that were checked out while the repository was locked.

    `git-crypt unlock` does that in one checkout only, and git would encrypt the others' again.
    The main checkout is guarded only while a lock in another has left it decrypted, since git could
    not work in it if it were guarded and properly locked.
    """
    share_keys(git.folder)
    git_dir = git_dir_of(git.folder)
    if not (git_dir and (git_dir / STATE).is_dir()):
        return
    ready, locked = _filtered_files(git, _all_files(git))
    if _owns_keys(git_dir):
        clear = (path for path in locked if _is_clear(git.folder / path))
        names = {locked[p] for p in clear if _blob(git, f"HEAD:{p}").startswith(ENCRYPTED)}
        config, wanted = git_dir / GUARD, "".join(map(_requiring, sorted(names)))
        if wanted != (config.read_text() if config.is_file() else ""):
            config.write_text(wanted)
    for path in ready:
        if _start(git.folder / path) == ENCRYPTED and _is_as_in(git, ":0", path):
            os.utime(git.folder / path, (0, 0))  # Git skips a file that looks untouched.
            git.run("checkout-index", "--force", "--index", "--", path)


def require_safe_to_store(git: Git, paths: Collection[str]) -> None:
    """Refuse if git would store one of these files in clear, or encrypted twice.

    `git-crypt lock` leaves other checkouts decrypted, with no filter to encrypt them again.
    """
    if not (paths and _is_used(git)):
        return
    ready, locked = _filtered_files(git, paths)
    if clear := _changed_in_clear(git, locked):
        raise Problem(
            f"The repository is locked, so git would store {some_of(clear, 5)} unencrypted.",
            "Run `git-crypt unlock` in the main checkout first.",
        )
    _require_decrypted(git, ready)


def require_encrypted_index(git: Git) -> None:
    """Refuse to commit a secret that someone else's git has staged in clear.

    A hook may stage or stash any file, so with one, every secret that git cannot encrypt counts.
    """
    if not _is_used(git):
        return
    if os.access(hook := git.hooks_folder() / "pre-commit", os.X_OK):
        ready, locked = _filtered_files(git, _all_files(git))
        if clear := _changed_in_clear(git, locked):
            raise Problem(
                f"The repository is locked, so the hook {hook} could store "
                f"{some_of(clear, 5)} unencrypted.",
                "Run `git-crypt unlock` in the main checkout first. Without the key, keep a copy "
                "of that outside the worktree, and discard the change.",
            )
        if (config := guard(git.folder)) and config.is_file() and config.stat().st_size:
            _require_decrypted(git, ready)
    known = [commit for name in ("HEAD", "MERGE_HEAD") if (commit := resolve(git, name))]
    changes = differences(git, known[0] if known else empty_tree(git), git.text("write-tree"))
    staged = [(path, blob) for path, (_, blob) in changes.items() if blob]
    if clear := _in_clear(git, staged, known):
        raise Problem(
            f"Git has staged {some_of(clear, 5)} unencrypted.",
            "Unstage that first. To commit it, stage it again while git-crypt is unlocked.",
        )


def require_encrypted_commits(git: Git, head: str, known: Sequence[str]) -> None:
    """Refuse if a commit up to `head` has a secret in clear that the `known` commits lack."""
    if not _is_used(git, head):
        return
    commits = git.run("rev-list", head, "--not", *known, "--")
    options = ("--stdin", "--no-commit-id", "--no-renames", "--root", "--raw", "-r", "-c", "-z")
    fields, added = git.paths("diff-tree", *options, stdin=commits), []
    for details, path in zip(fields[::2], fields[1::2], strict=True):
        words = details.split()  # A colon for each parent, the modes, the ids and a status.
        added.append((path, Blob(words[details.count(":")], words[-2])))
    with scratch_index(git) as result:
        result.run("read-tree", head)
        clear = _in_clear(result, added, known)
    if clear:
        raise Problem(
            f"These commits hold {some_of(clear, 5)} unencrypted, though git-crypt should hide it.",
            "Nothing was changed. Take that out of the commits, and commit it again while "
            "git-crypt is unlocked.",
        )
    _require_decrypted(git, _filtered_files(git, {path for path, _ in added})[0])


def _in_clear(git: Git, files: Sequence[tuple[str, Blob]], known: Sequence[str]) -> list[str]:
    """List the new versions that are in clear, though the attributes in the index forbid it."""
    secret = _filters(git, {path for path, _ in files}, "--cached")
    clear = {
        printable(path)
        for path, blob in set(files)
        if path in secret
        and blob.mode.startswith("100")
        and _blob(git, blob.id)[: len(ENCRYPTED)] not in (ENCRYPTED, b"")
        and not any(_id_of(git, f"{commit}:{path}") == blob.id for commit in known)
    }
    return sorted(clear)


def _changed_in_clear(git: Git, paths: Iterable[str]) -> list[str]:
    clear = (path for path in paths if _is_clear(git.folder / path))
    return [printable(path) for path in clear if not _is_as_in(git, "HEAD", path)]


def _require_decrypted(git: Git, ready: Iterable[str]) -> None:
    if twice := [printable(path) for path in ready if _start(git.folder / path) == ENCRYPTED]:
        raise Problem(
            f"Git would encrypt {some_of(twice, 5)} twice: it is still encrypted in {git.folder}.",
            "Put a decrypted copy in its place, such as the main checkout's.",
        )


def _is_used(git: Git, place: str = "--cached") -> bool:
    git_dir = git_dir_of(git.folder)
    return bool(git_dir and ((git_dir / STATE).is_dir() or _is_mentioned(git, place)))


def _is_mentioned(git: Git, place: str = "--cached") -> bool:
    mentions = ("-l", "-e", f"filter={STATE}", place, "--", ":(glob)**/.gitattributes")
    return bool(git.run("grep", *mentions, ok=(0, 1)))


def _filters(git: Git, paths: Iterable[str], *options: str) -> dict[str, str]:
    answer = git.paths("check-attr", *options, "-z", "--stdin", "filter", stdin=terminated(paths))
    named = zip(answer[::3], answer[2::3], strict=True)
    return {path: name for path, name in named if name.startswith(STATE)}


def _filtered_files(git: Git, paths: Iterable[str]) -> tuple[list[str], dict[str, str]]:
    """List the files whose filter is configured, and the others with their filter's name."""
    filters = _filters(git, sorted(paths))
    ready = {n for n in set(filters.values()) if git.text("config", f"filter.{n}.clean", ok=(0, 1))}
    return (
        [path for path, name in filters.items() if name in ready],
        {path: name for path, name in filters.items() if name not in ready},
    )


def _all_files(git: Git) -> list[str]:
    return git.paths("ls-files", "-z", "--cached", "--others", "--exclude-standard")


def _id_of(git: Git, name: str) -> str:
    return git.text("rev-parse", "--verify", "--quiet", name, ok=(0, 1, 128))


def _is_as_in(git: Git, place: str, path: str) -> bool:
    return _blob(git, f"{place}:{path}") == (git.folder / path).read_bytes()


def _blob(git: Git, name: str) -> bytes:
    return git.run("cat-file", "blob", name, ok=(0, 128))


def _is_clear(file: Path) -> bool:
    return _start(file) not in (ENCRYPTED, b"")


def _start(file: Path) -> bytes:
    if file.is_symlink() or not file.is_file():
        return b""
    with file.open("rb") as stream:
        return stream.read(len(ENCRYPTED))
