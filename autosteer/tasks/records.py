"""What we store of each task. It has the id of the worktree that was its first attempt."""

from collections.abc import Iterable
from dataclasses import dataclass

from autosteer.sessions.prompt_text import name_for
from autosteer.store.database import Database
from autosteer.tasks.model import NewTask
from autosteer.worktrees.model import Worktree


@dataclass(frozen=True)
class TaskRecord:
    id: str
    title: str | None
    worktree_ids: list[str]


class TaskRecords:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, worktree_id: str, wanted: NewTask) -> None:
        title = wanted.name or name_for(wanted.prompt)
        options = wanted.model_dump_json(exclude={"prompt", "draft_key"}, exclude_defaults=True)
        row = (worktree_id, wanted.project_id, title, wanted.prompt, options)
        with self._database.write() as connection:
            connection.execute("REPLACE INTO tasks VALUES (?, ?, ?, ?, ?)", row)
            connection.execute("REPLACE INTO attempts VALUES (?1, ?1)", (worktree_id,))

    def adopt(self, worktrees: Iterable[Worktree]) -> None:
        """A worktree that was made without a prompt, or elsewhere, is a task of its own."""
        known = {row[0] for row in self._database.read("SELECT worktree_id FROM attempts")}
        if new := [(each.id,) for each in worktrees if each.id not in known]:
            with self._database.write() as connection:
                source = "FROM worktrees WHERE id = ?"
                connection.executemany(
                    f"INSERT OR IGNORE INTO tasks (id, project_id) SELECT id, project_id {source}",
                    new,
                )
                connection.executemany(
                    f"INSERT OR IGNORE INTO attempts SELECT id, id {source}", new
                )

    def delete(self, task_id: str) -> None:
        self._database.execute("DELETE FROM tasks WHERE id = ?", (task_id,))

    def of_project(self, project_id: str) -> list[TaskRecord]:
        sql = """SELECT id, title, group_concat(worktree_id) FROM tasks
            JOIN attempts ON task_id = id WHERE project_id = ? GROUP BY id ORDER BY tasks.rowid"""
        rows = self._database.read(sql, (project_id,))
        return [TaskRecord(id, title, attempts.split(",")) for id, title, attempts in rows]
