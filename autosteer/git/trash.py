"""Taking a worktree out of git's sight with all that it holds, and putting it back.

Moving the folder alone loses work: `git worktree prune` would delete its git dir, with the index
and each submodule's repository, and `git gc` whatever only they name. So the git dir is moved
aside too, and a ref pins the objects. `move_out` puts back whatever `move_in` got round to.
"""

import json
import os
import re
import shutil
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from autosteer.git.changes import SUBMODULE_MODE
from autosteer.git.checkouts import git_dir_of
from autosteer.git.hidden import hidden_edits
from autosteer.git.relinking import REPLACED, link, link_submodule
from autosteer.git.runner import Git, GitError, terminated
from autosteer.git.scratch_index import scratch_index
from autosteer.git.snapshots import put_files
from autosteer.git.submodules import submodule_folders
from autosteer.git.three_way import NOBODY
from autosteer.system.trees import remove_tree

OBJECT_ID = re.compile(rb"\b(?:[0-9a-f]{64}|[0-9a-f]{40})\b")
BRANCH_LOG = "autosteer-branch-log"
LEFT_BRANCH_LOG = "autosteer-left-branch-log"
LEFT_OUT = "autosteer-left-out"
"""Lists the files that are not in the trashed folder, but can be had from the index."""


@dataclass(frozen=True)
class Trashing:
    id: str
    folder: str
    git_dir: str
    trashed_folder: str
    trashed_git_dir: str
    branch: str | None
    tip: str | None
    """The branch's commit. During a rebase that is not HEAD."""
    drops_branch: bool
    branch_config: list[tuple[str, str]] = field(default_factory=list)
    submodules: list[tuple[str, str]] = field(default_factory=list)
    """Each one's folder within the worktree, and its git dir within the worktree's."""
    left_branch: tuple[str, str] | None = None
    """The name and commit of a branch that goes too, although another was checked out."""

    @property
    def pin(self) -> str:
        return f"refs/autosteer/trash/{self.id}"

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> "Trashing":
        return cls(**json.loads(text))


def submodule_links(git: Git, git_dir: Path) -> list[tuple[str, str]]:
    own = ((folder, git_dir_of(folder) or folder) for folder in submodule_folders(git))
    return [
        (str(folder.relative_to(git.folder)), str(target.relative_to(git_dir)))
        for folder, target in dict(own).items()
        if target.is_relative_to(git_dir)
    ]


def branch_config(git: Git, branch: str) -> list[tuple[str, str]]:
    entries = (entry.partition("\n") for entry in git.paths("config", "--local", "--list", "-z"))
    return [
        (key.rpartition(".")[2], value)
        for key, _, value in entries
        if key.rpartition(".")[0] == f"branch.{branch}"
    ]


def move_in(git: Git, trashing: Trashing) -> None:
    """`git` is the repository's."""
    git_dir, trashed = Path(trashing.git_dir), Path(trashing.trashed_git_dir)
    left = trashing.left_branch and trashing.left_branch[0]
    for branch, log in ((trashing.branch, BRANCH_LOG), (left, LEFT_BRANCH_LOG)):
        if branch:
            with suppress(FileNotFoundError):
                shutil.copy(_branch_log(git_dir, branch), git_dir / log)
    _pin(git, trashing)
    if Path(trashing.folder).exists():
        Path(trashing.folder).rename(trashing.trashed_folder)
    else:
        Path(trashing.trashed_folder).mkdir()
        (git_dir / LEFT_OUT).write_bytes(terminated(_plain_files(_inside(git, git_dir, git_dir))))
    trashed.parent.mkdir(exist_ok=True)
    git_dir.rename(trashed)
    # Or git in the trashed folder would act on the next worktree to get this name.
    relink(git, Path(trashing.trashed_folder), trashed, trashing)
    if trashing.drops_branch and trashing.tip:
        git.run("update-ref", "-d", f"refs/heads/{trashing.branch}", trashing.tip)
        if trashing.branch_config:
            git.run("config", "--local", "--remove-section", f"branch.{trashing.branch}")
    if trashing.left_branch:
        name, tip = trashing.left_branch
        git.run("update-ref", "-d", f"refs/heads/{name}", tip)


def move_out(git: Git, trashing: Trashing) -> None:
    """Put the worktree back at the places and on the branch that `trashing` now names.

    It can be run again.
    """
    folder, git_dir = Path(trashing.folder), Path(trashing.git_dir)
    trashed = Path(trashing.trashed_git_dir)
    if Path(trashing.trashed_folder).exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        Path(trashing.trashed_folder).rename(folder)
    if trashed.exists():
        (trashed / "gitdir").write_bytes(bytes(folder / ".git") + b"\n")
        git_dir.parent.mkdir(exist_ok=True)
        trashed.rename(git_dir)
    if folder.exists():
        relink(git, folder, git_dir, trashing)
    if trashing.branch and trashing.tip:
        _restore_branch(git, trashing, trashing.branch, trashing.tip)
    if trashing.left_branch:
        with suppress(GitError):  # Another branch leaves no room for its name.
            _recreate_branch(git, git_dir, *trashing.left_branch, LEFT_BRANCH_LOG)
    if (git_dir / LEFT_OUT).exists():
        names = (git_dir / LEFT_OUT).read_bytes()
        git.at(folder).within(1800).run("checkout-index", "-u", "-f", "-z", "--stdin", stdin=names)
    for name in (LEFT_OUT, BRANCH_LOG, LEFT_BRANCH_LOG):
        (git_dir / name).unlink(missing_ok=True)
    git.run("update-ref", "-d", trashing.pin)
    _tidy(trashing)


def has_files(trashing: Trashing) -> bool:
    """Whether it had a folder when it was trashed, which has not been thinned since."""
    return not Path(trashing.trashed_git_dir, LEFT_OUT).exists()


def trashed_git(git: Git, trashing: Trashing) -> Git:
    return _inside(git, Path(trashing.trashed_git_dir), Path(trashing.trashed_folder)).within(1800)


def thin(git: Git, trashing: Trashing, spare: Iterable[str]) -> None:
    """Delete these ignored entries for good, and the files that the index can give back."""
    inside = trashed_git(git, trashing)
    for path in (inside.folder / entry for entry in spare):
        remove_tree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
    if has_files(trashing):
        edited = {*inside.paths("ls-files", "-z", "--modified"), *hidden_edits(inside)}
        same = set(_plain_files(inside)) - edited
        Path(trashing.trashed_git_dir, LEFT_OUT).write_bytes(terminated(same))
        put_files(inside, dict.fromkeys(same))


def destroy(git: Git | None, trashing: Trashing) -> None:
    for folder in (trashing.trashed_folder, trashing.trashed_git_dir):
        remove_tree(Path(folder))
    if git:
        git.run("update-ref", "-d", trashing.pin)
    _tidy(trashing)


def _inside(git: Git, git_dir: Path, folder: Path) -> Git:
    return git.at(folder).with_variables(GIT_DIR=str(git_dir), GIT_WORK_TREE=str(folder))


def _plain_files(git: Git) -> list[str]:
    """List the index's files, less submodules, conflicts and files that git was told not to look
    at.
    """
    entries = (entry.split("\t", 1) for entry in git.paths("ls-files", "-z", "--stage", "-v"))
    return [path for facts, path in entries if facts[:2] == "H " and facts[2:8] != SUBMODULE_MODE]


def _pin(git: Git, trashing: Trashing) -> None:
    git_dir = Path(trashing.git_dir)
    git = git.with_variables(GIT_ALLOW_PROTOCOL="none", **NOBODY)
    inside = _inside(git, git_dir, git_dir)
    texts = [
        (trashing.tip or "").encode(),
        (trashing.left_branch[1] if trashing.left_branch else "").encode(),
        inside.run("rev-list", "--walk-reflogs", "HEAD", ok=(0, 128)),
        inside.run("rev-parse", "--verify", "--quiet", "HEAD", ok=(0, 1)),
        inside.run("diff-index", "--cached", "--no-abbrev", "HEAD", "--", ok=(0, 128)),
        inside.run("ls-files", "--unmerged"),
        inside.run("ls-files", "--resolve-undo"),
    ]
    with scratch_index(inside, copy_of=git_dir / "index") as copy:
        texts.append(copy.run("write-tree", "--missing-ok", ok=(0, 128)))
    for place, folders, names in os.walk(git_dir):
        folders[:] = [name for name in folders if name not in ("modules", "lfs", REPLACED)]
        files = (Path(place, name) for name in names if "index" not in name)
        texts += [file.read_bytes() for file in files if file.is_file()]

    ids = b"\n".join({found for text in texts for found in OBJECT_ID.findall(text)})
    listing = git.text("cat-file", "--batch-check=%(objecttype) %(objectname)", stdin=ids + b"\n")
    objects = [line.split(" ") for line in listing.split("\n")]
    modes = {"blob": "100644", "tree": "40000"}
    entries = (f"{modes[kind]} {kind} {name}\t{name}" for kind, name in objects if kind in modes)
    tree = git.text("mktree", "-z", stdin=terminated(entries))
    commits = [name for kind, name in objects if kind == "commit"]
    if len(commits) > 1:
        commits = git.text("merge-base", "--independent", *commits).split()
    parents = (word for commit in commits for word in ("-p", commit))
    message = f"In AutoSteer's trash: {trashing.branch or trashing.folder}"
    pin = git.text("commit-tree", "--no-gpg-sign", *parents, "-m", message, tree)
    git.run("update-ref", trashing.pin, pin)


def relink(git: Git, folder: Path, git_dir: Path, trashing: Trashing) -> None:
    link(folder, git_dir)
    for path, own in trashing.submodules:
        link_submodule(git, folder / path, git_dir / own)


def _restore_branch(git: Git, trashing: Trashing, branch: str, tip: str) -> None:
    git_dir, ref = Path(trashing.git_dir), f"refs/heads/{branch}"
    _recreate_branch(git, git_dir, branch, tip, BRANCH_LOG)
    if trashing.branch_config and not branch_config(git, branch):
        for name, value in trashing.branch_config:
            git.run("config", "--local", "--add", f"branch.{branch}.{name}", value)
    rebases = [git_dir / state / "head-name" for state in ("rebase-merge", "rebase-apply")]
    if rebase := next((file for file in rebases if file.exists()), None):
        rebase.write_bytes(os.fsencode(f"{ref}\n"))
        return
    inside = _inside(git, git_dir, git_dir)
    if inside.text("symbolic-ref", "--quiet", "HEAD", ok=(0, 1)) != ref:
        inside.run("symbolic-ref", "HEAD", ref)


def _recreate_branch(git: Git, git_dir: Path, branch: str, tip: str, saved_log: str) -> None:
    ref, log = f"refs/heads/{branch}", _branch_log(git_dir, branch)
    if not git.text("rev-parse", "--verify", "--quiet", ref, ok=(0, 1)):
        git.run(
            "update-ref", "--create-reflog", "-m", "branch: Restored from the trash", ref, tip, ""
        )
        if log.exists() and (git_dir / saved_log).exists():
            shutil.copy(git_dir / saved_log, log)


def _branch_log(git_dir: Path, branch: str) -> Path:
    return git_dir.parents[1] / "logs/refs/heads" / branch


def _tidy(trashing: Trashing) -> None:
    for place in (trashing.trashed_git_dir, trashing.trashed_folder):
        with suppress(OSError):
            Path(place).parent.rmdir()
