"""Where auto-approval applies, and the record of what it has decided."""

import time
from typing import Literal

from pydantic import Field

from autosteer.agents.requests import Request
from autosteer.projects.projects import Projects
from autosteer.sessions.model import SessionRecord
from autosteer.store.database import Database
from autosteer.system.model import Model

DECISIONS_KEPT = 1000


class Decision(Model):
    request_id: str
    session_id: str
    session_name: str
    branch: str | None
    text: str
    outcome: Literal["approved", "refused", "cancelled"]
    reason: str
    at: float = Field(default_factory=time.time)


class Approvals:
    def __init__(self, database: Database, projects: Projects) -> None:
        self._database = database
        self._projects = projects

    def applies(self, session: SessionRecord, request: Request) -> bool:
        return (
            request.kind == "permission"
            and request.category != "ask"
            and session.mode
            != "sandboxed"  # All that such a session asks for is outside its bounds.
            and self._projects.settings(session.project_id).auto_approval.enabled
            and session.worktree_id not in self.switched_off()
        )

    def switched_off(self) -> list[str]:
        """The ids of the worktrees in which a person always decides."""
        return [row[0] for row in self._database.read("SELECT worktree_id FROM approval_off")]

    def switch(self, worktree_id: str, on: bool) -> None:
        remove = "DELETE FROM approval_off WHERE worktree_id = ?"
        add = "INSERT OR IGNORE INTO approval_off VALUES (?)"
        self._database.execute(remove if on else add, (worktree_id,))

    def record(self, decision: Decision) -> None:
        with self._database.write() as db:
            added = db.execute(
                "INSERT INTO decisions (data) VALUES (?)", (decision.model_dump_json(),)
            )
            oldest = (added.lastrowid or 0) - DECISIONS_KEPT
            db.execute("DELETE FROM decisions WHERE position <= ?", (oldest,))

    def decisions(self) -> list[Decision]:
        """Return the decisions that are kept, the newest first."""
        rows = self._database.read("SELECT data FROM decisions ORDER BY position DESC")
        return [Decision.model_validate_json(row[0]) for row in rows]
