"""Worktrees go to the trash with their sessions, and come back with them."""

from contextlib import suppress
from itertools import chain
from pathlib import Path

from autosteer.events.jobs import JobControl
from autosteer.sessions.model import Env
from autosteer.sessions.session import Session
from autosteer.sessions.sessions import Sessions
from autosteer.system.errors import Problem
from autosteer.system.model import Model
from autosteer.system.words import plural, some_of
from autosteer.worktrees.catalog.records import Record
from autosteer.worktrees.checkpoints.reviving import can_revive, revive, vanished
from autosteer.worktrees.checkpoints.steps import KEPT_DAYS
from autosteer.worktrees.model import Worktree
from autosteer.worktrees.scripts import is_configured, run_script
from autosteer.worktrees.trash.item import ONLY_CHECKPOINT, TrashItem
from autosteer.worktrees.worktrees import Worktrees


class AtRisk(Model):
    """What removing a worktree would take with it."""

    worktree_id: str
    name: str
    unmerged: list[str]
    running: int
    """Sessions with a process."""
    children: list[str]
    """The worktrees that are based on its branch, which stays for them."""

    def sentence(self) -> str:
        stopped = [f"{plural(self.running, 'running session')}"] * bool(self.running)
        stacked = [f"tasks based on it ({some_of(self.children)}), so its branch stays"] * bool(
            self.children
        )
        return f"{self.name} has {'; '.join([*self.unmerged, *stopped, *stacked])}."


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

    def at_risk(self, worktree_id: str) -> AtRisk:
        unmerged = self._worktrees.trash.inspect(worktree_id)
        running = [s for s in self._sessions_in(worktree_id) if s.info.pid or s.info.working]
        name = self._worktrees.context.catalog.entry(worktree_id).name
        return AtRisk(
            worktree_id=worktree_id,
            name=name,
            unmerged=unmerged,
            running=len(running),
            children=self._worktrees.trash.children(worktree_id),
        )

    def require_consent(self, worktree_ids: list[str]) -> None:
        """Raise if removing these would take anything with it."""
        risks = map(self.at_risk, worktree_ids)
        if at_risk := [
            each.sentence() for each in risks if each.unmerged or each.running or each.children
        ]:
            at_risk.append("Removing stops the sessions and moves all of it to the trash.")
            raise Problem("\n".join(at_risk), code="needs_consent")

    def remove(self, removal: Removal, env: Env) -> list[TrashItem]:
        ids = list(dict.fromkeys(removal.worktree_ids))
        for worktree_id in ids:
            self._worktrees.trash.removable(worktree_id)
        if not removal.confirmed:
            self.require_consent(ids)
        removed = list[TrashItem]()
        try:
            for worktree_id in ids:
                removed.append(self._remove(worktree_id, removal, env))
        except Problem as problem:
            names = some_of([item.name for item in removed])
            raise problem.after(f"{names} went to the trash.") if removed else problem from None
        return removed

    def trashed(self, project_id: str | None, sizes: bool = False) -> list[TrashItem]:
        """What is in the trash, and what git removed in the middle of a turn. Newest first."""
        trash = self._worktrees.trash
        items = (trash.measured if sizes else trash.items)(project_id)
        lost = vanished(self._worktrees.context, self._worktrees.checkpoints)
        items += [_as_item(*each) for each in lost if project_id in (None, each[0].project_id)]
        return sorted(items, key=lambda item: -item.removed_at)

    def find(self, project_id: str, name: str) -> TrashItem:
        """The newest that had this branch, path or id, and can be restored."""
        context, steps = self._worktrees.context, self._worktrees.checkpoints.steps
        context.catalog.relist(project_id)
        records = {record.id: record for record in context.records.of_project(project_id)}
        lost = (
            _as_item(record, 0)
            for record in reversed(records.values())
            if can_revive(context, context.catalog.entry(record.id))
            and (record.state == "live" or steps.last_checkpoint(record.id))
        )
        for item in chain(self.trashed(project_id), lost):
            if name in (
                item.name,
                item.path,
                item.worktree_id,
                records[item.worktree_id].first_branch,
            ):
                return item
        raise Problem(
            f"Nothing in the trash has the branch or path {name!r}.",
            "`autosteer trash list` shows what is there.",
            "not_found",
        )

    def destroy(self, worktree_id: str) -> None:
        context = self._worktrees.context
        if (record := context.catalog.entry(worktree_id).record).state == "gone":
            context.catalog.amend(record, identity=None)
        else:
            self._worktrees.trash.destroy(worktree_id)
        self._sessions.delete_files(worktree_id)

    def restore(self, worktree_id: str, env: Env) -> Worktree:
        context, checkpoints = self._worktrees.context, self._worktrees.checkpoints
        if can_revive(context, context.catalog.current(worktree_id)):
            revive(context, checkpoints, worktree_id, env)
            return self._worktrees.get(worktree_id)
        item = self._worktrees.trash.restore(worktree_id, env)
        if item.folder_was_gone:
            checkpoints.refill(worktree_id)
        worktree = self._worktrees.get(worktree_id)
        for session_id in item.sessions:
            with suppress(Problem):  # It has been deleted since.
                self._sessions.reopen(session_id, worktree)
        return worktree

    def reopen_session(self, session_id: str) -> Session:
        """A session whose worktree is gone for good opens in the project's first, so it can be
        read.
        """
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
                stranded.close(confirmed=False)
        return self._sessions.reopen(session_id, worktree)

    def close_trashed_sessions(self, worktree_id: str | None = None) -> None:
        """By default it closes those of all trashed worktrees, since a crash may have come between
        the move and this.
        """
        for item in self._worktrees.trash.items():
            if worktree_id in (None, item.worktree_id):
                for session in self._sessions_in(item.worktree_id):
                    with suppress(Problem):  # With a full disk, the next start does it.
                        session.close(confirmed=True)

    def _remove(self, worktree_id: str, removal: Removal, env: Env) -> TrashItem:
        sessions = self._sessions_in(worktree_id)
        self._worktrees.set_ups.stop(worktree_id)
        self._sessions.stop(sessions)
        self._worktrees.context.jobs.stop(worktree_id, "check", "check_ahead", "review")
        for session in sessions:
            session.await_checkpoints()
        if not removal.skip_hook:
            self._run_hook(worktree_id, env)
        tabs = [session.id for session in sessions if not session.info.fixed]
        try:
            with self._worktrees.context.leases.hold([], calm=[worktree_id]):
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

    def _sessions_in(self, worktree_id: str) -> list[Session]:
        return [s for s in self._sessions.all() if s.info.worktree_id == worktree_id]


def _as_item(record: Record, when: float) -> TrashItem:
    return TrashItem(
        worktree_id=record.id,
        project_id=record.project_id,
        name=record.branch or Path(record.path).name,
        path=record.path,
        unmerged=[ONLY_CHECKPOINT],
        sessions=[],
        removed_at=when,
        expires_at=when + KEPT_DAYS * 86_400,
        only_checkpoint=True,
        size=0,
    )
