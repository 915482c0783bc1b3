"""What taking back a step means for the branch and the index.

Its commits go only if that takes nothing from under anyone. Where they stay, only its files go
back, and that must never amount to reverting work that the step merely brought in.
"""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

from autosteer.git import staging
from autosteer.git.history import list_commits, resolve
from autosteer.git.lines import few_pathspecs, net_lines
from autosteer.git.reflog import Logged, read_reflog
from autosteer.git.runner import Git, printable
from autosteer.git.snapshots import differences
from autosteer.git.standing import UNMERGED, Standing
from autosteer.system.errors import Problem
from autosteer.worktrees.catalog.survey import Position, compare
from autosteer.worktrees.checkpoints.restaging import Restaging, pruned_paths

PINS = "refs/autosteer/undo"
CLOCK_SLACK_SECONDS = 3600
MAX_BRANCHES_COMPARED = 30


@dataclass(frozen=True)
class BranchMove:
    ref: str
    old: str
    new: str
    dropped: int
    regained: int
    """How many commits leave the branch, and how many come back to it."""

    to_ref: str
    """If this is not `ref`, the step had switched branches, and only HEAD goes back."""

    def make(self, git: Git, pin: str) -> None:
        """The pin keeps the commits for Redo."""
        git.run("update-ref", pin, self.old)
        _go(git, self.ref, self.old, self.to_ref, self.new)

    def take_back(self, git: Git) -> None:
        if resolve(git, "HEAD") == self.new:
            _go(git, self.to_ref, self.new, self.ref, self.old)


@dataclass(frozen=True)
class Uncommitting:
    git: Git
    position: Position
    before: Standing
    after: Standing
    now: Standing
    began: float
    is_redo: bool
    """The branch goes back to where a turn had put it, whoever has its present commits."""
    ends_in_a_step: bool
    """`after` is where the last of the steps left it, with no commit of someone else's on top."""

    def branch_move(self) -> BranchMove | None:
        """Returns None if there is nothing to move, or if the commits stay."""
        before, after, now = self.before, self.after, self.now
        if before.ref != after.ref:
            return self._switch_back()
        if not (before.head and now.head and now.ref) or before.head == after.head:
            return None
        is_as_left = (before.ref, after.ref, after.head) == (now.ref, now.ref, now.head)
        if not is_as_left or not self.ends_in_a_step or before.operation or now.operation:
            return None
        if not resolve(self.git, before.head) or self._has_merge_of_ours():
            return None
        if not self.is_redo and self._is_shared(now.head):
            return None
        return BranchMove(
            now.ref, now.head, before.head, len(self._gained), len(self._lost), now.ref
        )

    def require_files_can_go_alone(self) -> None:
        before, now = self.before, self.now
        if now.operation and (now.operation, now.merging) != (before.operation, before.merging):
            raise Problem(
                f"A {now.operation} is under way, and this would revert what it brings in.",
                f"Nothing was changed. Finish it, or run `git {now.operation} --abort`.",
                "busy",
            )
        if before.ref and before.ref not in (now.ref, self.after.ref) and self._lost:
            raise Problem(
                f"The worktree was on {before.ref.removeprefix('refs/heads/')} then, and cannot go "
                "back to that as it was. Its files do not belong on this branch.",
                "Nothing was changed. Check that branch out again first.",
                "conflict",
            )
        brought = self._gained | self._lost if self.is_redo else self._gained
        if brought and brought - self._made_here:
            raise Problem(
                "Commits from elsewhere came in meanwhile, and the branch can no longer go back "
                "to before them. Taking back just the files would revert their work.",
                "Nothing was changed. Undo the later turns or the update first, or discard single "
                "changes.",
                "conflict",
            )

    def require_no_copy_of_parent(
        self, files: Collection[str], lines_of: Callable[[str], dict[bytes, int]]
    ) -> None:
        """A turn may have copied a change from the parent, whose own commit has come in since.

        `lines_of` gives the turn's net change to a file.
        """
        git, before, now = self.git, self.before, self.now
        if not (before.head and now.head and self.after.parents) or before.head == now.head:
            return
        shared = git.text(
            "merge-base", "--all", now.head, *self.after.parents, ok=(0, 1, 128)
        ).split()
        span = ("--no-merges", "--full-history", "--ignore-missing", *shared, f"^{before.head}")
        incoming = list_commits(git, *span, paths=few_pathspecs(files)) if shared else []
        for commit in (
            each for each in incoming if each.parents and each.id not in self._made_here
        ):
            for path in differences(git, commit.parents[0], commit.id).keys() & {*files}:
                ours, theirs = lines_of(path), net_lines(git, commit.id, [path])
                is_copy = all(ours.get(line, 0) * count > 0 for line, count in theirs.items())
                if is_copy and (theirs or not ours):  # A binary file has no lines on either side.
                    raise Problem(
                        f"The parent has the same change to {printable(path)}, and the branch has "
                        "caught up with it since. Taking it back would revert the parent's work.",
                        "Nothing was changed. Undo the update first, or edit the file.",
                        "conflict",
                    )

    def submodule_moves(self) -> dict[str, tuple[str, str]]:
        """Say from where to where each moves.

        A submodule whose files went back alone would be committed as it was.
        """
        before, now = self.before.submodules, self.now.submodules
        return {
            path: (head, before[path])
            for path, head in self.after.submodules.items()
            if now.get(path) == head != before.get(path, head)
            and resolve(self.git.at(self.git.folder / path), before[path])
        }

    def restaging(self, files: Collection[str], move: BranchMove | None) -> Restaging:
        """What is taken back must not live on in the index, and go into the next commit."""
        git, before, after, now = self.git, self.before, self.after, self.now
        head = move.new if move else now.head
        if not head or not before.ref or now.operation:
            return Restaging(git)
        by_step = {path for path, _ in before.staged.items() ^ after.staged.items()}
        paths = {*files, *by_step, *(differences(git, move.old, move.new) if move else ())}
        if head != before.head:  # What was staged then has been committed since.
            paths = {p for p in paths & now.staged.keys() if now.staged[p] != before.staged.get(p)}
        if not (paths := {path for path in paths if before.staged.get(path) != UNMERGED}):
            return Restaging(git)
        found = staging.read_entries(git, paths)
        wanted = dict.fromkeys(found, tuple[str, ...]()) | dict(_entries_of(git, head, found))
        if head == before.head:
            staged = {p: (e,) if e else () for p, e in before.staged.items() if e != UNMERGED}
            kept = (staged.keys() & found.keys()) - pruned_paths(git, staged)
            wanted |= {path: staged[path] for path in kept}
        return Restaging(git, found, wanted)

    def _switch_back(self) -> BranchMove | None:
        """Switch back to the branch that the step had left.

        The one that it went to keeps its commits.
        """
        before, after, now = self.before, self.after, self.now
        if (
            not (before.ref and before.head and now.ref and now.head)
            or before.operation
            or now.operation
        ):
            return None
        is_as_left = (after.ref, after.head) == (now.ref, now.head) and self.ends_in_a_step
        target = before.head if before.ref == "HEAD" else before.ref
        holder = self.git.text("for-each-ref", "--format=%(worktreepath)", before.ref).strip()
        if not is_as_left or holder or resolve(self.git, target) != before.head:
            return None
        return BranchMove(now.ref, now.head, before.head, 0, 0, before.ref)

    def _has_merge_of_ours(self) -> bool:
        """Another task was merged into this branch meanwhile, which is no work of the step's."""
        return any(e.commit in self._gained and e.is_merge_of_ours for e in self._log)

    def _is_shared(self, head: str) -> bool:
        """Whether another branch, here or on a remote, has its own commits or their squash."""
        git, own = self.git, self._gained & self._made_here
        if not own:
            return False
        options = (
            "--sort=-committerdate",
            "--format=%(objectname) %(committerdate:unix) %(refname)",
        )
        lines = git.text("for-each-ref", *options, "refs/heads", "refs/remotes").splitlines()
        tips = {tip: int(at) for tip, at, ref in map(str.split, lines) if ref != self.now.ref}
        if not own <= self._commits([head], tips):
            return True
        recent = [tip for tip, at in tips.items() if at > self.began - CLOCK_SLACK_SECONDS]
        parents = filter(None, (self.position.parent_tip, self.position.upstream_tip))
        for tip in dict.fromkeys([*parents, *recent[:MAX_BRANCHES_COMPARED]]):
            moved = compare(git, self.position, head, tip)
            if moved.squashes and not own <= self._commits([head], moved.held):
                return True
        return False

    @cached_property
    def _gained(self) -> set[str]:
        return self._between(self.before, self.after)

    @cached_property
    def _lost(self) -> set[str]:
        return self._between(self.after, self.before)

    @cached_property
    def _log(self) -> list[Logged]:
        return read_reflog(self.git, "HEAD")

    @cached_property
    def _made_here(self) -> set[str]:
        return {each.commit for each in self._log if each.made_the_commit}

    def _between(self, old: Standing, new: Standing) -> set[str]:
        return set() if old.commits == new.commits else self._commits(new.commits, old.commits)

    def _commits(self, of: Collection[str], but_not: Collection[str]) -> set[str]:
        revisions = "".join(f"{each}\n" for each in (*of, *(f"^{tip}" for tip in but_not)))
        return set(
            self.git.text(
                "rev-list", "--ignore-missing", "--stdin", stdin=revisions.encode()
            ).split()
        )


def _go(git: Git, ref: str, old: str, to_ref: str, new: str) -> None:
    if ref == to_ref:
        git.run("update-ref", "-m", "undo", ref, new, old)
    elif to_ref == "HEAD":
        git.run("update-ref", "--no-deref", "-m", "undo", "HEAD", new, old)
    else:
        git.run("symbolic-ref", "-m", "undo", "HEAD", to_ref)


def _entries_of(git: Git, commit: str, paths: Collection[str]) -> Iterator[tuple[str, tuple[str]]]:
    for line in git.paths("ls-tree", "-r", "-z", commit):
        details, _, path = line.partition("\t")
        if path in paths:
            mode, _, blob = details.split(" ")
            yield path, (f"{mode} {blob} 0",)


def drop_pins(git: Git, kept_steps: Callable[[], Collection[str]]) -> None:
    """The steps are read last, since one is stored before its pin is made."""
    pins, kept = git.text("for-each-ref", "--format=%(refname)", PINS).split(), kept_steps()
    if stale := [pin for pin in pins if pin.rpartition("/")[2] not in kept]:
        git.run("update-ref", "--stdin", stdin="".join(f"delete {pin}\n" for pin in stale).encode())
