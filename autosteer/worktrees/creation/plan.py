"""Deciding what a request for a new worktree means, and refusing one that cannot work."""

from collections.abc import Sequence
from dataclasses import dataclass

from autosteer.git.checkouts import Checkout
from autosteer.git.history import contains, resolve
from autosteer.git.refs import Refs, clash, name_fault
from autosteer.git.runner import Git, printable
from autosteer.system.errors import Problem


@dataclass(frozen=True)
class Plan:
    parent: str | None
    branch_at: str | None
    """The commit to create the branch at; None to check out a branch that exists."""
    track: str | None = None
    source: str | None = None
    """The remote branch that is worth fetching first."""


def check_name(branch: str) -> None:
    if reason := name_fault(branch):
        raise Problem(
            f"{printable(branch)!r} cannot be a branch's name: {reason}.",
            "Use one like feat/rate-limit.",
            "bad_branch",
        )


def plan(
    git: Git, refs: Refs, checkouts: Sequence[Checkout], branch: str, base: str | None
) -> Plan:
    """Without a base, a branch that exists here or on one remote is checked out as it is."""
    if not refs.default and not base:
        raise Problem(
            "This repository has no commits on any branch yet, so a worktree has nothing to "
            "start from.",
            "Make a first commit: `git commit --allow-empty -m Start`.",
            "no_commits",
        )
    if holder := next((checkout for checkout in checkouts if checkout.branch == branch), None):
        hint = "Choose another name, or work there."
        if not holder.exists:
            hint = "That folder is gone: `git worktree prune` frees the branch."
        place = printable(str(holder.path))
        raise Problem(
            f"The branch {branch} is already checked out in {place}.", hint, "branch_taken"
        )
    if branch in refs.local:
        if base and base != branch:
            raise Problem(
                f"The branch {branch} already exists, so it cannot start from {base}.",
                "Choose another name, or give no base to check it out as it is.",
                "branch_taken",
            )
        return Plan(None, None)
    if other := clash(branch, refs.local) or (branch in refs.remote and branch):
        raise Problem(
            f"Git cannot keep a branch {branch} beside the branch {other}.",
            "Choose another name.",
            "branch_taken",
        )
    remotes = refs.on_remotes(branch)
    if remotes and base in (None, branch, *remotes):
        remote = base if base in remotes else _only(remotes, branch)
        return Plan(None, refs.remote[remote], track=remote, source=remote)
    return new_branch(git, refs, base)


def new_branch(git: Git, refs: Refs, base: str | None) -> Plan:
    base = base or refs.default or "HEAD"
    if base == "HEAD" and refs.checked_out:
        base = refs.checked_out
    if not refs.tip(base) and (remotes := refs.on_remotes(base)):
        base = _only(remotes, base)
    if tip := refs.tip(base):
        # Work starts from the remote's copy when the local one has merely fallen behind.
        upstream = refs.upstream_tip(base)
        start = upstream if upstream and contains(git, upstream, tip) else tip
        return Plan(base, start, source=refs.upstreams.get(base) if base in refs.local else base)
    if base.isprintable() and (commit := resolve(git, base)):
        return Plan(commit[:12], commit)
    if not refs.default:
        raise Problem(
            f"This repository has no commits yet, so there is no {printable(base)} to start from.",
            "Make a first commit: `git commit --allow-empty -m Start`.",
            "no_commits",
        )
    raise Problem(
        f"There is no branch, tag or commit {printable(base)} to start from.",
        f"Use {refs.default}, or run `git fetch` if it is new on the remote.",
        "bad_base",
    )


def _only(remotes: list[str], name: str) -> str:
    if len(remotes) > 1:
        raise Problem(
            f"Several remotes have a branch {name}: {', '.join(sorted(remotes))}.",
            "Give one of them as the base.",
            "bad_base",
        )
    return remotes[0]
