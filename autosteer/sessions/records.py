"""The `sessions` table."""

from typing import Literal

from autosteer.sessions.model import SessionRecord
from autosteer.store.database import Database


class Records:
    def __init__(self, database: Database) -> None:
        self._database = database

    def save(self, record: SessionRecord) -> None:
        self._database.execute(
            "INSERT INTO sessions VALUES (?, ?, ?, ?, ?) ON CONFLICT (id) "
            "DO UPDATE SET project_id = excluded.project_id, worktree_id = excluded.worktree_id, "
            "closed = excluded.closed, data = excluded.data",
            (
                record.id,
                record.project_id,
                record.worktree_id,
                record.closed,
                record.model_dump_json(),
            ),
        )

    def delete(self, session_id: str) -> None:
        self._database.execute("DELETE FROM sessions WHERE id = ?", (session_id,))

    def open_in(self, project_id: str) -> list[SessionRecord]:
        return self._select("project_id = ? AND NOT closed", project_id)

    def of(self, place: Literal["project_id", "worktree_id"], id: str) -> list[SessionRecord]:
        """Return the sessions of a project or worktree, the closed ones too."""
        return self._select(f"{place} = ?", id)

    def closed(self) -> list[SessionRecord]:
        """Return the closed sessions, the last closed first."""
        return sorted(self._select("closed"), key=lambda record: -record.closed_at)

    def last_chat_agent(self) -> str | None:
        newest = "rowid = (SELECT max(rowid) FROM sessions WHERE json_extract(data, '$.kind') = ?)"
        return next((record.agent for record in self._select(newest, "chat")), None)

    def get(self, session_id: str) -> SessionRecord | None:
        return next(iter(self._select("id = ?", session_id)), None)

    def _select(self, condition: str, *values: str) -> list[SessionRecord]:
        sql = f"SELECT data FROM sessions WHERE {condition} ORDER BY rowid"
        return [SessionRecord.model_validate_json(r[0]) for r in self._database.read(sql, values)]
