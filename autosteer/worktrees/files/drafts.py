"""Edits that are not saved yet. They are stored, so every window has them, also after a restart."""

import threading
from dataclasses import dataclass

from pydantic import Field

from autosteer.system.model import Model
from autosteer.worktrees.context import Context
from autosteer.worktrees.files.model import FileRef, Form


class FileDraft(Model):
    text: str
    base: str
    """The text that it was made from."""
    digest: str
    """That of the file with the base."""
    form: Form
    edition: str = Field(max_length=100)
    """Differs whenever the text does."""


class UnsavedEdit(FileRef):
    id: str
    edition: str


@dataclass(frozen=True)
class DraftChanged:
    id: str
    edit: UnsavedEdit | None


class Drafts:
    def __init__(self, context: Context) -> None:
        self._database = context.database
        self._catalog = context.catalog
        self._bus = context.bus
        self._in_order = threading.Lock()

    def all(self) -> list[UnsavedEdit]:
        rows = self._database.read("SELECT worktree_id, path, edition FROM file_drafts")
        return [_listed(*row) for row in rows]

    def get(self, file: FileRef) -> FileDraft | None:
        sql = "SELECT draft FROM file_drafts WHERE worktree_id = ? AND path = ?"
        rows = self._database.read(sql, (file.worktree_id, file.path))
        return FileDraft.model_validate_json(rows[0][0]) if rows else None

    def keep(
        self, file: FileRef, draft: FileDraft | None, replaces: str | None = None
    ) -> FileDraft | None:
        """Store an edit, or forget it with None.

        An edition other than `replaces` was typed in another window, so it stays and is returned.
        """
        self._catalog.entry(file.worktree_id)
        key = (file.worktree_id, file.path)
        edit = _listed(*key, draft.edition if draft else "")
        with self._in_order:
            if (stored := self.get(file)) and stored.edition != replaces:
                return stored
            if draft:
                row = (*key, draft.edition, draft.model_dump_json())
                self._database.execute("REPLACE INTO file_drafts VALUES (?, ?, ?, ?)", row)
            else:
                sql = "DELETE FROM file_drafts WHERE worktree_id = ? AND path = ?"
                self._database.execute(sql, key)
            self._bus.publish(DraftChanged(edit.id, edit if draft else None))
        return None


def _listed(worktree_id: str, path: str, edition: str) -> UnsavedEdit:
    return UnsavedEdit(
        id=f"{worktree_id}:{path}", worktree_id=worktree_id, path=path, edition=edition
    )
