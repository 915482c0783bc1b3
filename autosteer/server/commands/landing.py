"""Commands for getting work into its parent, here or through a pull request."""

from contextlib import suppress

from pydantic import Field

from autosteer.server.commands.refs import ProjectId, WorktreeId
from autosteer.server.commands.registry import Call, Commands
from autosteer.system.errors import Problem
from autosteer.system.model import Failure, Model
from autosteer.system.words import plural, some_of
from autosteer.tasks.naming import message_for
from autosteer.worktrees.landing import Landed, Method
from autosteer.worktrees.model import PullRequest
from autosteer.worktrees.pulls import PullDraft
from autosteer.worktrees.radar import Collision
from autosteer.worktrees.review import Uncommitted

commands = Commands()

FOCUS_SECONDS = 15


class Land(Model):
    worktree_ids: list[str]  # in this order; one that fails does not hold up the rest
    method: Method = "merge"
    into: str | None = None
    check: bool = True
    confirmed: bool = False  # to commit what is uncommitted first
    leave_uncommitted: bool = False
    message: str | None = Field(default=None, max_length=100_000)


class Outcome(Model):
    worktree_id: str
    landed: Landed | None = None
    error: Failure | None = None


class Update(WorktreeId):
    rebase: bool = False


class NewPull(WorktreeId):
    title: str | None = Field(default=None, max_length=256)
    body: str | None = Field(default=None, max_length=30_000)
    draft: bool = False
    confirmed: bool = False
    leave_uncommitted: bool = False
    message: str | None = Field(default=None, max_length=100_000)


class MergePull(WorktreeId):
    method: Method = "squash"


class PullRefresh(Model):
    project_id: str | None = None  # by default, every project that can be read
    at_once: bool = False  # even if they were read a moment ago


@commands.add("worktree.conflicts")
def list_conflicts(call: Call, which: ProjectId) -> list[Collision]:
    call.services.worktrees.refresh(which.project_id)
    return call.services.worktrees.radar.collisions(which.project_id)


@commands.add("worktree.land")
def land(call: Call, wanted: Land) -> list[Outcome]:
    worktrees, ids = call.services.worktrees, list(dict.fromkeys(wanted.worktree_ids))
    if not wanted.confirmed and not wanted.leave_uncommitted:
        for worktree_id in ids:
            worktrees.landing.target(worktree_id, wanted.into)
        if loose := [said for each in ids if (said := _uncommitted(call, each))]:
            raise Problem("\n".join(loose), code="needs_consent")
    outcomes = []
    for worktree_id in ids:
        try:
            if not wanted.leave_uncommitted:
                worktrees.landing.target(worktree_id, wanted.into)
                _commit_first(call, worktree_id, wanted.message)
            landed = worktrees.landing.land(
                worktree_id, wanted.method, call.child_env(), wanted.into, wanted.check
            )
            outcomes.append(Outcome(worktree_id=worktree_id, landed=landed))
        except Problem as problem:
            outcomes.append(Outcome(worktree_id=worktree_id, error=Failure.of(problem)))
            if problem.code == "cancelled":
                break
    return outcomes


@commands.add("worktree.update")
def update(call: Call, wanted: Update) -> Landed:
    landing = call.services.worktrees.landing
    return landing.update(wanted.worktree_id, wanted.rebase, call.child_env())


@commands.add("worktree.unland")
def unland(call: Call, which: WorktreeId) -> None:
    call.services.worktrees.landing.undo(which.worktree_id, call.child_env())


@commands.add("pull.draft")
def draft_pull(call: Call, which: WorktreeId) -> PullDraft:
    return call.services.worktrees.pulls.draft(which.worktree_id, call.child_env())


@commands.add("pull.open")
def open_pull(call: Call, wanted: NewPull) -> PullRequest:
    worktrees, env = call.services.worktrees, call.child_env()
    draft = worktrees.pulls.draft(wanted.worktree_id, env)
    if not wanted.confirmed:
        branch = worktrees.get(wanted.worktree_id).branch
        loose = "" if wanted.leave_uncommitted else _uncommitted(call, wanted.worktree_id)
        pushes = f"This pushes {branch} to {draft.remote}, for a pull request into {draft.base}."
        raise Problem(f"{loose} {pushes}".strip(), code="needs_consent")
    if not wanted.leave_uncommitted:
        _commit_first(call, wanted.worktree_id, wanted.message)
    return worktrees.pulls.open(wanted.worktree_id, env, wanted.title, wanted.body, wanted.draft)


@commands.add("pull.read")
def read_pull(call: Call, which: WorktreeId) -> PullRequest:
    return call.services.worktrees.pulls.read(which.worktree_id, call.child_env())


@commands.add("pull.merge")
def merge_pull(call: Call, wanted: MergePull) -> PullRequest:
    return call.services.worktrees.pulls.merge(wanted.worktree_id, wanted.method, call.child_env())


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


def _to_commit(call: Call, worktree_id: str) -> list[Uncommitted]:
    """What git had written of a move that was cut short must not pass for the user's work."""
    worktrees = call.services.worktrees
    worktrees.landing.moves.settle(worktrees.get(worktree_id).project_id)
    return worktrees.review.uncommitted(worktree_id)


def _uncommitted(call: Call, worktree_id: str) -> str:
    worktrees = call.services.worktrees
    if not (paths := [file.path for file in _to_commit(call, worktree_id)]):
        return ""
    name, files = worktrees.get(worktree_id).branch, plural(len(paths), "uncommitted file")
    return f"{name or 'It'} has {files} ({some_of(paths, 5)}), which will be committed first."


def _commit_first(call: Call, worktree_id: str, message: str | None) -> None:
    review = call.services.worktrees.review
    if files := _to_commit(call, worktree_id):
        for info in call.services.sessions.infos():
            if info.worktree_id == worktree_id and info.working:
                raise Problem(
                    f"'{info.name}' is still working, so its files may be half written.",
                    "Wait for it, or interrupt it.",
                    "busy",
                )
        review.commit(worktree_id, message or message_for(files), True, call.child_env())
