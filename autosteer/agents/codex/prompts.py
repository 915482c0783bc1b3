"""A prompt as Codex takes it. Its app-server reads no slash commands, so we do."""

import base64
from collections.abc import Mapping, Sequence

from autosteer.agents.chat import Json
from autosteer.agents.codex.offers import Skill
from autosteer.agents.items import Attachment
from autosteer.system.words import fenced


def command_of(text: str) -> tuple[str, str]:
    """Return the name of the command that a prompt is, or nothing, and the words after it."""
    if not text.startswith("/"):
        return "", text
    first = text.split(maxsplit=1)[0]
    return first[1:], text[len(first) :].strip()


def input_for(
    text: str, files: Sequence[tuple[Attachment, bytes]], recap: str, skills: Mapping[str, Skill]
) -> list[Json]:
    name, words = command_of(text)
    parts = [_file(*file) for file in files]
    if name in skills:
        text = f"${name} {words}".strip()
        parts.append({"type": "skill", "name": name, "path": skills[name].path})
    return [*(text_part(each) for each in (recap, text) if each), *parts]


def text_part(text: str) -> Json:
    return {"type": "text", "text": text}


def _file(file: Attachment, content: bytes) -> Json:
    if file.media_type.startswith("image/"):
        url = f"data:{file.media_type};base64,{base64.b64encode(content).decode()}"
        return {"type": "image", "url": url}
    text = fenced(content.decode("utf-8-sig", "replace"))
    return text_part(f"Attached file {file.name}:\n\n{text}")
