"""Saving a worktree's files around every turn and every discard, and putting them back."""

import logging
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from autosteer.events.scheduler import Timer
from autosteer.git.hidden_copies import given_copies, is_local_setting, save_list
from autosteer.git.history import resolve
from autosteer.git.ignored import include_patterns
from autosteer.git.lines import net_lines
from autosteer.git.snapshots import Snapshot, Store, differences
from autosteer.git.standing import Standing, read_standing
from autosteer.git.submodules import set_heads
from autosteer.system.errors import Problem, as_problem
from autosteer.system.model import Failure
from autosteer.system.words import some_of
from autosteer.worktrees.catalog.catalog import Entry
from autosteer.worktrees.checkpoints.open_turns import OpenTurns, changed_since
from autosteer.worktrees.checkpoints.pruning import prune
from autosteer.worktrees.checkpoints.restaging import plan_restaging
from autosteer.worktrees.checkpoints.reverting import chmodded, plan_reversal
from autosteer.worktrees.checkpoints.steps import Step, Steps, StoredStep
from autosteer.worktrees.checkpoints.uncommitting import PINS, Uncommitting, drop_pins
from autosteer.worktrees.checkpoints.undo_plan import Preview, Reach, UndoPlan, shown
from autosteer.worktrees.context import Context

log = logging.getLogger(__name__)

PRUNE_EVERY_SECONDS = 3600
PRUNE_DELAY_SECONDS = 45
LABEL_CHARACTERS = 80
# A discard or restore that was cut off had written what it would by then.
WRITING_SECONDS = 10


class Start(NamedTuple):
    """What a turn finds."""

    standing: Standing
    files: Snapshot


class Checkpoints:
    def __init__(self, context: Context) -> None:
        self.steps = Steps(context.database)
        self._registry = context.registry
        self._records = context.records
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

    def save_start(self, worktree_id: str) -> Start:
        entry = self._attached(worktree_id)
        with ThreadPoolExecutor(1) as pool:
            standing = pool.submit(read_standing, self._catalog.prepared(entry))
            files = self._snapshot(entry)
        return Start(standing.result(), files)

    def begin_turn(self, worktree_id: str, session_id: str, saved: Start | None = None) -> Step:
        """A turn whose files cannot be saved is recorded too, so that Undo never skips it."""
        self._catalog.entry(worktree_id)  # A worktree that has gone has no turns.
        step = Step(worktree_id=worktree_id, kind="turn", session_id=session_id)
        standing: Standing | None
        try:
            standing, before = saved or self.save_start(worktree_id)
            step = step.model_copy(update={"head": standing.head})
        except (Problem, OSError) as error:
            log.warning("No checkpoint was taken: %s", error)
            step = step.model_copy(update={"files": 0, "error": Failure.of(as_problem(error))})
            standing, before = None, Snapshot("", {}, [], [])
        self.steps.add(step, before)
        if standing:
            self.steps.record_git(step.id, "before", standing)
        self._open.begin(step.id)
        return step

    def label_turn(self, step: Step, prompt_id: str | None, prompt: str) -> Step:
        label = " ".join(prompt[:1000].split())[:LABEL_CHARACTERS]
        return self.steps.update(step, prompt_id=prompt_id, label=label)

    def end_turn(self, step_id: str) -> None:
        in_time = self._open.end(step_id)
        entry = self._attached(self.steps.get(step_id).step.worktree_id)
        with self._locks[entry.record.id]:
            stored = self.steps.get(step_id)
            if stored.step.error:
                self.steps.update(stored.step, stored.before)
            elif not stored.after:
                with ThreadPoolExecutor(1) as pool:
                    at_end = pool.submit(self._standing_at_end, entry, stored, in_time)
                    after, folder = self._snapshot(entry), Path(entry.record.path)
                store = self.store(entry.record.project_id)
                changed = store.differences(stored.before.tree, after.tree)
                touched = changed.keys() | chmodded(stored.before, after)
                later = (
                    [] if in_time else changed_since(self._open.last_mark(step_id), folder, touched)
                )
                if standing := at_end.result():
                    self.steps.record_git(step_id, "after", standing)
                self.steps.update(
                    stored.step, after, files=len(changed), changed_later=shown(later)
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
        return self._plan(self._to_undo(step_id), reach).preview()

    def revert(self, step_id: str, reach: Reach, digest: str | None = None) -> Step:
        """Returns the step that undoes this in its turn. `digest` is that of its preview."""
        with self._locks[self.steps.get(step_id).step.worktree_id]:
            plan = self._plan(self._to_undo(step_id), reach)
            undone = plan.stored.step
            if conflicts := plan.reversal.conflicts:
                raise Problem(
                    f"The same lines have changed since, in {some_of(shown(conflicts))}.",
                    "Nothing was changed. Undo the later changes first"
                    + (", or restore to before this turn." if undone.kind == "turn" else "."),
                    "conflict",
                )
            if digest and digest != plan.digest:
                hint = "Nothing was changed. Look at what it would do now."
                raise Problem("The worktree has changed since this was shown.", hint, "stale")
            step = _taking_back(undone, reach).model_copy(update=plan.index.record())
            self._carry_out(plan, step)
            self._mark_undone(undone, step, reach)
        if plan.move:
            self._catalog.recount(self._catalog.current(step.worktree_id))
        return self.steps.get(step.id).step

    def refill(self, worktree_id: str) -> None:
        """Give a worktree that was checked out afresh the files of its last checkpoint."""
        entry, last = self._catalog.entry(worktree_id), self.steps.last_checkpoint(worktree_id)
        if not last:
            return
        git, (files, then) = self._catalog.reader(entry), last
        store, head = self.store(entry.record.project_id), entry.position.head
        is_known = then.head and head and resolve(git, then.head)
        newer = differences(git, then.head or "", head or "") if is_known else {}
        with self._locks[worktree_id]:
            plan = plan_reversal(store, git.folder, files, self._snapshot(entry), shown(newer))
            store.write_files(git.folder, plan.files, plan.permissions)
            # What a turn did before it deleted the folder is gone with that.
            for step in self.steps.of_worktree(worktree_id):
                if step.kind == "turn" and step.files is None and step.id not in self._open:
                    self.steps.update(step, self.steps.get(step.id).before, files=0)

    def prune(self, project_id: str) -> None:
        prune(self.store(project_id), self.steps, self._records, project_id)
        drop_pins(self._registry.git(project_id), self.steps.ids)

    def _carry_out(self, plan: UndoPlan, step: Step) -> None:
        """The branch goes first: files that a crash left reverted on it would undo others' work."""
        entry, files = self._catalog.entry(step.worktree_id), plan.reversal
        git, store = self._catalog.reader(entry), self.store(entry.record.project_id)
        with self.undoable(step, files.files), ExitStack() as on_failure:
            old, new = ({p: ends[n] for p, ends in plan.submodules.items()} for n in (0, 1))
            if (move := plan.move) or plan.submodules:
                now = read_standing(git)._replace(staged={})
                self.steps.record_git(step.id, "before", now._replace(submodules=old))
                then = now._replace(head=move.new, ref=move.to_ref) if move else now
                self.steps.record_git(step.id, "after", then._replace(submodules=new))
            on_failure.callback(set_heads, git, old)
            set_heads(git, new)
            if move:
                move.make(git, f"{PINS}/{step.id}")
                on_failure.callback(move.take_back, git)
            plan.index.apply()
            on_failure.callback(plan.index.take_back)
            store.write_files(git.folder, files.files, files.permissions)
            on_failure.pop_all()
        if (
            plan.index.changes
            and git.text("config", "--bool", "core.sparseCheckout", ok=(0, 1)) == "true"
        ):
            git.run("sparse-checkout", "reapply")  # Rewritten entries have lost their marks.

    def _attached(self, worktree_id: str) -> Entry:
        """With its `.git` deleted or replaced, git in its folder would read another repository."""
        entry = self._catalog.entry(worktree_id)
        checkout = entry.position.checkout
        return entry if checkout and checkout.exists else self._catalog.current(worktree_id)

    def _standing_at_end(self, entry: Entry, stored: StoredStep, in_time: bool) -> Standing | None:
        """Once a turn has been cut off, a later commit cannot be told from one of its own."""
        git, parent = self._catalog.reader(entry), entry.position.parent
        names = (parent, f"{parent}@{{upstream}}") if parent else ()
        parents = [tip for name in names if (tip := resolve(git, name))]
        standing = read_standing(git)._replace(parents=parents)
        return standing if in_time or standing.head == stored.step.head else None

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
        self.steps.update(stored.step, after, files=len(changed), changed_later=shown(later))

    def _mark_undone(self, undone: Step, by: Step, reach: Reach) -> None:
        for step in self.steps.of_worktree(undone.worktree_id):
            later = reach == "since" and step.kind == "turn" and step.created_at > undone.created_at
            if step.id == undone.id or (later and not step.undone_by):
                self.steps.update(step, undone_by=by.id)
            elif step.undone_by == undone.id:
                self.steps.update(step, undone_by=None)

    def _plan(self, stored: StoredStep, reach: Reach) -> UndoPlan:
        step, entry = stored.step, self._catalog.current(stored.step.worktree_id)
        git, is_turn = self._catalog.reader(entry), step.kind == "turn"
        store = self.store(entry.record.project_id)
        if error := step.error:
            raise Problem(f"That turn has no checkpoint. {error.message}", error.hint, error.code)
        if reach == "since" and not is_turn:
            raise Problem("Only a turn has a checkpoint of all files.", code="bad_input")
        if reach == "step" and step.undone_by:
            raise Problem("That has already been taken back.", "Nothing was changed.", "stale")
        after = stored.after if stored.after and reach == "step" else self._snapshot(entry)
        spared = set(step.changed_later if reach == "step" else [])
        began = step.created_at if is_turn else None
        files = plan_reversal(store, git.folder, stored.before, after, spared, began)
        if not is_turn and not stored.git_before:
            return UndoPlan(stored, reach, files, plan_restaging(git, store, stored))

        now, before = read_standing(git), stored.git_before or Standing(step.head, None)
        end = stored.git_after if reach == "step" else None
        ends_in_a_step = now.head in self.steps.heads_left(step.worktree_id)
        is_redo = not is_turn and not step.is_redo
        commits = Uncommitting(
            git, entry.position, before, end or now, now, step.created_at, is_redo, ends_in_a_step
        )
        if not (move := commits.branch_move()) and files.files:
            commits.require_files_can_go_alone()
            trees = f"{stored.before.tree} {after.tree}"
            commits.require_no_copy_of_parent(
                files.files, lambda p: net_lines(store.git, trees, [p])
            )
        index = (
            commits.restaging(files.files, move)
            if is_turn or not (move or before.head == now.head)
            else plan_restaging(git, store, stored)
        )
        stay = not move and now.head != before.head
        return UndoPlan(stored, reach, files, index, move, stay, commits.submodule_moves())

    def _snapshot(self, entry: Entry) -> Snapshot:
        project_id, git = entry.record.project_id, self._catalog.reader(entry)
        root = self._registry.get(project_id).repository.root
        include = list(self._projects.settings(project_id).project.copy_files)
        with suppress(Problem):  # The other files are saved all the same.
            include[:0] = include_patterns(root) or include_patterns(git.folder)
        copies = [path for path in given_copies(git.folder) if not is_local_setting(path)]
        self._prune_later(project_id)
        with self._locks[entry.record.id]:
            store = self.store(project_id)
            save_list(git.folder, store.copies_list(entry.record.id))
            return store.snapshot(git, entry.record.id, include, copies)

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


def _taking_back(undone: Step, reach: Reach) -> Step:
    is_redo = undone.kind == "restore" and not undone.is_redo
    subject = undone.label.partition(": ")[2] if undone.kind == "restore" else undone.label
    verb = "Redid" if is_redo else "Undid" if reach == "step" else "Restored to before"
    return Step(
        worktree_id=undone.worktree_id,
        kind="restore",
        label=f"{verb}: {subject or 'a turn'}"[:LABEL_CHARACTERS],
        session_id=undone.session_id,
        undoes=undone.id,
        is_redo=is_redo,
    )
