"""Fetching and pushing one branch."""

from collections.abc import Callable

from autosteer.git.runner import Cancellable, Git
from autosteer.system.errors import Problem

BRIEFLY_SECONDS = 5
QUIETLY = ("--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head")


def split_remote(git: Git, remote_branch: str) -> tuple[str, str] | None:
    """`origin/feat/x` as the remote and the branch. A remote's name may hold a slash too."""
    remotes = [r for r in git.text("remote").split("\n") if remote_branch.startswith(f"{r}/")]
    remote = max(remotes, key=len, default=None)
    return (remote, remote_branch[len(remote) + 1 :]) if remote else None


def remote_for(git: Git, repository: str) -> str | None:
    """The remote whose address ends in this `owner/name`."""
    for remote in git.text("remote").split():
        url = git.text("config", f"remote.{remote}.url", ok=(0, 1))
        path = url.rstrip("/").removesuffix(".git").replace(":", "/").lower()
        if path.endswith(f"/{repository.lower()}"):
            return remote
    return None


def fetch(git: Git, remote: str, source: str, remote_branch: str) -> None:
    refspec = f"+{source}:refs/remotes/{remote_branch}"
    git.run("fetch", *QUIETLY, "--no-auto-gc", "--", remote, refspec)


def fetch_briefly(git: Git, remote_branch: str) -> str | None:
    """Bring a remote-tracking branch up to date. Returns why not, if that fails."""
    if not (place := split_remote(git, remote_branch)):
        return None
    try:
        fetch(git.within(BRIEFLY_SECONDS), place[0], f"refs/heads/{place[1]}", remote_branch)
    except Problem as problem:
        slow = "did not finish in" in problem.message
        reason = problem.message.removeprefix("git fetch failed: ").splitlines()[0].rstrip(".")
        return f"no answer in {BRIEFLY_SECONDS} seconds" if slow else reason
    return None


def push_remote(git: Git, branch: str) -> str:
    """Where git itself would push this branch."""
    remotes = git.text("remote").split()
    keys = (f"branch.{branch}.pushRemote", "remote.pushDefault", f"branch.{branch}.remote")
    chosen = [git.text("config", key, ok=(0, 1)) for key in keys]
    if remote := next((name for name in (*chosen, "origin", *remotes) if name in remotes), None):
        return remote
    raise Problem("This repository has no remote.", "Add one with `git remote add origin URL`.")


def push(
    git: Git, remote: str, branch: str, job: Cancellable, report: Callable[[str], object]
) -> None:
    """Push only this branch, and never by force."""
    refspec = f"refs/heads/{branch}:refs/heads/{branch}"
    options = ("--set-upstream", "--no-follow-tags")
    git.work("push", *options, "--", remote, refspec, job=job, report=report)
