"""What clients know of an operation that is under way, and of its conflicts."""

from typing import Literal

from pydantic import Field

from autosteer.system.model import Model


class ConflictedFile(Model):
    path: str
    state: Literal["markers", "choice", "resolved"]
    """One that git could not put markers in waits for a choice of the whole file."""
    conflicts: int = 0
    """How many can be chosen for. There may be markers besides, which have to be edited out."""
    first_marker: int | None = None
    """The number of that line."""
    has_ours: bool = True
    has_theirs: bool = True
    has_base: bool = True
    """Whether that version has a file at this path."""
    put_aside_from: str | None = None
    """Its real path, if git made this one up since the other side has a link or folder there."""
    digest: str = ""
    """Names exactly this content. A choice must quote it."""


class ConflictBlock(Model):
    """One conflict in a file's text."""

    line: int
    before: str
    ours: str
    base: str | None
    theirs: str
    after: str


class ConflictedText(ConflictedFile):
    blocks: list[ConflictBlock]


class Operation(Model):
    kind: str
    ours: str
    theirs: str
    """Names for git's two sides. In a rebase, ours is what the branch is put on top of."""
    subject: str
    """That of the commit being replayed, picked or reverted."""
    step: int
    steps: int
    """Both are 0 unless it is a rebase."""
    files: list[ConflictedFile]
    left_out: list[str]
    """Edited files that are no part of it, and that its commit would not have."""
    id: str
    """Names the operation at this commit. An abort may quote it."""
    digest: str
    """Names all that Continue would commit."""

    @property
    def unresolved(self) -> list[ConflictedFile]:
        return [file for file in self.files if file.state != "resolved"]


class Choice(Model):
    worktree_id: str
    path: str
    digest: str
    take: Literal["ours", "theirs", "both", "text", "file"]
    """`file` keeps the file as it is now, and marks it as resolved."""
    block: int | None = Field(default=None, ge=0)
    """By default all of the file's conflicts."""
    text: str = Field(default="", max_length=2_000_000)


class Continued(Model):
    next: Operation | None
    """Where a rebase or a series of picks has stopped again."""
    warning: str | None = None
