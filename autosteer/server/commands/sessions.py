"""Commands for sessions of every kind."""

from pydantic import Field

from autosteer.agents.requests import Answer
from autosteer.server.commands.refs import SessionRef, WorktreeId
from autosteer.server.commands.registry import Call, Commands
from autosteer.sessions.model import SHELL, SessionInfo, SessionRecord, State
from autosteer.system.errors import Problem
from autosteer.system.model import Model
from autosteer.tasks.model import Prompt

commands = Commands()


class Listing(Model):
    closed: bool = False  # those too


class SendPrompt(SessionRef):
    text: Prompt


class AnswerRequest(SessionRef, Answer):
    request_id: str | None = None  # the oldest, when none is named


class WaitFor(SessionRef):
    state: State | None = None  # by default, anything but starting and busy
    or_error: bool = False  # `error` ends the wait too
    timeout: float = Field(default=30, ge=0, le=60)


class Waited(Model):
    session: SessionInfo
    reached: bool


class RenameSession(SessionRef):
    name: str = Field(min_length=1, max_length=200)


class CloseSession(SessionRef):
    confirmed: bool = False


@commands.add("session.list")
def list_sessions(call: Call, wanted: Listing) -> list[SessionInfo]:
    sessions = call.services.sessions
    closed = [SessionInfo(**dict(record)) for record in sessions.closed()] if wanted.closed else []
    return [*sessions.infos(), *closed]


@commands.add("session.show")
def show(call: Call, ref: SessionRef) -> SessionInfo:
    return call.services.sessions.get(ref.id).info


@commands.add("session.shell")
def shell(call: Call, ref: WorktreeId) -> SessionInfo:
    """The shell of the worktree's Terminal tab, started if it is not running."""
    session = call.services.sessions.fixed_shell(call.services.worktrees.get(ref.worktree_id))
    session.start(call.env)
    return session.info


@commands.add("session.start")
def start(call: Call, ref: SessionRef) -> SessionInfo:
    session = call.services.sessions.get(ref.id)
    session.start(call.env)
    return session.info


@commands.add("session.send")
def send(call: Call, prompt: SendPrompt) -> SessionInfo:
    session = call.services.sessions.get(prompt.id)
    call.require_person_to_run(prompt.text, in_shell=session.info.agent == SHELL)
    call.require_same_budget(session.info.worktree_id)
    session.send(prompt.text, call.env)
    return session.info


@commands.add("session.answer")
def answer(call: Call, given: AnswerRequest) -> SessionInfo:
    call.require_person()
    session = call.services.sessions.get(given.id)
    session.answer(given.request_id, given)
    return session.info


@commands.add("session.interrupt")
def interrupt(call: Call, ref: SessionRef) -> SessionInfo:
    session = call.services.sessions.get(ref.id)
    session.interrupt()
    return session.info


@commands.add("session.wait")
def wait(call: Call, goal: WaitFor) -> Waited:
    def reached(info: SessionInfo) -> bool:
        if info.judging:
            return False
        if goal.or_error and info.state == "error":
            return True
        return info.state == goal.state if goal.state else info.state not in ("starting", "busy")

    session = call.services.sessions.get(goal.id)
    info = call.services.sessions.wait(session, reached, goal.timeout)
    if info and info.closed:
        raise Problem("The session was closed during the wait.", code="not_found")
    return Waited(session=info or session.info, reached=info is not None)


@commands.add("session.read")
def read(call: Call, ref: SessionRef) -> str:
    return call.services.sessions.get(ref.id).read()


@commands.add("session.seen")
def seen(call: Call, ref: SessionRef) -> None:
    call.services.sessions.get(ref.id).update_later(unseen=False)


@commands.add("session.rename")
def rename(call: Call, wanted: RenameSession) -> SessionInfo:
    session = call.services.sessions.get(wanted.id)
    session.update(name=wanted.name, named=True)
    return session.info


@commands.add("session.close")
def close(call: Call, wanted: CloseSession) -> SessionInfo:
    session = call.services.sessions.get(wanted.id)
    session.close(confirmed=wanted.confirmed)
    return session.info


@commands.add("session.closed")
def closed(call: Call, ref: WorktreeId) -> list[SessionRecord]:
    """The sessions of a worktree that can be reopened, the last closed first."""
    records = call.services.context.records.of("worktree_id", ref.worktree_id)
    return sorted((r for r in records if r.closed), key=lambda record: -record.closed_at)


@commands.add("session.reopen")
def reopen(call: Call, ref: SessionRef) -> SessionInfo:
    services = call.services
    return services.tasks.remover.reopen_session(services.sessions.whole_id(ref.id)).info
