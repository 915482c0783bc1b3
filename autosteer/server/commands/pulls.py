"""Commands for pull requests."""

from contextlib import suppress

from pydantic import Field

from autosteer.server.commands.refs import WorktreeId
from autosteer.server.commands.registry import Call, Commands
from autosteer.system.errors import Problem
from autosteer.system.model import Model
from autosteer.system.words import plural, some_of
from autosteer.tasks.committing import commit_first, describe_uncommitted, was_committed
from autosteer.worktrees.merging.pulls import Opening, PullDraft, require_as_listed
from autosteer.worktrees.merging.steps import Method
from autosteer.worktrees.model import PullRequest
from autosteer.worktrees.review.uncommitted import Shown

commands = Commands()

FOCUS_SECONDS = 15


class NewPull(WorktreeId):
    title: str | None = Field(default=None, max_length=256)
    body: str | None = Field(default=None, max_length=30_000)
    draft: bool = False
    confirmed: bool = False
    leave_uncommitted: bool = False
    message: str | None = Field(default=None, max_length=100_000)
    shown: list[Shown] | None = None  # the uncommitted files; by default all that there are
    head: str | None = None  # the commit that was shown
    listed: int | None = None  # how many commits were listed; no more are pushed
    only_adds: bool = False  # to the one that is open; no other is opened
    only_opens: bool = False  # a new one; nothing is added to one that is open


class MergePull(WorktreeId):
    method: Method = "squash"
    head: str | None = None  # the commit that was shown
    leave_uncommitted: bool = False
    queue: bool = False  # to add it to a merge queue, if its base has one


class PullRefresh(Model):
    project_id: str | None = None  # by default, every project that can be read
    at_once: bool = False  # even if they were read a moment ago


@commands.add("pull.draft")
def draft_pull(call: Call, which: WorktreeId) -> PullDraft:
    return call.services.worktrees.pulls.draft(which.worktree_id, call.child_env())


@commands.add("pull.open")
def open_pull(call: Call, wanted: NewPull) -> PullRequest:
    call.require_person()  # It pushes.
    worktrees, env = call.services.worktrees, call.child_env()
    draft = worktrees.pulls.draft(wanted.worktree_id, env)
    require_as_listed(draft, wanted.head, wanted.listed)
    if wanted.only_adds and not (pull := worktrees.pulls.read(wanted.worktree_id, env)).is_open:
        hint = "Nothing was committed or pushed. Open this dialog again for a new pull request."
        raise Problem(f"#{pull.number} is no longer open.", hint, "stale")
    if wanted.only_opens:
        worktrees.pulls.require_none_open(wanted.worktree_id, env)
    if not wanted.confirmed:
        worktree = worktrees.get(wanted.worktree_id)
        branch, base, known = worktree.branch, draft.base, worktree.pull
        if known and known.is_open:
            with suppress(Problem):  # It may have been closed, or given another base.
                known = worktrees.pulls.read(wanted.worktree_id, env)
            base = known.base if known.is_open and known.base else base
        loose = (
            "" if wanted.leave_uncommitted else describe_uncommitted(worktrees, wanted.worktree_id)
        )
        pushes = f"This pushes {branch} to {draft.remote}, for a pull request into {base}."
        if names := [repr(each.subject) for each in draft.listed[:10]]:
            rest = f" and {draft.unpushed - len(names)} more" * (draft.unpushed > len(names))
            pushes += f" It sends {plural(draft.unpushed, 'commit')}: {', '.join(names)}{rest}."
        if known and known.state == "queued":
            pushes += " It is queued, so GitHub may merge this without asking again."
        raise Problem(f"{loose} {pushes}".strip(), code="needs_consent")
    worktree_id, committed = wanted.worktree_id, None
    if not wanted.leave_uncommitted:
        sessions, message = call.services.sessions, wanted.message
        committed = commit_first(worktrees, sessions, worktree_id, message, env, wanted.shown)
    try:
        new = None if wanted.only_adds else Opening(wanted.title, wanted.body, wanted.draft)
        return worktrees.pulls.open(worktree_id, env, new, committed or wanted.head)
    except Problem as problem:
        raise problem.after(was_committed(committed)) if committed else problem from None


@commands.add("pull.read")
def read_pull(call: Call, which: WorktreeId) -> PullRequest:
    return call.services.worktrees.pulls.read(which.worktree_id, call.child_env())


@commands.add("pull.merge")
def merge_pull(call: Call, wanted: MergePull) -> PullRequest:
    worktrees, worktree_id = call.services.worktrees, wanted.worktree_id
    files = [] if wanted.leave_uncommitted else worktrees.review.uncommitted(worktree_id)
    if paths := [file.path for file in files]:
        raise Problem(
            f"The merge would leave out {plural(len(paths), 'uncommitted file')} "
            f"({some_of(paths, 5)}).",
            "Commit and push first, or add --leave-uncommitted.",
            "uncommitted",
        )
    env = call.child_env()
    return worktrees.pulls.merge(worktree_id, wanted.method, env, wanted.head, wanted.queue)


@commands.add("pull.refresh")
def refresh_pulls(call: Call, wanted: PullRefresh) -> None:
    recently = 0 if wanted.at_once else FOCUS_SECONDS
    pulls, env = call.services.worktrees.pulls, call.child_env()
    if wanted.project_id:
        pulls.refresh(wanted.project_id, env, recently)
        return
    for project_id in call.services.projects.ids():
        with suppress(Problem):
            pulls.refresh(project_id, env, recently)
