"""What the composer offers and takes: models, commands, files to mention and attachments."""

import base64
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import Base64Bytes, Field

from autosteer.agents.adapters import DEFAULT
from autosteer.agents.chat import Catalog
from autosteer.agents.items import Attachment
from autosteer.git.runner import Git
from autosteer.projects.start_folder import working_folder
from autosteer.server.commands.refs import WorktreeId
from autosteer.server.commands.registry import Call, Commands
from autosteer.sessions.chat.attachments import Attachments
from autosteer.sessions.chat.catalog import read_catalog
from autosteer.sessions.chat.custom_commands import write_command
from autosteer.sessions.chat.mentions import matching_paths
from autosteer.sessions.workplace import require_folder
from autosteer.system.errors import Problem
from autosteer.system.model import Model
from autosteer.tasks.model import Prompt
from autosteer.worktrees.creation.starting import folder_within
from autosteer.worktrees.model import Worktree

commands = Commands()


class NewCommand(WorktreeId):
    scope: Literal["project", "user"]
    name: str
    description: str = Field(default="", max_length=500)
    argument_hint: str = Field(default="", max_length=200)
    body: Prompt


class Place(WorktreeId):
    folder: str | None = Field(default=None, max_length=4096)  # by default where its sessions start


class CatalogQuery(Place):
    chat: str = DEFAULT.chat_id
    session_id: str | None = None  # of a chat, whose agent is then the one that is asked


class FileQuery(Place):
    text: str = Field(max_length=500)


class Upload(Model):
    name: str = Field(max_length=300)
    content: Base64Bytes


class AttachmentRef(Model):
    id: str


@commands.add("composer.catalog")
def catalog(call: Call, place: CatalogQuery) -> Catalog:
    services, agent = call.services, place.chat
    if place.session_id:
        chat = services.sessions.chat(place.session_id)
        if offered := chat.offered():
            return offered
        agent = chat.agent.id
    worktree = services.worktrees.get(place.worktree_id)
    top, start = Path(worktree.path), _start(worktree, place)
    return read_catalog(services.context, worktree.project_id, top, start, agent, call.env)


@commands.add("composer.new_command")
def new_command(call: Call, new: NewCommand) -> str:
    """Returns the file's path."""
    call.require_person()
    worktree = Path(call.services.worktrees.get(new.worktree_id).path)
    require_folder(worktree)
    env = call.child_env()
    folder = worktree / ".claude" if new.scope == "project" else DEFAULT.transcripts.home_of(env)
    return str(write_command(folder, new.name, new.description, new.argument_hint, new.body))


@commands.add("composer.files")
def files(call: Call, query: FileQuery) -> list[str]:
    services = call.services
    worktree = services.worktrees.get(query.worktree_id)
    require_folder(Path(worktree.path))
    git = Git(working_folder(worktree.path, _start(worktree, query)), call.child_env())
    return matching_paths(services.trust.disarmed(worktree.project_id, git), query.text)


@commands.add("attachment.add")
def add_attachment(call: Call, upload: Upload) -> Attachment:
    return Attachments(call.services.database).add(upload.name, upload.content)


@commands.add("attachment.get")
def get_attachment(call: Call, ref: AttachmentRef) -> str:
    """Returns the attachment's content, in base 64."""
    return base64.b64encode(Attachments(call.services.database).content(ref.id)).decode()


def _start(worktree: Worktree, place: Place) -> str:
    """New task asks while its folder is being typed, so a wrong one stands for the top."""
    if place.folder is None:
        return worktree.folder
    with suppress(Problem):
        return folder_within(Path(worktree.path), [], place.folder, None)
    return ""
