"""Small reads of commits: by pygit2, or by the git program where pygit2 cannot read them.

pygit2 never touches a working tree here: it would hold the GIL, and it misreads sparse and
filtered checkouts.
"""

from collections.abc import Sequence
from typing import NamedTuple

from autosteer.git.runner import Git
from autosteer.system.errors import Problem


class Commit(NamedTuple):
    id: str
    tree: str
    parents: tuple[str, ...]


def resolve(git: Git, name: str) -> str | None:
    """The commit that a branch, tag or id names."""
    options = ("--verify", "--quiet", "--end-of-options")
    return git.text("rev-parse", *options, f"{name}^{{commit}}", ok=(0, 1, 128)) or None


def require_whole_history(git: Git) -> None:
    """Call it when two commits seem to share none: a shallow clone may only lack that one."""
    if git.text("rev-parse", "--is-shallow-repository") == "true":
        cause = "This clone is shallow, and has no commit that both branches share."
        hint = "Nothing was changed. Run `git fetch --unshallow`, and try again."
        raise Problem(cause, hint, "unrelated") from None


def empty_tree(git: Git) -> str:
    return git.text("hash-object", "-t", "tree", "--stdin")


def list_commits(git: Git, *revisions: str, paths: Sequence[str] = ()) -> list[Commit]:
    """List commits so that each comes after its parents."""
    options = ("--topo-order", "--reverse", "--no-commit-header", "--format=%H %T %P")
    lines = git.text("rev-list", *options, *revisions, "--", *paths).splitlines()
    return [Commit(id, tree, tuple(parents)) for id, tree, *parents in map(str.split, lines)]


def contains(git: Git, commit: str, ancestor: str) -> bool:
    return commit == ancestor or not ahead_behind(git, ancestor, commit)[0]


def subjects(git: Git, *revisions: str, limit: int = 100) -> list[str]:
    """The first line of each commit's message, newest first, merges aside."""
    options = (f"-{limit}", "--no-merges", "--no-show-signature", "--format=%s")
    return git.run("log", *options, *revisions, "--").decode(errors="replace").splitlines()


def ahead_behind(git: Git, head: str, parent: str) -> tuple[int, int]:
    import pygit2  # Not loaded until a branch has moved: it adds to the server's start and size.

    try:
        ahead, behind = pygit2.Repository(str(git.folder)).ahead_behind(head, parent)
    except (pygit2.GitError, KeyError, ValueError, OSError):
        ahead, behind = map(
            int, git.run("rev-list", "--left-right", "--count", f"{head}...{parent}").split()
        )
    return ahead, behind
