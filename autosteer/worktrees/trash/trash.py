"""Removed worktrees, whole, until they are restored, expire or are deleted for good."""

import logging
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from autosteer.git import trash as git_trash
from autosteer.git.checkouts import identity_of, list_checkouts
from autosteer.git.history import resolve
from autosteer.git.runner import Git, printable
from autosteer.git.trash import Trashing
from autosteer.system.errors import Problem
from autosteer.system.trees import tree_size
from autosteer.worktrees.catalog.catalog import Entry
from autosteer.worktrees.catalog.parents import children_of
from autosteer.worktrees.catalog.records import Record
from autosteer.worktrees.catalog.stacks import pin
from autosteer.worktrees.checkpoints.steps import Steps
from autosteer.worktrees.context import Context, Env
from autosteer.worktrees.files.drafts import Drafts
from autosteer.worktrees.model import WorktreeDestroyed
from autosteer.worktrees.trash import losses
from autosteer.worktrees.trash.item import ONLY_CHECKPOINT, TrashItem
from autosteer.worktrees.trash.places import plan_trashing, rejoin_branch, with_free_names

log = logging.getLogger(__name__)

KEPT_DAYS = 14
FIRST_EXPIRY_SECONDS = 30
EXPIRY_SECONDS = 6 * 3600
MAX_IGNORED_LISTED = 100
FIRST_MEND_SECONDS = 1
LAST_MEND_SECONDS = 60


@dataclass(frozen=True)
class _Stored:
    item: TrashItem
    trashing: Trashing
    record: Record


class Trash:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._catalog = context.catalog
        self._lock = threading.RLock()  # Nothing is restored while it is being deleted.
        self._expiry = context.scheduler.timer(self._expire_now_and_then)
        self._mending = context.scheduler.timer(self._mend)
        self._mend_seconds = FIRST_MEND_SECONDS
        if self._stored():
            self._expiry.start(FIRST_EXPIRY_SECONDS)
            self._mend()

    def close(self) -> None:
        self._expiry.cancel()
        self._mending.cancel()

    def removable(self, worktree_id: str) -> Entry:
        """Raises if it is not."""
        entry = self._catalog.current(worktree_id)
        checkout, folder = entry.position.checkout, Path(entry.record.path)
        if checkout is None:
            raise Problem(f"{entry.name} has already been removed.", code="not_found")
        if checkout.is_main:
            raise Problem(
                f"{entry.name} is the main checkout, which is never removed.",
                "`autosteer project remove` forgets the project.",
            )
        if (checkout.git_dir / "locked").exists():
            raise Problem(f"{entry.name} is locked.", f"Run `git worktree unlock {folder}` first.")
        for other in self._catalog.entries():
            if other is not entry and Path(other.record.path).is_relative_to(folder):
                raise Problem(f"{other.name} is inside {entry.name}.", "Remove that one first.")
        return entry

    def inspect(self, worktree_id: str) -> list[str]:
        """Describe the worktree's unmerged work."""
        entry = self.removable(worktree_id)
        position, checkout = entry.position, entry.position.checkout
        assert checkout
        repository = self._repository(entry.record.project_id)
        found = losses.unmerged_commits(repository, position, entry.record.branch)
        found += [f"an unfinished {checkout.operation}"] * bool(checkout.operation)
        found += losses.unsaved_edits(Drafts(self._context).all(), worktree_id)
        found += losses.work_in_git_dir(
            repository, checkout.git_dir, position.head, not position.missing
        )
        if position.missing:
            saved = Steps(self._context.database).last_checkpoint(worktree_id)
            return found + (losses.unvouched_files(checkout) or [ONLY_CHECKPOINT] * bool(saved))
        found += losses.work_in_copies(self._catalog.edited_copies(entry))
        with self._catalog.quick_reader(entry) as git:
            return found + losses.uncommitted_work(git, position.head)

    def children(self, worktree_id: str) -> list[str]:
        """The worktrees that are based on a branch which would otherwise go with it."""
        entry = self._catalog.entry(worktree_id)
        return [child.name for child in children_of(self._catalog, entry, entry.record.own_branch)]

    def put(self, worktree_id: str, sessions: list[str], keep_branch: bool | None) -> TrashItem:
        """By default its branch goes with it only if we made that."""
        unmerged, now = self.inspect(worktree_id), time.time()
        entry = self._catalog.entry(worktree_id)
        record, git = entry.record, self._repository(entry.record.project_id)
        item = TrashItem(
            worktree_id=record.id,
            project_id=record.project_id,
            name=entry.name,
            path=record.path,
            unmerged=unmerged,
            ignored=[]
            if entry.position.missing
            else self._ignored(self._catalog.reader(entry), record)[0],
            folder_was_gone=not os.path.lexists(record.path),
            sessions=sessions,
            removed_at=now,
            expires_at=now + KEPT_DAYS * 86_400,
        )
        with self._context.registry.write_locks[record.project_id]:
            if self._catalog.entry(worktree_id).record.state != "live":
                raise Problem(f"{entry.name} has already been removed.", code="not_found")
            stored = _Stored(item, plan_trashing(self._context, entry, git, keep_branch), record)
            with self._moving(stored):
                git_trash.move_in(git, stored.trashing)
                self._catalog.amend(record, state="trashed")
        if not self._expiry.running:
            self._expiry.start(EXPIRY_SECONDS)
        return item

    def items(self, project_id: str | None = None) -> list[TrashItem]:
        """The newest comes first."""
        trashed = (each.item for each in self._stored() if each.record.state == "trashed")
        return [item for item in trashed if project_id in (None, item.project_id)]

    def measured(self, project_id: str | None = None) -> list[TrashItem]:
        """List the items with their sizes, and with what is unmerged as it is now."""
        self.expire(time.time())  # The timer stands still while the machine sleeps.
        for item in self.items(project_id):
            with (
                self._lock,
                suppress(Problem),
            ):  # It has just been restored, or its repository is away.
                stored = self._get(item.worktree_id)
                if item.size is None:
                    places = (stored.trashing.trashed_folder, stored.trashing.trashed_git_dir)
                    stored = self._update(stored, size=tree_size(*map(Path, places)))
                self._reassess(stored, files_too=item.size is None)
        return self.items(project_id)

    def reassess(self, worktree_id: str) -> None:
        """Look again at what deleting it would lose."""
        with self._lock, suppress(Problem):
            self._reassess(self._get(worktree_id), files_too=True)

    def restore(self, worktree_id: str, env: Env) -> TrashItem:
        with self._lock:
            stored = self._get(worktree_id)
            trashing, project_id = stored.trashing, stored.item.project_id
            if not all(map(os.path.exists, (trashing.trashed_folder, trashing.trashed_git_dir))):
                raise Problem(
                    f"The files of {stored.item.name} have been deleted from the trash.",
                    f"Its commits can still be had from {trashing.pin}.",
                    "missing",
                )
            repository = self._context.registry.present(project_id).repository
            git = self._context.trust.disarmed(project_id, repository.git(env))
            with self._context.registry.write_locks[project_id]:
                holders = {checkout.branch for checkout in list_checkouts(repository, env)}
                stored = replace(stored, trashing=with_free_names(git, trashing, holders))
                with self._moving(stored):
                    try:
                        self._bring_back(stored, git)
                    except Exception:
                        if Path(trashing.trashed_folder).exists():
                            self._catalog.amend(stored.record, state="trashed")
                        raise
                if stored.trashing.branch != trashing.branch:
                    rejoin_branch(git, trashing, stored.trashing, holders)
                    self._catalog.relist(project_id)
        self._catalog.recount(self._catalog.entry(worktree_id))
        return stored.item

    def destroy(self, worktree_id: str) -> None:
        """Delete it for good."""
        with self._lock:
            stored = self._get(worktree_id)
            project = self._context.registry.get(stored.item.project_id)
            git = self._context.registry.git(project.id) if project.repository.exists else None
            git_trash.destroy(git, stored.trashing)
            if git:
                pin(git, replace(stored.record, former_parents=()))
            self._catalog.amend(stored.record, state="gone", identity=None, former_parents=())
            self._forget(worktree_id)
        self._context.bus.publish(WorktreeDestroyed(worktree_id))

    def expire(self, now: float) -> None:
        for item in self.items():
            if item.expires_at <= now and not item.expired:
                try:
                    self._catalog.relist(item.project_id)  # Its parent may have been merged.
                    self._expire(item)
                except (Problem, OSError) as error:
                    log.warning("Cannot expire %s in the trash: %s", item.name, error)

    @contextmanager
    def _moving(self, stored: _Stored) -> Iterator[None]:
        """What is left halfway in or out of the trash is put back in its place."""
        self._save(stored)
        self._mend_seconds = FIRST_MEND_SECONDS
        try:
            self._catalog.store(stored.record, state="moving")
            if stored.record.state == "live":  # One in the trash is off the list already.
                self._catalog.relist(stored.record.project_id)
            yield
        except Exception:
            self._put_back(stored.record.id)
            raise

    def _mend(self) -> None:
        for each in self._stored():
            if each.record.state == "moving":
                with self._context.registry.write_locks[each.item.project_id]:
                    self._put_back(each.record.id)

    def _put_back(self, worktree_id: str) -> None:
        """Until this succeeds it is neither listed nor in the trash, so it is tried again."""
        try:
            for each in self._stored():
                if (each.record.id, each.record.state) == (worktree_id, "moving"):
                    self._bring_back(each, self._repository(each.item.project_id))
        except (Problem, OSError) as error:
            log.warning("Cannot put the worktree %s back yet: %s", worktree_id, error)
            self._mending.start(self._mend_seconds)
            self._mend_seconds = min(2 * self._mend_seconds, LAST_MEND_SECONDS)

    def _expire(self, item: TrashItem) -> None:
        with self._lock:
            stored = self._reassess(self._get(item.worktree_id), files_too=True)
            if not stored.item.at_risk:
                self.destroy(item.worktree_id)
                return
            git = self._repository(item.project_id)
            inside = git_trash.trashed_git(git, stored.trashing)
            git_trash.thin(git, stored.trashing, self._ignored(inside, stored.record)[1])
            self._update(stored, expired=True, size=None)

    def _reassess(self, stored: _Stored, files_too: bool) -> _Stored:
        """Its parent may have been reset since, and any file may have changed."""
        record, trashing, item = stored.record, stored.trashing, stored.item
        git = self._repository(record.project_id)
        inside, has_files = git_trash.trashed_git(git, trashing), git_trash.has_files(trashing)
        head = trashing.tip or resolve(inside, "HEAD")
        others = [phrase for phrase in item.unmerged if not losses.ABOUT_COMMITS.match(phrase)]
        if files_too and not others:
            others += losses.work_in_git_dir(git, Path(trashing.trashed_git_dir), head, has_files)
            others += losses.uncommitted_work(inside, head) if has_files else []
        surveyor, unmerged = self._catalog.surveyor(record.project_id), list[str]()
        was_unmerged = any(" not in " in phrase for phrase in {*item.unmerged} - {*others})
        for branch, tip in filter(None, ((trashing.branch, head), trashing.left_branch)):
            if tip and (position := surveyor.locate_commit(record, branch, tip)):
                lacking = (
                    was_unmerged
                    and position.parent
                    and losses.unmerged_commits(git, position, branch)
                )
                unmerged += lacking or losses.stranded_commits(git, position)
        unmerged += others
        ignored = self._ignored(inside, record)[0] if files_too and has_files else item.ignored
        is_same = (unmerged, ignored) == (item.unmerged, item.ignored)
        return stored if is_same else self._update(stored, unmerged=unmerged, ignored=ignored)

    def _ignored(self, git: Git, record: Record) -> tuple[list[str], list[str]]:
        """The names of those to keep, and the paths of the others."""
        repository = self._context.registry.get(record.project_id).repository
        unique, spare = losses.sort_ignored(git, None if repository.bare else repository.root)
        return [printable(path) for path in unique[:MAX_IGNORED_LISTED]], spare

    def _repository(self, project_id: str) -> Git:
        repository = self._context.registry.present(project_id).repository
        return self._context.trust.disarmed(project_id, repository.git(self._context.user_env()))

    def _expire_now_and_then(self) -> None:
        self.expire(time.time())
        self._expiry.start(EXPIRY_SECONDS)

    def _bring_back(self, stored: _Stored, git: Git) -> None:
        trashing = stored.trashing
        git_trash.move_out(git, trashing)
        record, own = stored.record, stored.record.own_branch
        if own == record.branch and trashing.drops_branch:  # Its name may have been taken.
            own = trashing.branch
        self._catalog.amend(
            stored.record,
            state="live",
            path=trashing.folder,
            branch=trashing.branch,
            own_branch=own,
            identity=identity_of(Path(trashing.git_dir)),
        )
        self._forget(stored.record.id)

    def _get(self, worktree_id: str) -> _Stored:
        for each in self._stored():
            if each.record.id == worktree_id and each.record.state == "trashed":
                return each
        raise Problem("That is no longer in the trash.", code="not_found")

    def _stored(self) -> list[_Stored]:
        projects = {project.id for project in self._context.registry.all()}
        rows = self._context.database.read("SELECT item, trashing FROM trash")
        pairs = (
            (TrashItem.model_validate_json(row[0]), Trashing.from_json(row[1])) for row in rows
        )
        found = [
            _Stored(item, trashing, record)
            for item, trashing in pairs
            if item.project_id in projects
            and (record := self._context.records.find(item.worktree_id))
        ]
        return sorted(found, key=lambda each: -each.item.removed_at)

    def _update(self, stored: _Stored, **fields: object) -> _Stored:
        self._save(updated := replace(stored, item=stored.item.model_copy(update=fields)))
        return updated

    def _save(self, stored: _Stored) -> None:
        row = (stored.record.id, stored.item.model_dump_json(), stored.trashing.to_json())
        with self._context.database.write(durable=True) as connection:
            connection.execute("REPLACE INTO trash VALUES (?, ?, ?)", row)

    def _forget(self, worktree_id: str) -> None:
        self._context.database.execute("DELETE FROM trash WHERE worktree_id = ?", (worktree_id,))
