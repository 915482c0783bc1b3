"""Saving a worktree's files around every turn and every discard, and putting them back."""

import logging
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Literal

from autosteer.events.scheduler import Timer
from autosteer.git.history import resolve
from autosteer.git.ignored import include_patterns
from autosteer.git.runner import printable
from autosteer.git.snapshots import Snapshot, Store
from autosteer.system.errors import Problem, as_problem
from autosteer.system.model import Failure, Model
from autosteer.system.words import some_of
from autosteer.worktrees.catalog import Entry
from autosteer.worktrees.context import Context
from autosteer.worktrees.open_turns import OpenTurns, changed_since
from autosteer.worktrees.restaging import plan_restaging
from autosteer.worktrees.reverting import Reversal, chmodded, plan_reversal
from autosteer.worktrees.steps import Step, Steps, StoredStep

log = logging.getLogger(__name__)

MAX_STORE_BYTES = 2_000_000_000
PRUNE_EVERY_SECONDS = 3600
PRUNE_DELAY_SECONDS = 45
LABEL_CHARACTERS = 80
# A discard or restore that was cut off had written what it would by then.
WRITING_SECONDS = 10

Reach = Literal["step", "since"]
"""Take back one step, or that step and all that has happened since."""


class PlannedFile(Model):
    path: str
    action: Literal["restore", "recreate", "delete"]


class Preview(Model):
    step: Step
    files: list[PlannedFile]
    conflicts: list[str]
    """Changed again since, in the same lines. With any, the step cannot be undone by itself."""
    left_alone: list[str]
    too_large: list[str]
    ignored: list[str]
    """None of these three is covered."""
    changed_later: list[str]
    """After a crash had cut the step off, so they may not be its work, and are left alone."""
    committed: bool
    """The branch has moved since, and stays where it is."""


class Checkpoints:
    def __init__(self, context: Context) -> None:
        self.steps = Steps(context.database)
        self._registry = context.registry
        self._projects = context.projects
        self._catalog = context.catalog
        self._scheduler = context.scheduler
        self._folder = context.home.checkpoints
        self._locks: defaultdict[str, threading.RLock] = defaultdict(threading.RLock)
        self._stores: dict[str, Store] = {}
        self._pruned_at: dict[str, float] = {}
        self._prunes: dict[str, Timer] = {}
        unfinished = self.steps.unfinished()
        self._open = OpenTurns(self._folder / "open", self._scheduler, unfinished)
        for step_id in unfinished:
            self._scheduler.submit(partial(self._end_after_crash, step_id))

    def close(self) -> None:
        self._open.close()
        for timer in list(self._prunes.values()):
            timer.cancel()

    def store(self, project_id: str) -> Store:
        with self._locks[project_id]:
            if project_id not in self._stores or not self._stores[project_id].folder.exists():
                self._stores[project_id] = Store(self._folder / project_id, self._registry.env)
            return self._stores[project_id]

    def begin_turn(self, worktree_id: str, session_id: str) -> Step:
        """A turn whose files cannot be saved is recorded too, so that Undo never skips it."""
        entry = self._catalog.entry(worktree_id)
        step = Step(worktree_id=worktree_id, kind="turn", session_id=session_id)
        try:
            head, before = resolve(self._catalog.reader(entry), "HEAD"), self._snapshot(entry)
            step = step.model_copy(update={"head": head})
        except (Problem, OSError) as error:
            log.warning("No checkpoint was taken: %s", error)
            step = step.model_copy(update={"files": 0, "error": Failure.of(as_problem(error))})
            before = Snapshot("", {}, [], [])
        self.steps.add(step, before)
        self._open.begin(step.id)
        return step

    def label_turn(self, step: Step, prompt_id: str | None, prompt: str) -> Step:
        label = " ".join(prompt[:1000].split())[:LABEL_CHARACTERS]
        return self.steps.update(step, prompt_id=prompt_id, label=label)

    def end_turn(self, step_id: str) -> None:
        in_time = self._open.end(step_id)
        entry = self._catalog.entry(self.steps.get(step_id).step.worktree_id)
        with self._locks[entry.record.id]:
            stored = self.steps.get(step_id)
            if stored.step.error:
                self.steps.update(stored.step, stored.before)
            elif not stored.after:
                after, folder = self._snapshot(entry), Path(entry.record.path)
                store = self.store(entry.record.project_id)
                changed = store.differences(stored.before.tree, after.tree)
                touched = changed.keys() | chmodded(stored.before, after)
                later = (
                    [] if in_time else changed_since(self._open.last_mark(step_id), folder, touched)
                )
                self.steps.update(
                    stored.step, after, files=len(changed), changed_later=_shown(later)
                )
            self._open.forget(step_id)
        self._catalog.touch(entry)

    def trees(self, step_id: str) -> tuple[Store, str, str]:
        """What a step found and what it left, or has left so far."""
        stored = self.steps.get(step_id)
        entry = self._catalog.entry(stored.step.worktree_id)
        after = stored.after or self._snapshot(entry)
        return self.store(entry.record.project_id), stored.before.tree, after.tree

    @contextmanager
    def undoable(
        self, step: Step, paths: Collection[str], last_check: Callable[[], None] = lambda: None
    ) -> Iterator[None]:
        """Whatever is done to these files inside can be undone, and is if it fails.

        `last_check` may refuse once they are saved. Nothing is put back then: what has changed
        since is someone else's edit.
        """
        entry = self._catalog.entry(step.worktree_id)
        store, folder = self.store(entry.record.project_id), Path(entry.record.path)
        with self._locks[step.worktree_id]:
            before = store.capture(folder, paths)
            last_check()
            self.steps.add(step, before)
            try:
                yield
            except Exception:
                back = plan_reversal(store, folder, before, store.capture(folder, paths))
                store.write_files(folder, back.files, back.permissions)
                self.steps.delete(step.id)
                raise
            self.steps.update(step, store.capture(folder, paths), files=len(paths))
        self._prune_later(entry.record.project_id)
        self._catalog.touch(entry)

    def preview(self, step_id: str, reach: Reach) -> Preview:
        stored = self._to_undo(step_id)
        entry = self._catalog.entry(stored.step.worktree_id)
        plan = self._plan(entry, stored, reach)
        head = resolve(self._catalog.reader(entry), "HEAD")
        snapshots = [stored.before, *filter(None, [stored.after])]
        return Preview(
            step=stored.step,
            files=[
                PlannedFile(
                    path=printable(path),
                    action=("restore" if path in plan.present else "recreate") if to else "delete",
                )
                for path, to in plan.files.items()
            ],
            conflicts=_shown(plan.conflicts),
            left_alone=_shown(plan.left_alone),
            too_large=_shown({path for each in snapshots for path in each.too_large}),
            ignored=_shown({path for each in snapshots for path in each.ignored})[:100],
            changed_later=stored.step.changed_later if reach == "step" else [],
            committed=stored.step.kind == "turn" and head != stored.step.head,
        )

    def revert(self, step_id: str, reach: Reach) -> Step:
        """Returns the step that undoes this in its turn."""
        with self._locks[self.steps.get(step_id).step.worktree_id]:
            stored = self._to_undo(step_id)
            undone, entry = stored.step, self._catalog.entry(stored.step.worktree_id)
            plan = self._plan(entry, stored, reach)
            if plan.conflicts:
                raise Problem(
                    f"The same lines have changed since, in {some_of(_shown(plan.conflicts))}.",
                    "Nothing was changed. Undo the later changes first"
                    + (", or restore to before this turn." if undone.kind == "turn" else "."),
                    "conflict",
                )
            verb = "Undid" if reach == "step" else "Restored to before"
            step = Step(
                worktree_id=undone.worktree_id,
                kind="restore",
                label=f"{verb}: {undone.label or 'a turn'}"[:LABEL_CHARACTERS],
                session_id=undone.session_id,
                undoes=undone.id,
            )
            store, folder = self.store(entry.record.project_id), Path(entry.record.path)
            index = plan_restaging(self._catalog.reader(entry), store, stored)
            with self.undoable(step.model_copy(update=index.record()), plan.files):
                store.write_files(folder, plan.files, plan.permissions)
                index.apply()
            self._mark_undone(undone, step, reach)
            return self.steps.get(step.id).step

    def prune(self, project_id: str) -> None:
        """Forget old steps for good, and free their space."""
        store = self.store(project_id)
        store.keep_only(*self.steps.prune(project_id, halve=store.size() > MAX_STORE_BYTES))

    def _end_after_crash(self, step_id: str) -> None:
        with suppress(Problem, OSError):  # An undo of it tries again.
            self._to_undo(step_id)

    def _to_undo(self, step_id: str) -> StoredStep:
        """A step that is over, but has no last snapshot yet, gets one first."""
        with self._locks[self.steps.get(step_id).step.worktree_id]:
            stored = self.steps.get(step_id)
            if stored.after or step_id in self._open:
                return stored
            if stored.step.kind == "turn":
                self.end_turn(step_id)
            else:
                self._end_writing(stored)
            return self.steps.get(step_id)

    def _end_writing(self, stored: StoredStep) -> None:
        entry = self._catalog.entry(stored.step.worktree_id)
        store, folder = self.store(entry.record.project_id), self._catalog.reader(entry).folder
        after = store.capture(folder, store.blobs(stored.before.tree))
        changed = store.differences(stored.before.tree, after.tree)
        later = changed_since(stored.step.created_at + WRITING_SECONDS, folder, changed)
        self.steps.update(stored.step, after, files=len(changed), changed_later=_shown(later))

    def _mark_undone(self, undone: Step, by: Step, reach: Reach) -> None:
        for step in self.steps.of_worktree(undone.worktree_id):
            later = reach == "since" and step.kind == "turn" and step.created_at > undone.created_at
            if step.id == undone.id or (later and not step.undone_by):
                self.steps.update(step, undone_by=by.id)
            elif step.undone_by == undone.id:
                self.steps.update(step, undone_by=None)

    def _plan(self, entry: Entry, stored: StoredStep, reach: Reach) -> Reversal:
        folder, is_turn = self._catalog.reader(entry).folder, stored.step.kind == "turn"
        store = self.store(entry.record.project_id)
        if error := stored.step.error:
            raise Problem(f"That turn has no checkpoint. {error.message}", error.hint, error.code)
        if reach == "since" and not is_turn:
            raise Problem("Only a turn has a checkpoint of all files.", code="bad_input")
        after = stored.after if stored.after and reach == "step" else self._snapshot(entry)
        spared = set(stored.step.changed_later if reach == "step" else [])
        return plan_reversal(store, folder, stored.before, after, spared)

    def _snapshot(self, entry: Entry) -> Snapshot:
        project_id, git = entry.record.project_id, self._catalog.reader(entry)
        root = self._registry.get(project_id).repository.root
        include = list(self._projects.settings(project_id).project.copy_files)
        with suppress(Problem):  # The other files are saved all the same.
            include[:0] = include_patterns(root) or include_patterns(git.folder)
        self._prune_later(project_id)
        with self._locks[entry.record.id]:
            return self.store(project_id).snapshot(git, entry.record.id, include)

    def _prune_later(self, project_id: str) -> None:
        now = time.monotonic()
        if now - self._pruned_at.get(project_id, -PRUNE_EVERY_SECONDS) >= PRUNE_EVERY_SECONDS:
            self._pruned_at[project_id] = now
            self._prunes[project_id] = self._scheduler.timer(partial(self._try_prune, project_id))
            self._prunes[project_id].start(PRUNE_DELAY_SECONDS)

    def _try_prune(self, project_id: str) -> None:
        try:
            self.prune(project_id)
        except (Problem, OSError) as error:
            log.warning("Cannot prune the checkpoints: %s", error)


def _shown(paths: Collection[str]) -> list[str]:
    return sorted(map(printable, paths))
