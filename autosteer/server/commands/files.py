"""Commands for finding, reading and editing a worktree's files."""

import hashlib
from typing import Annotated

from pydantic import Field

from autosteer.server.commands.refs import WorktreeId
from autosteer.server.commands.registry import Call, Commands
from autosteer.system.model import Model
from autosteer.worktrees.files.drafts import FileDraft
from autosteer.worktrees.files.files import Combined, Saved
from autosteer.worktrees.files.finding import Matches
from autosteer.worktrees.files.model import FileContent, FileRef, Save

commands = Commands()


class ListingQuery(WorktreeId):
    known: str | None = None  # the digest of the list that the client has


class Listing(Model):
    paths: list[str]
    digest: str


class TextQuery(WorktreeId):
    text: str = Field(max_length=500)


class Citations(WorktreeId):
    folder: str = Field(default="", max_length=4096)  # where relative ones start, before the top
    texts: list[Annotated[str, Field(max_length=4096)]] = Field(max_length=1000)


class Reading(FileRef):
    known: str | None = None  # the digest of the content that the client has
    only_start: bool = False


class Keeping(FileRef):
    draft: FileDraft | None
    replaces: str | None = None  # the edition that it was typed over


class Combining(FileRef):
    base: str
    text: str


class Joining(Combining):
    other: str


@commands.add("file.list")
def list_files(call: Call, query: ListingQuery) -> Listing | None:
    """Returns nothing if the client's list still holds."""
    paths = call.services.worktrees.files.paths(query.worktree_id)
    digest = hashlib.sha1("\0".join(paths).encode()).hexdigest()
    return None if digest == query.known else Listing(paths=paths, digest=digest)


@commands.add("file.search")
def search(call: Call, query: TextQuery) -> Matches:
    return call.services.worktrees.files.search(query.worktree_id, query.text)


@commands.add("file.cited")
def cited(call: Call, wanted: Citations) -> dict[str, str]:
    return call.services.worktrees.files.cited(wanted.worktree_id, wanted.folder, wanted.texts)


@commands.add("file.read")
def read(call: Call, wanted: Reading) -> FileContent | None:
    """Returns nothing if the client's content still holds."""
    file = call.services.worktrees.files.read(wanted)
    if wanted.only_start:
        return file.start()
    return None if file.digest == wanted.known else file


@commands.add("file.save")
def save(call: Call, wanted: Save) -> Saved:
    """An agent that saved through this would get round what it must ask before it edits."""
    call.require_person()
    return call.services.worktrees.files.save(wanted)


@commands.add("file.combine")
def combine(call: Call, wanted: Combining) -> Combined:
    return call.services.worktrees.files.combine(wanted, wanted.base, wanted.text)


@commands.add("file.draft")
def show_draft(call: Call, file: FileRef) -> FileDraft | None:
    return call.services.worktrees.files.drafts.get(file)


@commands.add("file.keep")
def keep_draft(call: Call, wanted: Keeping) -> FileDraft | None:
    """Returns another window's edit if that stands in the way, and then stores nothing."""
    call.require_person()
    return call.services.worktrees.files.drafts.keep(wanted, wanted.draft, wanted.replaces)


@commands.add("file.join")
def join_drafts(call: Call, both: Joining) -> str:
    return call.services.worktrees.files.join(
        both, both.base, both.text, both.other, "other window"
    )
