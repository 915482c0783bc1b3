"""Beginning, resolving, continuing and aborting an operation in a worktree.

Nothing is remembered of one: all is read from git, so it does not matter who began it.
"""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TypeVar

from autosteer.events.jobs import JobControl
from autosteer.git import staging
from autosteer.git.checkouts import Checkout
from autosteer.git.crypt import require_encrypted_index
from autosteer.git.history import resolve
from autosteer.git.in_place import BY_HAND, MESSAGE_AS_IT_IS, require_room_to_go_on
from autosteer.git.merging import CHECKOUT_SECONDS, UNATTENDED_EDITORS
from autosteer.git.operations import (
    UnderWay,
    autostash_of,
    ends_of_abort,
    message_with_comments,
    read_operation,
    waiting_series,
    would_lose_comments,
)
from autosteer.git.runner import Git, GitError, printable
from autosteer.git.snapshots import differences
from autosteer.system.errors import Problem
from autosteer.system.words import some_of
from autosteer.worktrees.catalog.catalog import Entry
from autosteer.worktrees.checkpoints.checkpoints import Checkpoints
from autosteer.worktrees.checkpoints.restaging import Restaging
from autosteer.worktrees.checkpoints.steps import Step
from autosteer.worktrees.context import Context, Env
from autosteer.worktrees.lease import Waiter
from autosteer.worktrees.merging.moves import Move, Moves
from autosteer.worktrees.resolving import choosing
from autosteer.worktrees.resolving.aborted import Aborted, forget_aborts
from autosteer.worktrees.resolving.beginning import begin_with
from autosteer.worktrees.resolving.model import Choice, ConflictedText, Continued, Operation
from autosteer.worktrees.resolving.reading import (
    Progress,
    id_of,
    is_folder,
    read_file,
    read_progress,
)

Result = TypeVar("Result")


class Resolver:
    def __init__(self, context: Context, checkpoints: Checkpoints, moves: Moves) -> None:
        self._context = context
        self._catalog = context.catalog
        self._checkpoints = checkpoints
        self._moves = moves

    def read(self, worktree_id: str) -> Operation | None:
        entry = self._catalog.current(worktree_id)
        git, checkout = self._catalog.reader(entry), entry.position.checkout
        now = checkout and read_operation(git, checkout, entry.position.parent)
        return read_progress(git, now).view() if now else None

    def show(self, worktree_id: str) -> Operation | None:
        """For a person, who takes None to mean that git has nothing left to do."""
        if not (operation := self.read(worktree_id)):
            _require_no_series(self._catalog.entry(worktree_id))
        return operation

    def file(self, worktree_id: str, path: str) -> ConflictedText:
        entry = self._catalog.current(worktree_id)
        git = self._catalog.reader(entry)
        return read_file(git, _under_way(git, entry), path).in_full()

    def begin(
        self, worktree_id: str, env: Env, rebase: bool | None = None, agent: str | None = None
    ) -> Operation | None:
        """Bring in the branch that it last conflicted with, or else its parent, and stop there.

        A merge stops before its commit even without a conflict. A rebase with none goes through,
        and None is returned.
        """

        def work(entry: Entry, git: Git, job: JobControl) -> None:
            self._moves.recover(entry.record.project_id)
            begin_with(self._context, entry, git, rebase, job)
            self._catalog.annotate(worktree_id, blocker=None)

        self._as_job(worktree_id, "Begin resolving", work, env, agent)
        return self.read(worktree_id)

    def choose(self, choice: Choice, env: Env) -> Step:
        """Returns the step to undo. It waits for no turn, since it checks the file's content."""
        stale = Problem(
            f"{choice.path} has changed since it was shown, so nothing was chosen.",
            "Look at it again first.",
            "stale",
        )
        with self._context.leases.hold([choice.worktree_id], calm=[]):
            entry = self._catalog.current(choice.worktree_id)
            git = self._catalog.writer(entry, env)
            read = partial(read_file, git, _under_way(git, entry), choice.path)
            file = read()
            if (shown := file.view()).digest != choice.digest:
                raise stale
            if choice.take == "file" and shown.state == "markers":
                raise _markers_left([f"{shown.path}:{shown.first_marker}"], "It is not resolved.")
            if choice.take == "file":
                choosing.require_worth_keeping(git, file)
            is_whole = choice.take == "file" or (choice.block is None and not file.blocks)
            content = None if is_whole else choosing.with_choice(file, choice)
            step, written = _step(entry, f"Resolved a conflict in {shown.path}"), True

            def require_unchanged() -> None:
                if read().view().digest != choice.digest:
                    raise stale

            with self._undoable(git, step, [file.path], require_unchanged):
                if content is None and choice.take != "file":
                    choosing.take_side(git, file, choice.take)
                else:
                    written = content is None or choosing.write_text(git, file, content)
                    if written and read().view().state != "markers":
                        choosing.mark_resolved(git, [file.path])
            if not written:  # Raised inside, this would take back the other writer's change.
                self._checkpoints.steps.delete(step.id)
                raise stale
        return self._checkpoints.steps.get(step.id).step

    def conclude(
        self, worktree_id: str, env: Env, digest: str | None = None, agent: str | None = None
    ) -> Continued:
        """Stage the operation's files and go on, unless a marker or a choice is left."""

        def work(entry: Entry, git: Git, job: JobControl) -> str | None:
            progress = read_progress(git, now := _under_way(git, entry))
            _require_resolved(progress, digest)
            require_room_to_go_on(git, _checkout(entry), progress.left_out)
            branch = entry.record.branch
            old = (branch and resolve(git, f"refs/heads/{branch}")) or now.head
            choosing.mark_resolved(git, progress.to_stage)
            require_encrypted_index(git)
            stashed = autostash_of(_checkout(entry).git_dir)
            try:
                _go_on(git, _checkout(entry).git_dir, now, job)
            except GitError:
                if not staging.unmerged_paths(git):  # Else it has come to the next conflict.
                    raise
                return None
            move = Move(branch=branch, old=old, new=resolve(git, "HEAD") or old)
            behind = self._moves.move_submodules(entry, git, [(move, _checkout(entry))])
            return " ".join(filter(None, (_left_in_stash(git, stashed), behind))) or None

        warning = self._as_job(worktree_id, "Continue in", work, env, agent)
        return Continued(next=self.read(worktree_id), warning=warning)

    def abort(
        self, worktree_id: str, env: Env, id: str | None = None, agent: str | None = None
    ) -> Step:
        """Returns the step that brings back the operation, with all that was done in it."""

        def work(entry: Entry, git: Git, _: JobControl) -> Step:
            now, git_dir = _under_way(git, entry), _checkout(entry).git_dir
            if id not in (None, id_of(now)):
                raise _moved_on(now)
            staged, edited = staging.staged_paths(git), staging.unstaged_paths(git)
            paths = staged | edited | {*staging.unmerged_paths(git)}
            paths.update(*(differences(git, now.head, end) for end in ends_of_abort(git, git_dir)))
            step = _step(entry, f"Aborted the {now.command} in {entry.name}")
            forget_aborts(git_dir, but=self._checkpoints.steps.ids())
            (aborted := Aborted(git_dir, step.id)).save(git)
            with self._undoable(git, step, paths):
                # Git refuses to abort over a file that was edited after it was staged.
                twice = [path for path in staged & edited if not is_folder(git.folder / path)]
                choosing.mark_resolved(git, twice)
                git.within(CHECKOUT_SECONDS).run(now.command, "--abort")
                aborted.note_end(git)
            return self._checkpoints.steps.get(step.id).step

        return self._as_job(worktree_id, "Abort in", work, env, agent)

    @contextmanager
    def taking_back(self, step: Step) -> Iterator[None]:
        """The step is undone inside. If it is an abort, its operation is then under way again.

        Once the worktree has moved on, only the files come back.
        """
        if step.kind not in ("resolve", "restore"):
            yield
            return
        steps, entry = self._checkpoints.steps, self._catalog.current(step.worktree_id)
        git, checkout = self._catalog.reader(entry), _checkout(entry)
        if step.undoes and checkout.operation and Aborted(checkout.git_dir, step.undoes).exists:
            hint = "Nothing was changed. Abort it again instead."
            raise Problem(f"The {checkout.operation} would stay under way without its files.", hint)
        aborted = Aborted(checkout.git_dir, step.id)
        resumes = aborted.exists and not checkout.operation and aborted.can_resume(git)
        is_current = not aborted.exists and checkout.operation and checkout.head == step.head
        if step.kind == "resolve" and not (resumes or is_current):
            steps.update(step, staged="", left_staged="")
        yield
        if resumes:
            aborted.resume(git)
            self._catalog.recount(self._catalog.current(step.worktree_id))
        elif aborted.exists:
            raise Problem(
                f"{entry.name} has moved on since the abort, so only its files have come back.",
                "They are uncommitted changes now, and may have conflict markers.",
            )

    @contextmanager
    def _undoable(
        self,
        git: Git,
        step: Step,
        paths: Collection[str],
        last_check: Callable[[], None] = lambda: None,
    ) -> Iterator[None]:
        """Both the files and their entries in the index are saved."""
        index = Restaging(git, staging.read_entries(git, paths))
        with self._checkpoints.undoable(step.model_copy(update=index.record()), paths, last_check):
            try:
                yield
            except Exception:
                index.left = staging.read_entries(git, index.found)
                index.take_back()
                raise
        index.left = staging.read_entries(git, index.found)
        steps = self._checkpoints.steps
        steps.update(steps.get(step.id).step, None, **index.record())

    def _as_job(
        self,
        worktree_id: str,
        verb: str,
        work: Callable[[Entry, Git, JobControl], Result],
        env: Env,
        agent: str | None,
    ) -> Result:
        def leased(job: JobControl) -> Result:
            job.update(worktree_id=worktree_id)
            with self._context.leases.hold([worktree_id], [worktree_id], Waiter(job, agent)):
                now = self._catalog.current(worktree_id)
                return work(now, self._catalog.writer(now, env), job)

        entry = self._catalog.entry(worktree_id)
        try:
            title = f"{verb} {entry.name}"
            return self._context.jobs.run("resolve", title, leased, entry.record.project_id)
        finally:
            self._catalog.recount(self._catalog.current(worktree_id))


def _step(entry: Entry, label: str) -> Step:
    return Step(worktree_id=entry.record.id, kind="resolve", label=label, head=entry.position.head)


def _checkout(entry: Entry) -> Checkout:
    assert entry.position.checkout  # The catalog gives no git for a worktree without one.
    return entry.position.checkout


def _under_way(git: Git, entry: Entry) -> UnderWay:
    if now := read_operation(git, _checkout(entry), entry.position.parent):
        return now
    _require_no_series(entry)
    nothing = f"{entry.name} is not in the middle of a merge, rebase, cherry-pick or revert."
    raise Problem(nothing, "Someone may have finished or aborted it.", "not_found")


def _require_no_series(entry: Entry) -> None:
    if command := entry.position.checkout and waiting_series(entry.position.checkout):
        raise Problem(
            f"{entry.name} has stopped between two steps of a series of {command}s.",
            f"In its terminal, go on with `git {command} --continue`, or leave out the rest with "
            f"`git {command} --quit`.",
            "busy",
        )


def _go_on(git: Git, git_dir: Path, now: UnderWay, job: JobControl) -> None:
    git = git.with_config(BY_HAND).with_variables(**UNATTENDED_EDITORS)
    if would_lose_comments(git, git_dir, now):
        git = git.with_config(MESSAGE_AS_IT_IS)
    run = partial(git.work, job=job, report=job.write_line)
    if now.command in ("cherry-pick", "revert") and not staging.staged_paths(git):
        return run(now.command, "--skip")
    if now.command == "rebase" and resolve(git, "MERGE_HEAD") and not staging.staged_paths(git):
        # `--continue` would skip the commit of this merge, and leave the merge under way.
        same = ("--cleanup=whitespace", "-C", now.incoming) if now.incoming else ()
        run("commit", *same)
    if message := message_with_comments(git_dir, now):
        # `--continue` would take those lines out.
        run("commit", "--cleanup=whitespace", "-m", message)
        if now.command == "merge" or not (git_dir / "sequencer").exists():
            return None
    return run(now.command, "--continue")


def _require_resolved(progress: Progress, digest: str | None) -> None:
    now, files = progress.under_way, progress.view().unresolved
    if marked := [f"{file.path}:{file.first_marker}" for file in files if file.first_marker]:
        raise _markers_left(marked, "Nothing was committed.")
    if files:
        raise Problem(
            f"A side has still to be chosen for {some_of([file.path for file in files], 5)}.",
            "Nothing was committed. Take one side, or keep the file as it is.",
            "conflict",
        )
    if digest not in (None, progress.digest):
        raise _moved_on(now)
    if progress.left_out and now.command in ("rebase", "am"):
        raise Problem(
            f"A rebase cannot go on while {some_of(list(map(printable, progress.left_out)), 5)} "
            "has edits that are no part of it.",
            "Nothing was committed. Stage them, to put them in this commit, or discard them.",
            "dirty",
        )


def _left_in_stash(git: Git, stashed: str) -> str | None:
    """An operation with `--autostash` succeeds even if the edits do not fit any more."""
    if files := list(map(printable, staging.unmerged_paths(git))):
        return (
            f"The uncommitted edits that git had stashed now conflict in {some_of(files, 5)}. "
            "The stash still has them."
        )
    if stashed and resolve(git, "refs/stash") == stashed:
        return (
            "The uncommitted edits that git had stashed have not come back, since newer ones are "
            "in their way. Commit those, then run `git stash pop`."
        )
    return None


def _markers_left(places: list[str], outcome: str) -> Problem:
    hint = f"{outcome} Choose for each conflict, or edit the markers out."
    return Problem(f"Conflict markers are left at {some_of(places, 5)}.", hint, "conflict")


def _moved_on(now: UnderWay) -> Problem:
    hint = "Nothing was changed. Look at it again first."
    return Problem(f"The {now.command} has changed since it was shown.", hint, "stale")
