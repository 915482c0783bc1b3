"""Commands for reviewing changes, committing them, and undoing."""

from pydantic import Field

from autosteer.server.commands.refs import WorktreeId
from autosteer.server.commands.registry import Call, Commands
from autosteer.system.model import Model
from autosteer.tasks import naming, undoing
from autosteer.tasks.undoing import Reversion, Undo
from autosteer.worktrees.checkpoints import Preview
from autosteer.worktrees.model import FileChange, FileDiff
from autosteer.worktrees.review import Comparison, Discard, FileComparison, Uncommitted
from autosteer.worktrees.steps import Step

commands = Commands()


class Staging(WorktreeId):
    paths: list[str]
    staged: bool


class NewCommit(WorktreeId):
    message: str = Field(max_length=100_000)
    everything: bool = False  # rather than what is staged


class Suggestion(WorktreeId):
    quick: bool = False  # without asking Haiku


class LastStep(Model):
    session_id: str
    redo: bool = False


@commands.add("worktree.changes")
def list_changes(call: Call, wanted: Comparison) -> list[FileChange]:
    return call.services.worktrees.review.changes(wanted)


@commands.add("worktree.diff")
def show_diff(call: Call, file: FileComparison) -> FileDiff:
    return call.services.worktrees.review.diff(file)


@commands.add("worktree.discard")
def discard(call: Call, wanted: Discard) -> Step:
    return call.services.worktrees.review.discard(wanted, call.child_env())


@commands.add("worktree.uncommitted")
def list_uncommitted(call: Call, which: WorktreeId) -> list[Uncommitted]:
    return call.services.worktrees.review.uncommitted(which.worktree_id)


@commands.add("worktree.stage")
def stage(call: Call, wanted: Staging) -> None:
    review = call.services.worktrees.review
    review.stage(wanted.worktree_id, wanted.paths, wanted.staged, call.child_env())


@commands.add("worktree.suggestMessage")
def suggest_message(call: Call, wanted: Suggestion) -> str:
    worktrees = call.services.worktrees
    files = worktrees.review.uncommitted(wanted.worktree_id)
    if not files:
        return ""
    better = None
    if not wanted.quick:
        config = call.services.projects.settings(worktrees.get(wanted.worktree_id).project_id)
        sketch = worktrees.review.sketch(wanted.worktree_id)
        better = naming.better_message_for(sketch, config, call.child_env())
    return better or naming.message_for([file for file in files if file.staged != "no"] or files)


@commands.add("worktree.commit")
def commit(call: Call, wanted: NewCommit) -> None:
    review = call.services.worktrees.review
    review.commit(wanted.worktree_id, wanted.message, wanted.everything, call.child_env())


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
    return undoing.undo(call.services.worktrees, call.services.sessions, wanted)
