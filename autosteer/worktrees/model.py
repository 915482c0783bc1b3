"""What the rest of the app, and its clients, know of a worktree and its changes."""

from dataclasses import dataclass
from typing import Literal

from autosteer.system.model import Failure, Model

ChangeStatus = Literal["added", "modified", "deleted", "renamed"]


class Conflict(Model):
    """A merge with this branch would conflict, if all uncommitted work were committed."""

    branch: str
    worktree_id: str | None
    """None for the parent's commits."""
    files: list[str]
    alarming: bool
    """False when only lock files conflict, which a tool writes afresh."""
    squashed: str | None = None
    """Its last commit that the parent has as a squash."""


class SetUp(Model):
    state: Literal["running", "failed"]
    job_id: str | None = None
    error: Failure | None = None
    output: str = ""


class Blocker(Model):
    """Why it could not be merged or updated, when that was last tried."""

    kind: Literal["conflict", "check"]
    parent: str
    head: str
    rebase: bool = False
    squashed: str | None = None
    """Its last commit that the parent has as a squash."""
    files: list[str] = []
    command: str = ""
    output: str = ""
    """The end of the check's output, as plain text."""
    job_id: str | None = None
    """The job that has all of it."""
    handed_with: str | None = None
    """The key of the files that its agent got it with. It is not shown until that turn ends."""


class Check(Model):
    """The result of the project's check on a worktree's files."""

    key: str
    passed: bool
    command: str
    failure: str = ""
    seconds: float
    stale: bool = False
    """It is the result for other files, or other commands, than the worktree has now."""
    altered: list[str] = []
    """The files of the check itself that the worktree has changed."""


class MergedCheck(Model):
    """The result of the check on a worktree's files together with its parent's, made ahead."""

    parent_tip: str
    own_key: str
    """It holds while the parent is there and the worktree's own check is current with this key."""
    result: Check


class PullCheck(Model):
    name: str
    state: Literal["pending", "passed", "failed"]
    url: str


class PullRequest(Model):
    number: int
    url: str
    title: str = ""
    state: Literal["open", "draft", "queued", "merged", "closed"] = "open"
    """GitHub merges a queued one by itself, once its checks have passed."""
    head: str = ""
    base: str = ""
    merged_as: str | None = None
    """The commit that its merge left on the base."""
    merge_queue: bool = False
    """Its base takes pull requests only through a merge queue."""
    review: Literal["approved", "changes_requested"] | None = None
    conflicting: bool = False
    checks: list[PullCheck] = []

    @property
    def is_open(self) -> bool:
        return self.state not in ("merged", "closed")


class Notes(Model):
    """What we know of a worktree beyond what git says."""

    conflicts: list[Conflict] = []
    set_up: SetUp | None = None
    """None once it has succeeded, or if there is none."""
    blocker: Blocker | None = None
    check: Check | None = None
    checking: str | None = None
    """The job of a check that is under way."""
    merged_check: MergedCheck | None = None
    confined: bool = False
    """It has what a sandboxed agent wrote, so all that we run from its files is confined."""
    resolves: str | None = None
    """The id of the operation that a sandboxed agent was handed, which we conclude for it."""
    pull: PullRequest | None = None
    warning: str | None = None
    """What did not go to plan when it was created, such as fetching its base."""


class Worktree(Notes):
    id: str
    project_id: str
    branch: str | None
    """None when HEAD is detached. During a rebase, the branch being rebased."""
    head: str | None
    """The commit checked out; None before the first commit."""
    path: str
    folder: str = ""
    """Where its sessions start, from `path`."""
    is_main: bool
    place: int
    """Lower for one that was made earlier. It is kept through the trash."""
    parent: str | None
    """The branch that the counts are measured against."""
    ahead: int
    behind: int
    added: int
    """Lines since it left its parent, uncommitted and untracked ones included."""
    deleted: int
    files: int
    """How many files those lines are in."""
    unpushed: int | None = None
    """Commits that its branch on the remote lacks. None if there is no such branch."""
    unpulled: int | None = None
    """Commits that the branch there had at the last fetch, and that it lacks."""
    merged: bool
    """It has had commits of its own, its final target has them all, and nothing is uncommitted."""
    in_parent: bool = False
    """The same, but its parent may be a task that is not merged yet."""
    missing: bool
    """Its folder is gone."""
    operation: str | None
    """The rebase, merge, cherry-pick or revert that it is in the middle of."""
    error: str | None
    """Why git could not count its changes."""
    revision: int
    """Rises whenever its files or refs change."""


class FileChange(Model):
    path: str
    """Bytes that are not UTF-8 are written as `\\xNN`."""
    old_path: str | None
    """Where a renamed file was."""
    status: ChangeStatus
    added: int
    deleted: int
    binary: bool
    utf_16: bool = False
    """It is binary only to git, which therefore counts no lines."""
    untracked: bool
    stamp: str
    """Differs whenever the file does."""


class Hunk(Model):
    old_start: int
    old_lines: int
    new_start: int
    new_lines: int
    heading: str
    """The function or section that git found above it."""
    text: str
    """Its lines as git writes them. The page splits them: a diff can have a great many."""


class FileDiff(FileChange):
    """A file that is binary, too large, only renamed or only changed in mode has no hunks."""

    too_large: bool
    old_mode: str | None
    new_mode: str | None
    """Both modes are set only when the mode changed, as in `100644` to `100755`."""
    hunks: list[Hunk]
    whole: bool
    """Its one hunk has every line of the file."""
    encoding: str | None
    """What its lines were read as, if they are not UTF-8."""
    old_blob: str
    """What the hunks apply to."""
    old_length: int
    """How many lines that has."""
    old_image: str | None
    new_image: str | None
    """Both sides of an image, as `data:` addresses."""
    digest: str
    """Names exactly this diff. A discard must quote it."""


@dataclass(frozen=True)
class WorktreeChanged:
    worktree: Worktree


@dataclass(frozen=True)
class WorktreeDestroyed:
    """It has left the trash for good."""

    worktree_id: str


@dataclass(frozen=True)
class WorktreeRemoved:
    worktree_id: str
