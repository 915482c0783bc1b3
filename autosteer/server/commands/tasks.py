"""Commands that start work, and list it."""

from pydantic import Field

from autosteer.server.commands.refs import ProjectId, SessionRef, WorktreeId
from autosteer.server.commands.registry import Call, Commands
from autosteer.sessions.model import Effort, Mode, SessionInfo, SessionOptions
from autosteer.tasks.handover import Handover
from autosteer.tasks.model import NewSession, NewTask
from autosteer.tasks.task import Task

commands = Commands()


class RunCommandName(WorktreeId):
    name: str | None = None  # by default the first


class Continuation(SessionRef):
    chat: str = Field(min_length=1)
    mode: Mode | None = None
    model: str | None = None
    effort: Effort | None = None


@commands.add("task.start")
def start_task(call: Call, task: NewTask) -> SessionInfo:
    call.require_person_to_run(task.prompt, task.shell)
    return call.services.tasks.start(task, call.env, call.agent())


@commands.add("task.list")
def list_tasks(call: Call, which: ProjectId) -> list[Task]:
    return call.services.tasks.board.of_project(which.project_id)


@commands.add("session.new")
def new_session(call: Call, wanted: NewSession) -> SessionInfo:
    call.require_person_to_run(wanted.prompt, wanted.shell)
    call.require_same_budget(wanted.worktree_id)
    if wanted.mode not in (None, "default", "plan"):  # It would ask the user less.
        call.require_person()
    project_id = call.services.worktrees.get(wanted.worktree_id).project_id
    call.services.tasks.delegation.require_no_wider_preset(project_id, wanted, call.agent())
    return call.services.tasks.add_session(wanted, call.env)


@commands.add("session.continue")
def continue_session(call: Call, wanted: Continuation) -> SessionInfo:
    """Start a chat with another agent, which takes over a session's work."""
    call.require_person()  # Only a person chooses the provider that a conversation goes to.
    options = SessionOptions(**wanted.model_dump(exclude={"id"}))
    worktree_id = call.services.sessions.get(wanted.id).info.worktree_id
    call.services.tasks.require_within_budget(worktree_id, options)
    return call.services.continuations.continue_with(wanted.id, options, call.env)


@commands.add("worktree.handOver")
def hand_over(call: Call, wanted: Handover) -> SessionInfo:
    call.require_same_budget(wanted.worktree_id)
    return call.services.tasks.hand_over(wanted, call.env)


@commands.add("worktree.run")
def run_command(call: Call, wanted: RunCommandName) -> SessionInfo:
    call.require_person()
    return call.services.tasks.run_command(wanted.worktree_id, wanted.name, call.env)
