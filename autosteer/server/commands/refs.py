"""How a command's input names what it is about."""

from autosteer.system.model import Model


class ProjectId(Model):
    project_id: str


class ProjectScope(Model):
    project_id: str | None = None  # by default, all projects


class WorktreeId(Model):
    worktree_id: str


class SessionRef(Model):
    id: str  # or a unique prefix
