"""Judges the permission requests that sessions have marked for it. Any failure refuses."""

import json
import logging
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

from autosteer.agents.adapters import DEFAULT, TRANSCRIBED
from autosteer.agents.requests import Request
from autosteer.config.files import read_object
from autosteer.reactions.deny_list import objection
from autosteer.reactions.verifier import Verdict, verify
from autosteer.sessions.approvals import Decision
from autosteer.sessions.context import SessionContext
from autosteer.sessions.model import SessionChanged, SessionInfo
from autosteer.sessions.session import Session
from autosteer.sessions.sessions import Sessions
from autosteer.sessions.side_requests import Claude, claude_of, project_settings_files
from autosteer.system.cancelling import Cancellation
from autosteer.system.errors import Problem, as_problem

log = logging.getLogger(__name__)

LINES = 300
BYTES = 60_000  # It must fit in an environment variable.
WANTS_A_PERSON = "{} wants a person to decide on this."


class AutoApproval:
    def __init__(self, sessions: Sessions, context: SessionContext) -> None:
        self._sessions = sessions
        self._context = context
        self._checks: dict[tuple[str, str], Cancellation] = {}
        context.bus.subscribe(SessionChanged, self._changed)

    def switch(self, worktree_id: str, on: bool) -> None:
        self._context.approvals.switch(worktree_id, on)
        for session in self._sessions.all():
            if not on and session.info.worktree_id == worktree_id:
                session.stop_judging()

    def _changed(self, event: SessionChanged) -> None:
        info = event.session
        now = {request.id: request for request in info.requests if request.judging}
        for request in event.previous.requests if event.previous else []:
            if request.id not in now and (check := self._checks.pop((info.id, request.id), None)):
                check.cancel()
        for request in now.values():
            if (info.id, request.id) not in self._checks:
                check = self._checks[info.id, request.id] = Cancellation()
                session = self._sessions.get(info.id)
                self._context.scheduler.submit(partial(self._decide, session, request, check))

    def _decide(self, session: Session, request: Request, check: Cancellation) -> None:
        try:
            verdict = self._judge(session, request, check)
            if verdict.approve and not self._context.approvals.applies(session.info, request):
                verdict = Verdict(False, "Auto-approval was switched off meanwhile.")
            was_taken = session.take_verdict(request.id, verdict.approve, verdict.reason)
        except Exception as error:
            verdict = Verdict(False, as_problem(error).message)
            was_taken = session.take_verdict(request.id, False, verdict.reason)
        outcome: Literal["approved", "refused", "cancelled"] = (
            "cancelled" if not was_taken else "approved" if verdict.approve else "refused"
        )
        reason = verdict.reason if was_taken else "You took it over, or the agent withdrew it."
        info = session.info
        log.info("Session %s: auto-approval %s a request", info.id, outcome)
        with suppress(Problem):  # The disk is full.
            self._context.approvals.record(
                Decision(
                    request_id=request.id,
                    session_id=info.id,
                    session_name=info.name,
                    branch=info.branch,
                    text=request.text[:2000],
                    outcome=outcome,
                    reason=reason,
                )
            )

    def _judge(self, session: Session, request: Request, check: Cancellation) -> Verdict:
        context, info = self._context, session.info
        asked = _whole(request)
        if request.partial or asked.count("\n") >= LINES or _size(asked) > BYTES:
            return Verdict(False, "The request is too long to be judged whole.")
        context.trust.require_settings(
            info.project_id, Path(info.path), "autoApproval.customCommand"
        )
        config = context.projects.settings(info.project_id)
        env = context.environments.for_child(session.env)
        if reason := self._marked_for_a_person(info, request, env):
            return Verdict(False, reason)
        port = str(urlsplit(context.callbacks.url).port)
        if reason := objection(asked, Path(info.path), context.home.root, port):
            return Verdict(False, reason)
        lines = f"{session.read()[-BYTES:].rstrip()}\n\nThe request:\n{asked}".splitlines()
        record = "\n".join(lines[-LINES:]).encode(errors="replace")[-BYTES:].decode(errors="ignore")
        claude = claude_of(context, info, env)
        if not claude and config.auto_approval.haiku_for_all_agents:
            claude = Claude(DEFAULT.find_program(config, env), env)
        return verify(record.replace("\0", ""), config, env, claude, check.on_cancel)

    def _marked_for_a_person(
        self, info: SessionInfo, request: Request, env: Mapping[str, str]
    ) -> str | None:
        adapter = TRANSCRIBED.get(info.program)
        if not adapter or not (rules := adapter.ask_rules):
            return WANTS_A_PERSON.format(info.agent_name) if request.needs_person else None
        files = [
            *rules.own_settings_files(adapter.transcripts.home_of(env)),
            *project_settings_files(self._context, info),
        ]
        for file in files:
            if rule := rules.matching_rule(read_object(file), request.tool, _whole(request)):
                return f"The rule {rule} in Claude's settings says to ask you."
        # A terminal's hook is not told why. Claude offers no rule where it must ask each time.
        unskippable = info.kind == "terminal" and request.tool and not request.grants
        if request.needs_person or unskippable:
            return WANTS_A_PERSON.format(adapter.program.name)
        return None


def _whole(request: Request) -> str:
    """All that would be allowed: a tool's every input, or the dialog as it is drawn."""
    if not request.tool:
        return request.detail or request.text
    inputs = (
        f"{name}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for name, value in request.input.items()
    )
    return "\n".join([request.tool, *inputs])


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))
