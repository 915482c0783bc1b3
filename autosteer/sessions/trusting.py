"""How a session asks for trust: before its process starts, and while a Claude Code runs.

Claude takes up changed settings by itself, and starts its hooks' scripts afresh each time. So it
is paused, by a signal, for as long as its worktree has any that the user has not trusted.
"""

import threading
import time
from abc import abstractmethod
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from autosteer.agents.claude.command_gate import CommandGate
from autosteer.agents.claude.edits import planned_write
from autosteer.agents.requests import Answer, Request
from autosteer.events.scheduler import Work
from autosteer.projects.claude_files import runs_after_a_tool
from autosteer.projects.model import Finding
from autosteer.sessions.context import SessionContext
from autosteer.sessions.model import SessionRecord
from autosteer.sessions.state import SessionState
from autosteer.system.errors import Problem
from autosteer.system.freezing import Freeze
from autosteer.system.model import new_id

READ_ATTEMPTS = 3


@dataclass(frozen=True)
class TrustedFilesAdded:
    """A running Claude relies on more files, which must be watched."""

    session_id: str


@dataclass(frozen=True)
class _Pause:
    freeze: Freeze
    request_id: str
    findings: list[Finding]


@dataclass(frozen=True)
class _Question:
    request_id: str
    findings: list[Finding]
    agreed: Callable[[Work], None]


class TrustingSession(SessionState):
    def __init__(self, record: SessionRecord, context: SessionContext) -> None:
        super().__init__(record, context)
        self.trusted_files: frozenset[str] = frozenset()  # on which its running Claude relies
        self._gate = CommandGate(context.home.run, record.id)
        self._checking = threading.Lock()
        self._pause: _Pause | None = None
        self._planned: list[Finding] = []  # scripts as its edits would leave them
        self._question: _Question | None = None

    @abstractmethod
    def _end_run(self, problem: Problem | None = None) -> None: ...

    def _can_sleep(self) -> bool:
        """Nothing would be lost with its process, and the next prompt starts another."""
        return False

    def _resumed(self) -> None:
        """Its process runs again after a pause."""

    def _terminal_files(self) -> list[int]:
        return []

    @property
    def _paused(self) -> bool:
        return self._pause is not None

    def check_trust(
        self, *, for_a_prompt: bool = False, hook_call: Mapping[str, Any] | None = None
    ) -> None:
        """Pause or resume its Claude, as the files are now. Never call it from a message."""
        with self._checking:
            pid = self._pid
            if not pid or self._record.program != "claude":
                return
            began = time.time_ns()
            try:
                findings = self._untrusted(for_a_prompt or self._paused, hook_call or {})
                strays = bool(findings) and self._context.runs.has_strays(self.id)
                act = partial(self._act_on, pid, findings, strays)
            except (Problem, OSError) as error:
                act = partial(self._fail, error)

            def conclude() -> None:
                if self._pid == pid:
                    act()
                if self._pid != pid:
                    self._planned = []
                elif self.trusted_files:
                    self._gate.note_checked(self.trusted_files, began)

            self._mailbox.ask(conclude)

    def notice_trust(self) -> None:
        """Go on if what it asks about has been trusted elsewhere. Never call it from a message."""
        question, trust = self._question, self._context.trust
        if self._pid or not question:
            self.check_trust()
        elif not trust.untrusted(self._record.project_id, question.findings):
            self._mailbox.ask(partial(self._go_on, question))

    def _go_on(self, question: _Question) -> None:
        if question.request_id in self._requests:
            self._requests.discard(question.request_id)
            question.agreed(lambda: None)

    def _untrusted(self, everything: bool, hook_call: Mapping[str, Any]) -> list[Finding]:
        trust, project_id, path = self._context.trust, self._record.project_id, self._record.path
        start = self._record.folder
        for _ in range(READ_ATTEMPTS - 1):
            with suppress(FileNotFoundError):  # Git deletes a file before it writes it anew.
                found = trust.of_a_live_claude(project_id, path, start)
                break
        else:
            found = trust.of_a_live_claude(project_id, path, start)
        files = {finding.path for finding in found if finding.path} | trust.awaited(path, found)
        # These start together with our own hook, which is too late to hold them back.
        if hasty := list(filter(runs_after_a_tool, found)):
            files.add(str(self._gate.bell))
            if write := planned_write(hook_call, self._record.cwd):
                self._planned += trust.of_a_write(project_id, path, hasty, *write)
        # One that is gone for now stays among them, since it may come back changed.
        if new := files - self.trusted_files:
            self.trusted_files |= new
            self._context.bus.publish(TrustedFilesAdded(self.id))
        self._planned = trust.untrusted(project_id, self._planned)
        untrusted = trust.untrusted(project_id, found)
        if everything or untrusted:
            with suppress(Problem, OSError):  # Git may no longer know the folder.
                untrusted = trust.for_a_turn(project_id, path, start)
        return untrusted + self._planned

    def _act_on(self, pid: int, findings: list[Finding], strays: bool) -> None:
        pause = self._pause
        if pause and pause.findings == findings and pause.request_id in self._requests:
            return
        if pause:
            self._requests.discard(pause.request_id)
        if findings:
            self._hold_back(pid, findings, strays)
        elif pause:
            self._pause = None
            pause.freeze.thaw()
            self._update()
            self._resumed()

    def _hold_back(self, pid: int, findings: list[Finding], strays: bool) -> None:
        # A tool call that is under way has a process group of its own, and goes on.
        freeze = self._pause.freeze if self._pause else Freeze(pid, self._terminal_files())
        self._pause = pause = _Pause(freeze, new_id(), findings)
        if self._can_sleep() and not strays:
            self._end_run()
        elif self._contained:  # No signal of ours reaches into the container.
            cause = "Claude was stopped, because its worktree has something new to run."
            self._end_run(Problem(cause, "Start it again to see what.", "untrusted"))
        else:
            self._ask_for_trust(pause.request_id, findings, self._grant_and_go_on)

    def _grant_and_go_on(self, grant: Work) -> None:
        def work() -> None:
            with self._checking, suppress(Problem):  # With a full disk, it asks again.
                grant()
            self.check_trust()

        self._context.scheduler.submit(work)

    def _ask_for_trust(
        self, request_id: str, findings: list[Finding], agreed: Callable[[Work], None]
    ) -> None:
        """`agreed` is given the work of storing that trust."""

        def deliver(answer: Answer) -> None:
            if answer.decision == "deny":
                self._end_run()
            else:
                digests = [found.digest for found in findings]
                agreed(partial(self._context.trust.grant, self._record.project_id, digests))

        self._question = _Question(request_id, findings, agreed)
        lines = (f"{found.file}: {found.what}: {found.runs}" for found in findings)
        text = "Trust what this worktree would run?"
        self._open_request(
            Request(id=request_id, kind="trust", text=text, detail="\n".join(lines)), deliver
        )

    def _gate_variables(self, env: Mapping[str, str]) -> dict[str, str]:
        """Called in the errand that starts a run."""
        if self._record.program == "claude" and not self._contained:
            with suppress(OSError):  # A full disk must not keep an agent from starting.
                return self._gate.install(env)
        return {}

    def _stop_guarding(self) -> None:
        """Before its run ends. Asked to leave, Claude would first run its `SessionEnd` hooks."""
        if self._pause:
            self._pause.freeze.kill()
        self._pause, self._planned, self.trusted_files = None, [], frozenset()
