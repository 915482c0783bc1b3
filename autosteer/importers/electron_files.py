"""The Electron AutoSteer's projects and tabs, as its files have them. We only ever read these."""

import re
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, Field, ValidationError

from autosteer.config.electron import data_folder
from autosteer.config.files import read_object
from autosteer.system.errors import Problem
from autosteer.system.json_text import well_formed
from autosteer.system.paths import Home
from autosteer.system.user_paths import user_path

MAX_BYTES = 200_000_000  # early versions kept whole conversations in config.json

Entry = TypeVar("Entry", bound=BaseModel)


class OldMessage(BaseModel, defer_build=True):
    role: str
    content: str


class OldTab(BaseModel, defer_build=True):
    id: str
    project_id: str
    title: str | None = None
    created_at: datetime | None = None
    claude_session_id: str | None = None
    metadata: dict[str, Any] | None = None
    chat_history: object = None

    @property
    def messages(self) -> list[OldMessage]:
        return _valid(OldMessage, self.chat_history)


class OldProject(BaseModel, defer_build=True):
    git_repo: str = Field(min_length=1)
    branch_name: str = Field(min_length=1)
    folder_name: str = Field(pattern=r"^[^/\x00.][^/\x00]*$")
    active_tab: str | None = Field(default=None, alias="activeTabId")


class ElectronFiles:
    def __init__(self, home: Home) -> None:
        self._home, self._data = home, data_folder(home)
        self._config = well_formed(read_object(self._data / "config.json", MAX_BYTES))
        self.projects = _valid(OldProject, self._config.get("worktrees"))
        self._tabs = _valid(OldTab, self._config.get("agents"))

    def folders(self, project: OldProject) -> tuple[Path, Path]:
        """Returns its worktree, and the clone that the worktree belongs to."""
        name = re.split("[/:]", project.git_repo.rstrip("/"))[-1].replace(".git", "", 1)
        return self._data / "worktrees" / project.folder_name, self._data / "repos" / name

    def tabs(self, project: OldProject) -> list[OldTab]:
        return [tab for tab in self._tabs if tab.project_id == project.folder_name]

    def conversation_id(self, tab: OldTab) -> str | None:
        older = (tab.claude_session_id, _at(tab.metadata, "claude_session_id"))
        ids = (_at(self._manifest(tab), "agents", tab.id), *older)
        return next((id for id in ids if isinstance(id, str) and re.fullmatch(r"[\w-]+", id)), None)

    def directories(self, tab: OldTab, worktree: Path) -> list[str]:
        listed = _at(self._manifest(tab), "additionalDirectories", tab.id)
        found = []
        for name in listed if isinstance(listed, list) else []:
            with suppress(Problem):
                found.append(str(user_path(str(name), worktree)))
        return found

    def mode(self, tab: OldTab) -> object:
        return _at(self._config, "sessionSettings", tab.id, "permissionMode")

    def _manifest(self, tab: OldTab) -> dict[str, Any]:
        return well_formed(read_object(self._home.root / "sessions" / f"{tab.project_id}.json"))


def _at(value: object, *keys: str) -> object:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _valid(model: type[Entry], entries: object) -> list[Entry]:
    """The Electron app skips the entries that it cannot use, too."""
    found = []
    for entry in entries if isinstance(entries, list) else []:
        with suppress(ValidationError):
            found.append(model.model_validate(entry))
    return found
