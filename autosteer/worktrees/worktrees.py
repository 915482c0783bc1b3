"""The worktrees of all projects: the one object that the layers above talk to."""

import logging
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from pathlib import Path

from autosteer.git.changes import list_changes
from autosteer.git.checkouts import is_attached
from autosteer.git.originals import read_originals, unchanged
from autosteer.git.refs import read_refs
from autosteer.git.runner import GitError
from autosteer.system.errors import Problem
from autosteer.system.model import new_id
from autosteer.worktrees.catalog.live import LiveCounts
from autosteer.worktrees.checkpoints.checkpoints import Checkpoints
from autosteer.worktrees.checks.checks import Checks
from autosteer.worktrees.context import Context, Env
from autosteer.worktrees.creation.bringing import BaseWork
from autosteer.worktrees.creation.creator import Creator, Origin
from autosteer.worktrees.creation.plan import check_name
from autosteer.worktrees.creation.set_up import SetUps
from autosteer.worktrees.files.files import Files
from autosteer.worktrees.merging.conflicts import Conflicts
from autosteer.worktrees.merging.foresight import Foresight
from autosteer.worktrees.merging.merger import Merger
from autosteer.worktrees.merging.pulls import Pulls
from autosteer.worktrees.merging.pushes import Pushes
from autosteer.worktrees.model import Worktree
from autosteer.worktrees.resolving.resolver import Resolver
from autosteer.worktrees.review.comments import Comments
from autosteer.worktrees.review.reading import Reading
from autosteer.worktrees.review.review import Review
from autosteer.worktrees.trash.trash import Trash

log = logging.getLogger(__name__)

PARALLEL_READS = 4


class Worktrees:
    def __init__(self, context: Context, live: LiveCounts) -> None:
        self.context = context
        self._registry = context.registry
        self._catalog = context.catalog
        self._live = live
        self._created_at_commit: dict[str, str | None] = {}
        self._creator = Creator(context)
        self._creator.recover()
        self.set_ups = SetUps(context)
        self.checkpoints = Checkpoints(context)
        self.reading = Reading(context, self.checkpoints, live)
        self.review = Review(context, self.checkpoints, self.reading)
        self.comments = Comments(context, self.reading)
        self.files = Files(context, self.checkpoints)
        self.conflicts = Conflicts(context, lambda: live.active)
        self.checks = Checks(context)
        self.merger = Merger(context)
        self.foresight = Foresight(context, self.checks)
        self.pulls = Pulls(context, lambda: live.active)
        self.pushes = Pushes(context)
        self.resolver = Resolver(context, self.checkpoints, self.merger.moves)
        self.trash = Trash(context)

    def get(self, worktree_id: str) -> Worktree:
        """Returns the worktree as last read, except for `missing`.

        It runs no git and publishes nothing.
        """
        worktree = self._catalog.entry(worktree_id).view()
        listed = any(e.position.record.id == worktree_id for e in self._catalog.entries())
        missing = not listed or not is_attached(Path(worktree.path))
        return worktree.model_copy(update={"missing": missing})

    def all(self, project_id: str | None = None) -> list[Worktree]:
        """List the worktrees as last read, which is up to date inside `watched()`.

        The main ones come first.
        """
        views = [entry.view() for entry in self._catalog.entries(project_id)]
        return sorted(views, key=lambda worktree: not worktree.is_main)

    def refresh(self, project_id: str | None = None) -> list[Worktree]:
        """List the worktrees as git has them now."""
        for each in [project_id] if project_id else [p.id for p in self._registry.all()]:
            (self._catalog.relist if project_id else self._relist_if_readable)(each)
        with ThreadPoolExecutor(PARALLEL_READS) as pool:
            list(pool.map(self._catalog.recount, self._catalog.entries(project_id)))
        for entry in self._catalog.entries(project_id):
            self.checks.verify(entry)
        return self.all(project_id)

    def relist(self, project_id: str) -> None:
        """Read which worktrees a project has, without counting their changes."""
        self._catalog.relist(project_id)

    def watched(self) -> AbstractContextManager[None]:
        """While anyone is inside, file events keep the list and the counts up to date."""
        return self._live.watched()

    def close(self) -> None:
        self._live.close()
        self.merger.moves.close()
        self.trash.close()
        self.checkpoints.close()

    def locate(self, project_id: str, branch_or_path: str, cwd: Path | None = None) -> Worktree:
        """A relative path starts at `cwd`, by default the main checkout."""
        self._catalog.relist(project_id)
        worktrees = self.all(project_id)
        if found := next((w for w in worktrees if w.branch == branch_or_path), None):
            return found
        for entry in self._catalog.entries(project_id):
            if entry.record.first_branch == branch_or_path:
                return entry.view()
        start = cwd or self._registry.get(project_id).repository.root
        if branch_or_path and "\0" not in branch_or_path:
            path = str((start / branch_or_path).resolve())
            if found := next(
                (w for w in worktrees if branch_or_path == w.id or path == w.path), None
            ):
                return found
        raise Problem(
            f"No worktree of {self._registry.get(project_id).name} has the branch or path "
            f"{branch_or_path!r}.",
            "`autosteer worktree list` shows them; `autosteer worktree new` makes one.",
            "not_found",
        )

    def containing(self, path: Path | str) -> Worktree | None:
        """The innermost worktree, of any project, that a path is in."""
        path = Path(path).resolve()
        top = next((p for p in (path, *path.parents) if (p / ".git").exists()), None)

        def find() -> Worktree | None:
            here = (e for e in self._catalog.entries() if e.record.path == str(top))
            present_first = sorted(here, key=lambda entry: entry.position.missing)
            return next((entry.view() for entry in present_first), None)

        if top is None:
            return None
        known = find()
        for project_id in [known.project_id] if known else [p.id for p in self._registry.all()]:
            self._relist_if_readable(project_id)
        return find()

    def wanted_folder(self, project_id: str, origin: Origin) -> str:
        return self._creator.wanted_folder(project_id, origin)

    def base_work(self, project_id: str, base: str | None, env: Env) -> BaseWork:
        return self._creator.base_work(project_id, base, env)

    def create(
        self,
        project_id: str,
        branch: str,
        origin: Origin,
        env: Env,
        is_hint: bool = False,
        id: str | None = None,
    ) -> Worktree:
        """The new worktree's set-up is left to the caller to start."""
        check_name(branch)
        self.context.trust.require_checkout(project_id)
        record = self.context.jobs.run(
            "worktree",
            f"Create {branch}",
            lambda job: self._creator.create(
                id or new_id(), project_id, branch, is_hint, origin, env, job
            ),
            project_id,
        )
        entry = self._catalog.entry(record.id)
        self._created_at_commit[record.id] = entry.position.head
        if entry.position.head != entry.position.parent_tip:
            self._catalog.recount(entry)
        return entry.view()

    def improve_name(self, worktree_id: str, old: str, wanted: str) -> None:
        """Rename a branch that we named in haste, unless anything has come to rely on it."""
        entry = self._catalog.current(worktree_id)
        record, checkout = entry.record, entry.position.checkout
        parents = {other.position.parent for other in self._catalog.entries(record.project_id)}
        if record.branch != old or old in (wanted, *parents) or not checkout or checkout.operation:
            return
        git = self._registry.git(record.project_id)
        with self._registry.write_locks[record.project_id]:
            if not read_refs(git).on_remotes(old):
                git.run(
                    "branch", "-m", old, self._creator.free_branch_name(record.project_id, wanted)
                )
                self._catalog.amend(record, first_branch=old)

    def abandon(self, worktree_id: str) -> bool:
        """Undo `create`, unless something has happened in the worktree since. True if undone."""
        self.set_ups.stop(worktree_id)
        entry = self._catalog.current(worktree_id)
        commit = self._created_at_commit.pop(worktree_id, entry.record.branched_at)
        if commit is None or entry.position.head != commit or entry.position.missing:
            return False
        git, given = self._catalog.reader(entry), read_originals(entry.record.brought)
        changed = {path for change in list_changes(git, commit, {}) for path in change.paths}
        if changed - (unchanged(git, given).keys() if given else set()):
            return False
        self._creator.roll_back(entry.position.record)
        self._catalog.relist(entry.position.record.project_id)
        return True

    def _relist_if_readable(self, project_id: str) -> None:
        """One broken repository must not get in the way of the others."""
        try:
            self._catalog.relist(project_id)
        except GitError as error:
            log.warning("Cannot list the worktrees of %s: %s", project_id, error)
