"""What we store of each worktree, and matching that with what git lists."""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Literal, NamedTuple

from autosteer.git.checkouts import Checkout
from autosteer.store.database import Database
from autosteer.system.model import new_id
from autosteer.worktrees.model import Notes


class FormerParent(NamedTuple):
    """A task that this one was based on, until that was merged."""

    branch: str
    commits: tuple[str, ...]
    """The last is where that branch was then. Those before it had gone into it, or were it."""
    replaced: str | None = None
    """The one of those that the child builds on, if the branch had rewritten that."""


@dataclass(frozen=True)
class Record:
    id: str
    project_id: str
    state: Literal["creating", "live", "moving", "trashed", "gone"]
    """`moving` is on its way into the trash, or out of it."""
    path: str
    branch: str | None
    parent: str | None = None
    identity: str | None = None
    """When its git folder was made, and its name. It tells a moved worktree from a new one."""
    branched_at: str | None = None
    merged_commits: str | None = None
    """The commits that it was at when we last merged it, newest first, with spaces between."""
    own_branch: str | None = None
    """The branch that we made for it. An agent may have checked out another."""
    first_branch: str | None = None
    """What its branch was called until we found it a better name."""
    former_parents: tuple[FormerParent, ...] = ()
    """Oldest first."""
    folder: str = ""
    """Where its sessions start, from its top."""
    brought: str | None = None
    """The uncommitted files that it was given from its base, each as an Original, in JSON."""

    @property
    def merged_tips(self) -> tuple[str, ...]:
        return tuple((self.merged_commits or "").split())


class Records:
    def __init__(self, database: Database) -> None:
        self._database = database

    def find(self, worktree_id: str) -> Record | None:
        rows = self._database.read("SELECT * FROM worktrees WHERE id = ?", (worktree_id,))
        return _read(rows[0]) if rows else None

    def of_project(self, project_id: str) -> list[Record]:
        sql = "SELECT * FROM worktrees WHERE project_id = ? ORDER BY rowid"
        return [_read(row) for row in self._database.read(sql, (project_id,))]

    def place_of(self, worktree_id: str) -> int:
        rows = self._database.read("SELECT rowid FROM worktrees WHERE id = ?", (worktree_id,))
        return rows[0][0] if rows else 0

    def save(self, records: Iterable[Record]) -> None:
        if rows := [_row(record) for record in records]:
            # A folder must not be found moved after a power cut, with no record of it.
            durable = any(row["state"] == "moving" for row in rows)
            with self._database.write(durable=durable) as connection:
                connection.executemany(
                    "INSERT INTO worktrees VALUES (:id, :project_id, :state, :path, :branch,"
                    " :parent, :identity, :branched_at, :merged_commits, :own_branch,"
                    " :first_branch, :former_parents, :folder, :brought)"
                    " ON CONFLICT (id) DO UPDATE SET"
                    " state = :state, path = :path, branch = :branch, parent = :parent,"
                    " identity = :identity, merged_commits = :merged_commits,"
                    " own_branch = :own_branch, first_branch = :first_branch,"
                    " former_parents = :former_parents, folder = :folder, brought = :brought",
                    rows,
                )

    def notes(self) -> dict[str, Notes]:
        rows = self._database.read("SELECT worktree_id, notes FROM worktree_notes")
        return {worktree_id: Notes.model_validate_json(notes) for worktree_id, notes in rows}

    def save_notes(self, worktree_id: str, notes: Notes) -> None:
        stored = notes.model_dump_json(exclude={"conflicts"})
        self._database.execute("REPLACE INTO worktree_notes VALUES (?, ?)", (worktree_id, stored))

    def delete(self, worktree_id: str) -> None:
        self._database.execute("DELETE FROM worktrees WHERE id = ?", (worktree_id,))


def _row(record: Record) -> dict[str, object]:
    return asdict(record) | {"former_parents": json.dumps(record.former_parents)}


def _read(row: sqlite3.Row) -> Record:
    fields = dict(row)
    stored = json.loads(fields.pop("former_parents"))
    former = tuple(FormerParent(branch, tuple(commits), *rest) for branch, commits, *rest in stored)
    return Record(**fields, former_parents=former)


def match(
    project_id: str, records: Sequence[Record], checkouts: Sequence[Checkout]
) -> list[tuple[Record, Checkout]]:
    """Give each checkout its record, brought up to date, or a new one.

    A worktree stays the same one when it is moved or changes branch. One that was removed and
    made again with the same path and branch, or restored from a backup, does too.
    """
    unfinished = {record.path for record in records if record.state in ("creating", "moving")}
    listed = [checkout for checkout in checkouts if str(checkout.path) not in unfinished]
    identities = {checkout.identity for checkout in listed}
    at_rest = [record for record in records if record.state in ("live", "gone")]
    by_identity = {record.identity: record for record in at_rest}
    by_place = {(r.path, r.branch): r for r in at_rest if r.identity not in identities}
    pairs = []
    for checkout in listed:
        path, branch = str(checkout.path), checkout.branch
        known = by_identity.get(checkout.identity) or by_place.get((path, branch))
        record = known or Record(new_id(), project_id, "live", path, branch)
        current = replace(record, state="live", path=path, branch=branch)
        pairs.append((replace(current, identity=checkout.identity), checkout))
    return pairs
