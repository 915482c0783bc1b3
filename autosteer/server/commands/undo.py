"""Commands for taking back a turn, a discard or a restore."""

from autosteer.server.commands.refs import WorktreeId
from autosteer.server.commands.registry import Call, Commands
from autosteer.system.model import Model
from autosteer.tasks import undoing
from autosteer.tasks.undoing import Reversion, Undo
from autosteer.worktrees.checkpoints.steps import Step
from autosteer.worktrees.checkpoints.undo_plan import Preview

commands = Commands()


class LastStep(Model):
    session_id: str
    redo: bool = False


@commands.add("step.list")
def list_steps(call: Call, which: WorktreeId) -> list[Step]:
    return call.services.worktrees.checkpoints.steps.of_worktree(which.worktree_id)


@commands.add("step.last")
def last_step(call: Call, of: LastStep) -> Step:
    services = call.services
    return undoing.last_step(services.worktrees, services.sessions, of.session_id, of.redo)


@commands.add("step.preview")
def preview(call: Call, wanted: Reversion) -> Preview:
    return undoing.preview(call.services.worktrees, call.services.sessions, wanted)


@commands.add("step.undo")
def undo(call: Call, wanted: Undo) -> Step:
    return undoing.undo(call.services.worktrees, call.services.sessions, wanted, call.child_env())
