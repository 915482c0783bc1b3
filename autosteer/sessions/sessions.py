"""Every open session: making, finding, waiting for and closing them."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from autosteer.projects.model import ProjectChanged
from autosteer.sessions.chat.session import ChatSession
from autosteer.sessions.context import SessionContext
from autosteer.sessions.creation import check_start, new_record, reopened
from autosteer.sessions.model import (
    SHELL,
    SessionChanged,
    SessionInfo,
    SessionOptions,
    SessionRecord,
    SessionRemoved,
)
from autosteer.sessions.session import Env, Session
from autosteer.sessions.terminal.agent import AgentSession
from autosteer.sessions.terminal.session import ShellSession, TerminalSession
from autosteer.system.errors import Problem
from autosteer.traces.files import TraceFiles
from autosteer.worktrees.model import Worktree, WorktreeChanged

AnySession = Session[Any]


class Sessions:
    def __init__(self, context: SessionContext) -> None:
        self.context = context
        self.workplace = context.workplace
        self._lock = threading.RLock()
        self._open: dict[str, AnySession] = {}
        self._loaded_projects: set[str] = set()

    def load(self) -> None:
        """End what the last server left running, then bring its sessions back."""
        self.context.runs.end_all()
        self.context.bus.subscribe(ProjectChanged, lambda event: self._load(event.project.id))
        self.context.bus.subscribe(WorktreeChanged, lambda event: self._follow(event.worktree))
        for project_id in self.context.projects.ids():
            self._load(project_id)

    def all(self) -> list[AnySession]:
        return list(self._open.values())

    def infos(self) -> list[SessionInfo]:
        return [session.info for session in self.all()]

    def get(self, id_or_prefix: str) -> AnySession:
        if session := self._open.get(id_or_prefix):
            return session
        matches = [s for s in self.all() if id_or_prefix and s.id.startswith(id_or_prefix)]
        if len(matches) == 1:
            return matches[0]
        if matches:
            ids = ", ".join(session.id for session in matches)
            raise Problem(f"'{id_or_prefix}' fits several sessions: {ids}.", "Give more of the id.")
        raise Problem(
            f"There is no session '{id_or_prefix}'.",
            "`autosteer session list` shows them all.",
            "not_found",
        )

    def stored(self, session_id: str) -> SessionRecord:
        """Open or closed, by its whole id."""
        record = self.context.records.get(session_id)
        if not record or record.project_id not in self._loaded_projects:
            raise Problem(f"There is no closed session '{session_id}'.", code="not_found")
        return record

    def chat(self, id_or_prefix: str) -> ChatSession:
        session = self.get(id_or_prefix)
        if not isinstance(session, ChatSession):
            raise Problem("That session is a terminal, not a chat.", code="bad_input")
        return session

    def terminal(self, id_or_prefix: str) -> TerminalSession:
        session = self.get(id_or_prefix)
        if not isinstance(session, TerminalSession):
            raise Problem(
                "That session is a chat, not a terminal.",
                "Use `autosteer session send` and `read`, or the window.",
                "bad_input",
            )
        return session

    def is_agent_run(self, marker: str) -> bool:
        session = self._open.get(self.context.runs.session_of(marker) or "")
        return session is not None and session.info.agent != SHELL

    def check(
        self, project_id: str, folder: Path, start: str, options: SessionOptions, env: Env
    ) -> None:
        """Raise what would keep such a session from starting, before anything is made."""
        check_start(self.context, project_id, folder, start, options, env)

    def create(
        self, worktree: Worktree, options: SessionOptions, *, fixed: bool = False
    ) -> AnySession:
        """Store a new session. It has no process until it is started or sent a prompt."""
        config = self.context.projects.settings(worktree.project_id)
        record = new_record(config, worktree, options, fixed)
        self.context.records.save(record)
        return self._add(record)

    def switch(self, session: AnySession, env: Env, confirmed: bool) -> AnySession:
        """Show a Claude conversation as a terminal if it is a chat, and as a chat if not."""
        with self._lock:
            info = self.get(session.id).info
            if info.program != "claude" or (info.kind == "terminal" and not info.conversation_id):
                raise Problem(
                    "Only Claude Code's own conversations have both views.", code="bad_input"
                )
            if (info.working or info.background or info.chat.tasks) and not confirmed:
                message = f"'{info.name}' is still working, and switching stops it."
                raise Problem(message, code="needs_consent")
            record = self.get(session.id).hand_over()
            kind = "terminal" if record.kind == "chat" else "chat"
            spoken = record.spoken or bool(record.last_message)
            changes = {"kind": kind, "state": "idle", "error": None, "spoken": spoken}
            unsent, record = record.unsent, record.model_copy(update={**changes, "unsent": []})
            self.context.records.save(record)
            switched = self._add(record)
            if isinstance(switched, ChatSession):
                switched.show_unsent(unsent)
        switched.start(env)
        return switched

    def fixed_shell(self, worktree: Worktree) -> AnySession:
        """The shell of a worktree's Terminal tab."""
        with self._lock:
            for session in self.all():
                if session.info.fixed and session.info.worktree_id == worktree.id:
                    return session
            return self.create(worktree, SessionOptions(shell=True, name="Terminal"), fixed=True)

    def close(self, session: AnySession) -> None:
        """End its processes. What it holds stays in the store, so that it can be reopened."""
        session.close()
        self._drop(session)

    def reopen(self, session_id: str, worktree: Worktree | None = None) -> AnySession:
        """In `worktree` as that is now, or else where it was."""
        with self._lock:
            if session_id in self._open:
                return self._open[session_id]
            record = reopened(self.stored(session_id), worktree)
            self.context.records.save(record)
            return self._add(record, stored=True)

    def discard(self, session: AnySession) -> None:
        """Delete one that holds nothing to come back to."""
        session.stop()
        if isinstance(session, TerminalSession):
            session.terminal.close()
            self.context.home.saved_screen(session.id).unlink(missing_ok=True)
        self._drop(session)
        with suppress(Problem):  # The disk may be full, which is what stopped it.
            self.context.records.delete(session.id)

    def unload(self, project_id: str) -> None:
        """Forget a project's sessions. They return, less traces, if it is added again."""
        sessions = [s for s in self.all() if s.info.project_id == project_id]
        self.stop(sessions)
        self._loaded_projects.discard(project_id)
        for record in self.context.records.of("project_id", project_id):
            self._delete_trace(record.id)
        for session in sessions:
            self._drop(session)

    def delete_files(self, worktree_id: str) -> None:
        """The traces and saved screens of a worktree that is gone for good."""
        for record in self.context.records.of("worktree_id", worktree_id):
            self._delete_files(record.id)

    def prune(self, closed: SessionRecord) -> None:
        """Delete its trace and screen for good. A terminal that had nothing else goes too."""
        with self._lock:
            if self.context.records.get(closed.id) == closed:  # It has not been reopened since.
                if closed.kind == "terminal" and not closed.conversation_id:
                    self.context.records.delete(closed.id)
                self._delete_files(closed.id)

    def stop(self, sessions: list[AnySession]) -> None:
        with ThreadPoolExecutor(32) as pool:
            list(pool.map(lambda session: session.stop(), sessions))

    def wait(
        self, session: AnySession, reached: Callable[[SessionInfo], bool], timeout: float
    ) -> SessionInfo | None:
        """The session as it was when it got there, or None when the time ran out."""
        found: SimpleQueue[SessionInfo] = SimpleQueue()

        def consider(info: SessionInfo) -> None:
            if info.id == session.id and (info.closed or reached(info)):
                found.put(info)

        unsubscribe = self.context.bus.subscribe(SessionChanged, lambda e: consider(e.session))
        try:
            consider(session.info)
            info = found.get(timeout=timeout)
            self.workplace.settle(info.id)  # What is edited from now on is not the turn's.
            return info
        except Empty:
            return None
        finally:
            unsubscribe()

    def _delete_files(self, session_id: str) -> None:
        self._delete_trace(session_id)
        self.context.home.saved_screen(session_id).unlink(missing_ok=True)

    def _delete_trace(self, session_id: str) -> None:
        for file in TraceFiles(self.context.home.traces, session_id).all().values():
            file.unlink(missing_ok=True)

    def _load(self, project_id: str) -> None:
        if project_id in self._loaded_projects:
            return
        with self._lock:
            self._loaded_projects.add(project_id)
            for record in self.context.records.open_in(project_id):
                if record.id not in self._open:
                    self._add(record, stored=True)

    def _add(self, record: SessionRecord, *, stored: bool = False) -> AnySession:
        terminal = ShellSession if record.agent == SHELL else AgentSession
        kind = ChatSession if record.kind == "chat" else terminal
        session: AnySession = kind(record, self.context)
        self._open[record.id] = session
        self.context.bus.publish(SessionChanged(session.info, None))
        if stored:
            session.recover()
        return session

    def _drop(self, session: AnySession) -> None:
        if self._open.pop(session.id, None):
            self.context.bus.publish(SessionRemoved(session.id))

    def _follow(self, worktree: Worktree) -> None:
        for session in self.all():
            info = session.info
            moved = (info.branch, info.path) != (worktree.branch, worktree.path)
            if info.worktree_id == worktree.id and moved:
                session.change_later(branch=worktree.branch, path=worktree.path)
