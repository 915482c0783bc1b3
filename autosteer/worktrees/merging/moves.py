"""The last step of a merge or an update: its branches all move, or none does.

The intent is stored first. Whatever cuts the step short, be it a killed git, a full disk or a
crash, it is then completed or taken back from that record, which also serves to undo it.
"""

import logging
import threading
import time
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import Field

from autosteer.git import submodules
from autosteer.git.checkouts import Checkout, list_checkouts
from autosteer.git.hidden_copies import give_back, given_copies, set_aside
from autosteer.git.history import contains, resolve
from autosteer.git.loose import ABSENT, Loose
from autosteer.git.moving import is_moving_to, move_branch, require_room, take_back_files
from autosteer.git.originals import KeptOriginals, Original, giving_way, read_originals
from autosteer.git.programs import FAST_FORWARD_HOOKS
from autosteer.git.reflog import TO_ITS_TIP, UPDATING
from autosteer.git.refs import read_refs
from autosteer.git.runner import Git, printable
from autosteer.system.errors import Problem, as_problem
from autosteer.system.model import Model, new_id
from autosteer.system.words import some_of
from autosteer.worktrees.catalog.catalog import Entry
from autosteer.worktrees.catalog.records import Record
from autosteer.worktrees.context import Context, Env
from autosteer.worktrees.lease import Waiter

log = logging.getLogger(__name__)

RETRY_SECONDS = 2
PASSING_CAUSES = ("disk_full", "git_stopped", "still_moving")


@dataclass(frozen=True)
class UnmergedAlong:
    """Undoing one worktree's merge has taken back these too. Some may have been removed."""

    worktree_ids: list[str]


class Move(Model):
    branch: str | None
    """None for the worktree's detached HEAD."""
    old: str
    new: str
    originals: str | None = None
    """Names the uncommitted files that gave way to it, and that its undoing brings back."""
    why: str | None = None
    """Its entry in the reflog, if that is not the whole change's."""

    @property
    def ref(self) -> str:
        return f"refs/heads/{self.branch}" if self.branch else "HEAD"

    def backwards(self) -> "Move":
        return self.model_copy(update={"old": self.new, "new": self.old, "why": None})


Held = list[tuple[Move, Checkout | None]]
"""Each move, and the checkout whose files go along."""


class BranchChange(Model):
    moves: list[Move]
    why: str
    others: list[str] = []
    """The worktrees that are merged along with the one that it is stored for."""
    left: dict[str, str] = {}
    """By worktree, the parent that it leaves for the target, and that undoing gives it again."""
    is_undo: bool = False
    began: float = Field(default_factory=time.time)

    def is_complete(self, git: Git) -> bool:
        return all(resolve(git, move.ref) == move.new for move in self.moves)


class Moves:
    """`make` and `undo` are called inside `leased`."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._catalog = context.catalog
        self._database = context.database
        self._locks: defaultdict[str, threading.RLock] = defaultdict(threading.RLock)
        self._retry = context.scheduler.timer(self._recover_all)
        self._drop_spare_originals()
        if self._unfinished():
            self._retry.start(0)

    def close(self) -> None:
        self._retry.cancel()

    @contextmanager
    def leased(
        self,
        entry: Entry,
        branches: Collection[str | None],
        waiter: Waiter,
        others: Sequence[Entry] = (),
    ) -> Iterator[None]:
        """Hold the worktrees, and with no turn under way those whose files go with the branches.

        The catalog is up to date inside.
        """
        record = entry.record

        def holders() -> set[str]:
            listed = (each.record for each in self._catalog.entries(record.project_id))
            return {
                r.id for r in listed if r.branch in branches and (r.branch or r.id == record.id)
            }

        calm, held = holders(), [each.record.id for each in (entry, *others)]
        while True:
            with self._context.leases.hold(held, calm, waiter):
                self._catalog.relist(record.project_id)
                if (now := holders()) <= calm:
                    self.recover(record.project_id)
                    yield
                    return
            calm = now  # A branch was checked out elsewhere during the wait.

    def last(self, worktree_id: str) -> list[Move]:
        """List the moves that `undo` would take back."""
        change = self._stored(worktree_id, finished=True)
        return change.moves if change else []

    def merged_with(self, worktree_id: str) -> list[str]:
        """List the other worktrees whose merge `undo` would take back too."""
        sql = """SELECT other.worktree_id FROM branch_changes own JOIN branch_changes other
            USING (change) WHERE own.worktree_id = ?1 AND own.finished
            AND other.worktree_id != ?1"""
        return [row[0] for row in self._database.read(sql, (worktree_id,))]

    def make(
        self,
        entry: Entry,
        git: Git,
        moves: list[Move],
        why: str,
        others: Sequence[Entry] = (),
        left: dict[str, str] | None = None,
    ) -> str | None:
        """Returns a warning if a submodule could not go along, or an original was replaced."""
        ids = [each.record.id for each in others]
        change = BranchChange(moves=moves, why=why, others=ids, left=left or {})
        names = some_of([each.name for each in (entry, *others)])
        held = self._with_holders(entry, change)
        with ExitStack() as copies:
            for move, holder in held:
                if holder:
                    copies.enter_context(set_aside(git.at(holder.path), move.old, move.new))
            change = self._make(entry, git, change, held)
        warnings = [
            f"Your uncommitted {some_of(list(map(printable, files)))} in {there.folder} gave way "
            f"to the work of {names}. Undo restores that, and a copy is in {kept.files}."
            for kept, there in self._originals(entry, git, change)
            if (files := kept.replaced(there))
        ]
        return " ".join(filter(None, (*warnings, self.move_submodules(entry, git, held)))) or None

    def undo(self, worktree_id: str, env: Env, meant: tuple[str, str] | None) -> None:
        """Take back the last merge or update, if the branches are still where it left them."""
        entry = self._catalog.current(worktree_id)
        git = self._catalog.writer(entry, env)
        if not (last := self._stored(worktree_id, finished=True)):
            raise Problem(f"There is no merge or update of {entry.name} to undo.")
        if meant not in (None, (last.moves[-1].old, last.moves[-1].new)):
            raise Problem(
                f"{entry.name} has been merged or updated again since, so nothing was undone.",
                "Only the last one can be undone.",
                "stale",
            )
        refs = read_refs(git)
        for move in last.moves:
            copies = refs.on_remotes(move.branch or "")
            # A pull that made no commit led to one that the remote had before.
            was_pulled = any(last.why == f"{UPDATING} {each}{TO_ITS_TIP}" for each in copies)
            for remote in [] if was_pulled else copies:
                if move.old != move.new and contains(git, refs.remote[remote], move.new):
                    raise Problem(
                        f"{remote} already has it, so nothing was undone.",
                        "`git revert` can take it back.",
                    )
            if resolve(git, move.ref) != move.new:
                raise Problem(
                    f"{move.branch or entry.name} has moved on since, so nothing was undone.",
                    f"It was at {move.old[:12]} before; `git revert` can take it back.",
                )
        for move, holder in self._with_holders(entry, last):
            if not holder and self._kept(move):
                raise Problem(
                    f"Uncommitted files gave way to that merge, and {move.branch} has no checkout "
                    "to put them back in, so nothing was undone.",
                    f"Check out {move.branch} first.",
                )
        moves = [move.backwards() for move in reversed(last.moves)]
        back = BranchChange(moves=moves, why="undo", is_undo=True)
        others = self.merged_with(worktree_id)
        self._make(entry, git, back, held := self._with_holders(entry, back))
        self._context.bus.publish(UnmergedAlong(others))
        for id, parent in last.left.items():
            record = self._context.records.find(id)
            if record and record.parent == last.moves[-1].branch:
                self._catalog.amend(record, parent=parent)
        for move, holder in self._with_holders(entry, last):
            if holder:
                give_back(git.at(holder.path), move.old, move.new)
        stuck, left = self.move_submodules(entry, git, held), self._left_aside(back)
        if stuck or left:
            cause = " ".join(filter(None, ("The merge is undone.", stuck, left)))
            raise Problem(cause, "Copy back what you need." if left else "")

    def recover(self, project_id: str) -> None:
        """Complete or take back what was cut short. Raises if that has to wait."""
        with self._locks[project_id]:
            for worktree_id in (each for each, own in self._unfinished() if own == project_id):
                try:
                    self._recover(self._catalog.current(worktree_id))
                except (Problem, OSError) as error:
                    if (problem := as_problem(error)).code in PASSING_CAUSES:
                        self._retry.start(RETRY_SECONDS)
                        raise problem from None
                    # Such as when the folder is gone, or the user has begun a merge there.
                    log.warning("A move in %s is left as it is: %s", worktree_id, problem)
                    self._forget(worktree_id)

    def _make(self, entry: Entry, git: Git, change: BranchChange, held: Held) -> BranchChange:
        project_id = entry.record.project_id
        with self._locks[project_id]:
            records = self._records_of(entry, change)
            brought = (
                each for record in records for each in read_originals(record.brought).items()
            )
            deleted = {path for path, each in brought if each.fingerprint == ABSENT}
            for move, holder in held:
                if holder and not holder.operation:
                    given = () if str(holder.path) in (r.path for r in records) else deleted
                    require_room(git, move.old, move.new, holder, given)
                if holder and move.old != move.new and contains(git, move.new, move.old):
                    self._context.trust.require_hooks_at(
                        project_id, git.at(holder.path), move.new, FAST_FORWARD_HOOKS, in_place=True
                    )
            if not change.is_undo:
                change = self._keep_originals(entry, git, change)
            with self._database.write(durable=True) as connection:
                stored = (entry.record.id, change.model_dump_json())
                connection.execute("INSERT INTO branch_changes VALUES (?, FALSE, ?)", stored)
            try:
                # They are read again, since the hooks' scripts may have taken a while to check.
                for move, holder in self._with_holders(entry, change):
                    if resolve(git, move.ref) != move.old:
                        raise has_just_moved(move.branch or entry.name)
                    if holder and (kept := self._kept(move)):
                        (kept.before_undo if change.is_undo else kept.clear)(git.at(holder.path))
                    move_branch(git, move.ref, move.old, move.new, holder, move.why or change.why)
                self._finish(entry, git, change)
            except (Problem, OSError) as error:
                self.recover(project_id)
                if change.is_complete(git):
                    return change
                for kept, there in [] if change.is_undo else self._originals(entry, git, change):
                    if kept.is_in_place(there):
                        kept.delete()
                if not change.is_undo and (left := self._left_aside(change)):
                    cause = f"{as_problem(error).message} {left}"
                    raise Problem(cause, "Copy back what you need, then try again.") from None
                raise
        return change

    def _keep_originals(self, entry: Entry, git: Git, change: BranchChange) -> BranchChange:
        """What a task was given from another checkout is not in the way there, if unchanged."""
        records = self._records_of(entry, change)
        if not (gifts := [given for record in records if (given := _given_to(record))]):
            return change
        moves = []
        for move, holder in self._with_holders(entry, change):
            name, files, originals = None, dict[str, Loose](), dict[str, Original]()
            if (
                holder
                and not holder.operation
                and str(holder.path) not in (r.path for r in records)
            ):
                there = git.at(holder.path)
                for given in gifts:
                    files |= (unchanged := giving_way(there, given, move.old, move.new))
                    originals |= {path: given[path] for path in unchanged}
                if files:
                    name = new_id()
                    KeptOriginals(self._context.home.originals / name).keep(there, files, originals)
            moves.append(move.model_copy(update={"originals": name}))
        return change.model_copy(update={"moves": moves})

    def _records_of(self, entry: Entry, change: BranchChange) -> list[Record]:
        return [entry.record, *(self._catalog.entry(id).record for id in change.others)]

    def _kept(self, move: Move) -> KeptOriginals | None:
        kept = move.originals and KeptOriginals(self._context.home.originals / move.originals)
        return kept if kept and kept.exists else None

    def _originals(
        self, entry: Entry, git: Git, change: BranchChange
    ) -> list[tuple[KeptOriginals, Git]]:
        """Each set of originals comes with the checkout that it belongs to."""
        if not any(move.originals for move in change.moves):
            return []
        found = ((self._kept(move), holder) for move, holder in self._with_holders(entry, change))
        return [(kept, git.at(holder.path)) for kept, holder in found if kept and holder]

    def _left_aside(self, change: BranchChange) -> str | None:
        kept = next(filter(None, map(self._kept, change.moves)), None)
        if not kept:
            return None
        return f"Some uncommitted files could not be put back, and are in {kept.files}."

    def _drop_spare_originals(self) -> None:
        """Originals that git has too are needed only while their merge can be undone."""
        for folder in self._context.home.originals.glob("*"):
            kept, sql = KeptOriginals(folder), "SELECT 1 FROM branch_changes WHERE instr(change, ?)"
            if kept.is_only_for_undo and not self._database.read(sql, (folder.name,)):
                kept.delete()

    def move_submodules(self, entry: Entry, git: Git, held: Held) -> str | None:
        """Returns a warning if one could not follow its branch."""
        folders = [
            Path(each.record.path) for each in self._catalog.entries(entry.record.project_id)
        ]
        stuck = [
            printable(str(holder.path / path))
            for move, holder in held
            if holder
            for path in submodules.follow(git.at(holder.path), move.old, move.new, folders)
        ]
        if not stuck:
            return None
        return (
            f"The submodule in {some_of(stuck)} is not at the commit that its branch now names. "
            "Run `git submodule update --init` in that checkout before you commit there."
        )

    def _recover(self, entry: Entry) -> None:
        change = self._stored(entry.record.id, finished=False)
        assert change
        if any(is_moving_to(move.new) for move in change.moves):
            hint = "Try again when it has finished."
            raise Problem(f"Git is still writing the files of {entry.name}.", hint, "still_moving")
        git = self._catalog.writer(entry, self._context.user_env())
        if change.is_complete(git):
            self._finish(entry, git, change)
            return
        for move, holder in reversed(self._with_holders(entry, change)):
            there, at = git.at(holder.path) if holder else git, resolve(git, move.ref)
            there.remove_stale_locks(change.began)
            if holder and at == move.old:
                take_back_files(there, move.old, move.new, change.began)
            elif at == move.new:
                move_branch(git, move.ref, move.new, move.old, holder, move.why or change.why)
        for kept, there in self._originals(entry, git, change):
            (kept.after_merge if change.is_undo else kept.put_back)(there)
        self._forget(entry.record.id)

    def _recover_all(self) -> None:
        for project_id in {project_id for _, project_id in self._unfinished()}:
            with suppress(Problem):  # It is tried again.
                self.recover(project_id)

    def _finish(self, entry: Entry, git: Git, change: BranchChange) -> None:
        for kept, there in self._originals(entry, git, change):
            (kept.put_back if change.is_undo else kept.after_merge)(there)
        with self._database.write() as connection:
            id = entry.record.id
            if change.is_undo:  # Each worktree of a batch has a copy of what was undone.
                undone = "SELECT change FROM branch_changes WHERE worktree_id = ? AND finished"
                connection.execute(f"DELETE FROM branch_changes WHERE change = ({undone})", (id,))
            else:
                connection.executemany(
                    "REPLACE INTO branch_changes SELECT id, TRUE, ? FROM worktrees WHERE id = ?",
                    [(change.model_dump_json(), each) for each in (id, *change.others)],
                )
            sql = "DELETE FROM branch_changes WHERE worktree_id = ? AND NOT finished"
            connection.execute(sql, (id,))

    def _with_holders(self, entry: Entry, change: BranchChange) -> Held:
        registry = self._context.registry
        checkouts = list_checkouts(registry.get(entry.record.project_id).repository, registry.env)
        moved = {move.branch for move in change.moves if move.branch}
        holders = {each.branch: each for each in checkouts if each.branch in moved and each.exists}
        return [
            (move, holders.get(move.branch) if move.branch else entry.position.checkout)
            for move in change.moves
        ]

    def _stored(self, worktree_id: str, finished: bool) -> BranchChange | None:
        sql = "SELECT change FROM branch_changes WHERE worktree_id = ? AND finished = ?"
        rows = self._database.read(sql, (worktree_id, finished))
        return BranchChange.model_validate_json(rows[0][0]) if rows else None

    def _unfinished(self) -> list[tuple[str, str]]:
        """Worktrees, each with its project."""
        sql = """SELECT id, project_id FROM branch_changes JOIN worktrees ON id = worktree_id
            WHERE NOT finished"""
        return [(row[0], row[1]) for row in self._database.read(sql)]

    def _forget(self, worktree_id: str) -> None:
        sql = "DELETE FROM branch_changes WHERE worktree_id = ? AND NOT finished"
        self._database.execute(sql, (worktree_id,))


def has_just_moved(branch: str) -> Problem:
    return Problem(f"{branch} has just moved.", "Nothing was changed. Try again.")


def _given_to(record: Record) -> dict[str, Original]:
    copies = given_copies(Path(record.path))
    given = {path: Original(fingerprint, None) for path, fingerprint in copies.items()}
    return given | read_originals(record.brought)
