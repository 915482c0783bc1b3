"""A draft starts one session, though a client that has lost the reply sends it again."""

import json
import threading
from collections.abc import Callable
from weakref import WeakValueDictionary

from autosteer.sessions.model import SessionInfo
from autosteer.sessions.sessions import Sessions
from autosteer.tasks.model import NewSession, NewTask


class Drafts:
    def __init__(self, sessions: Sessions) -> None:
        self._sessions = sessions
        self._lock = threading.Lock()
        self._starting: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()

    def once(self, wanted: NewTask | NewSession, start: Callable[[], SessionInfo]) -> SessionInfo:
        """Return the open session that this draft has started, or else start it.

        Sent to another place or agent, it is no repeat.
        """
        if not wanted.draft_key:
            return start()
        place = wanted.project_id if isinstance(wanted, NewTask) else wanted.worktree_id
        key = json.dumps([wanted.draft_key, place, wanted.chat, wanted.agent])
        with self._lock:
            starting = self._starting.setdefault(key, threading.Lock())
        with starting:
            if known := next((s for s in self._sessions.infos() if s.draft_key == key), None):
                return known
            session = self._sessions.get(start().id)
            session.update(draft_key=key)  # Last, so that no crash leaves it without its prompt.
            return session.info
