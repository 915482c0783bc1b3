"""Worktrees go to the trash with their sessions, and come back with them."""

from contextlib import suppress
from pathlib import Path

from autosteer.events.jobs import JobControl
from autosteer.sessions.session import Env
from autosteer.sessions.sessions import AnySession, Sessions
from autosteer.system.errors import Problem
from autosteer.system.model import Model
from autosteer.system.words import plural
from autosteer.worktrees.model import Worktree
from autosteer.worktrees.scripts import is_configured, run_script
from autosteer.worktrees.trash import TrashItem
from autosteer.worktrees.worktrees import Worktrees


class Stakes(Model):
    """What removing a worktree would take with it."""

    worktree_id: str
    name: str
    unmerged: list[str]
    running: int
    """Sessions with a process."""

    def sentence(self) -> str:
        stopped = [f"{plural(self.running, 'running session')}"] * bool(self.running)
        return f"{self.name} has {'; '.join([*self.unmerged, *stopped])}."


class Removal(Model):
    worktree_ids: list[str]
    confirmed: bool = False
    keep_branch: bool | None = None
    """By default only a branch that AutoSteer made goes with its worktree."""
    skip_hook: bool = False


class Remover:
    def __init__(self, worktrees: Worktrees, sessions: Sessions) -> None:
        self._worktrees = worktrees
        self._sessions = sessions

    def stakes(self, worktree_id: str) -> Stakes:
        unmerged = self._worktrees.trash.inspect(worktree_id)
        running = [s for s in self._sessions_in(worktree_id) if s.info.pid or s.info.working]
        name = self._worktrees.context.catalog.entry(worktree_id).name
        return Stakes(worktree_id=worktree_id, name=name, unmerged=unmerged, running=len(running))

    def remove(self, removal: Removal, env: Env) -> list[TrashItem]:
        ids = list(dict.fromkeys(removal.worktree_ids))
        for worktree_id in ids:
            self._worktrees.trash.removable(worktree_id)
        stakes = [] if removal.confirmed else map(self.stakes, ids)
        if at_risk := [each.sentence() for each in stakes if each.unmerged or each.running]:
            at_risk.append("Removing stops the sessions and moves all of it to the trash.")
            raise Problem("\n".join(at_risk), code="needs_consent")
        return [self._remove(worktree_id, removal, env) for worktree_id in ids]

    def restore(self, worktree_id: str, env: Env) -> Worktree:
        item = self._worktrees.trash.restore(worktree_id, env)
        worktree = self._worktrees.get(worktree_id)
        for session_id in item.sessions:
            with suppress(Problem):  # It has been deleted since.
                self._sessions.reopen(session_id, worktree)
        return worktree

    def reopen_session(self, session_id: str) -> AnySession:
        """One whose worktree is gone for good opens in the project's first, so it can be read."""
        record = self._sessions.stored(session_id)
        for item in self._worktrees.trash.items():
            if item.worktree_id == record.worktree_id:
                hint = f"Restore it there, or with `autosteer worktree restore {item.name}`."
                raise Problem(f"That session is in the trash, with {item.name}.", hint, "trashed")
        listed = self._worktrees.all(record.project_id)
        own = (worktree for worktree in listed if worktree.id == record.worktree_id)
        worktree = next(own, listed[0] if listed else None)
        if worktree and worktree.id != record.worktree_id and not record.closed:
            stranded = self._sessions.get(session_id)  # Its worktree was removed with git.
            if not stranded.info.working:
                self._sessions.close(stranded)
        return self._sessions.reopen(session_id, worktree)

    def close_trashed_sessions(self, worktree_id: str | None = None) -> None:
        """By default of all worktrees: a crash may have come between the move and this."""
        for item in self._worktrees.trash.items():
            if worktree_id in (None, item.worktree_id):
                for session in self._sessions_in(item.worktree_id):
                    with suppress(Problem):  # With a full disk, the next start does it.
                        self._sessions.close(session)

    def _remove(self, worktree_id: str, removal: Removal, env: Env) -> TrashItem:
        sessions = self._sessions_in(worktree_id)
        self._worktrees.set_ups.stop(worktree_id)
        self._sessions.stop(sessions)
        for session in sessions:
            self._sessions.workplace.settle(session.id)
        if not removal.skip_hook:
            self._run_hook(worktree_id, env)
        tabs = [session.id for session in sessions if not session.info.fixed]
        try:
            return self._worktrees.trash.put(worktree_id, tabs, removal.keep_branch)
        finally:
            self.close_trashed_sessions(worktree_id)

    def _run_hook(self, worktree_id: str, env: Env) -> None:
        context = self._worktrees.context
        entry = context.catalog.entry(worktree_id)
        record = entry.record

        def work(job: JobControl) -> None:
            job.update(worktree_id=worktree_id, detail="Running the pre_removal hook")
            ran = run_script(
                context, "worktreeHooks.pre_removal", record, Path(record.path), env, job
            )
            hint = f"{entry.name} was not removed. `--skip-hook` removes it all the same."
            ran.check("The pre_removal hook", hint)

        wanted = is_configured(context, record.project_id, "worktreeHooks.pre_removal")
        if wanted and not entry.position.missing:
            context.jobs.run("removal", f"Remove {entry.name}", work, record.project_id)

    def _sessions_in(self, worktree_id: str) -> list[AnySession]:
        return [s for s in self._sessions.all() if s.info.worktree_id == worktree_id]
