"""Branches: which there are, which is the default, and what may be a new one's name."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from autosteer.git.runner import Git, printable

# The rules of `git check-ref-format --branch`, with what to tell someone who breaks each.
NAME_RULES = (
    (r"\A\Z", "it is empty"),
    (r"[\x00-\x20\x7f]", "it has a space or a control character"),
    (r"[~^:?*\[\\]", "it has one of ~ ^ : ? * [ \\"),
    (r"\.\.|@\{|//", "it has .. or @{ or //"),
    (r"\A[-/]", "it starts with a dash or a slash"),
    (r"[/.]\Z", "it ends with a slash or a dot"),
    (r"(\A|/)\.|\.lock(/|\Z)", "a part of it starts with a dot or ends with .lock"),
    (r"\A(HEAD|@)\Z|\Arefs/", "git keeps that name for itself"),
    (r"[\ud800-\udfff]", "it is not valid UTF-8"),
)
MAX_NAME_BYTES = 200


@dataclass(frozen=True)
class Refs:
    """Commits by branch name, most recently changed first."""

    local: dict[str, str]
    remote: dict[str, str]
    origin_head: str | None
    checked_out: str | None
    upstreams: dict[str, str]
    """Each local branch's copy on the remote that it follows."""

    @property
    def default(self) -> str | None:
        """The branch that work starts from. It is a remote one if there is no local copy."""
        if self.origin_head:
            name = self.origin_head.removeprefix("origin/")
            return name if name in self.local else self.origin_head
        likely = ("main", "master", self.checked_out, *self.local)
        return next((name for name in likely if name in self.local), None)

    def tip(self, name: str) -> str | None:
        return self.local.get(name) or self.remote.get(name)

    def upstream_tip(self, name: str) -> str | None:
        return self.remote.get(self.upstreams.get(name, ""))

    def on_remotes(self, name: str) -> list[str]:
        return [remote for remote in self.remote if remote.partition("/")[2] == name]


def read_refs(git: Git) -> Refs:
    listing = git.text(
        "for-each-ref",
        "--sort=-committerdate",
        "--format=%(refname) %(objectname) %(symref) %(upstream) %(if)%(HEAD)%(then)*%(end)",
        "refs/heads",
        "refs/remotes",
    )
    local: dict[str, str] = {}
    remote: dict[str, str] = {}
    upstreams: dict[str, str] = {}
    origin_head = checked_out = None
    for line in filter(None, printable(listing).split("\n")):
        ref, commit, target, upstream, current = line.split(" ")
        _, kind, name = ref.split("/", 2)
        if ref == "refs/remotes/origin/HEAD":
            origin_head = target.removeprefix("refs/remotes/") or None
        elif not target:
            (local if kind == "heads" else remote)[name] = commit
        # A branch that was made from origin/main tracks it too, but is no copy of it.
        if upstream.startswith("refs/remotes/") and upstream.endswith(f"/{name}"):
            upstreams[name] = upstream.removeprefix("refs/remotes/")
        if current:
            checked_out = name
    return Refs(local, remote, origin_head, checked_out, upstreams)


def name_fault(name: str) -> str | None:
    """Why this cannot be a branch's name, if it cannot."""
    for pattern, reason in NAME_RULES:
        if re.search(pattern, name):
            return reason
    return (
        f"it is longer than {MAX_NAME_BYTES} bytes" if len(name.encode()) > MAX_NAME_BYTES else None
    )


def clash(name: str, branches: Iterable[str]) -> str | None:
    """A branch that leaves no room for this name.

    Branches are files, so `feat` rules out `feat/x`, and some disks ignore case.
    """
    wanted = name.casefold() + "/"
    for branch in branches:
        taken = branch.casefold() + "/"
        if wanted.startswith(taken) or taken.startswith(wanted):
            return branch
    return None
