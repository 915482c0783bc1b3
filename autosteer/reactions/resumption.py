"""Resumes the sessions that a plan's limit stopped: now, or when the limit resets."""

import logging
import time
from dataclasses import dataclass

from autosteer.sessions.context import SessionContext
from autosteer.sessions.model import Env
from autosteer.sessions.session import Session
from autosteer.sessions.sessions import Sessions
from autosteer.system.errors import Problem
from autosteer.system.model import Model

log = logging.getLogger(__name__)

MARGIN_SECONDS = 2
LONGEST_SLEEP_SECONDS = 60  # A timer stands still while the machine sleeps; the reset does not.


class Resume(Model):
    id: str = "resume"
    at: float | None


@dataclass(frozen=True)
class ResumeChanged:
    resume: Resume


class Resumption:
    def __init__(self, sessions: Sessions, context: SessionContext) -> None:
        self._sessions = sessions
        self._context = context
        self._timer = context.scheduler.timer(self._check)
        self._env: Env = {}
        self.planned = Resume(at=None)

    def now(self, env: Env) -> None:
        self.cancel()
        self._resume(self._stopped(), env)

    def at_reset(self, env: Env) -> None:
        """Each session is resumed once the limits that hold for its agent and model have reset."""
        stopped = self._stopped()
        of_any_model = (self._context.limits.free_at(each.info.program) for each in stopped)
        reset = self._next_reset(stopped) or min(filter(None, of_any_model), default=None)
        if not reset:
            raise Problem("No stopped agent has said when the limit resets.", "Resume them now.")
        self._env = env
        self._plan(reset + MARGIN_SECONDS)
        self._check()

    def cancel(self) -> None:
        self._timer.cancel()
        self._plan(None)

    def _plan(self, at: float | None) -> None:
        self.planned = Resume(at=at)
        self._context.bus.publish(ResumeChanged(self.planned))

    def _check(self) -> None:
        if self.planned.at and self.planned.at <= time.time():
            stopped = self._stopped()
            free = [session for session in stopped if not self._next_reset([session])]
            reset = self._next_reset(stopped)
            self._resume(free, self._env)
            self._plan(reset and reset + MARGIN_SECONDS)
        if at := self.planned.at:
            self._timer.start(min(at - time.time(), LONGEST_SLEEP_SECONDS))

    def _stopped(self) -> list[Session]:
        failed = (session for session in self._sessions.all() if session.info.state == "error")
        return [each for each in failed if each.info.error and each.info.error.code == "rate_limit"]

    def _next_reset(self, sessions: list[Session]) -> float | None:
        resets = (
            self._context.limits.free_at(i.program, f"{i.model or ''} {i.chat.resolved_model}")
            for i in (session.info for session in sessions)
        )
        return min(filter(None, resets), default=None)

    def _resume(self, sessions: list[Session], env: Env) -> None:
        for session in sessions:
            try:
                self._sessions.go_on(session, session.env or env)
            except Problem as problem:
                log.warning("Session %s was not resumed: %s", session.id, problem)
