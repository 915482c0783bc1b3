"""Commands for getting work into its parent."""

from pydantic import Field

from autosteer.server.commands.refs import ProjectId, WorktreeId
from autosteer.server.commands.registry import Call, Commands
from autosteer.system.errors import Problem
from autosteer.system.model import Failure, Model
from autosteer.tasks.committing import commit_first, describe_uncommitted
from autosteer.worktrees.landing import Landed, Method
from autosteer.worktrees.radar import Collision

commands = Commands()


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
        if loose := [said for each in ids if (said := describe_uncommitted(worktrees, each))]:
            raise Problem("\n".join(loose), code="needs_consent")
    outcomes = []
    for worktree_id in ids:
        try:
            if not wanted.leave_uncommitted:
                worktrees.landing.target(worktree_id, wanted.into)
                commit_first(
                    worktrees, call.services.sessions, worktree_id, wanted.message, call.child_env()
                )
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
