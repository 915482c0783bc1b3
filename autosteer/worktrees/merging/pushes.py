"""Pushing a worktree's branch, once it is known what that would do."""

from contextlib import suppress
from typing import NamedTuple

from autosteer.events.jobs import JobControl
from autosteer.git import pushing
from autosteer.git.history import ahead_behind
from autosteer.git.refs import Refs, read_refs
from autosteer.git.remotes import RemoteBranch, read_remotes
from autosteer.system.errors import Problem
from autosteer.system.model import Model
from autosteer.worktrees.catalog.catalog import Entry
from autosteer.worktrees.context import Context, Env
from autosteer.worktrees.merging.readiness import require_branch
from autosteer.worktrees.merging.unpushed import (
    PushedCommit,
    count_unpushed,
    list_commits,
    list_put_back,
    look_again,
    require_no_more,
    require_no_push,
    unpushed,
)
from autosteer.worktrees.model import Worktree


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
    put_back: list[PushedCommit] = []
    """Those that would go although they have been taken off a branch of the remote."""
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
        plan = PushPlan(
            branch=to.branch,
            remote=to.remote,
            head=head,
            remote_head=there,
            count=count_unpushed(git, to, head),
            commits=list_commits(git, *unpushed(to, head, there)),
            put_back=list_put_back(git, to, head, entry.position.parent),
        )
        if not there or not (replaced := ahead_behind(git, head, there)[1]):
            return plan
        was_rewritten = pushing.was_rewritten(git, to, there)
        if not plan.count and not (was_rewritten and may_be_forced(entry, refs)):
            return plan
        if not was_rewritten:
            raise pushing.behind(to)
        if not may_be_forced(entry, refs):
            raise _never_forced(to, is_default=_is_default(to.branch, refs))
        dropped = list_commits(
            git, "--right-only", "--cherry-pick", "--no-merges", f"{head}...{there}"
        )
        return plan.model_copy(update={"replaced": replaced, "dropped": dropped})

    def push(self, worktree_id: str, env: Env, wanted: Push) -> Worktree:
        plan, entry = self.plan(worktree_id), self._catalog.entry(worktree_id)
        to, git = RemoteBranch(plan.remote, plan.branch), self._catalog.writer(entry, env)
        require_no_push(self._context.jobs, worktree_id, plan.branch)
        if (
            wanted.head not in (None, plan.head)
            or wanted.replacing not in (None, plan.remote_head)
            or plan.count < (wanted.listed or 0)  # Some have been pushed from elsewhere.
        ):
            changed = f"The commits of {plan.branch} or {to.name} have just changed."
            raise Problem(changed, "Nothing was pushed. Look at them again first.", "stale")
        if plan.replaced and not wanted.replacing:
            raise Problem(
                f"{plan.branch} has been rewritten since it was pushed, so this takes force.",
                "Nothing was pushed. Look at what that would replace first.",
                "needs_consent",
            )

        def work(job: JobControl) -> None:
            job.update(worktree_id=worktree_id, detail=f"Pushing to {to.remote}")
            if plan.replaced and pushing.default_there(git, to.remote) == to:
                raise _never_forced(to, is_default=True)
            if wanted.listed is not None and not plan.replaced:  # A forced push has its lease.
                require_no_more(git, to, plan.head, wanted.listed, job)
            replacing = wanted.replacing if plan.replaced else None
            try:
                pushing.push(git, to, plan.head, job, job.write_line, replacing)
            except Problem as problem:
                # So that the counts, and the next plan, show what is there now.
                if problem.code in ("behind", "stale"):
                    with suppress(Problem):
                        look_again(git, to, job)
                raise
            if not git.text("config", f"branch.{to.branch}.merge", ok=(0, 1)):
                pushing.follow(git, to)

        try:
            if plan.count or plan.replaced or plan.remote_head in (None, plan.head):
                self._context.jobs.run("push", f"Push {entry.name}", work, entry.record.project_id)
        finally:
            self._catalog.recount(entry := self._catalog.current(worktree_id))
        return entry.view()


def may_be_forced(entry: Entry, refs: Refs) -> bool:
    record = entry.record
    is_own = record.identity != "main" and record.own_branch in (None, record.branch)
    return is_own and not _is_default(entry.name, refs)


def _is_default(branch: str, refs: Refs) -> bool:
    return branch in (refs.default, "main", "master")


def _never_forced(to: RemoteBranch, is_default: bool) -> Problem:
    which = "the default branch is never" if is_default else "only a task's own branch is"
    return Problem(
        f"{to.branch} has been rewritten since it was pushed, and {which} pushed by force.",
        f"Nothing was pushed. Pull first, which keeps both: `autosteer worktree pull {to.branch}`.",
        "behind",
    )
