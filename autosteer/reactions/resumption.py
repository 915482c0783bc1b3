"""Resumes the sessions that a plan's limit stopped: now, or when the limit resets."""

import logging
import time
from dataclasses import dataclass

from autosteer.sessions.context import SessionContext
from autosteer.sessions.model import Env
from autosteer.sessions.sessions import Sessions
from autosteer.system.errors import Problem
from autosteer.system.model import Model

log = logging.getLogger(__name__)

PROMPT = "Continue."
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
        for session in self._sessions.all():
            error = session.info.error
            if session.info.state == "error" and error and error.code == "rate_limit":
                try:
                    session.send(PROMPT, session.env or env)
                except Problem as problem:
                    log.warning("Session %s was not resumed: %s", session.id, problem)

    def at_reset(self, env: Env) -> None:
        reset = self._context.limits.free_at()
        if not reset:
            raise Problem("Claude Code has not said when the limit resets.", "Resume them now.")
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
        if at := self.planned.at:
            if at <= time.time():
                self.now(self._env)
            else:
                self._timer.start(min(at - time.time(), LONGEST_SLEEP_SECONDS))
