"""Finding the repository that a folder belongs to."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from autosteer.git.runner import Git, GitError, printable
from autosteer.system.errors import Problem


@dataclass(frozen=True)
class Repository:
    root: Path
    """The main checkout; for a bare repository, the folder that people know it by."""
    git_dir: Path
    """The one that all its worktrees share."""
    bare: bool

    @property
    def exists(self) -> bool:
        return (self.git_dir / "HEAD").is_file() and self.root.is_dir()

    def git(self, env: Mapping[str, str]) -> Git:
        if self.bare:
            return Git(self.git_dir, env).with_variables(GIT_DIR=str(self.git_dir))
        return Git(self.root, env)


def discover(path: Path, env: Mapping[str, str]) -> Repository:
    """The repository around a path, which may be anywhere in any of its worktrees."""
    shown = printable(str(path))
    if not path.exists():
        raise Problem(f"There is no folder {shown}.", "Check the path.", "not_found")
    git = Git(path if path.is_dir() else path.parent, env)

    try:
        answer = git.text("rev-parse", "--is-inside-work-tree", "--git-common-dir")
    except GitError as error:
        if "not a git repository" not in error.message:
            raise
        if "not a git repository: " in error.message:  # Its `.git` file leads nowhere.
            raise Problem(
                f"The git folder of {shown} has been moved or deleted.",
                "If the repository has moved, open it in its new place.",
                "not_a_repository",
            ) from None
        raise Problem(
            f"{shown} is not a git repository.",
            "Choose a folder inside one, or run `git init` there.",
            "not_a_repository",
        ) from None
    in_checkout, _, common = answer.partition("\n")
    git_dir = (git.folder / common).resolve()

    def locate(option: str) -> Path:
        return (git.folder / git.text("rev-parse", option)).resolve()

    if in_checkout == "true":
        top = locate("--show-toplevel")
        if top / ".git" == git_dir or locate("--git-dir") == git_dir:
            return Repository(top, git_dir, bare=False)

    shared = Git(git_dir, env).with_variables(GIT_DIR=str(git_dir))
    if checkout := shared.text("config", "core.worktree", ok=(0, 1)):
        return Repository((git_dir / checkout).resolve(), git_dir, bare=False)
    bare = shared.text("config", "--bool", "core.bare", ok=(0, 1)) == "true"
    if git_dir.name in (".git", ".bare"):
        return Repository(git_dir.parent, git_dir, bare)
    return Repository(git_dir, git_dir, bare=True)
