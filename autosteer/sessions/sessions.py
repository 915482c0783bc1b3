"""Every session: making, finding and waiting for them."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from queue import Empty, SimpleQueue

from autosteer.events.mailbox import Mailbox
from autosteer.projects.model import ProjectChanged
from autosteer.sessions.chat.chat import Chat
from autosteer.sessions.context import SessionContext
from autosteer.sessions.creation import Options, check_start, new_record, with_an_agent
from autosteer.sessions.model import (
    SHELL,
    Env,
    SessionChanged,
    SessionInfo,
    SessionOptions,
    SessionRecord,
)
from autosteer.sessions.session import Session, delete_files, no_closed_session
from autosteer.sessions.terminal.driver import TerminalDriver
from autosteer.sessions.terminal.terminal import Terminal
from autosteer.system.errors import Problem
from autosteer.system.words import some_of
from autosteer.worktrees.model import Worktree, WorktreeChanged

STOPPED_AT_ONCE = 32


class Sessions:
    def __init__(self, context: SessionContext) -> None:
        self.context = context
        self._known: dict[str, Session] = {}  # None is ever dropped, so no id gets a second.
        self._open: dict[str, Session] = {}
        self._mailbox = Mailbox(context.scheduler)  # for whatever depends on which are open
        self._loaded_projects: set[str] = set()

    def load(self) -> None:
        """End what the last server left running, then bring its sessions back."""
        self.context.runs.end_all()
        self.context.bus.subscribe(
            ProjectChanged, lambda event: self._mailbox.post(partial(self._load, event.project.id))
        )
        self.context.bus.subscribe(WorktreeChanged, lambda event: self._follow(event.worktree))
        for project_id in self.context.projects.ids():
            self.load_project(project_id)

    def load_project(self, project_id: str) -> None:
        """Returns once the sessions that it had open are listed."""
        self._mailbox.ask(partial(self._load, project_id))

    def all(self) -> list[Session]:
        """Return the sessions that are open."""
        return list(self._open.values())

    def infos(self) -> list[SessionInfo]:
        return [session.info for session in self.all()]

    def get(self, id_or_prefix: str) -> Session:
        if session := self._open.get(id_or_prefix):
            return session
        matches = [s for s in self.all() if id_or_prefix and s.id.startswith(id_or_prefix)]
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise _fits_several(id_or_prefix, [session.id for session in matches])
        raise Problem(
            f"There is no session '{id_or_prefix}'.",
            "`autosteer session list` shows them all.",
            "not_found",
        )

    def closed(self) -> list[SessionRecord]:
        """Return the closed sessions of the listed projects, the last closed first."""
        return [r for r in self.context.records.closed() if r.project_id in self._loaded_projects]

    def whole_id(self, id_or_prefix: str) -> str:
        """Return the id of the one session, open or closed, that it fits, or else itself."""
        if not id_or_prefix or self.context.records.get(id_or_prefix):
            return id_or_prefix
        ids = [each.id for each in (*self.infos(), *self.closed())]
        matches = [id for id in ids if id.startswith(id_or_prefix)]
        if len(matches) > 1:
            raise _fits_several(id_or_prefix, matches)
        return matches[0] if matches else id_or_prefix

    def stored(self, session_id: str) -> SessionRecord:
        """Return the record of an open or closed session, by its whole id."""
        return self._mailbox.ask(partial(self._stored, session_id))

    def chat(self, id_or_prefix: str) -> Chat:
        return Chat(self.get(id_or_prefix))

    def terminal(self, id_or_prefix: str) -> Terminal:
        driver = self.get(id_or_prefix).driver
        if not isinstance(driver, TerminalDriver):
            raise Problem(
                "That session is a chat, not a terminal.",
                "Use `autosteer session send` and `read`, or the window.",
                "bad_input",
            )
        return driver.terminal

    def agent_of_run(self, marker: str) -> str | None:
        """The id of the session, unless that is a shell."""
        session = self._open.get(self.context.runs.session_of(marker) or "")
        return session.id if session and session.info.agent != SHELL else None

    def check(
        self, project_id: str, folder: Path, start: str, options: Options, env: Env
    ) -> Options:
        """Raise what would keep such a session from starting, or return it with its agent named."""
        options = with_an_agent(self.context, project_id, options, env)
        check_start(self.context, project_id, folder, start, options, env)
        return options

    def create(
        self, worktree: Worktree, options: SessionOptions, *, fixed: bool = False
    ) -> Session:
        """Store a new session. It has no process until it is started or sent a prompt."""
        config = self.context.projects.settings(worktree.project_id)
        session = self._session_of(new_record(config, worktree, options, fixed))
        session.create()
        return session

    def fixed_shell(self, worktree: Worktree) -> Session:
        """The shell of a worktree's Terminal tab."""

        def find_or_create() -> Session:
            for session in self.all():
                if session.info.fixed and session.info.worktree_id == worktree.id:
                    return session
            return self.create(worktree, SessionOptions(shell=True, name="Terminal"), fixed=True)

        return self._mailbox.ask(find_or_create)

    def reopen(self, session_id: str, worktree: Worktree | None = None) -> Session:
        """Open a session again, in `worktree` as that is now, or else where it was."""
        session = self._session_of(self.stored(session_id))
        session.reopen(worktree)
        if session.info.project_id not in self._loaded_projects:  # It was removed meanwhile.
            session.unload()
            raise no_closed_session(session_id)
        return session

    def unload(self, project_id: str) -> None:
        """Forget a project's sessions. They return, less traces, if it is added again."""

        def unload() -> None:
            self._loaded_projects.discard(project_id)
            records = self.context.records.of("project_id", project_id)
            _at_once(Session.unload, map(self._session_of, records))

        self._mailbox.ask(unload)

    def delete_files(self, worktree_id: str) -> None:
        """Delete the traces and saved screens of a worktree that is gone for good."""
        for record in self.context.records.of("worktree_id", worktree_id):
            delete_files(self.context, record.id)

    def prune(self, closed: SessionRecord) -> None:
        self._session_of(closed).prune(closed)

    def go_on(self, session: Session, env: Env) -> None:
        """Take up a turn that was stopped. No prompt reaches the agent a second time."""
        if session.info.kind == "chat":
            Chat(session).learn_what_was_taken(env)
        session.go_on(env)

    def stop(self, sessions: list[Session]) -> None:
        _at_once(Session.stop, sessions)

    def shut_down(self) -> None:
        _at_once(Session.shut_down, self.all())

    def wait(
        self, session: Session, reached: Callable[[SessionInfo], bool], timeout: float
    ) -> SessionInfo | None:
        """The session as it was when it got there, or None when the time ran out."""
        found: SimpleQueue[SessionInfo] = SimpleQueue()

        def consider(info: SessionInfo) -> None:
            if info.id == session.id and (info.closed or reached(info)):
                found.put(info)

        session.await_messages()
        unsubscribe = self.context.bus.subscribe(SessionChanged, lambda e: consider(e.session))
        try:
            consider(session.info)
            info = found.get(timeout=timeout)
            session.await_checkpoints()  # What is edited from now on is not the turn's.
            return info
        except Empty:
            return None
        finally:
            unsubscribe()

    def _session_of(self, record: SessionRecord) -> Session:
        """Only a session writes its row, so the row of an id that has none yet is up to date."""
        known = self._known.get(record.id)
        return known or self._known.setdefault(record.id, Session(record, self.context, self._open))

    def _stored(self, session_id: str) -> SessionRecord:
        record = self.context.records.get(session_id)
        if not record or record.project_id not in self._loaded_projects:
            raise no_closed_session(session_id)
        return record

    def _load(self, project_id: str) -> None:
        if project_id in self._loaded_projects:
            return
        if project_id in self.context.projects.ids():
            for record in self.context.records.open_in(project_id):
                self._session_of(record).load()
            self._loaded_projects.add(project_id)

    def _follow(self, worktree: Worktree) -> None:
        for session in self.all():
            info = session.info
            moved = (info.branch, info.path) != (worktree.branch, worktree.path)
            if info.worktree_id == worktree.id and moved:
                session.update_later(branch=worktree.branch, path=worktree.path)


def _fits_several(prefix: str, ids: list[str]) -> Problem:
    return Problem(f"'{prefix}' fits several sessions: {some_of(ids, 10)}.", "Give more of the id.")


def _at_once(command: Callable[[Session], None], sessions: Iterable[Session]) -> None:
    with ThreadPoolExecutor(STOPPED_AT_ONCE) as pool:
        list(pool.map(command, sessions))
