"""Commands for pushing and pulling a worktree's branch."""

from autosteer.server.commands.refs import WorktreeId
from autosteer.server.commands.registry import Call, Commands
from autosteer.worktrees.merging.batches import MergeResult
from autosteer.worktrees.merging.pushes import Push, PushPlan
from autosteer.worktrees.model import Worktree

commands = Commands()


class PushBranch(WorktreeId):
    head: str | None = None  # the commit that was shown
    replacing: str | None = None  # the remote's commit that was shown, to push over it by force
    listed: int | None = None  # how many commits were listed; no more are pushed


class PullBranch(WorktreeId):
    rebase: bool | None = None  # by default, as git's settings say


@commands.add("worktree.pushPlan")
def plan_push(call: Call, which: WorktreeId) -> PushPlan:
    return call.services.worktrees.pushes.plan(which.worktree_id)


@commands.add("worktree.push")
def push(call: Call, wanted: PushBranch) -> Worktree:
    call.require_person()
    shown = Push(wanted.head, wanted.replacing, wanted.listed)
    return call.services.worktrees.pushes.push(wanted.worktree_id, call.child_env(), shown)


@commands.add("worktree.pull")
def pull(call: Call, wanted: PullBranch) -> MergeResult:
    merger = call.services.worktrees.merger
    return merger.pull(wanted.worktree_id, wanted.rebase, call.child_env(), call.agent())
