"""The schema as the settings screens and the reference show it."""

from collections.abc import Iterator
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic.fields import FieldInfo

from autosteer.config.layers import known_settings
from autosteer.config.schema import Config, Hook, Preset, Shortcut
from autosteer.system.model import Model

Editor = Literal["switch", "choice", "number", "text", "words", "hook", "presets", "key", "json"]

_EDITORS: dict[object, Editor] = {
    bool: "switch",
    int: "number",
    float: "number",
    str: "text",
    list[str]: "words",
    Hook: "hook",
    list[Preset]: "presets",
    Shortcut: "key",
}


class Described(Model):
    key: str
    section: str
    title: str
    description: str
    editor: Editor
    choices: list[str]


def described_settings() -> Iterator[Described]:
    """List the settings that have a title."""
    sections = {info.alias or name: info.title for name, info in Config.model_fields.items()}
    for key, info in known_settings().items():
        if info.title:
            section, kind = key.partition(".")[0], _kind(info)
            is_choice = get_origin(kind) is Literal
            yield Described(
                key=key,
                section=sections[section] or section,
                title=info.title,
                description=info.description or "",
                editor="choice" if is_choice else _EDITORS.get(kind, "json"),
                choices=[str(choice) for choice in get_args(kind)] if is_choice else [],
            )


def _kind(info: FieldInfo) -> Any:
    """Name a setting's type, less None and limits."""
    kind = info.annotation
    while get_origin(kind) in (Union, UnionType, Annotated):
        kind = next(part for part in get_args(kind) if part is not NoneType)
    return kind
