"""Starting work, and forgetting a project: each either happens whole or leaves nothing."""

from pathlib import Path

from autosteer.projects.projects import Projects
from autosteer.sessions.chat.session import ChatSession
from autosteer.sessions.model import SessionInfo, SessionOptions
from autosteer.sessions.session import Env
from autosteer.sessions.sessions import Sessions
from autosteer.system.environment import Environments
from autosteer.system.errors import Problem
from autosteer.tasks.model import NewSession, NewTask
from autosteer.tasks.naming import branch_for
from autosteer.worktrees.model import Worktree
from autosteer.worktrees.worktrees import Worktrees


class Tasks:
    def __init__(
        self,
        projects: Projects,
        worktrees: Worktrees,
        sessions: Sessions,
        environments: Environments,
    ) -> None:
        self._environments = environments
        self._projects = projects
        self._worktrees = worktrees
        self._sessions = sessions

    def start(self, task: NewTask, env: Env) -> SessionInfo:
        """A new worktree, with a session working on the prompt."""
        project = self._projects.get(task.project_id)
        self._sessions.check(project.id, Path(project.path), task, env)
        branch = task.branch or self._worktrees.free_branch_name(
            project.id, branch_for(task.prompt)
        )
        worktree = self._worktrees.create(
            project.id, branch, task.base, self._environments.for_child(env)
        )
        try:
            return self._begin(worktree, task, task.prompt, env)
        except Exception:
            self._worktrees.abandon(worktree.id)
            raise

    def add_session(self, wanted: NewSession, env: Env) -> SessionInfo:
        worktree = self._worktrees.get(wanted.worktree_id)
        self._sessions.check(worktree.project_id, Path(worktree.path), wanted, env)
        return self._begin(worktree, wanted, wanted.prompt, env)

    def remove_project(self, project_id: str, confirmed: bool) -> None:
        project = self._projects.get(project_id)
        live = [s for s in self._sessions.infos() if s.project_id == project.id and s.pid]
        if live and not confirmed:
            raise Problem(
                f"Removing {project.name} stops its running sessions ({len(live)}).",
                code="needs_consent",
            )
        self._sessions.unload(project.id)
        self._projects.remove(project.id)

    def _begin(
        self, worktree: Worktree, options: SessionOptions, prompt: str | None, env: Env
    ) -> SessionInfo:
        session = self._sessions.create(worktree, options)
        try:
            if prompt and isinstance(session, ChatSession):
                session.submit(prompt, env, options.attachments)
            elif prompt:
                session.send(prompt, env)
            elif session.info.kind == "terminal":
                session.start(env)
        except Exception:
            self._sessions.discard(session)
            raise
        return session.info
