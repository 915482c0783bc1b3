"""Which worktrees hold what a sandboxed agent wrote, so that all we run from them is confined."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from autosteer.events.bus import Bus
from autosteer.git import confined
from autosteer.git.refs import Refs, read_refs
from autosteer.git.runner import Git
from autosteer.projects.model import ProjectRemoved
from autosteer.projects.projects import Projects
from autosteer.projects.registry import Registry
from autosteer.system.errors import Problem
from autosteer.system.paths import Home
from autosteer.system.sandbox import Sandbox
from autosteer.system.trees import remove_tree
from autosteer.worktrees.catalog.catalog import Catalog, Entry
from autosteer.worktrees.catalog.records import Record, Records
from autosteer.worktrees.model import WorktreeDestroyed


class Confinement:
    """A worktree stays confined for life, since no merge shows a person its ignored files."""

    def __init__(
        self,
        home: Home,
        registry: Registry,
        projects: Projects,
        records: Records,
        catalog: Catalog,
        bus: Bus,
    ) -> None:
        self._home = home
        self._registry = registry
        self._projects = projects
        self._records = records
        self._catalog = catalog
        remove_tree(home.run / "shims")
        listed = {project.id for project in registry.all()}
        for worktree_id, notes in records.notes().items():
            record = notes.confined and records.find(worktree_id)
            if record and record.state != "gone" and record.project_id in listed:
                self._tell_git(record)
        bus.subscribe(ProjectRemoved, self._on_removed)
        catalog.before_git = self._tell_git
        bus.subscribe(WorktreeDestroyed, lambda event: remove_tree(self._folder(event.worktree_id)))

    def holds(self, worktree_id: str) -> bool:
        """Whether what runs from this worktree's files, or from a copy of them, is confined."""
        return self._catalog.notes_of(worktree_id).confined

    def holds_branch(self, project_id: str, branch: str) -> bool:
        held = self._held(self._records.of_project(project_id))
        return any(branch in _branches_of(record) for record in held)

    def holds_tip(self, entry: Entry, name: str, tip: str) -> bool:
        """Whether a branch, which may be a remote's, has files that must run confined."""
        return self.holds_branch(entry.record.project_id, name) or bool(self._source(entry, tip))

    def require_may_take(self, entry: Entry, name: str, tip: str) -> None:
        """A free worktree would run a confined one's unmerged work outside the sandbox."""
        record = entry.record
        if not self.holds(record.id) and (source := self._source(entry, tip)):
            theirs = source.branch or source.own_branch
            other = f", or start a sandboxed session in {entry.name}, which confines it too"
            raise Problem(
                f"{name} has commits from a sandbox, which {entry.name} would run outside it.",
                f"Nothing was changed. Once {theirs} is merged, take its work from the branch that "
                f"it went into{other * (record.identity != 'main')}.",
            )

    def confine(self, record: Record) -> None:
        """The tasks that are stacked on it will get its files, so they are confined too."""
        require_a_task(record.identity == "main")
        if self.holds(record.id):
            return
        self._catalog.annotate(record.id, confined=True)
        self._tell_git(record)
        for entry in self._catalog.entries(record.project_id):
            child = entry.record
            if record.branch and child.parent == record.branch and child.identity != "main":
                self.confine(child)

    def inherit(self, record: Record, start: str) -> None:
        """Confine a new worktree if it starts from a confined one's branch or unmerged work."""
        self._tell_git(record)
        records = [r for r in self._records.of_project(record.project_id) if r.id != record.id]
        if not (others := self._held(records)):
            return
        git = self._registry.git(record.project_id)
        refs = read_refs(git)
        branches = {r.branch for r in others} & refs.local.keys()
        if branches & {record.parent, record.branch} or _source_of(git, refs, start, others, []):
            self.confine(record)

    def sandbox(
        self, record: Record, folder: Path | None = None, *, installs: bool = False
    ) -> Sandbox:
        """Return the bounds for the worktree, or for another `folder` that has its files.

        What `installs` packages has the network without the project's consent.
        """
        repository = self._registry.get(record.project_id).repository
        consent = self._projects.settings(record.project_id).project.sandbox_network
        return Sandbox(
            tree=folder or Path(record.path),
            private=self._folder(record.id) / "tmp",
            git_dir=repository.git_dir,
            main=repository.root,
            home=self._home.root,
            user_home=Path(self._registry.env.get("HOME") or Path.home()),
            network=installs or consent,
        )

    def _source(self, entry: Entry, tip: str) -> Record | None:
        """Find the confined worktree whose unmerged work this one would get with that commit.

        Only a person can have put that work on a local branch that is not confined.
        """
        if not (held := self._held(self._records.of_project(entry.record.project_id))):
            return None
        git = self._registry.git(entry.record.project_id)
        refs, taken = read_refs(git), {branch for each in held for branch in _branches_of(each)}
        free = [commit for branch, commit in refs.local.items() if branch not in taken]
        return _source_of(git, refs, tip, held, [*free, entry.position.head])

    def _held(self, records: list[Record]) -> list[Record]:
        """Return the confined ones, but for those whose branch a free worktree has by now."""
        reused = {r.branch for r in records if r.state == "live" and not self.holds(r.id)} - {None}
        return [r for r in records if self.holds(r.id) and r.branch not in reused]

    def _tell_git(self, record: Record) -> None:
        """Its folder may be another by now, after a move or a restore."""
        folder = Path(record.path)
        if self.holds(record.id):
            confined.FOLDERS[folder] = partial(self.sandbox, record)
        elif record.state in ("creating", "live"):
            confined.FOLDERS.pop(folder, None)

    def _on_removed(self, event: ProjectRemoved) -> None:
        """Git is told again if the project comes back."""
        for record in self._records.of_project(event.project_id):
            confined.FOLDERS.pop(Path(record.path), None)

    def _folder(self, worktree_id: str) -> Path:
        return self._home.sandboxes / worktree_id[:12]  # A socket in it needs a short path.


def _branches_of(record: Record) -> set[str]:
    return set(filter(None, (record.branch, record.own_branch)))


def _copies(refs: Refs, *branches: str) -> set[str]:
    return {name for branch in branches for name in (branch, *refs.on_remotes(branch))}


def _source_of(
    git: Git, refs: Refs, commit: str, held: Sequence[Record], cleared: Sequence[str | None]
) -> Record | None:
    """Find a confined worktree that made a commit in this history which nobody has merged.

    It goes by commits, since they reach a remote's other branches, tags and copies too.
    """
    confined = {name for record in held for name in _copies(refs, *_branches_of(record))}

    def free_tips(branch: str | None) -> list[str | None]:
        """Work may have been merged into any copy of a branch, checked out and tracked or not."""
        names = _copies(refs, branch) | {refs.upstreams.get(branch, "")} if branch else set()
        return [refs.tip(name) for name in names - confined]

    merged = ["HEAD", refs.upstream_tip(refs.default or ""), *free_tips(refs.default), *cleared]
    if not (incoming := _commits(git, [commit], merged)):
        return None
    for record in held:
        tips = list(filter(None, map(refs.tip, _copies(refs, *_branches_of(record)))))
        bases = [] if record.parent in confined else free_tips(record.parent)
        if incoming & _commits(git, tips, [*merged, *bases, record.branched_at], "--first-parent"):
            return record
    return None


def _commits(git: Git, tips: Sequence[str], known: Sequence[str | None], *options: str) -> set[str]:
    revisions = "\n".join([*tips, *(f"^{commit}" for commit in known if commit)])
    listed = git.run("rev-list", "--ignore-missing", *options, "--stdin", stdin=revisions.encode())
    return set(listed.decode().split())


def require_a_task(is_main: bool) -> None:
    if is_main:
        cause = "Sandboxed mode needs a worktree of its own, and this is the main checkout."
        raise Problem(cause, "Start a task, or choose another mode.", "bad_input")
