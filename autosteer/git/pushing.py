"""Pushing one commit to one branch, and saying why a remote would not have it."""

import re
from collections.abc import Callable

from autosteer.git.crypt import require_encrypted_commits
from autosteer.git.reflog import UPDATING, branch_log
from autosteer.git.refs import read_refs
from autosteer.git.remotes import RemoteBranch, out_of_reach
from autosteer.git.runner import LEFT_OUT, Cancellable, Git, GitError
from autosteer.system.errors import Problem

TIPS_COMPARED = 200
REFUSED = re.compile(r"! \[(?P<remote>remote )?rejected\].*\((?P<reason>[^\n]*)\)")
CUT_OFF = re.compile(
    r"(?m)^(send-pack: unexpected disconnect|error: RPC failed| ! \[remote failure)"
)
LAST_WORDS = re.compile(r"\s*(error: )?failed to push some refs.*", re.DOTALL)


def push(
    git: Git,
    to: RemoteBranch,
    commit: str,
    job: Cancellable,
    report: Callable[[str], object],
    replacing: str | None = None,
) -> None:
    """Push this commit and nothing else, whatever the settings would send along.

    Only with `replacing` is it forced, and only if the remote's branch is still at that commit.
    """
    # The parent's unpushed commits go along with the branch's own.
    require_encrypted_commits(git, commit, sorted(set(read_refs(git).remote.values())))
    submodules = git.text("config", "push.recurseSubmodules", ok=(0, 1))
    checks = submodules in ("check", "on-demand", "only")
    options = ["--no-follow-tags", f"--recurse-submodules={'check' if checks else 'no'}"]
    if replacing:
        options.append(f"--force-with-lease={to.ref}:{replacing}")
    config = {f"remote.{to.remote}.mirror": "false", "advice.pushUpdateRejected": "false"}
    try:
        git.with_config(config).work(
            "push", *options, "--", to.remote, f"{commit}:{to.ref}", job=job, report=report
        )
    except GitError as error:
        raise _explained(error, to) from None
    # Git records it only for the branches that it is set to fetch.
    git.run("update-ref", "-m", "update by push", f"refs/remotes/{to.name}", commit)


def follow(git: Git, to: RemoteBranch) -> None:
    """Make it the upstream of the local branch, as `git push --set-upstream` does."""
    git.run("config", "--replace-all", f"branch.{to.branch}.remote", to.remote)
    git.run("config", "--replace-all", f"branch.{to.branch}.merge", to.ref)


def was_rewritten(git: Git, to: RemoteBranch, pushed: str) -> bool:
    """Whether the local branch once had this commit. A pull that was undone does not count."""
    log = branch_log(git, to.branch, TIPS_COMPARED)
    tips = [
        each.commit
        for each, then in zip(log, [None, *log], strict=False)
        if not (then and then.why.startswith("undo") and _is_pull(each.why, to))
    ]
    return bool(tips) and not git.run("rev-list", "-1", pushed, "--not", *tips, "--")


def default_there(git: Git, remote: str) -> RemoteBranch | None:
    """Ask the remote, since what a clone remembers of its default branch may be old."""
    try:
        listed = git.text("ls-remote", "--symref", "--", remote, "HEAD")
    except GitError as error:
        raise out_of_reach(error, remote, "Nothing was pushed.") from None
    named = re.search(r"(?m)^ref: refs/heads/(.+)\tHEAD$", listed)
    return RemoteBranch(remote, named[1]) if named else None


def behind(to: RemoteBranch) -> Problem:
    return Problem(
        f"The push is rejected: {to.name} has commits that {to.branch} lacks.",
        f"Nothing was pushed. Pull first: `autosteer worktree pull {to.branch}`.",
        "behind",
    )


def _is_pull(why: str, source: RemoteBranch) -> bool:
    return bool(re.match(re.escape(f"{UPDATING} {source.name}") + "([:,]|$)", why))


def _explained(error: GitError, to: RemoteBranch) -> Problem:
    said = error.message.removeprefix("git push failed: ")
    if CUT_OFF.search(said) and not REFUSED.search(said):
        return out_of_reach(error, to.remote, "It may have arrived. Pushing again is safe.")
    if not LAST_WORDS.search(said):
        return out_of_reach(error, to.remote, "Nothing was pushed.")
    if not (refused := REFUSED.search(said)):
        output = LAST_WORDS.sub("", said)
        return Problem(
            "The pre-push hook refused the push" + (f":\n{output}" if output else "."),
            "Nothing was pushed. Fix what it found, commit, and push again.",
            "hook",
        )
    if refused["remote"]:
        own = (line for line in said.split("\n") if line.startswith(("remote:", LEFT_OUT)))
        lines = [line.removeprefix("remote:") for line in own]
        output = "\n".join(filter(None, map(str.strip, lines)))
        return Problem(
            f"{to.remote} rejected the push ({refused['reason']})"
            + (f":\n{output}" if output else "."),
            "Nothing was pushed. If the branch is protected, open a pull request from another.",
            "rejected",
        )
    if refused["reason"] == "stale info":
        return Problem(
            f"The push is rejected: {to.name} has changed since it was shown.",
            "Nothing was pushed. Look at what it has now.",
            "stale",
        )
    return behind(to)
