"""Where a branch is on its remote, and fetching it from there."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from autosteer.git.runner import Cancellable, Git, GitError, printable
from autosteer.system.errors import Problem

BRIEFLY_SECONDS = 5
QUIETLY = ("--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head")
SETTINGS = r"^(remote\.(pushdefault|.*\.(push)?url)|branch\..*\.(pushremote|remote|merge))$"
ADDRESS = re.compile(
    r"(?:[\w+]+://(?:[^/]*@)?(?P<host>[^/:]+)(?::\d*)?/|(?:[^/:]*@)?(?P<scp>[^/:]+):(?!//))"
    r"(?P<path>.*)"
)
NO_SUCH_BRANCH = "couldn't find remote ref"
NO_CREDENTIALS = re.compile(
    r"could not read (Username|Password)|Authentication failed|Permission denied \(|"
    r"Permission to .* denied|returned error: 40[13]"
)


class RemoteBranch(NamedTuple):
    remote: str
    branch: str

    @property
    def name(self) -> str:
        return f"{self.remote}/{self.branch}"

    @property
    def ref(self) -> str:
        """Its name on the remote."""
        return f"refs/heads/{self.branch}"


@dataclass(frozen=True)
class Remotes:
    """A repository's remotes. A branch only ever goes to, or comes from, one of its own name."""

    names: list[str]
    settings: dict[str, str]

    def push_target(self, branch: str) -> RemoteBranch:
        """It is on the remote that git itself would push to."""
        keys = (f"branch.{branch}.pushremote", "remote.pushdefault", f"branch.{branch}.remote")
        for name in (*map(self.settings.get, keys), "origin", *self.names):
            if name and name in self.names:
                return RemoteBranch(name, branch)
        hint = "Add one with `git remote add origin URL`."
        raise Problem("This repository has no remote.", hint, "no_remote")

    def pull_source(self, branch: str) -> RemoteBranch:
        followed = RemoteBranch(self.settings.get(f"branch.{branch}.remote", ""), branch)
        is_copy = self.settings.get(f"branch.{branch}.merge") == followed.ref
        return followed if is_copy and followed.remote in self.names else self.push_target(branch)


def read_remotes(git: Git) -> Remotes:
    entries = git.paths("config", "-z", "--get-regexp", SETTINGS, ok=(0, 1))
    settings = dict(printable(entry).partition("\n")[::2] for entry in entries)
    urls = (re.fullmatch(r"remote\.(.*)\.(push)?url", key) for key in settings)
    return Remotes(sorted({url[1] for url in urls if url}), settings)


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


def repository_at(address: str) -> str:
    """The host and path, which are the same over HTTPS and SSH."""
    if not (far := ADDRESS.fullmatch(address)):
        return address.removeprefix("file://").rstrip("/")
    path = far["path"].strip("/").removesuffix(".git")
    return f"{far['host'] or far['scp']}/{path}".lower()


def push_address(git: Git, remote: str) -> str | None:
    """Return where pushes go, if that is not the repository that fetches come from."""
    address = git.text("remote", "get-url", "--push", "--", remote)
    source = git.text("remote", "get-url", "--", remote)
    return None if repository_at(address) == repository_at(source) else address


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


def fetch_as_job(
    git: Git,
    source: RemoteBranch,
    job: Cancellable,
    report: Callable[[str], object],
    outcome: str = "Nothing was changed.",
    address: str | None = None,
) -> None:
    """It takes as long as it needs, and can be cancelled."""
    options = (*QUIETLY, "--no-auto-gc", "--refmap=")
    refspec = f"+{source.ref}:refs/remotes/{source.name}"
    try:
        git.work("fetch", *options, "--", address or source.remote, refspec, job=job, report=report)
    except GitError as error:
        if NO_SUCH_BRANCH in error.message:
            absent = f"{source.remote} has no branch {source.branch}."
            raise Problem(absent, "A push makes it.", "not_found") from None
        raise out_of_reach(error, source.remote, outcome) from None


def out_of_reach(error: GitError, remote: str, outcome: str) -> Problem:
    """Word the failure of a command that did not get as far as the remote's branches."""
    if error.code != "git":
        return error
    if NO_CREDENTIALS.search(error.message):
        return Problem(
            f"{remote} did not let you in:\n{error.message.partition(' failed: ')[2]}",
            f"{outcome} Git cannot ask for a password here: set up a credential helper or an SSH "
            "agent on the machine that has the repository.",
            "no_credentials",
        )
    hint = f"{outcome} Check the network, and the address of {remote} in `git remote -v`."
    is_far = re.search("unable to (access|connect)|Could not read from remote", error.message)
    return Problem(error.message, hint if is_far else outcome, "git")
