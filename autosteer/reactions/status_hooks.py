"""Runs the user's hook for each state that an agent enters, with CCManager's variables."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from autosteer.config.schema import Hook
from autosteer.projects.trust import TrustGranted
from autosteer.sessions.context import SessionContext
from autosteer.sessions.model import SHELL, SessionChanged, SessionInfo
from autosteer.sessions.session import Session
from autosteer.sessions.sessions import Sessions
from autosteer.system.errors import Problem, as_problem
from autosteer.system.hooks import run_hook
from autosteer.system.model import Model

log = logging.getLogger(__name__)

RUNS_KEPT = 100
OUTPUT_KEPT = 4000
# A session's hooks run in order, but a slow one holds the next back no longer than this.
TURN_SECONDS = 0.5
UNTRUSTED = "was left out for want of trust"

_NAMES = {"busy": "busy", "waiting": "waiting_input"} | dict.fromkeys(
    ("idle", "error", "exited"), "idle"
)


class HookRun(Model):
    hook: str
    session_name: str
    branch: str | None
    output: str
    failure: str | None
    at: float


class StatusHooks:
    def __init__(self, sessions: Sessions, context: SessionContext) -> None:
        self._sessions = sessions
        self._context = context
        self._states: dict[str, str] = {}
        self._latest: dict[str, threading.Event] = {}  # set when a session's last hook is over
        self._stoppers: dict[threading.Event, Callable[[], object]] = {}
        self.runs: deque[HookRun] = deque(maxlen=RUNS_KEPT)
        context.bus.subscribe(SessionChanged, self._changed)
        context.bus.subscribe(TrustGranted, self._on_granted)

    def close(self) -> None:
        """The last hooks get a moment; none is left running without its time limit."""
        deadline = time.monotonic() + 1
        for over in list(self._latest.values()):
            over.wait(max(0, deadline - time.monotonic()))
        for over, stop in list(self._stoppers.items()):
            stop()
            over.wait(2)

    def _changed(self, event: SessionChanged) -> None:
        info, previous = event.session, event.previous
        new = "pending_auto_approval" if info.judging else _NAMES.get(info.state)
        if not new or info.agent == SHELL or not previous:
            return
        old = self._states.get(info.id) or ("idle" if new == "busy" else "busy")
        with suppress(Problem):
            session = self._sessions.get(info.id)
            if old == new or not session.env:  # With none, it has not run in this server.
                return
            self._states[info.id] = new
            before, over = self._latest.get(info.id), threading.Event()
            self._latest[info.id] = over
            self._context.scheduler.submit(
                partial(self._run, session, info, old, new, before, over)
            )

    def _run(
        self,
        session: Session,
        info: SessionInfo,
        old: str,
        new: str,
        before: threading.Event | None,
        over: threading.Event,
    ) -> None:
        try:
            if before:
                before.wait(TURN_SECONDS)
            if not self._is_trusted(session, info, new):
                return
            config = self._context.projects.settings(info.project_id)
            hook: Hook | None = getattr(config.status_hooks, new)
            if not hook or not hook.enabled or not hook.command.strip():
                return
            env = self._context.environments.for_child(session.env) | _variables(info, old, new)
            result = run_hook(
                hook.command,
                Path(info.path),
                env,
                config.settings.hook_timeout,
                wrapper=self._context.workplace.confining(info, env),
                on_cancel=partial(self._stoppers.__setitem__, over),
            )
            self._record(session, new, result.output, result.failure)
        except (Problem, OSError, ValueError) as error:
            self._record(session, new, "", f"could not start ({as_problem(error).message})")
        finally:
            self._stoppers.pop(over, None)
            over.set()

    def _is_trusted(self, session: Session, info: SessionInfo, hook: str) -> bool:
        trust = self._context.trust
        try:
            trust.require_settings(info.project_id, Path(info.path), f"statusHooks.{hook}")
        except Problem as problem:
            if problem.code != "untrusted":
                raise
            if all(request.kind != "trust" for request in info.requests):
                self._record(session, hook, f"{problem.message} {problem.hint}", UNTRUSTED)
            return False
        return True

    def _on_granted(self, event: TrustGranted) -> None:
        for session in self._sessions.all():
            if session.info.project_id == event.project_id and UNTRUSTED in session.info.notice:
                session.update_later(notice="")

    def _record(self, session: Session, hook: str, output: str, failure: str | None) -> None:
        info, output = session.info, output[-OUTPUT_KEPT:]
        self.runs.appendleft(
            HookRun(
                hook=hook,
                session_name=info.name,
                branch=info.branch,
                output=output,
                failure=failure,
                at=time.time(),
            )
        )
        if failure:
            last = output.strip().rpartition("\n")[2][-300:]
            notice = f"The status hook `{hook}` {failure}" + (f": {last}" if last else ".")
            log.warning("Session %s: %s", info.id, notice)
            session.update_later(notice=notice)


def _variables(info: SessionInfo, old: str, new: str) -> dict[str, str]:
    values = {
        "OLD_STATE": old,
        "NEW_STATE": new,
        "SESSION_ID": info.id,
        "PRESET_NAME": info.preset_name,
        "WORKTREE_PATH": info.path,
        "WORKTREE_DIR": Path(info.path).name,
        "WORKTREE_BRANCH": info.branch or "unknown",
        "GIT_ROOT": info.path,  # as in CCManager's status hooks
    }
    return {f"CCMANAGER_{name}": value for name, value in values.items()}
