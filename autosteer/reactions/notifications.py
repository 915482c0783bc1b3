"""Desktop notifications for requests, errors and finished turns that nobody is looking at."""

import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

from autosteer.sessions.context import SessionContext
from autosteer.sessions.model import Env, SessionChanged, SessionInfo, TurnEnded
from autosteer.sessions.sessions import Sessions
from autosteer.system import desktop
from autosteer.system.errors import Problem
from autosteer.system.model import Model, new_id

_ASKS = {"permission": "needs approval", "plan": "has a plan", "question": "has a question"}


class Notice(Model):
    """Published for windows on other machines, which show it on their own desktops."""

    id: str
    title: str
    body: str


class Notifications:
    def __init__(self, sessions: Sessions, context: SessionContext) -> None:
        self._sessions = sessions
        self._context = context
        self._lock = threading.Lock()
        self._viewers: Counter[str] = Counter()
        self._latest: dict[str, Notice] = {}  # By session.
        self._viewed: set[str] = set()
        self.is_unattended: Callable[[SessionInfo], bool] = lambda _: False
        """Of such a session only requests are told, since its task says when it has ended."""
        context.bus.subscribe(SessionChanged, self._changed)
        context.bus.subscribe(TurnEnded, self._on_turn_ended)

    def unanswered(self) -> list[Notice]:
        """List the notifications for a window whose link was down when they were sent."""
        waiting = (i.id for i in self._sessions.infos() if i.requests or i.error or i.unseen)
        return list(filter(None, map(self._latest.get, waiting)))

    def was_viewed(self, session_id: str | None) -> bool:
        return session_id in self._viewed

    def tell(self, project_id: str, news: str, body: str, env: Env) -> None:
        """Show one that is about no session. It may wait for the login shell."""
        with suppress(Problem):  # The project has been removed.
            if notice := self._notice(project_id, news, body, asks=False):
                self._show(notice, env)

    @contextmanager
    def in_view(self, session_id: str) -> Iterator[None]:
        with self._lock:
            self._viewers[session_id] += 1
            self._viewed.add(session_id)
        try:
            yield
        finally:
            with self._lock:
                self._viewers -= Counter([session_id])

    def _changed(self, event: SessionChanged) -> None:
        info, before = event.session, event.previous
        if info.closed or (before and before.state != info.state):
            self._latest.pop(info.id, None)
        if not before:
            return
        asking = [request for request in info.requests if not request.judging]
        if asking and all(request.judging for request in before.requests):
            self._announce(info, _ASKS.get(asking[0].kind, "needs you"), asking[0].text)
        elif info.error and not before.error:  # A start can fail too, outside any turn.
            self._announce(info, "failed", info.error.message)

    def _on_turn_ended(self, event: TurnEnded) -> None:
        if event.outcome == "done":
            self._announce(event.session, "is done", event.session.last_message)

    def _announce(self, info: SessionInfo, news: str, body: str) -> None:
        if not info.closed and not self._viewers[info.id]:
            self._context.scheduler.submit(partial(self._notify, info, news, body))

    def _notify(self, info: SessionInfo, news: str, body: str) -> None:
        if not info.requests and self.is_unattended(info):
            return
        with suppress(Problem):  # It has been closed.
            env, news = self._sessions.get(info.id).env, f"{info.branch or info.name} {news}"
            if notice := self._notice(
                info.project_id, news, body or info.name, bool(info.requests)
            ):
                self._latest[info.id] = notice
                self._show(notice, env)

    def _notice(self, project_id: str, news: str, body: str, asks: bool) -> Notice | None:
        projects = self._context.projects
        wanted = projects.settings(project_id).settings.notifications
        if wanted == "off" or (wanted == "requests" and not asks):
            return None
        return Notice(id=new_id(), title=f"{projects.get(project_id).name}: {news}", body=body)

    def _show(self, notice: Notice, env: Env) -> None:
        env = self._context.environments.for_child(env)
        self._context.bus.publish(notice)
        desktop.notify(notice.title, notice.body, env)
