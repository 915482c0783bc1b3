"""The blocks of content that a prompt is sent as."""

import base64
import os
import re
from collections.abc import Iterator, Sequence
from html import escape
from pathlib import Path

from autosteer.agents.chat import ChatSetup, Json
from autosteer.agents.items import Attachment
from autosteer.agents.requests import Request

MOST_MENTIONS = 50
_ASKED_CHARACTERS = 500
_MENTION = re.compile(r'(?<!\S)@(?:"([^"\n]+)"|([^\s"]*\w))')
_DENIALS = re.compile(r"(?s)<denied-request>.*</denied-request>")
_ATTACHED = re.compile(r'(?s)<attached-file name=".*</attached-file>')


def words(text: str) -> Json:
    return {"type": "text", "text": text}


def attached(file: Attachment, content: bytes) -> Json:
    """Text goes as text, since an embedded resource makes Gemini drop a prompt's images."""
    if not is_image(file):
        text = content.decode("utf-8-sig", "replace")
        return words(f'\n\n<attached-file name="{escape(file.name)}">\n{text}\n</attached-file>')
    data = base64.b64encode(content).decode()
    return {"type": "image", "mimeType": file.media_type, "data": data}


def is_image(file: Attachment) -> bool:
    return file.media_type.startswith("image/")


def links(text: str, setup: ChatSetup, own_folder: str) -> Iterator[Json]:
    """Link the worktree's files that are named with `@`, by the paths that the agent has for them.

    An agent searches or fails for one that is not there, such as a decorator, so we look first.
    """
    names = dict.fromkeys(quoted or bare for quoted, bare in _MENTION.findall(text))
    for name in list(names)[:MOST_MENTIONS]:
        here = os.path.normpath(Path(setup.folder, name))
        if Path(here).is_relative_to(setup.worktree) and os.path.isfile(here):  # noqa: PTH113
            there = os.path.normpath(Path(own_folder, os.path.relpath(here, setup.folder)))
            # Some agents decode an address and some do not, so it must need no escapes.
            if not re.search(r"[%#?\\]", there):
                yield {"type": "resource_link", "uri": f"file://{there}", "name": name}


def denial(request: Request, reason: str) -> str:
    """The protocol has no place for a reason, so it goes in a prompt."""
    asked = request.text[:_ASKED_CHARACTERS]
    return (
        f"<denied-request>\nThe user said no to this: {asked}\n"
        f"They said: {reason}\n</denied-request>"
    )


def with_denials(denials: Sequence[str]) -> list[Json]:
    return [words("\n".join(denials))] if denials else []


def is_only_denials(text: str) -> bool:
    return bool(_DENIALS.fullmatch(text.strip()))


def as_typed(text: str) -> str:
    """Return a replayed prompt without what we added after its recap."""
    return _ATTACHED.sub("", _DENIALS.sub("", text)).strip()
