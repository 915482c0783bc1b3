"""Commands for resolving conflicts in a worktree."""

from autosteer.server.commands.refs import WorktreeId
from autosteer.server.commands.registry import Call, Commands
from autosteer.worktrees.checkpoints.steps import Step
from autosteer.worktrees.resolving.model import Choice, ConflictedText, Continued, Operation

commands = Commands()


class Begin(WorktreeId):
    rebase: bool | None = None  # by default, as the attempt that conflicted


class ConflictedPath(WorktreeId):
    path: str


class ContinueOperation(WorktreeId):
    digest: str | None = None  # that of the operation which was shown


class AbortOperation(WorktreeId):
    operation_id: str | None = None


@commands.add("operation.read")
def read(call: Call, which: WorktreeId) -> Operation | None:
    return call.services.worktrees.resolver.show(which.worktree_id)


@commands.add("operation.file")
def read_file(call: Call, which: ConflictedPath) -> ConflictedText:
    return call.services.worktrees.resolver.file(which.worktree_id, which.path)


@commands.add("operation.begin")
def begin(call: Call, wanted: Begin) -> Operation | None:
    resolver = call.services.worktrees.resolver
    return resolver.begin(wanted.worktree_id, call.child_env(), wanted.rebase, call.agent())


@commands.add("operation.choose")
def choose(call: Call, choice: Choice) -> Step:
    return call.services.worktrees.resolver.choose(choice, call.child_env())


@commands.add("operation.continue")
def go_on(call: Call, wanted: ContinueOperation) -> Continued:
    resolver = call.services.worktrees.resolver
    return resolver.conclude(wanted.worktree_id, call.child_env(), wanted.digest, call.agent())


@commands.add("operation.abort")
def abort(call: Call, wanted: AbortOperation) -> Step:
    resolver = call.services.worktrees.resolver
    return resolver.abort(wanted.worktree_id, call.child_env(), wanted.operation_id, call.agent())
