"""A session's state with no server around it."""

from autosteer.events.bus import Bus
from autosteer.sessions.model import SessionRecord, TurnEnded, TurnStarted
from autosteer.sessions.state import SessionState


class LoneState:
    def __init__(self, folder, bus=None, **fields):
        self.saved, self.turns, self.refusal, self.auto_approval = [], [], None, False
        bus = bus or Bus()
        bus.subscribe(TurnStarted, lambda _: self.turns.append("started"))
        bus.subscribe(TurnEnded, lambda event: self.turns.append(event.outcome))
        place = {"project_id": "p", "worktree_id": "w", "branch": "main", "path": str(folder)}
        record = SessionRecord(id="s", name="Agent", kind="terminal", agent="a", **place, **fields)
        self.state = SessionState(record, bus, self._save, lambda *_: self.auto_approval)
        self.state.appear()

    def _save(self, record):
        if self.refusal:
            raise self.refusal
        self.saved.append(record)
