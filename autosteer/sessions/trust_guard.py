"""How a session asks for trust: before its process starts, and while its agent runs.

An agent may take up changed settings by itself, and starts its hooks' scripts afresh each time. So
it is paused, by a signal, for as long as its worktree has any that the user has not trusted.
"""

import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

from autosteer.agents.adapters import OF_PRESETS, TRANSCRIBED, hooks_of
from autosteer.agents.project_files import files_read_by
from autosteer.agents.requests import Answer, Request
from autosteer.events.mailbox import Mailbox
from autosteer.events.scheduler import Work
from autosteer.projects.claude_files import runs_after_a_tool
from autosteer.projects.model import Finding
from autosteer.sessions.command_gate import CommandGate
from autosteer.sessions.context import SessionContext
from autosteer.sessions.driver import Driver
from autosteer.sessions.mailbox import SessionMailbox
from autosteer.sessions.model import SHELL
from autosteer.sessions.presets import preset_agent
from autosteer.sessions.state import SessionState
from autosteer.system.errors import Problem
from autosteer.system.freezing import Freeze
from autosteer.system.model import new_id

READ_ATTEMPTS = 3

Agreed = Callable[[Work], None]
"""Is given the work of storing the trust that a person has granted."""


@dataclass(frozen=True)
class TrustedFilesAdded:
    """A running agent relies on more files, which must be watched."""

    session_id: str


@dataclass(frozen=True)
class _Question:
    request_id: str
    findings: list[Finding]
    agreed: Agreed


class Guarded(Protocol):
    """What the guard needs of its runner."""

    driver: Driver[Any]

    def end(self, problem: Problem | None = None) -> None: ...

    def fail(self, error: Exception) -> None: ...


class TrustGuard:
    def __init__(
        self, state: SessionState, mailbox: SessionMailbox, runner: Guarded, context: SessionContext
    ) -> None:
        self.files: frozenset[str] = frozenset()  # on which its running agent relies
        self._state = state
        self._mailbox = mailbox
        self._runner = runner
        self._context = context
        self._gate = CommandGate(context.home.run, state.id)
        self._checks = Mailbox(context.scheduler)  # They read files, one check at a time.
        self._agent: str | None = None  # whose files count; None for any agent's
        self._freeze: Freeze | None = None
        self._planned: list[Finding] = []  # scripts as its edits would leave them
        self._question: _Question | None = None

    # For any thread, but never for a message.

    def before_a_start(self) -> list[Finding]:
        record = self._state.record
        config = self._context.projects.settings(record.project_id)
        of_a_chat = record.program if record.program != OF_PRESETS else None
        self._agent = of_a_chat if record.kind == "chat" else preset_agent(config, record.agent)
        place = (record.project_id, record.path, record.folder)
        return self._context.trust.review(*place, self._agent).findings

    def check(
        self, *, for_a_prompt: bool = False, hook_call: Mapping[str, Any] | None = None
    ) -> None:
        """Pause or resume its agent, as the files are now."""
        if self._state.pid and self._state.record.agent != SHELL:
            self._checks.ask(partial(self._check, for_a_prompt, hook_call or {}))

    def notice_grant(self) -> None:
        """Go on if what it asks about has been trusted elsewhere."""
        question, trust = self._question, self._context.trust
        if self._state.pid or not question:
            self.check()
        elif not trust.untrusted(self._state.record.project_id, question.findings):
            self._mailbox.ask(partial(self._go_on, question))

    def install_gate(self, env: Mapping[str, str]) -> dict[str, str]:
        """Set up the command gate, and return the variables that put it in force."""
        if (hooks := hooks_of(self._state.record.program)) and not self._state.contained:
            with suppress(OSError):  # A full disk must not keep an agent from starting.
                return self._gate.install(hooks.ENV_FILE_VARIABLE, env)
        return {}

    def remove_gate(self) -> None:
        self._gate.remove()

    def _check(self, for_a_prompt: bool, hook_call: Mapping[str, Any]) -> None:
        state, began = self._state, time.time_ns()
        if not (pid := state.pid):
            return
        try:
            findings = self._untrusted(for_a_prompt or state.paused, hook_call)
            strays = bool(findings) and self._context.runs.has_strays(state.id)
            act = partial(self._act_on, pid, findings, strays)
        except (Problem, OSError) as error:
            act = partial(self._runner.fail, error)

        def conclude() -> None:
            if state.pid == pid:
                act()
            if state.pid != pid:
                self._planned = []
            elif self.files:
                self._gate.note_checked(self.files, began)

        self._mailbox.ask(conclude)

    def _untrusted(self, everything: bool, hook_call: Mapping[str, Any]) -> list[Finding]:
        trust, record = self._context.trust, self._state.record
        project_id, path, start = record.project_id, record.path, record.folder
        for _ in range(READ_ATTEMPTS - 1):
            with suppress(FileNotFoundError):  # Git deletes a file before it writes it anew.
                found = trust.of_a_live_agent(project_id, path, start, self._agent)
                break
        else:
            found = trust.of_a_live_agent(project_id, path, start, self._agent)
        files = {finding.path for finding in found if finding.path} | trust.awaited(path, found)
        if self._agent:  # Claude tells us of new settings; the others' are watched for.
            names = (name for each in files_read_by(self._agent) for name in each.settings.split())
            files |= {str(record.cwd / name) for name in names}
        # These start together with our own hook, which is too late to hold them back.
        if hooks_of(record.program) and (hasty := list(filter(runs_after_a_tool, found))):
            files.add(str(self._gate.bell))
            if write := TRANSCRIBED[record.program].edits.planned_write(hook_call, record.cwd):
                self._planned += trust.of_a_write(project_id, path, hasty, *write)
        # One that is gone for now stays among them, since it may come back changed.
        if new := files - self.files:
            self.files |= new
            self._context.bus.publish(TrustedFilesAdded(record.id))
        self._planned = trust.untrusted(project_id, self._planned)
        untrusted = trust.untrusted(project_id, found)
        if everything or untrusted:
            with suppress(Problem, OSError):  # Git may no longer know the folder.
                untrusted = trust.for_a_turn(project_id, path, start, self._agent)
        return untrusted + self._planned

    # For the session's messages.

    def ask(self, findings: list[Finding], agreed: Agreed) -> None:
        def deliver(answer: Answer) -> None:
            if answer.decision == "deny":
                self._runner.end()
            else:
                digests = [found.digest for found in findings]
                agreed(partial(self._context.trust.grant, self._state.record.project_id, digests))

        self._question = _Question(new_id(), findings, agreed)
        request = Request(
            id=self._question.request_id,
            kind="trust",
            text="Trust what this worktree would run?",
            detail="\n".join(f"{found.file}: {found.what}: {found.runs}" for found in findings),
        )
        self._state.open_request(request, deliver)

    def stop_guarding(self) -> None:
        """Before its run ends. Asked to leave, Claude would first run its `SessionEnd` hooks."""
        if self._freeze:
            self._freeze.kill()
        self._freeze, self._state.paused = None, False
        self._planned, self.files = [], frozenset()

    def _go_on(self, question: _Question) -> None:
        if question.request_id in self._state.requests:
            self._state.requests.discard(question.request_id)
            question.agreed(lambda: None)

    def _act_on(self, pid: int, findings: list[Finding], strays: bool) -> None:
        state, question = self._state, self._question
        if question and question.request_id in state.requests:
            if question.findings == findings:
                return
            state.requests.discard(question.request_id)
        if findings:
            self._hold_back(pid, findings, strays)
        elif freeze := self._freeze:
            self._freeze, state.paused = None, False
            freeze.thaw()
            state.update()
            self._runner.driver.resumed()

    def _hold_back(self, pid: int, findings: list[Finding], strays: bool) -> None:
        driver = self._runner.driver
        # A tool call that is under way has a process group of its own, and goes on.
        self._freeze = self._freeze or Freeze(pid, driver.terminal_files())
        self._state.paused = True
        if driver.can_sleep() and not strays:
            self._runner.end()
        elif self._state.contained:  # No signal of ours reaches into the container.
            cause = "The agent was stopped, because its worktree has something new to run."
            self._runner.end(Problem(cause, "Start it again to see what.", "untrusted"))
        else:
            self.ask(findings, self._grant_and_go_on)

    def _grant_and_go_on(self, grant: Work) -> None:
        def work() -> None:
            with suppress(Problem):  # With a full disk, it asks again.
                grant()
            self._check(False, {})

        self._checks.post(work)
