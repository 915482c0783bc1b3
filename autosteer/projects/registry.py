"""Which repositories are projects."""

import threading
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from autosteer.git.repository import Repository
from autosteer.git.runner import Git, printable
from autosteer.projects.names import first_free, folder_name
from autosteer.store.database import Database
from autosteer.system.errors import Problem
from autosteer.system.model import new_id

MARKS = "autosteer-projects"
Kinship = Literal["same", "copy", "moved or copied"]


@dataclass(frozen=True)
class ProjectRecord:
    id: str
    name: str
    folder: str
    """The name of its folder under `workspaces/`."""
    repository: Repository


class Registry:
    def __init__(self, database: Database, env: Mapping[str, str]) -> None:
        self.env = env
        """For reading refs and config, which needs nothing from the user's login shell."""
        self._database = database
        self.write_locks: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)
        """By project, held while we move its refs or worktrees."""
        self._lock = threading.Lock()
        self._records = self._load()

    def all(self) -> list[ProjectRecord]:
        return list(self._records.values())

    def removed(self) -> list[ProjectRecord]:
        return list(self._load(hidden=True).values())

    def get(self, project_id: str) -> ProjectRecord:
        if record := self._records.get(project_id):
            return record
        raise Problem(
            f"There is no project {project_id}.",
            "`autosteer project list` shows them all.",
            "not_found",
        )

    def present(self, project_id: str) -> ProjectRecord:
        """A project whose repository is still where it was."""
        record = self.get(project_id)
        if not record.repository.exists:
            raise Problem(
                f"The repository of {record.name} is no longer at {record.repository.root}.",
                "Open it where it is now, or put it back.",
                "missing",
            )
        return record

    def git(self, project_id: str) -> Git:
        return self.present(project_id).repository.git(self.env)

    def add(self, repository: Repository) -> ProjectRecord:
        """A repository that has been a project before gets its old id back."""
        path, git_dir = str(repository.root), str(repository.git_dir)
        if printable(path + git_dir) != path + git_dir:
            raise Problem(f"The path {printable(path)} is not valid UTF-8.", "Rename the folder.")
        with self._lock:
            if known := next((r for r in self.all() if r.repository == repository), None):
                return self._marked(known)
            name = _name_of(repository)
            taken = {
                row[0].casefold() for row in self._database.read("SELECT folder FROM projects")
            }
            folder = first_free(folder_name(name), lambda other: other.casefold() in taken)
            self._database.execute(
                "INSERT INTO projects (id, name, path, git_dir, bare, folder)"
                " VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (path) DO UPDATE"
                " SET hidden = 0, git_dir = excluded.git_dir, bare = excluded.bare",
                (new_id(), name, path, git_dir, repository.bare, folder),
            )
            self._records = self._load()
            return self._marked(next(r for r in self.all() if r.repository == repository))

    def kinship(self, repository: Repository, project_id: str) -> Kinship | None:
        """What its mark says. A move keeps a file's inode, unless it goes to another disk."""
        mark = repository.git_dir / MARKS / project_id
        try:
            status, (disk, _, inode) = mark.stat(), mark.read_bytes().partition(b" ")
        except OSError:
            return None
        if inode == b"%d" % status.st_ino:
            return "same"
        return "copy" if disk == b"%d" % status.st_dev else "moved or copied"

    def relocate(self, project_id: str, repository: Repository) -> None:
        place = (_name_of(repository), str(repository.root), str(repository.git_dir), project_id)
        with self._lock:
            self._database.execute(
                "UPDATE projects SET name = ?, path = ?, git_dir = ? WHERE id = ?", place
            )
            self._records = self._load()

    def unmark(self, record: ProjectRecord) -> None:
        """The repository in its place is no longer this project."""
        with suppress(OSError):
            (record.repository.git_dir / MARKS / record.id).unlink()

    def hide(self, project_id: str, hidden: bool = True) -> None:
        with self._lock:
            sql = "UPDATE projects SET hidden = ? WHERE id = ?"
            self._database.execute(sql, (hidden, project_id))
            self._records = self._load()

    def _marked(self, record: ProjectRecord) -> ProjectRecord:
        """A file in its git dir tells which project it is, and names its own disk and inode."""
        mark = record.repository.git_dir / MARKS / record.id
        with suppress(OSError):  # It may be read-only.
            if not mark.exists():
                mark.parent.mkdir(exist_ok=True)
                mark.touch()
            status = mark.stat()
            if mark.read_bytes() != (identity := b"%d %d" % (status.st_dev, status.st_ino)):
                mark.write_bytes(identity)
        return record

    def _load(self, hidden: bool = False) -> dict[str, ProjectRecord]:
        sql = "SELECT * FROM projects WHERE hidden = ? ORDER BY rowid"
        rows = self._database.read(sql, (hidden,))
        return {
            row["id"]: ProjectRecord(
                row["id"],
                row["name"],
                row["folder"],
                Repository(Path(row["path"]), Path(row["git_dir"]), bool(row["bare"])),
            )
            for row in rows
        }


def _name_of(repository: Repository) -> str:
    return repository.root.name.removesuffix(".git") or str(repository.root)
