"""The worktrees as last read from git. Every change to that picture is published."""

import itertools
import logging
import shutil
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from autosteer.events.bus import Bus
from autosteer.git.changes import Change, LineCounts
from autosteer.git.checkouts import Checkout, list_checkouts
from autosteer.git.crypt import catch_up, share_keys
from autosteer.git.divergence import Comparer
from autosteer.git.hidden_copies import edited_copies, hiding, write_excludes
from autosteer.git.hook_managers import carry_hooks
from autosteer.git.index_copy import IndexCopy
from autosteer.git.refs import Refs, read_refs
from autosteer.git.runner import Git, printable
from autosteer.projects.model import ProjectRemoved
from autosteer.projects.registry import ProjectRecord, Registry
from autosteer.projects.trust import Trust
from autosteer.system.errors import Problem
from autosteer.system.paths import Home
from autosteer.worktrees.catalog.coalesce import Coalesced
from autosteer.worktrees.catalog.records import Record, Records, match
from autosteer.worktrees.catalog.stacks import Stacks, follow_renames, with_own_branch
from autosteer.worktrees.catalog.survey import Counts, Position, Surveyor, count
from autosteer.worktrees.model import Notes, Worktree, WorktreeChanged, WorktreeRemoved

log = logging.getLogger(__name__)


@dataclass
class Entry:
    position: Position
    revision: int
    place: int = 0
    counts: Counts = field(default_factory=Counts)
    changes: list[Change] = field(default_factory=list)
    counted: LineCounts = field(default_factory=dict)
    counting: Coalesced = field(default_factory=Coalesced)
    index: IndexCopy | None = None
    notes: Notes = field(default_factory=Notes)

    @property
    def record(self) -> Record:
        return self.position.record

    @property
    def name(self) -> str:
        return self.record.branch or Path(self.record.path).name

    def view(self) -> Worktree:
        position, notes = self.position, dict(self.notes)
        if (blocker := self.notes.blocker) and (
            blocker.head != position.head or blocker.handed_with
        ):
            notes["blocker"] = None
        own, merged = self.notes.check, self.notes.merged_check
        own_key = own.key if own and not own.stale else None
        if merged and (merged.parent_tip, merged.own_key) != (position.parent_tip, own_key):
            notes["merged_check"] = None
        return Worktree(
            **notes,
            id=position.record.id,
            project_id=position.record.project_id,
            branch=position.record.branch,
            head=position.head,
            path=position.record.path,
            folder=position.record.folder,
            is_main=position.record.identity == "main",
            place=self.place,
            parent=position.parent,
            missing=position.missing,
            operation=position.checkout.operation if position.checkout else None,
            revision=self.revision,
            **asdict(self.counts),
        )


class Catalog:
    def __init__(
        self,
        registry: Registry,
        trust: Trust,
        records: Records,
        bus: Bus,
        home: Home,
        user_env: Callable[[], Mapping[str, str]],
    ) -> None:
        """`user_env` has the PATH on which git finds filters such as LFS. It may block."""
        self._registry = registry
        self._trust = trust
        self._records = records
        self._bus = bus
        self._user_env = user_env
        self.before_git: Callable[[Record], None] = lambda record: None
        """It is told of each listed worktree, before git runs in its folder."""
        self._checks = home.checks.resolve()
        self.scratch = scratch = (home.run / "scratch").resolve()
        """A folder for what no later server needs. Worktrees in it are never listed."""
        self._index_copies = scratch / "indexes"
        shutil.rmtree(self._index_copies, ignore_errors=True)
        self._notes = records.notes()
        self._lock = threading.Lock()  # Keeps events in the order of the changes.
        self._listings: defaultdict[str, Coalesced] = defaultdict(Coalesced)
        self._comparers: dict[Path, Comparer] = {}
        self._refs: dict[str, Refs] = {}
        # From the clock, so that revisions keep rising across restarts.
        self._revisions = itertools.count(time.time_ns() // 1_000_000)
        self._entries = {
            record.id: self._new_entry(_last_known(record))
            for project in registry.all()
            for record in records.of_project(project.id)
            if record.state == "live"
        }
        bus.subscribe(ProjectRemoved, lambda event: self._place(event.project_id, []))

    def entries(self, project_id: str | None = None) -> list[Entry]:
        entries = sorted(self._entries.copy().values(), key=lambda entry: entry.place)
        return [e for e in entries if project_id in (None, e.position.record.project_id)]

    def entry(self, worktree_id: str) -> Entry:
        """A worktree that git no longer lists is found as missing, since sessions name it."""
        if entry := self._entries.get(worktree_id):
            return entry
        if record := self._records.find(worktree_id):
            return Entry(Position(record, missing=True), 0)
        raise Problem(
            f"There is no worktree {worktree_id}.",
            "`autosteer worktree list` shows them all.",
            "not_found",
        )

    def current(self, worktree_id: str) -> Entry:
        """Returns the worktree with its branch and parent as they are now."""
        self.relist(self.entry(worktree_id).record.project_id)
        return self.entry(worktree_id)

    def writer(self, entry: Entry, env: Mapping[str, str]) -> Git:
        """A git for what the user asked for, with all that the repository configures."""
        git = hiding(Git(self.reader(entry).folder, env))
        repository = self._registry.get(entry.record.project_id).repository
        if git.folder != repository.root and not repository.bare:
            # It may have been made elsewhere, or before the hooks were installed.
            carry_hooks(repository.git(env), git)
        self._trust.require_programs(entry.record.project_id, git)
        catch_up(git)
        return git

    def reader(self, entry: Entry) -> Git:
        """A git that is safe to read this worktree's files with."""
        record = entry.position.record
        if entry.position.missing:
            loss = "cut off from its repository" if Path(record.path).is_dir() else "gone"
            raise Problem(
                f"The folder {record.path} is {loss}.",
                "Put it back."
                if record.identity == "main"
                else f"`autosteer worktree restore {entry.name}` brings it back.",
                "missing",
            )
        share_keys(Path(record.path))  # The repository may have been unlocked since.
        git = hiding(Git(Path(record.path), self._user_env()))
        return self._trust.disarmed(record.project_id, git)

    def submodule_reader(self, entry: Entry, folder: Path) -> Git:
        """A submodule has a config, and so programs, of its own."""
        return self._trust.disarmed(entry.record.project_id, self.reader(entry).at(folder))

    def prepared(self, entry: Entry) -> Git:
        """A reader, once the worktree has caught up with git-crypt and the user's ignore rules."""
        catch_up(git := self.reader(entry))
        write_excludes(git)
        return git

    def edited_copies(self, entry: Entry) -> list[str]:
        """List the copied files with work in them that no commit picks up."""
        main = self._registry.get(entry.record.project_id).repository.root
        return edited_copies(self.reader(entry), main)

    @contextmanager
    def quick_reader(self, entry: Entry) -> Iterator[Git]:
        """The same, for looking at all its files. Its counts wait meanwhile."""
        with entry.counting.lock:
            yield self._with_fresh_index(entry)

    def surveyor(self, project_id: str) -> Surveyor:
        git, git_dir = (
            self._registry.git(project_id),
            self._registry.get(project_id).repository.git_dir,
        )
        pulls = ((id, notes.pull) for id, notes in self._notes.copy().items())
        heads = {id: pull.head for id, pull in pulls if pull and pull.state == "merged"}
        comparer = self._comparers.setdefault(git_dir, Comparer(git_dir))
        return Surveyor(git, read_refs(git), comparer, heads, comparer.follow_boundary())

    def listed_refs(self, project_id: str) -> Refs:
        """Its branches as they were last listed, for a caller who has just listed it."""
        return self._refs[project_id]

    def stacks(self, project_id: str) -> Stacks:
        return self._stacks(
            project_id, self.surveyor(project_id), self._records.of_project(project_id)
        )

    def relist(self, project_id: str) -> None:
        """Read which worktrees a project has, and where each stands."""
        self._listings[project_id].run(lambda: self._relist(self._registry.get(project_id)))

    def relist_around(self, worktree_ids: Iterable[str]) -> None:
        """List once each project that has one of these."""
        for project_id in {r.project_id for r in map(self._records.find, worktree_ids) if r}:
            self.relist(project_id)

    def amend(self, record: Record, **fields: Any) -> None:
        """Store new values for fields of a record, and list its project again."""
        self.store(record, **fields)
        self.relist(record.project_id)

    def store(self, record: Record, **fields: Any) -> None:
        """The same, for a caller who lists the project later."""
        with self._listings[record.project_id].lock:
            self._records.save([replace(self._records.find(record.id) or record, **fields)])

    def notes_of(self, worktree_id: str) -> Notes:
        """It may also be in the trash, or not be listed yet."""
        return self._notes.get(worktree_id) or Notes()

    def annotate(self, worktree_id: str, **fields: object) -> None:
        """Change its notes. The revision stays, since no file has changed."""
        with self._lock:
            before = self._notes.get(worktree_id) or Notes()
            notes = self._notes[worktree_id] = before.model_copy(update=fields)
            if notes == before:
                return
            if fields.keys() != {"conflicts"}:
                self._records.save_notes(worktree_id, notes)
            if entry := self._entries.get(worktree_id):
                entry.notes = notes
                self._bus.publish(WorktreeChanged(entry.view()))

    def recount(self, entry: Entry) -> None:
        entry.counting.run(lambda: self._recount(entry))

    def recount_edits(self, entry: Entry, paths: Collection[str]) -> None:
        """Quicker, where these are all the files that have changed since it was counted."""
        with entry.counting.lock:
            self._recount(entry, None if entry.counts.error else paths)

    def touch(self, entry: Entry) -> None:
        """Announce that a worktree's files have changed, though the counts may not show it."""
        with self._lock:
            self._publish(entry)

    def _new_entry(self, position: Position) -> Entry:
        notes = self._notes.get(position.record.id) or Notes()
        place = self._records.place_of(position.record.id)
        return Entry(position, next(self._revisions), place, notes=notes)

    def _relist(self, project: ProjectRecord) -> None:
        if not project.repository.exists:
            live = [r for r in self._records.of_project(project.id) if r.state == "live"]
            self._place(project.id, [Position(record, missing=True) for record in live])
            return
        checkouts = [
            checkout
            for checkout in list_checkouts(project.repository, self._registry.env)
            if not checkout.unfinished
            and printable(str(checkout.path)) == str(checkout.path)
            and not checkout.path.is_relative_to(self.scratch)
            and not checkout.path.is_relative_to(self._checks)
        ]
        surveyor = self.surveyor(project.id)
        # Read last, so that a worktree which we began to create meanwhile is known as ours.
        as_read = dict.fromkeys(self._records.of_project(project.id))
        stored = [with_own_branch(surveyor.git, surveyor.refs, record) for record in as_read]
        live = [record for record in stored if record.state == "live"]
        pairs = match(project.id, stored, checkouts)
        for record, _ in pairs:
            self.before_git(record)
        listed = {record.id for record, _ in pairs}
        gone = [replace(record, state="gone") for record in live if record.id not in listed]
        records = follow_renames(surveyor.git, surveyor.refs, [record for record, _ in pairs])
        others = [record for record in stored if record.id not in listed]
        stacks = self._stacks(project.id, surveyor, [*others, *records])
        positions = [
            self._locate(surveyor, stacks, record, checkout)
            for record, (_, checkout) in zip(records, pairs, strict=True)
        ]
        current = [position.record for position in positions]
        current += [_followed(stacks, r, None) if r.state == "trashed" else r for r in others]
        self._records.save([record for record in current if record not in as_read] + gone)
        self._refs[project.id] = surveyor.refs
        self._place(project.id, positions)

    def _stacks(self, project_id: str, surveyor: Surveyor, records: list[Record]) -> Stacks:
        return Stacks(surveyor, records, partial(self._trust.disarmed, project_id))

    def _locate(
        self, surveyor: Surveyor, stacks: Stacks, record: Record, checkout: Checkout
    ) -> Position:
        record = _followed(stacks, record, checkout.head)
        position = surveyor.locate(record, checkout)
        return replace(position, parent_is_task=stacks.is_task(position.parent))

    def _place(self, project_id: str, positions: list[Position]) -> None:
        with self._lock:
            if all(project.id != project_id for project in self._registry.all()):
                positions = []  # It was removed while git ran.
            listed = {position.record.id for position in positions}
            for entry in self.entries(project_id):
                if (worktree_id := entry.position.record.id) not in listed:
                    del self._entries[worktree_id]
                    if entry.index:
                        entry.index.discard()
                    self._bus.publish(WorktreeRemoved(worktree_id))
            for position in positions:
                known = self._entries.get(position.record.id)
                if not known or known.position != position:
                    entry = self._entries[position.record.id] = known or self._new_entry(position)
                    entry.position = position
                    self._publish(entry)

    def _with_fresh_index(self, entry: Entry) -> Git:
        git, checkout = self.reader(entry), entry.position.checkout
        entry.index = entry.index or IndexCopy(self._index_copies / entry.record.id)
        return entry.index.use(git, checkout.git_dir) if checkout else git

    def _recount(self, entry: Entry, edited: Collection[str] | None = None) -> None:
        counts, changes = Counts(), list[Change]()
        position = entry.position
        try:
            if position.checkout and not position.missing:
                counts, changes = count(
                    self._with_fresh_index(entry), position, entry.counted, edited
                )
                if counts.in_parent and self.edited_copies(entry):
                    counts = replace(counts, merged=False, in_parent=False)
        except Problem as problem:
            log.info("Cannot count the changes in %s: %s", position.record.path, problem)
            counts = Counts(error=problem.message)
        with self._lock:
            if (counts, changes) != (entry.counts, entry.changes):
                entry.counts, entry.changes = counts, changes
                self._publish(entry)

    def _publish(self, entry: Entry) -> None:
        if self._entries.get(entry.position.record.id) is entry:
            entry.revision = next(self._revisions)
            self._bus.publish(WorktreeChanged(entry.view()))


def _followed(stacks: Stacks, record: Record, head: str | None) -> Record:
    try:
        return stacks.follow(record, head)
    except Problem as problem:
        log.warning("Cannot tell whether the parent of %s is merged: %s", record.path, problem)
        return record


def _last_known(record: Record) -> Position:
    return Position(record, parent=record.parent, missing=not Path(record.path).is_dir())
