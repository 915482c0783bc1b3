"""Commands about the server itself, its clients and its jobs."""

import logging
import os
from typing import Any, Literal

from pydantic import Field

from autosteer import __version__
from autosteer.events.jobs import Job, JobOutput
from autosteer.server.commands.registry import Call, Commands, Nothing
from autosteer.server.doctor import Diagnosis, examine
from autosteer.system.model import Model

commands = Commands()
page_log = logging.getLogger("autosteer.page")


class ServerStatus(Model):
    pid: int
    version: str
    working: int  # agents in the middle of a turn


class Token(Model):
    token: str


class Link(Model):
    code: str


class PageLog(Model):
    level: Literal["debug", "info", "warning", "error"]
    message: str = Field(max_length=20_000)


class UiValues(Model):
    values: dict[str, Any]  # a null removes its key


class UiChanges(UiValues):
    over: dict[str, Any] = Field(default_factory=dict)  # what a value was typed over


class JobRef(Model):
    id: str


class WaitForJob(JobRef):
    timeout: float = Field(default=30, ge=0, le=60)


class ReadOutput(JobRef):
    since: int = Field(default=0, ge=0)


@commands.add("server.status")
def status(call: Call, _: Nothing) -> ServerStatus:
    working = sum(info.working for info in call.services.sessions.infos())
    return ServerStatus(pid=os.getpid(), version=__version__, working=working)


@commands.add("server.stop")
def stop(call: Call, _: Nothing) -> None:
    call.require_person()
    call.services.lifetime.request_stop()


@commands.add("client.token")
def token(call: Call, _: Nothing) -> Token:
    """A token for a page. What the page starts gets this caller's environment."""
    return Token(token=call.services.access.new_token(call.env))


@commands.add("client.link")
def link(call: Call, _: Nothing) -> Link:
    return Link(code=call.services.access.new_link(call.env))


@commands.add("log.write")
def write_log(_: Call, entry: PageLog) -> None:
    page_log.log(logging.getLevelNamesMapping()[entry.level.upper()], "%s", entry.message)


@commands.add("ui.load")
def load_ui(call: Call, _: Nothing) -> UiValues:
    return UiValues(values=call.services.ui_state.load())


@commands.add("ui.save")
def save_ui(call: Call, changed: UiChanges) -> UiValues:
    """Returns the values of another window that stand in the way."""
    return UiValues(values=call.services.ui_state.save(changed.values, changed.over))


@commands.add("doctor.run")
def doctor(call: Call, _: Nothing) -> list[Diagnosis]:
    services = call.services
    shell_problem = services.environments.shell_problem()
    return examine(services.settings, services.database, call.child_env(), shell_problem)


@commands.add("job.wait")
def wait_for_job(call: Call, goal: WaitForJob) -> Job:
    return call.services.jobs.wait(goal.id, goal.timeout)


@commands.add("job.output")
def read_output(call: Call, wanted: ReadOutput) -> JobOutput:
    return call.services.jobs.output(wanted.id, wanted.since)


@commands.add("job.cancel")
def cancel_job(call: Call, ref: JobRef) -> None:
    call.services.jobs.cancel(ref.id)
