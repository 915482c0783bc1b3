"""The record of what can be undone in each worktree."""

import time
from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from autosteer.git.snapshots import Snapshot
from autosteer.git.standing import Standing
from autosteer.store.database import Database
from autosteer.system.errors import Problem
from autosteer.system.model import Failure, Model, new_id
from autosteer.worktrees.checkpoints.snapshot_rows import (
    drop_unused_parts,
    load_snapshot,
    store_snapshot,
)

KEPT_STEPS = 200
KEPT_DAYS = 30
OF_PROJECT = "worktree_id IN (SELECT id FROM worktrees WHERE project_id = ?)"


class Step(Model):
    """Something that changed a worktree's files, with a snapshot from before and one from after."""

    id: str = Field(default_factory=new_id)
    worktree_id: str
    kind: Literal["turn", "discard", "edit", "resolve", "restore"]
    label: str = ""
    """For a turn, the start of its prompt, if we saw that."""
    session_id: str | None = None
    prompt_id: str | None = None
    head: str | None = None
    """The commit that was checked out when it began."""
    files: int | None = None
    """How many it changed; None until it has ended."""
    changed_later: list[str] = []
    """Of one that was cut off: the files that changed between then and its last snapshot."""
    error: Failure | None = None
    """Why there is no snapshot."""
    undone_by: str | None = None
    undoes: str | None = None
    is_redo: bool = False
    """It took back an undo."""
    staged: str = ""
    """The index entries that a discard replaced, in hex, since paths may be any bytes."""
    left_staged: str = ""
    """The entries that it put in their place."""
    created_at: float = Field(default_factory=time.time)


@dataclass(frozen=True)
class StoredStep:
    step: Step
    before: Snapshot
    after: Snapshot | None
    git_before: Standing | None = None
    git_after: Standing | None = None
    """A discard has neither, and nor has a step that store format 6 recorded."""


class Steps:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, step: Step, before: Snapshot) -> None:
        with self._database.write() as connection:
            row = (step.id, step.worktree_id, step.created_at, step.model_dump_json())
            connection.execute(
                "INSERT INTO steps VALUES (?, ?, ?, ?, ?, NULL, NULL, NULL)",
                (*row, store_snapshot(connection, before)),
            )

    def update(self, step: Step, after: Snapshot | None = None, **fields: object) -> Step:
        step = step.model_copy(update=fields)
        with self._database.write() as connection:
            connection.execute(
                "UPDATE steps SET step = ?, after = coalesce(?, after) WHERE id = ?",
                (step.model_dump_json(), after and store_snapshot(connection, after), step.id),
            )
        return step

    def record_git(self, step_id: str, side: Literal["before", "after"], at: Standing) -> None:
        sql = f"UPDATE steps SET git_{side} = ? WHERE id = ?"
        self._database.execute(sql, (at.to_json(), step_id))

    def delete(self, step_id: str) -> None:
        self._database.execute("DELETE FROM steps WHERE id = ?", (step_id,))

    def get(self, step_id: str) -> StoredStep:
        sql = "SELECT step, before, after, git_before, git_after FROM steps WHERE id = ?"
        rows = self._database.read(sql, (step_id,))
        if not rows:
            raise Problem(
                "That checkpoint is no longer kept.",
                f"A worktree keeps its last {KEPT_STEPS}, for up to {KEPT_DAYS} days.",
                "not_found",
            )
        step, before, after, *sides = rows[0]
        return StoredStep(
            Step.model_validate_json(step),
            load_snapshot(self._database, before),
            load_snapshot(self._database, after) if after else None,
            *(Standing.from_json(side) if side else None for side in sides),
        )

    def of_worktree(self, worktree_id: str) -> list[Step]:
        """The newest comes first."""
        sql = "SELECT step FROM steps WHERE worktree_id = ? ORDER BY rowid DESC"
        return [Step.model_validate_json(r[0]) for r in self._database.read(sql, (worktree_id,))]

    def last_checkpoint(self, worktree_id: str) -> tuple[Snapshot, Standing] | None:
        """The newest snapshot of all of its files."""
        for step in self.of_worktree(worktree_id):
            if step.kind == "turn" and not step.error:
                stored, unknown = self.get(step.id), Standing(step.head, None)
                if stored.after:
                    return stored.after, stored.git_after or unknown
                return stored.before, stored.git_before or unknown
        return None

    def heads_left(self, worktree_id: str) -> set[str]:
        """The commits that its steps ended on."""
        sql = "SELECT json_extract(git_after, '$[0]') FROM steps WHERE worktree_id = ?"
        return {row[0] for row in self._database.read(sql, (worktree_id,))}

    def ids(self) -> set[str]:
        return {row[0] for row in self._database.read("SELECT id FROM steps")}

    def unfinished(self) -> list[str]:
        return [row[0] for row in self._database.read("SELECT id FROM steps WHERE after IS NULL")]

    def forget_old(self, project_id: str) -> None:
        self._database.execute(
            f"""DELETE FROM steps WHERE rowid IN (
                SELECT row FROM (
                    SELECT rowid AS row, created_at,
                        row_number() OVER (PARTITION BY worktree_id ORDER BY rowid DESC) AS place
                    FROM steps WHERE {OF_PROJECT}
                ) WHERE created_at < ? OR place > ?
            )""",
            (project_id, time.time() - KEPT_DAYS * 86_400, KEPT_STEPS),
        )
        drop_unused_parts(self._database)

    def trees(self, project_id: str) -> dict[str, set[str]]:
        """List the trees that the project's steps need, for each worktree that has any."""
        both = "json_extract(before, '$[0]'), json_extract(after, '$[0]')"
        sql = f"SELECT worktree_id, {both} FROM steps WHERE {OF_PROJECT}"
        trees: dict[str, set[str]] = {}
        for worktree_id, *sides in self._database.read(sql, (project_id,)):
            trees.setdefault(worktree_id, set()).update(filter(None, sides))
        return trees
