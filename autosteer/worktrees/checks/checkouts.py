"""The checkout in which a worktree's files are checked. It is kept for its installed packages."""

from pathlib import Path

from autosteer.git.checkouts import git_dir_of
from autosteer.git.ignored import ignored_entries
from autosteer.git.merging import add_detached, confine_like
from autosteer.git.runner import Git, GitError
from autosteer.system.trees import remove_tree

PACKAGES = ("node_modules", ".venv", "venv", "vendor", "target", ".tox", ".gradle", "Pods")


class Checkouts:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def prepare(
        self, git: Git, worktree_id: str, commit: str, confined: bool, afresh: bool
    ) -> tuple[Git, bool]:
        """Return a checkout with only this commit's files, and whether it has earlier packages.

        What a confined check has left is never run unconfined.
        """
        kind = "confined" if confined else "free"
        folder = self._folder / worktree_id / kind / git.folder.name
        confine_like(git, folder)
        if not afresh and git_dir_of(folder):
            try:
                _reset(git.at(folder), commit)
                return git.at(folder), True
            except (GitError, OSError):
                pass  # The last check may have left it in any state.
        self.remove(worktree_id)
        add_detached(git, folder, commit, whole=True)
        return git.at(folder), False

    def worktree_ids(self) -> list[str]:
        return [each.name for each in self._folder.glob("*")]

    def remove(self, worktree_id: str) -> None:
        for folder in (self._folder / worktree_id).glob("*/*"):
            git_dir = git_dir_of(folder)
            # A check could have rewritten `.git` to name some other folder.
            if git_dir and _belongs_to(git_dir, folder):
                remove_tree(git_dir)
        remove_tree(self._folder / worktree_id)


def _reset(git: Git, commit: str) -> None:
    git_dir = git_dir_of(git.folder)
    if not (git_dir and _belongs_to(git_dir, git.folder)):
        raise GitError("It is no longer a checkout of its own.")
    git.run("checkout", "--detach", "--force", "--no-recurse-submodules", commit, "--")
    git.run("clean", "-ffdq")
    for entry in ignored_entries(git):
        if not (entry.endswith("/") and Path(entry).name in PACKAGES):
            path = git.folder / entry
            remove_tree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
    if (git.folder / ".gitmodules").is_file():
        clean = "git reset --hard --quiet && git clean -ffdxq"
        git.run("submodule", "--quiet", "foreach", "--recursive", clean)


def _belongs_to(git_dir: Path, folder: Path) -> bool:
    try:
        return (git_dir / (git_dir / "gitdir").read_text().strip()).samefile(folder / ".git")
    except OSError:
        return False
