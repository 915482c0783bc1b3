"""Keeping projects, worktrees and settings up to date from file events, while someone looks."""

import logging
import threading
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import partial

from autosteer.config.settings import PROJECT_FILE, Settings
from autosteer.events.bus import Bus
from autosteer.events.scheduler import Scheduler
from autosteer.projects.model import ProjectChanged, ProjectRemoved
from autosteer.projects.projects import Projects
from autosteer.projects.registry import Registry
from autosteer.projects.trust import TrustGranted
from autosteer.system.errors import Problem
from autosteer.worktrees.catalog.catalog import Catalog, Entry
from autosteer.worktrees.catalog.survey import Position
from autosteer.worktrees.model import WorktreeChanged, WorktreeRemoved
from autosteer.worktrees.watcher.process import WatcherProcess
from autosteer.worktrees.watcher.targets import MAX_EDITS_NAMED, Report

log = logging.getLogger(__name__)

# Long enough for a page to reload without the watches being set up again.
LINGER_SECONDS = 3
PARALLEL_READS = 2
# For one worktree. Each window shows one, and does not say when it leaves it.
COMPARISONS_FOLLOWED = 8


class Backlog:
    """Background reads, a few at a time. One that is asked for twice while waiting runs once."""

    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler
        self._lock = threading.Lock()
        self._waiting: dict[tuple[object, ...], Callable[[], object]] = {}
        self._workers = 0

    def add(self, read: Callable[..., object], *arguments: object) -> None:
        with self._lock:
            self._waiting.setdefault((read, *arguments), partial(read, *arguments))
            if self._workers >= PARALLEL_READS:
                return
            self._workers += 1
        self._scheduler.submit(self._work)

    def _work(self) -> None:
        while True:
            with self._lock:
                if not self._waiting:
                    self._workers -= 1
                    return
                read = self._waiting.pop(next(iter(self._waiting)))
            try:
                read()
            except Problem as problem:
                log.info("A background read failed: %s", problem)
            except Exception:
                log.exception("A background read failed")


class LiveCounts:
    def __init__(
        self,
        registry: Registry,
        projects: Projects,
        catalog: Catalog,
        settings: Settings,
        scheduler: Scheduler,
        bus: Bus,
    ) -> None:
        self._registry = registry
        self._projects = projects
        self._catalog = catalog
        self._settings = settings
        self._lock = threading.Lock()
        self._viewers = 0
        self._active = False
        self._counted_at: dict[str, Position] = {}
        self._counted: set[str] = set()  # Since watching began, and to the end.
        self._compared: dict[str, dict[tuple[str, object], Callable[[], object]]] = {}
        self._compared_lock = threading.Lock()
        self._edited: defaultdict[str, set[str]] = defaultdict(set)
        self._edits_lock = threading.Lock()
        self._targeted: tuple[object, ...] = ()
        self._backlog = Backlog(scheduler)
        self._watcher = WatcherProcess(scheduler, self._on_reports)
        self._linger = scheduler.timer(self._stop_unless_watched)
        bus.subscribe(ProjectChanged, lambda event: self._later(self._relist, event.project.id))
        bus.subscribe(ProjectRemoved, lambda _: self._later(self._retarget))
        bus.subscribe(TrustGranted, lambda event: self._touch_all(event.project_id))
        bus.subscribe(WorktreeChanged, self._on_worktree_changed)
        bus.subscribe(WorktreeRemoved, self._on_worktree_removed)

    @property
    def active(self) -> bool:
        return self._active

    def follows(self, worktree_id: str) -> bool:
        """Whether its changes have been counted, and each further one will bring a new revision."""
        return self._active and worktree_id in self._counted

    def follow_compared(self, worktree_id: str, name: str, read: Callable[[], Hashable]) -> None:
        """Bring a new revision too when a ref moves so that `read` answers otherwise."""
        shown = name, read()
        with self._compared_lock:
            others = [c for c in self._compared.get(worktree_id, {}).items() if c[0] != shown]
            self._compared[worktree_id] = dict([*others, (shown, read)][-COMPARISONS_FOLLOWED:])

    @contextmanager
    def watched(self) -> Iterator[None]:
        with self._lock:
            self._viewers += 1
            starting, self._active = not self._active, True
        try:
            if starting:
                self._counted_at.clear()
                self._counted.clear()
                self._later(self._retarget)
                for project in self._registry.all():
                    self._later(self._relist, project.id)
            yield
        finally:
            with self._lock:
                self._viewers -= 1
            self._linger.start(LINGER_SECONDS)

    def close(self) -> None:
        with self._lock:
            self._active = False
            self._watcher.watch([])

    def _stop_unless_watched(self) -> None:
        with self._lock:
            if not self._viewers:
                self._active, self._targeted = False, ()
                self._watcher.watch([])

    def _later(self, read: Callable[..., object], *arguments: object) -> None:
        if self._active:
            self._backlog.add(read, *arguments)

    def _retarget(self) -> None:
        """Every count begins with this, and it is seldom that anything has come or gone."""
        with self._lock:
            projects = self._registry.all()
            paths = [entry.position.record.path for entry in self._catalog.entries()]
            if not self._active or self._targeted == (projects, paths):
                return
            self._targeted = (projects, paths)
            targets = [("file", str(file)) for file in self._settings.files]
            for project in projects:
                git_dir = project.repository.git_dir
                targets += [("repository", str(git_dir)), ("file", str(git_dir))]
                targets += [("file", str(project.repository.root / PROJECT_FILE))]
            for path in paths:
                targets += [("tree", path), ("file", f"{path}/.git")]
            self._watcher.watch(sorted(set(targets)))

    def _on_reports(self, listed: list[Report]) -> None:
        reports = set(listed)
        if any(("file", str(file)) in reports for file in self._settings.files):
            self._later(self._settings.current)
        entries_of: defaultdict[str, list[Entry]] = defaultdict(list)
        for entry in self._catalog.entries():
            entries_of[entry.record.project_id].append(entry)
        edits: defaultdict[str, list[str]] = defaultdict(list)
        for root, _, path in (place.partition("\0") for kind, place in reports if kind == "edit"):
            edits[root].append(path)
        for project in self._registry.all():
            git_dir, entries = str(project.repository.git_dir), entries_of[project.id]
            files = [git_dir, str(project.repository.root / PROJECT_FILE)]
            files += [f"{entry.record.path}/.git" for entry in entries]
            if ("repository", git_dir) in reports or any(("file", f) in reports for f in files):
                self._later(self._relist, project.id)
                self._later(self._projects.refresh, project.id)
            elif ("names", git_dir) in reports:
                self._check_compared(entries)
            for entry in entries:
                checkout = entry.position.checkout
                causes = {
                    ("tree", entry.record.path),
                    ("excludes", git_dir),
                    ("index", str(checkout and checkout.git_dir)),
                }
                if not causes.isdisjoint(reports):
                    self._later(self._touch, entry.record.id)
                elif paths := edits.get(entry.record.path):
                    with self._edits_lock:
                        self._edited[entry.record.id].update(paths)
                    self._later(self._touch_edited, entry.record.id)

    def _on_worktree_changed(self, event: WorktreeChanged) -> None:
        self._later(self._follow, event.worktree.id)

    def _on_worktree_removed(self, event: WorktreeRemoved) -> None:
        self._counted_at.pop(event.worktree_id, None)
        self._counted.discard(event.worktree_id)
        self._compared.pop(event.worktree_id, None)
        self._later(self._retarget)

    def _relist(self, project_id: str) -> None:
        self._catalog.relist(project_id)
        self._retarget()
        entries = self._catalog.entries(project_id)
        for entry in entries:
            self._later(self._follow, entry.position.record.id)
        self._check_compared(entries)

    def _check_compared(self, entries: list[Entry]) -> None:
        for entry in entries:
            if entry.record.id in self._compared:
                self._later(self._touch_if_compared_moved, entry.record.id)

    def _touch_if_compared_moved(self, worktree_id: str) -> None:
        compared = self._compared.get(worktree_id, {})
        if any(read() != answer for (_, answer), read in compared.items()):
            # Whoever still shows the comparison asks for it again, and so has it followed again.
            self._compared.pop(worktree_id, None)
            self._catalog.touch(self._catalog.entry(worktree_id))

    def _follow(self, worktree_id: str) -> None:
        """Count again if the worktree or its parent has moved."""
        entry = self._catalog.entry(worktree_id)
        position = entry.position
        if self._counted_at.get(worktree_id) != position:
            self._counted_at[worktree_id] = position
            self._retarget()
            self._catalog.recount(entry)
            self._counted.add(worktree_id)

    def _touch_all(self, project_id: str) -> None:
        for entry in self._catalog.entries(project_id):
            self._later(self._touch, entry.position.record.id)

    def _touch_edited(self, worktree_id: str) -> None:
        with self._edits_lock:
            paths = self._edited.pop(worktree_id, None)
        if paths:
            self._touch(worktree_id, paths if len(paths) <= MAX_EDITS_NAMED else None)

    def _touch(self, worktree_id: str, edited: set[str] | None = None) -> None:
        entry = self._catalog.entry(worktree_id)
        revision = entry.revision
        if edited:
            self._catalog.recount_edits(entry, edited)
        else:
            self._catalog.recount(entry)
        if entry.revision == revision:
            self._catalog.touch(entry)
