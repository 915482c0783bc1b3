"""Commands for terminals."""

import re
import time
from contextlib import suppress

from pydantic import Base64Bytes, Field

from autosteer.server.commands.refs import SessionRef
from autosteer.server.commands.registry import Call, Commands
from autosteer.sessions.model import SessionInfo
from autosteer.system.model import new_id

commands = Commands()

MAX_BYTES = 30_000_000
KEPT_SECONDS = 30 * 86_400


class DroppedFile(SessionRef):
    name: str = Field(max_length=1000)
    content: Base64Bytes = Field(max_length=MAX_BYTES)


@commands.add("terminal.attach")
def attach(call: Call, ref: SessionRef) -> SessionInfo:
    """Asked before the CLI opens a terminal's socket, whose keys can answer its dialogs."""
    call.require_person()
    return call.services.sessions.get(ref.id).info


@commands.add("terminal.upload")
def upload(call: Call, file: DroppedFile) -> str:
    """The path of a copy of a dropped file or pasted image: a page cannot know a file's own."""
    call.services.sessions.terminal(file.id)
    folder = call.services.home.terminals / "dropped"
    folder.parent.mkdir(mode=0o700, exist_ok=True)
    folder.mkdir(mode=0o700, exist_ok=True)
    for old in folder.iterdir():
        with suppress(OSError):
            if old.stat().st_mtime < time.time() - KEPT_SECONDS:
                old.unlink()
    name = re.sub(r"[^\w.-]+", "-", file.name)[-50:]
    copy = folder / f"{new_id()[:6]}-{name}"
    copy.write_bytes(file.content)
    return str(copy)
