"""Pushing a worktree's branch, once it is known what that would do."""

from contextlib import suppress
from typing import NamedTuple

from autosteer.events.jobs import JobControl
from autosteer.git import pushing
from autosteer.git.history import ahead_behind
from autosteer.git.refs import Refs, read_refs
from autosteer.git.remotes import RemoteBranch, fetch_as_job, read_remotes
from autosteer.git.runner import Git
from autosteer.system.errors import Problem
from autosteer.system.model import Model
from autosteer.system.words import plural
from autosteer.worktrees.catalog.catalog import Entry
from autosteer.worktrees.context import Context, Env
from autosteer.worktrees.merging.readiness import require_branch
from autosteer.worktrees.model import Worktree

COMMITS_LISTED = 100
LOOK_AGAIN = "Nothing was pushed. Look at them again first."


class PushedCommit(Model):
    commit: str
    author: str
    subject: str


class PushPlan(Model):
    """What a push would do, as of the last fetch."""

    branch: str
    remote: str
    head: str
    remote_head: str | None
    """None if the push makes the branch there."""
    count: int
    commits: list[PushedCommit]
    """The newest of those that would go."""
    replaced: int = 0
    """How many of the remote's commits a forced push would take off the branch."""
    dropped: list[PushedCommit] = []
    """Those of them whose change is in no commit of the branch."""


class Push(NamedTuple):
    head: str | None = None
    """The commit that was shown."""
    replacing: str | None = None
    """The remote's commit that a person has agreed to replace."""
    listed: int | None = None
    """How many commits were listed."""


class Pushes:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._catalog = context.catalog

    def plan(self, worktree_id: str) -> PushPlan:
        """Raises if it cannot be pushed."""
        entry = self._catalog.current(worktree_id)
        git, branch = self._catalog.reader(entry), require_branch(self._catalog, entry)
        refs, to = read_refs(git), read_remotes(git).push_target(branch)
        head, there = refs.local[to.branch], refs.remote.get(to.name)
        new = _unpushed(to, head, there)
        plan = PushPlan(
            branch=to.branch,
            remote=to.remote,
            head=head,
            remote_head=there,
            count=_count(git, new),
            commits=_commits(git, *new),
        )
        if not there or not plan.count or not (replaced := ahead_behind(git, head, there)[1]):
            return plan
        if not pushing.was_rewritten(git, to, there):
            raise pushing.behind(to)
        if not may_be_forced(entry, refs):
            raise _never_forced(to, is_default=_is_default(to.branch, refs))
        dropped = _commits(git, "--right-only", "--cherry-pick", "--no-merges", f"{head}...{there}")
        return plan.model_copy(update={"replaced": replaced, "dropped": dropped})

    def push(self, worktree_id: str, env: Env, wanted: Push) -> Worktree:
        plan, entry = self.plan(worktree_id), self._catalog.entry(worktree_id)
        to, git = RemoteBranch(plan.remote, plan.branch), self._catalog.writer(entry, env)
        if wanted.head not in (None, plan.head) or wanted.replacing not in (None, plan.remote_head):
            changed = f"The commits of {plan.branch} or {to.name} have just changed."
            raise Problem(changed, LOOK_AGAIN, "stale")
        if plan.replaced and not wanted.replacing:
            raise Problem(
                f"{plan.branch} has been rewritten since it was pushed, so this takes force.",
                "Nothing was pushed. Look at what that would replace first.",
                "needs_consent",
            )

        def work(job: JobControl) -> None:
            job.update(worktree_id=worktree_id, detail=f"Pushing to {to.remote}")
            if plan.replaced and pushing.is_default_there(git, to):
                raise _never_forced(to, is_default=True)
            if wanted.listed is not None:
                _require_only_listed(git, plan, wanted.listed, entry.position.parent, job)
            replacing = wanted.replacing if plan.replaced else None
            try:
                pushing.push(git, to, plan.head, job, job.write_line, replacing)
            except Problem as problem:
                # So that the counts, and the next plan, show what is there now.
                if problem.code in ("behind", "stale"):
                    with suppress(Problem):
                        _look_again(git, to, job)
                raise
            if not git.text("config", f"branch.{to.branch}.merge", ok=(0, 1)):
                pushing.follow(git, to)

        try:
            if plan.count or plan.remote_head in (None, plan.head):
                self._context.jobs.run("push", f"Push {entry.name}", work, entry.record.project_id)
        finally:
            self._catalog.recount(entry := self._catalog.current(worktree_id))
        return entry.view()


def may_be_forced(entry: Entry, refs: Refs) -> bool:
    record = entry.record
    is_own = record.identity != "main" and record.own_branch in (None, record.branch)
    return is_own and not _is_default(entry.name, refs)


def _unpushed(to: RemoteBranch, head: str, there: str | None) -> list[str]:
    return [head, f"^{there}"] if there else [head, "--not", f"--remotes={to.remote}"]


def _count(git: Git, revisions: list[str]) -> int:
    return int(git.text("rev-list", "--count", *revisions, "--"))


def _look_again(git: Git, branch: RemoteBranch, job: JobControl) -> None:
    """Raises if the remote does not say what it has now."""
    try:
        fetch_as_job(git, branch, job, job.write_line, "Nothing was pushed.")
    except Problem as problem:
        if problem.code != "not_found":
            raise
        git.run("update-ref", "-d", f"refs/remotes/{branch.name}")


def _origins(git: Git, remote: str, parent: str | None) -> set[RemoteBranch]:
    """A first push leaves off its list what these branches had at the last fetch."""
    refs = read_refs(git)
    names = (name.removeprefix(f"{remote}/") for name in (parent, refs.default) if name)
    return {each for name in names if (each := RemoteBranch(remote, name)).name in refs.remote}


def _require_only_listed(
    git: Git, plan: PushPlan, listed: int, parent: str | None, job: JobControl
) -> None:
    """Git would quietly put back what someone has taken off the remote, such as a leaked key."""
    to = RemoteBranch(plan.remote, plan.branch)
    if not plan.replaced:  # A forced push has its lease.
        for branch in {to} if plan.remote_head else _origins(git, to.remote, parent):
            _look_again(git, branch, job)
    there = read_refs(git).remote.get(to.name)
    if (more := _count(git, _unpushed(to, plan.head, there)) - listed) > 0:
        place = to.name if plan.remote_head else to.remote
        lost = f"{place} no longer has {plural(more, 'commit')} that this push would put back."
        raise Problem(lost, LOOK_AGAIN, "stale")


def _is_default(branch: str, refs: Refs) -> bool:
    return branch in (refs.default, "main", "master")


def _never_forced(to: RemoteBranch, is_default: bool) -> Problem:
    which = "the default branch is never" if is_default else "only a task's own branch is"
    return Problem(
        f"{to.branch} has been rewritten since it was pushed, and {which} pushed by force.",
        f"Nothing was pushed. Pull first, which keeps both: `autosteer worktree pull {to.branch}`.",
        "behind",
    )


def _commits(git: Git, *revisions: str) -> list[PushedCommit]:
    options = (f"-{COMMITS_LISTED}", "--no-commit-header", "--format=%H%x00%an%x00%s")
    lines = git.run("rev-list", *options, *revisions, "--").decode(errors="replace").split("\n")
    return [
        PushedCommit(commit=commit, author=author, subject=subject)
        for commit, author, subject in (line.split("\0", 2) for line in lines if line)
    ]
