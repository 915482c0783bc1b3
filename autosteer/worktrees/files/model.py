"""What clients know of a file, and how they name one."""

from typing import Literal

from pydantic import Field

from autosteer.system.model import Model
from autosteer.worktrees.files.text import Encoding, LineEnds

START_CHARACTERS = 20_000


class FileRef(Model):
    worktree_id: str
    path: str = Field(max_length=4096)
    """From the top of the worktree. Bytes that are not UTF-8 are written as `\\xNN`."""


class Form(Model):
    """What a save keeps."""

    encoding: Encoding
    line_ends: LineEnds
    permissions: int = Field(ge=0, le=0o7777)


class FileContent(Model):
    path: str
    """Where it really is, which differs for a link."""
    kind: Literal["text", "image", "binary", "too_large"]
    size: int
    digest: str
    """Names exactly these bytes. A save must quote it."""
    text: str = ""
    """Its lines end with a line feed, whatever they do in the file."""
    form: Form | None = None
    """Only text has one."""
    image: str | None = None
    """A `data:` address."""
    is_partial: bool = False
    """The text is only its start, and has no digest to save with."""

    def start(self) -> "FileContent":
        """Enough of a long text to fill a screen."""
        if len(self.text) <= 4 * START_CHARACTERS:
            return self
        start = self.text[:START_CHARACTERS]
        return self.model_copy(update={"text": start, "digest": "", "is_partial": True})


class Save(FileRef):
    text: str
    digest: str
    if_deleted: Form | None = None
    """With this, a file that has been deleted is made again."""
